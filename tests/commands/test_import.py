import pytest

from tests.support.task_folder import CLARITY, QUALITY

LABELS = ["item_id", "annotator", "scheme", "label"]
VERDICTS = ["item_id", "judge", "scheme", "label", "confidence", "order"]


def test_importing_twice_changes_nothing(task):
    for run in (task.import_labels, task.import_verdicts):
        assert [run({"i1": "good", "i2": "bad"})["added"] for _ in range(2)] == [2, 0]
    assert len(task.export("labels")) == len(task.export("verdicts")) == 2


def test_a_corrected_file_replaces_the_answer(task):
    for label in ("good", "bad", "good"):
        task.import_labels({"i1": label})
        assert [row["label"] for row in task.export("gold")] == [label]


def test_case_spaces_and_decimals_do_not_matter(task):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    rows = [(" i1 ", "Ann1", "Quality", " GOOD "), ("i1", "ann1 ", "clarity", "4.0"), ("i2", "ann1", "clarity", "")]
    task.json("import labels", task.write_csv("a.csv", ["Item ID", "Annotator", "SCHEME", "label "], rows))
    found = [(row["item_id"], row["annotator"], row["label"]) for row in task.export("labels")]
    assert found == [("i1", "Ann1", "good"), ("i1", "Ann1", "4")]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (("i2", "a", "quality", "fine"), "line 3: 'fine' is not a label of quality. Change it to one of: good, bad"),
        (("i9", "a", "quality", "good"), "line 3: the task has no item 'i9'"),
        (("i2", "a", "tone", "good"), "line 3: the task has no scheme 'tone'"),
        (("i2", "", "quality", "good"), "line 3: '' cannot be a person's name"),
        (("i1", "A", "quality", "bad"), "lines 2 and 3: one rater gives item 'i1' two different labels"),
    ],
)
def test_one_wrong_row_stores_nothing(task, row, words):
    file = task.write_csv("a.csv", LABELS, [("i1", "a", "quality", "good"), row])
    assert words in task.json("import labels", file, exit_code=2)["error"]
    assert task.export("labels") == task.json("user list")["users"] == []


def test_an_empty_verdict_is_a_failure_and_a_swapped_one_is_not_compared(task):
    task.import_labels({"i1": "good", "i2": "bad"})
    rows = [
        ("i1", "j", "quality", "good", "80%", ""),
        ("i1", "j", "quality", "bad", "0,5", "swapped"),
        ("i2", "j", "quality", "", "", ""),
    ]
    task.json("import verdicts", task.write_csv("a.csv", VERDICTS, rows))
    report = task.report()
    assert (report["confusion"], report["failed"]) == ({"good": {"good": 1}}, 1)
    assert [row["confidence"] for row in task.export("verdicts")] == [0.8, 0.5, None]


def test_a_confidence_of_unknown_scale_is_refused(task):
    file = task.write_csv("a.csv", VERDICTS, [("i1", "j", "quality", "good", "8", "")])
    assert "line 2: confidence is '8'" in task.json("import verdicts", file, exit_code=2)["error"]
