from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted_model import Reply, envelope, verdict
from tests.support.task_folder import CLARITY, QUALITY

RUN = "/admin/api/judge-alignment/run"


@pytest.fixture(autouse=True)
def hosted(task):
    task.configure(ai_support={"endpoint_type": "openai", "ai_config": {"max_tokens": 200}})


def test_an_unpriced_model_is_unknown_until_its_price_is_given(task):
    assert "cost unknown" in task.run("judge").stdout
    assert (task.json("usage")["cost_usd"], task.json("usage")["total_tokens"]) == (None, 720)
    task.configure(ai_budget={"prices": {"scripted": [1_000, 5_000]}})
    task.json("judge", "--rubric", "quality=Other", "--limit", 1)
    used = task.json("usage")
    assert ([each["cost_usd"] for each in used["versions"]], used["cost_usd"]) == ([1.2, 0.2], 1.4)
    assert task.json("report")["prompt_versions"][0]["usage"]["cost_usd"] == 1.2


def test_an_estimate_makes_no_call_needs_no_key_and_counts_only_what_is_missing(task, model):
    estimate = task.json("judge", "--estimate", "--model", "anthropic/claude-opus-4-7")
    assert estimate["cost_usd"] == pytest.approx((estimate["input_tokens"] * 5 + estimate["output_tokens"] * 25) / 1e6)
    assert (estimate["n_items"], model.calls, task.json("job list")["jobs"]) == (6, [], [])
    task.json("judge", "--limit", 2)
    estimate = task.json("judge", "--estimate")
    assert (estimate["calls"], estimate["output_tokens"], estimate["priced"], estimate["cost_usd"]) == (
        4,
        80,
        False,
        None,
    )


def test_a_run_past_the_cap_is_refused_unrun(task, model, serve):
    task.configure(ai_budget={"cap_usd": 0.5, "prices": {"openai/scripted": {"input": 1_000, "output": 5_000}}})
    api = serve().api()
    refused = api.post(RUN)
    assert (refused.status_code, refused.json()["ran"], refused.json()["cap_usd"]) == (402, False, 0.5)
    assert refused.json()["estimate"]["cost_usd"] > 0.5
    assert "cannot be held without a price" in api.post(RUN, json={"model": "openai/other"}).json()["error"]
    assert model.calls == []


def test_the_cap_holds_when_runs_at_once_cost_more_than_estimated(task, model, serve):
    task.write_items({f"n{number}": "Text" for number in range(40)})
    task.configure(annotation_schemes=[QUALITY, CLARITY], ai_budget={"cap_usd": 4, "prices": {"scripted": [0, 1_000]}})
    dear = {"usage": {"prompt_tokens": 100, "completion_tokens": 190}}
    model.script = lambda call: Reply(200, envelope(call, verdict(call.labels[0])) | dear)
    server = serve()
    with ThreadPoolExecutor() as pool:
        bodies = [{"schemas": [name], "all": True, "concurrency": 32} for name in ("quality", "clarity")]
        answers = list(pool.map(lambda body: server.api().post(RUN, json=body), bodies))
    assert [answer.status_code for answer in answers] == [402, 402]
    assert (len(model.calls), task.json("usage")["cost_usd"], len(task.export("verdicts"))) == (21, 3.99, 21)
