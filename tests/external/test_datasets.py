import json
from collections import Counter

import pytest

FIGURES = {"unparsed_excluded": "failed", "accuracy": "agreement_rate"}


@pytest.mark.parametrize("name", ["pandalm", "cebab"])
def test_every_judge_has_the_published_figures(task, dataset, name):
    expected = json.loads((dataset(name) / "expected.json").read_text())["recomputed"]
    gold = task.export("gold")
    for scheme, part in expected.items():
        assert Counter(row["label"] for row in gold if row["scheme"] == scheme) == part["gold_distribution"]
        for judge, figures in part["judges"].items():
            report = task.report("--version", judge, scheme=scheme)
            assert {key: report[FIGURES.get(key, key)] for key in figures} == pytest.approx(figures, abs=0.000501)
            assert report["human_alpha_by_metric"] == pytest.approx(part["krippendorff_alpha"], abs=0.000501)
            assert report["ties"] == part["ties_excluded"]


def test_people_agree_pair_by_pair_as_published(task, dataset):
    expected = json.loads((dataset("pandalm") / "expected.json").read_text())
    part = task.json("agreement")["per_schema"]["preference"]
    assert part["human_alpha"] == round(expected["recomputed"]["preference"]["krippendorff_alpha"]["nominal"], 3)
    assert {"-".join(pair["annotators"]): pair["kappa"] for pair in part["pairs"]} == {
        names: round(value["recomputed"], 3)
        for names, value in expected["published"]["pairwise_human_kappa"]["values"].items()
    }


def test_a_known_position_bias(task, dataset):
    dataset("llmbar")
    position = task.report("--version", "ChatGPT/Vanilla_NoRules", scheme="preference")["position"]
    assert [position[key] for key in ("consistent", "n", "always_first", "always_second", "favours")] == [
        256,
        419,
        159,
        4,
        "first",
    ]
