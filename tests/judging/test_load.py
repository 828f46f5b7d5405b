import re
import threading
import time

import pytest

from annotator.actions.judging import dispatch
from annotator.cli import working
from annotator.domain.concurrency import AdaptiveLimit
from annotator.domain.prompt import Prompt
from annotator.outbound.clients import new_client
from annotator.outbound.gate import Gate, Pace
from annotator.outbound.providers import find_connection
from tests.support.scripted_model import Reply, envelope, follow_the_item, verdict
from tests.support.server import wait_until


def many_items(task, count):
    task.write_items({f"n{number:04}": f"Text {number}" for number in range(count)})


def test_calls_do_not_time_out_while_the_queue_ahead_of_them_moves(task, model):
    many_items(task, 8)
    task.configure(ai_support={"ai_config": {"timeout": 1.5}})
    slot = threading.Lock()

    def one_at_a_time(call):
        with slot:
            time.sleep(0.4)
            return follow_the_item(call)

    model.script = one_at_a_time
    assert task.json("judge", "--all", "--concurrency", 8)["judged"] == len(model.calls) == 8


def test_it_adds_no_calls_to_a_queue_that_ollama_reports(task, model):
    many_items(task, 60)
    nanoseconds = {"total_duration": 60 * 10**9, "prompt_eval_duration": 10**9, "eval_duration": 10**9}
    model.script = lambda call: Reply(200, envelope(call, follow_the_item(call)) | nanoseconds)
    assert (task.json("judge", "--all")["concurrency"], model.peak <= 4) == (4, True)


def test_a_gateway_that_times_out_gets_fewer_calls_at_once(task, model):
    connection = find_connection("ollama/scripted", task.open().task().config.judge.endpoints)
    gate = Gate(Pace(connection), limit := AdaptiveLimit(4))
    limit.limit = 32
    model.script = lambda _: Reply(504, {})
    flight = gate.start()
    gate.end(flight, new_client(connection).ask(Prompt(system="Judge.", user="Text", schema=None), {}).result)
    assert gate.limit == 16


def limited_to(model, allowed):
    places = threading.Semaphore(allowed)

    def script(call):
        if not places.acquire(blocking=False):
            return Reply(429, {}, {"retry-after-ms": "100"})
        time.sleep(0.05)
        places.release()
        return follow_the_item(call)

    model.script = script


def test_it_backs_off_to_what_the_server_allows_and_loses_nothing(task, model):
    many_items(task, 100)
    limited_to(model, 2)
    run = task.json("judge", "--all")
    assert (run["judged"], run["concurrency"] <= 4, len(model.calls) < 125) == (100, True, True)


def test_a_batch_that_fills_the_server_leaves_room_for_a_verdict_on_demand(task, model, serve):
    task.configure(judge_alignment={"inline": {"enabled": True, "blind_share": 0, "compute_on_demand": True}})
    many_items(task, 3_000)
    limited_to(model, 2)
    server = serve()
    url = server.api().post("/admin/api/judge-alignment/run?wait=false", json={"all": True}).json()["url"]
    client = server.annotator("ann2")
    wait_until(lambda: "The script says so" in client.submit("/annotate/verdict?item=n2999&scheme=quality").text)
    assert client.label("good")
    job = server.api().get(url).json()
    assert (job["state"], job["rate"] > 0, job["seconds_left"] > 0) == ("running", True, True)


@pytest.mark.parametrize("rate", [{"requests_per_minute": 600}, {"tokens_per_minute": 72_000}])
def test_rates_in_the_config_are_kept(task, model, rate):
    task.configure(providers={"ollama": rate})
    times = []
    model.script = lambda call: (times.append(time.monotonic()), follow_the_item(call))[1]
    started = time.monotonic()
    task.json("judge")
    assert times[-1] - started >= 0.5


@pytest.mark.parametrize("answer", [Reply(400, {"error": "no"}), Reply(500, {}), "Nice weather."], ids=str)
def test_a_run_in_which_nothing_works_stops_early(task, model, answer):
    many_items(task, 1_000)
    model.script = lambda _: answer
    assert "call after call failed" in task.json("judge", "--all", exit_code=1)["error"]
    assert len({call.item for call in model.calls}) < 100


def test_only_the_failures_are_asked_again(task, model):
    model.script = lambda call: "Hm." if "Text 2" in call.item else verdict("good")
    task.json("judge", "--limit", 3, exit_code=1)
    model.script, model.calls = follow_the_item, []
    assert [task.json("judge", "--only-failed")["judged"] for _ in range(2)] == [1, 0]
    assert (len(model.calls), task.report()["n"]) == (1, 3)


def test_scattered_items_that_always_fail_stop_no_run(task, model):
    many_items(task, 100)
    model.script = lambda call: Reply(500, {}) if re.search(r"Text \d7", call.item) else follow_the_item(call)
    for _ in range(2):
        run = task.json("judge", "--all", exit_code=1)
        assert (run["state"], run["failed"]) == ("completed", 9)


def test_a_run_with_one_place_finishes_the_item_that_somebody_waits_for(task, model, serve):
    task.configure(judge_alignment={"inline": {"enabled": True, "blind_share": 0, "compute_on_demand": True}})
    replies = [Reply(503, {}, {"retry-after": "1"})]
    model.script = lambda call: replies.pop() if replies else follow_the_item(call)
    server = serve()
    client = server.annotator("ann2")
    server.api().post("/admin/api/judge-alignment/run?wait=false", json={"concurrency": 1})
    wait_until(lambda: model.calls)
    wait_until(lambda: "The script says so" in client.submit("/annotate/verdict?item=i1&scheme=quality").text)
    assert sum("Text 1" in call.item for call in model.calls) == 2


def test_the_terminal_says_why_a_model_is_silent(task, model, monkeypatch):
    monkeypatch.setattr(dispatch, "SILENT_SECONDS", 0.1)
    monkeypatch.setattr(working, "_LOG_SECONDS", 0)
    replies = [Reply(503, {"error": "Busy\x1b[2J"}, {"retry-after": "1.5"})]
    model.script = lambda call: replies.pop() if replies else follow_the_item(call)
    result = task.run("judge", "--limit", 1)
    assert re.search(r"0 of 1\. ollama/scripted has not answered for \d+ s\. The last try: .*503: Busy", result.stderr)
    assert (result.exit_code, "\x1b" in result.stderr) == (0, False)
    assert "answered" not in task.run("job list").stdout
