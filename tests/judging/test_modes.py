import re
from itertools import cycle

import pytest

from tests.support.scripted_model import verdict
from tests.support.task_folder import QUALITY


@pytest.mark.parametrize("provider", ["ollama", "vllm"])
def test_fast_mode_asks_for_one_token_and_measures_its_confidence(task, model, provider):
    task.configure(ai_support={"endpoint_type": provider}, judge_alignment={"mode": "fast"})
    task.json("judge")
    body = model.calls[0].body
    assert (body.get("max_tokens") or body["options"]["num_predict"], len(model.calls)) == (1, 6)
    row = task.export("verdicts")[0]
    assert (row["probabilities"], row["reasoning"]) == ({"good": 0.8, "bad": 0.2}, "")
    assert (task.report()["confidence_kind"], task.json("judge")["cached"], len(model.calls)) == ("measured", 6, 6)
    task.json("judge", "--mode", "reasoned")
    assert task.report()["confidence_kind"] == "self-reported"


def test_labels_that_start_alike_get_letters(task, model):
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["best", "good", "bad"]}])
    task.json("judge", "--mode", "fast")
    assert (model.calls[0].keys, task.report()["kappa"]) == ({"best": "A", "good": "B", "bad": "C"}, 1)


def test_a_provider_without_log_probabilities_is_called_so(task):
    task.configure(ai_support={"endpoint_type": "anthropic"})
    assert "no log-probabilities" in " ".join(task.json("judge", "--mode", "fast")["notes"])
    report = task.report()
    assert (report["kappa"], report["confidence_kind"], "no log-probabilities" in report["remarks"][-1]) == (
        1,
        None,
        True,
    )


def test_reasons_are_fetched_for_disagreements_only_and_once(task, model):
    task.import_labels({"i1": "bad"})
    runs = [task.json("judge", "--mode", "fast", "--explain") for _ in range(2)]
    assert ([run["explained"] for run in runs], len(model.calls)) == ([1, 0], 7)
    assert model.calls[-1].item.endswith("Label: good")
    assert task.report()["disagreements"][0]["reasoning"] == "The script says so."


def test_a_reason_does_not_give_a_held_verdict_away(task, model, serve):
    version = task.json("judge", "--mode", "fast")["prompt_version"]
    assert serve().annotator("ann2").submit(f"/annotate/reason?item=i1&prompt_version={version}").status_code == 404
    assert len(model.calls) == 6


def test_samples_vote_and_their_share_is_the_confidence(task, model):
    answers = cycle([verdict("bad"), "Hm.", verdict("good"), verdict("good"), verdict("good")])
    model.script = lambda _: next(answers)
    task.configure(ai_support={"ai_config": {"temperature": 0, "seed": 7}})
    task.json("judge", "--samples", 5, "--limit", 1)
    assert [(call.body["options"]["temperature"], call.body["options"]["seed"]) for call in model.calls] == [
        (0.7, seed) for seed in range(7, 12)
    ]
    assert [(row["label"], row["confidence"]) for row in task.export("verdicts")] == [("good", 0.75)]
    assert task.json("judge", "--samples", 3, "--mode", "fast", exit_code=2)["error"]


@pytest.fixture
def pairs(task):
    task.write_items([{"id": number, "left": f"fine {number}", "right": "poor"} for number in range(8)])
    scheme = {**QUALITY, "labels": ["R", "L", "tie"], "pair": {"R": "right", "L": "left"}}
    task.configure(item_properties={"fields": ["left", "right"]}, annotation_schemes=[scheme])
    return task


def test_a_fair_judge_of_pairs_says_the_same_in_both_orders(pairs, model):
    model.script = lambda call: "L" if re.search("<left>\nfine", call.item) else "R"
    assert pairs.json("judge", "--all", "--mode", "fast")["judged"] == 16
    rows = pairs.export("verdicts")
    assert {(row["order"], row["label"], row["probabilities"]["L"]) for row in rows} == {
        ("original", "L", 0.8),
        ("swapped", "L", 0.8),
    }
    position = pairs.report()["position"]
    assert (position["consistency"], position["p_value"], position["favours"]) == (1, 1, None)
    assert pairs.json("judge", "--all")["cached"] == len(model.calls) == 16


def test_a_judge_that_always_takes_the_first_answer_is_found_out(pairs, model):
    model.script = lambda _: verdict("L")
    pairs.json("judge", "--all")
    position = pairs.report()["position"]
    assert (position["always_first"], position["p_value"]) == (8, pytest.approx(2 / 2**8))
    assert position["consistency_interval"] == [0, 0.324]
    assert "favours the first answer" in pairs.run("report").stdout


def test_the_exact_prompt_and_answer_are_kept(task, model, serve):
    version = task.json("judge", "--limit", 1)["prompt_version"]
    (kept,) = serve().api().get(f"/admin/calls?item=i1&prompt_version={version}").json()["calls"]
    messages = [{"role": "system", "content": kept["system"]}, {"role": "user", "content": kept["user"]}]
    assert ({**kept["settings"], "messages": messages}, kept["answer"]) == (model.calls[0].body, verdict("good"))
