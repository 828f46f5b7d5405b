"""A real Ollama. Whatever model it has, these prove the wiring and not its judgement."""

import json
import os

import pytest

URL, MODEL = os.environ.get("ANNOTATOR_LIVE_OLLAMA"), os.environ.get("ANNOTATOR_LIVE_MODEL")
pytestmark = pytest.mark.skipif(not (URL and MODEL), reason="ANNOTATOR_LIVE_OLLAMA and _MODEL name no model")


@pytest.fixture(autouse=True)
def live(task):
    task.write_items({"i1": "Thank you, that was a great help.", "i2": "Go away.", "i3": "The shop opens at nine."})
    task.configure(ai_support={"ai_config": {"model": MODEL, "base_url": URL, "temperature": 0, "max_tokens": 150}})


@pytest.mark.parametrize("provider", ["ollama", "openai", "anthropic"])
def test_verdicts_come_back(task, provider):
    task.configure(ai_support={"endpoint_type": provider})
    task.run("judge", "--all", "--concurrency", 1)
    verdicts = task.export("verdicts")
    assert len(verdicts) == 3
    # A tiny model can ramble, above all on the Anthropic route, where Ollama does not hold it to the schema.
    assert all(row["raw"] for row in verdicts)
    assert provider == "anthropic" or any(row["label"] in ("good", "bad") for row in verdicts)
    used = task.json("usage")
    assert (used["calls"], used["guessed_calls"]) == (3, 0)


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_fast_mode_gets_real_log_probabilities(task, serve, provider):
    task.configure(ai_support={"endpoint_type": provider})
    version = json.loads(task.run("judge", "--all", "--mode", "fast", "--json").stdout)["prompt_version"]
    (call,) = serve().api().get(f"/admin/calls?item=i1&prompt_version={version}").json()["calls"]
    assert (len(call["alternatives"]), call["usage"]["output_tokens"]) == (20, 1)


def test_an_item_that_does_not_fit_fails_and_is_not_cut(task):
    task.write_items({"long": "A rather long story. " * 7_500})
    assert "too long" in task.json("judge", "--all", exit_code=1)["error"]


def test_a_model_that_is_not_pulled(task):
    assert "ollama pull absent" in task.json("judge", "--all", "--model", "ollama/absent", exit_code=1)["error"]
