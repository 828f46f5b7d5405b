import re

import pytest

from tests.support.task_folder import CLARITY, QUALITY


def test_the_answer_says_for_what_and_what_next(task, hundred):
    hundred("judge", errs=range(1, 61, 2))
    report = task.report()
    answer = report["answer"]
    assert answer["headline"].startswith("No")
    assert [use.partition(":")[0] for use in answer["uses"]] == [
        "A verdict of “bad” needs checking",
        "A verdict of “good” can be taken as it is",
    ]
    assert "“bad” where gold is “good” (30 items)" in answer["next_steps"][0]
    assert (report["by_label"]["bad"]["precision"], report["by_label"]["good"]["recall"]) == (0.625, 0.4)
    assert (report["alt_test"], report["calibration"]) == (None, None)
    assert task.run("report").stdout.splitlines()[1].startswith("  No: this judge")


def test_a_constant_judge_on_skewed_labels_is_good_for_nothing(task):
    gold = {f"i{number}": "good" if number % 10 else "bad" for number in range(300)}
    task.write_items(gold)
    task.import_labels(gold)
    task.import_verdicts(dict.fromkeys(gold, "good"))
    report = task.report()
    assert (report["kappa"], report["skewed"], report["ac1"], report["answer"]["outcome"]) == (0, True, 0.89, "fail")
    assert "as it is" not in " ".join(report["answer"]["uses"])


def test_cohorts_length_and_confidence(task):
    task.configure(item_properties={"cohorts": ["is long", "absent"]})
    task.write_items(
        [{"id": n, "text": "word " * (n + 1), "is long": n >= 200, "hidden": "x" * (400 - n)} for n in range(400)]
    )
    task.import_labels({n: "good" if n % 2 else "bad" for n in range(400)})
    rows = [(n, "j", "quality", "good" if n % 2 or n >= 200 else "bad", 0.99) for n in range(400)]
    task.json("import verdicts", task.write_csv("v.csv", ["item_id", "judge", "scheme", "label", "confidence"], rows))
    report = task.report()
    (gap,) = report["cohorts"]["is long"]["gaps"]
    assert (gap["higher"], gap["points"], gap["outcome"]) == ("false", 50, "missed")
    assert report["length_bias"]["leaning"] == "gives longer items “good” more often"
    assert (report["calibration"]["ece"], report["calibration"]["leaning"]) == (0.24, "overconfident")
    assert len(report["answer"]["concerns"]) == 3
    assert "has a value for absent" in report["findings"][-1]
    assert task.json("report")["eval_cards"]["quality"]["verdict"] == "needs review"


def test_random_errors_are_no_length_bias_where_one_label_is_longer(task):
    task.write_items({n: "x" * (n // 2 % 97 + 100 * (n % 2)) for n in range(1_000)})
    task.import_labels({n: ["good", "bad"][n % 2] for n in range(1_000)})
    task.import_verdicts({n: ["good", "bad"][(n + (n % 7 == 0)) % 2] for n in range(1_000)})
    found = task.report()["length_bias"]
    assert (found["interval"][1] < -0.1, found["leaning"]) == (True, None)


def test_a_pair_is_measured_by_the_difference_in_length(task):
    pair = {**QUALITY, "labels": ["A", "B", "tie"], "pair": {"A": "a", "B": "b"}}
    task.configure(annotation_schemes=[pair], item_properties={"fields": ["a", "b"]})
    task.write_items([{"id": n, "a": "x" * n, "b": "x" * (100 - n)} for n in range(100)])
    task.import_labels({n: "AB"[n % 2] for n in range(100)})
    task.import_verdicts({n: "A" if n > 50 else "B" for n in range(100)})
    assert task.report()["length_bias"]["leaning"] == "prefers the longer answer more"


def test_the_alt_test_takes_each_persons_standing_label_and_tied_items(task, hundred):
    hundred("judge")
    gold = {f"i{number}": "good" if number % 2 else "bad" for number in range(1, 101)}
    task.import_labels(dict.fromkeys(gold, "good"), "ann2")
    task.import_labels(gold, "ann2")
    task.import_labels(dict.fromkeys(gold, "good"), "ann2", basis="assisted")
    task.import_labels(dict.fromkeys(gold, "good"), "ann3")
    task.import_labels(dict.fromkeys(gold, "good"), "ann4")
    found = task.report("--epsilon", "0.2")["alt_test"]
    assert {each["name"]: (each["n"], each["advantage"]) for each in found["annotators"]} == dict.fromkeys(
        ["ann1", "ann2", "ann3", "ann4"], (100, 1)
    )
    assert (found["epsilon"], found["winning_rate"]) == (0.2, 1)
    assert task.report("--basis", "all")["alt_test"]["advantage_probability"] == pytest.approx(0.625)
    (row,), report = task.export("versions"), task.report()
    assert (row["judge"], row["n"], row["kappa"]) == ("judge", report["n"], report["headline"]["value"])
    assert row["alt_test_winning_rate"] == report["alt_test"]["winning_rate"]


def test_the_file_stands_alone_and_names_nobody(task, hundred, tmp_path):
    task.configure(gold={"holdout": 0.2})
    task.write_items({f"i{number}": f"<script>alert({number})</script>" for number in range(1, 101)})
    task.run("keep-labels")
    for name in ("ann2", "ann3"):
        task.import_labels({f"i{number}": "good" for number in range(1, 101)}, name)
    hundred("one")
    task.json("judge", "--mode", "fast")
    assert task.run("report", "--html", tmp_path / "report.html").exit_code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Reliability diagram", "stand in for an annotator", "Holdout"))
    assert not re.search(r"<script|<link|<form|<button|href=|src=|hx-|url\(|ann\d", page)
    assert task.run("report", "--html", task.path).exit_code == 2


def test_a_judge_that_is_worse_than_chance_is_called_so(task, hundred):
    hundred("swapped", errs=range(1, 91))
    answer = task.report()["answer"]
    assert answer["headline"] == "No: this judge is worse than chance"
    assert answer["next_steps"][0].startswith("With its “good” and “bad” exchanged, κ would be 0.80.")
    assert "labels are swapped" in task.run("gate").stdout
    for name, errs, on in (("unlucky", range(1, 55), range(1, 101)), ("few", range(1, 21), range(1, 21))):
        hundred(name, errs=errs, on=on)
        assert "chance" not in str(task.report()["answer"])


def test_a_reversed_scale_is_pointed_out(task, hundred):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    task.import_labels({f"i{number}": 1 + number % 5 for number in range(1, 101)}, scheme="clarity")
    task.import_verdicts({f"i{number}": 5 - number % 5 for number in range(1, 101)}, scheme="clarity")
    step = task.report(scheme="clarity")["answer"]["next_steps"][0]
    assert step.startswith("With its scale reversed") and "would be 1.00" in step


def test_an_annotator_who_is_worse_than_chance_is_pointed_out(task, hundred):
    hundred("judge")
    for name, flip in (("ann2", 0), ("ann3", 0), ("contrary", 1)):
        task.import_labels({f"i{number}": ["bad", "good"][(number + flip) % 2] for number in range(1, 101)}, name)
    answer = task.report()["answer"]
    (concern,) = answer["concerns"]
    assert answer["headline"].endswith("with care")
    assert "of 1 annotator whose κ" in concern and "contrary" not in concern
    (line,) = (line for line in task.run("agreement").stdout.splitlines() if "swapped" in line)
    assert line.startswith("  contrary is no better than chance")
