from tests.support.task_folder import QUALITY


def test_a_renamed_label_is_counted_then_mapped_and_nothing_is_lost(task):
    for name in ("ann1", "ann2"):
        task.import_labels({"i1": "bad", "i2": "good"}, name)
    task.import_labels({"i1": "good"}, "ann3")
    task.import_verdicts({"i1": "bad", "i2": "good"})
    assert "Rename it in the config first" in task.run("rename-label", "bad", "good").stderr
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["good", "poor"]}])
    assert "2 answers of 'bad'" in task.run("report").stderr
    report = task.report("--version", "judge1")
    assert (report["unknown_labels"], report["n"], len(task.labels())) == ({"bad": 2}, 1, 5)

    assert "1 item" in task.run("rename-label", "bad", "poor").stdout
    report = task.report("--version", "judge1")
    assert (report["unknown_labels"], report["confusion"]) == ({}, {"good": {"good": 1}, "poor": {"poor": 1}})


def test_a_renamed_scheme_is_noticed(task):
    task.import_labels({"i1": "bad"})
    task.configure(annotation_schemes=[{**QUALITY, "name": "worth"}])
    assert "no longer has quality" in task.run("report").stderr


def test_clearing_states_the_count_first_and_leaves_others_alone(task):
    for name in ("ann1", "ann2"):
        task.import_labels({"i1": "good", "i2": "bad"}, name)
    task.import_labels({"i1": "bad"}, "ann1", basis="assisted")
    unconfirmed = task.run("user clear", "ann1")
    assert ("Clear 2 answers by ann1?" in unconfirmed.output, len(task.labels())) == (True, 5)
    task.run("user clear", "ann1", "--item", "i1", "--yes")
    assert task.labels() == [("i1", "ann2", "good"), ("i2", "ann1", "bad"), ("i2", "ann2", "bad")]
    assert task.export("gold", "--basis", "all")[0]["n_votes"] == 1
