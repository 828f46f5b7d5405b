from tests.support.task_folder import CLARITY, QUALITY


def by_item(labels):
    return {f"i{number}": label for number, label in enumerate(labels, start=1)}


def test_pairs_are_matched_by_id(task):
    task.write_items(by_item("abcdefg"))
    task.import_labels(by_item(["good", "good", "bad", "bad", "good", "good"]))
    task.import_verdicts({"i7": "good", "i4": "bad", "i3": "bad", "i2": "bad", "i1": "good"})
    report = task.report()
    assert (report["n"], report["agreement_rate"], report["kappa"], report["unpaired"]) == (4, 0.75, 0.5, 3)
    assert report["interpretation"] == "Moderate"
    assert report["confusion"] == {"good": {"good": 1, "bad": 1}, "bad": {"bad": 2}}
    assert [row["instance_id"] for row in report["disagreements"]] == ["i2"]
    assert "too few labels" in task.run("report").stdout


def test_undefined_figures_are_null_and_say_why(task):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    task.import_labels(by_item(["good"] * 6))
    task.import_verdicts(by_item(["good"] * 6))
    task.import_labels({"i1": "3"}, scheme="clarity")
    task.import_verdicts({"i2": "3"}, scheme="clarity")
    report = task.json("report")
    same, apart = report["per_schema"].values()
    assert (same["agreement_rate"], same["kappa"], same["interpretation"]) == (1, None, "n/a")
    assert "both say “good”" in same["note"]
    assert (apart["n"], apart["kappa"], apart["kappa_interval"]) == (0, None, None)
    assert apart["interpretation"] == "no overlap"
    assert [version["mean_kappa"] for version in report["prompt_versions"]] == [None, None]


def test_a_constant_judge_is_named(task):
    task.import_labels(by_item(["good", "bad"]))
    task.import_verdicts(by_item(["good", "good"]))
    assert task.report()["note"] == "κ is 0 because the judge says “good” on every item."


def test_an_ordered_scheme_has_weighted_figures_and_a_choice_for_ties(task):
    task.configure(annotation_schemes=[CLARITY])
    task.write_items(by_item("abcdefgh"))
    task.import_labels(by_item("11225541"), scheme="clarity")
    task.import_labels({"i1": "4"}, "ann2", scheme="clarity")
    task.import_verdicts(by_item("12245451"), scheme="clarity")
    report = task.report(scheme="clarity")
    assert (report["kappa"], report["kappa_linear"], report["kappa_quadratic"]) == (0.333, 0.655, 0.837)
    assert report["kappa_interval"][0] < 0.837 < report["kappa_interval"][1]
    task.configure(gold={"ties": "exclude"})
    report = task.report(scheme="clarity")
    assert (report["n"], report["ties"]) == (7, 1)


def test_blind_labels_lead_and_assisted_ones_are_called_so(task):
    verdicts = by_item(["good", "bad"] * 3)
    task.import_verdicts(verdicts)
    task.import_labels(verdicts, basis="accepted")
    report = task.report()
    assert (report["basis"], report["kappa"]) == ("all", 1)
    assert "after seeing a verdict" in report["remarks"][0]
    task.import_labels({"i1": "bad", "i2": "good"}, "ann2")
    report = task.report()
    assert (report["basis"], report["kappa"], report["n"]) == ("blind", -1, 2)
    assert report["other_basis"]["n"] == task.report("--basis", "all")["n"] == 4


def test_a_version_is_picked_by_name_or_id_and_leaves_other_schemes_alone(task):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    task.import_labels(by_item(["good", "bad"]))
    task.import_verdicts(by_item(["bad", "good"]), "first")
    task.import_verdicts(by_item(["good", "bad"]), "second")
    task.import_verdicts({"i1": "3"}, "third", scheme="clarity")
    picked = task.json("report", "--version", "first")
    assert [part["model"] for part in picked["per_schema"].values()] == ["first", "third"]
    assert task.report("--version", picked["prompt_version"])["kappa"] == -1
    assert task.report()["kappa"] == 1
    assert (picked["kappa_trend"]["series"], picked["kappa_trend"]["direction"]) == ([-1, 1], "improving")
    assert "first, second, third" in task.json("report", "--version", "fourth", exit_code=2)["error"]


def test_text_from_a_file_cannot_steer_the_terminal(task):
    task.import_verdicts({"i1": "good"}, "judge\x1b[2J")
    assert "judge\\x1b[2J" in task.run("report").stdout


def test_the_report_and_the_datasheet_say_where_gold_is_the_median_of_a_tie(task):
    task.configure(annotation_schemes=[CLARITY], credit={"license": "CC BY 4.0"})
    task.import_labels({"i1": 1, "i2": 3}, "ann1", "clarity")
    task.import_labels({"i1": 2, "i2": 3}, "ann2", "clarity")
    task.import_verdicts({"i1": 1, "i2": 3}, scheme="clarity")
    task.run("report", "--html", task.folder / "report.html")
    page = (task.folder / "report.html").read_text()
    assert "tied on 1 item, where gold is the lower median" in page and "License: CC BY 4.0" in page
    assert "the votes were tied, and the lower median" in task.run("export datasheet").stdout
    task.configure(gold={"ties": "exclude"})
    assert "median" not in task.run("report").stdout
