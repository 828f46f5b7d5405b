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
            assert report["ties"] == part["ties_excluded"]
