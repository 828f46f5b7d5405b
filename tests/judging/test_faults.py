import threading
import time

import pytest

from tests.support.scripted_model import Reply, follow_the_item
from tests.support.server import free_port

KEY = "sk-not-a-real-key"


@pytest.fixture(params=["ollama", "openai", "anthropic"], autouse=True)
def provider(request, task):
    task.configure(ai_support={"endpoint_type": request.param, "ai_config": {"api_key": KEY}})
    return request.param


def test_a_run_asks_for_structured_output_and_keeps_the_whole_verdict(task, model, provider):
    assert task.json("judge")["judged"] == 6
    call = model.calls[0]
    assert call.path == {"ollama": "/api/chat", "openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[provider]
    assert call.labels == ["good", "bad"]
    assert call.headers.get("x-api-key") == KEY or call.headers["authorization"] == f"Bearer {KEY}"
    row = task.export("verdicts")[0]
    assert (row["label"], row["confidence"], row["reasoning"]) == ("good", 0.9, "The script says so.")


def test_calls_are_concurrent(task, model):
    together = threading.Barrier(3, timeout=30)
    model.script = lambda call: (together.wait(), follow_the_item(call))[1]
    assert task.json("judge", "--concurrency", 3)["judged"] == 6
    assert model.peak == 3


def test_unusable_answers_are_failures_beside_n(task, model):
    answers = {"Text 1": "I cannot assess this.", "Text 2": '{"label": "maybe"}'}
    model.script = lambda call: next((raw for text, raw in answers.items() if text in call.item), follow_the_item(call))
    task.json("judge", exit_code=1)
    report = task.report()
    assert (report["n"], report["agreement_rate"], report["failed"]) == (4, 1, 2)
    assert [failure["raw"] for failure in report["failures"]] == list(answers.values())


def test_passing_faults_are_retried_and_the_next_run_asks_only_for_failures(task, model):
    busy = [Reply(429, {"error": "slow down"}, {"retry-after-ms": "5"})] * 9

    def script(call):
        if "Text 3" in call.item and busy:
            return busy.pop()
        return Reply(500, {"error": "broken"}) if "Text 5" in call.item else follow_the_item(call)

    model.script = script
    run = task.json("judge", exit_code=1)
    assert (run["judged"], run["failed"]) == (5, 1)
    model.script, model.calls = follow_the_item, []
    assert task.json("judge")["judged"] == len(model.calls) == 1
    assert task.report()["failed"] == 0


def test_a_call_that_hangs_is_tried_again(task, model):
    task.configure(ai_support={"ai_config": {"timeout": 1}})
    hangs = [2]
    model.script = lambda call: (time.sleep(hangs.pop() if hangs else 0), follow_the_item(call))[1]
    assert task.json("judge", "--limit", 1)["judged"] == 1
    assert len(model.calls) >= 2


def test_an_unreachable_server_ends_the_run_with_the_remedy(task):
    address = f"http://127.0.0.1:{free_port()}"
    task.configure(ai_support={"ai_config": {"base_url": address}})
    run = task.json("judge", exit_code=1)
    assert address in run["error"]
    assert "start" in run["error"].lower()
    assert task.export("verdicts") == []


def test_a_refused_key_ends_the_run_and_is_never_kept(task, model):
    model.script = lambda _: Reply(401, {"error": f"Incorrect key {KEY}"})
    result = task.run("judge", "--concurrency", 1)
    assert (result.exit_code, len(model.calls)) == (1, 1)
    assert "Check the API key" in result.stderr
    assert KEY not in result.output
    assert not any(KEY.encode() in file.read_bytes() for file in task.state.glob("annotator.db*"))


def test_a_cut_off_answer_is_no_verdict(task, model):
    message = {"role": "assistant", "content": "good"}
    body = {"message": message, "done_reason": "length", "choices": [{"message": message, "finish_reason": "length"}]}
    body |= {"content": [], "stop_reason": "max_tokens"}
    model.script = lambda _: Reply(200, body)
    assert "Raise ai_config.max_tokens" in task.json("judge", exit_code=1)["error"]


def test_an_answer_that_never_ends_is_tried_again(task, model):
    task.configure(ai_support={"ai_config": {"timeout": 1}})
    replies = [Reply(200, iter(lambda: time.sleep(0.05) or b" ", None))]
    model.script = lambda call: replies.pop() if replies else follow_the_item(call)
    assert task.json("judge", "--limit", 1)["judged"] == 1


def test_a_servers_own_deadline_is_no_sign_of_a_long_item(task, model):
    replies = [Reply(500, {"error": "context deadline exceeded"})]
    model.script = lambda call: replies.pop() if replies else follow_the_item(call)
    assert task.json("judge")["judged"] == 6
    assert not any("num_ctx" in call.body.get("options", {}) for call in model.calls)


def test_a_model_that_never_answers_leaves_the_report_alone(task, model, provider):
    task.json("judge")
    model.script = lambda _: Reply(500, {})
    task.json("judge", "--mode", "fast", exit_code=1)
    assert task.report()["n"] == 6


def test_a_wait_of_a_day_ends_one_run_and_does_not_hold_up_the_next(task, model):
    model.script = lambda _: Reply(429, {}, {"retry-after": "86400"})
    assert "Run again later" in task.json("judge", "--concurrency", 1, exit_code=1)["error"]
    model.script = follow_the_item
    assert task.json("judge")["judged"] == 6
