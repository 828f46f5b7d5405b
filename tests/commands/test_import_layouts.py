import json

import pytest

from tests.support.task_folder import CLARITY, QUALITY

EXPECTED = [("i1", "ann1", "good"), ("i1", "ann2", "bad"), ("i2", "ann2", "good")]


def load(task, text, *arguments, kind="labels", name="a.csv", exit_code=0):
    (task.folder / name).write_text(text, encoding="utf-8")
    return task.json(f"import {kind}", task.folder / name, *arguments, exit_code=exit_code)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("item_id,ann1,ann2\ni1,good,bad\ni2,,good\n", ()),
        ("Round 1;;;\n\nID;Text;ann1;ann2\ni1;good;Good;BAD \ni2;x;;good\n", ()),
        ("id,scheme,ann1,ann2,notes\ni1,quality,good,bad,hard one\ni2,quality,,good,\n", ()),
        ("id,quality_ann1,ann2 (Quality)\ni1,good,bad\ni2,,good\n", ()),
        ('"","id","ann1","ann2"\n"1","i1","good","bad"\n"2","i2",NA,"good"\n', ()),
        ("id,rater,label\ni1,ann1,good\ni1,ann2,bad\ni2,ann2,good\n", ()),
        ("id,annotator,quality\ni1,ann1,good\ni1,ann2,bad\ni2,ann2,good\n", ()),
        (
            "No,Who,Said\ni1,ann1,good\ni1,ann2,bad\ni2,ann2,good\n",
            ("--column=no=item_id", "--column=Who=annotator", "--column=Said=label"),
        ),
        ("id,ann1,ann2,ours\ni1,good,bad,good\ni2,,good,good\n", ("--column", "ours=ignore")),
        ("id,ann1,ann2,Final label\ni1,good,bad,good\ni2,,good,good\n", ()),
    ],
)
def test_every_layout_gives_the_same_labels(task, text, arguments):
    load(task, text, *arguments)
    assert task.labels() == EXPECTED


def test_a_column_that_is_left_out_is_named(task):
    assert "'notes'" in load(task, "id,ann1,notes\ni1,good,hard one\n")["notes"][0]


def test_a_field_of_the_items_is_no_rater_beside_real_ones(task):
    task.write_items([{"id": "i1", "text": "a", "mood": "bad"}])
    assert load(task, "id,mood,ann1\ni1,bad,good\n")["raters"] == ["ann1"]


def test_a_column_that_only_looks_like_a_rater(task):
    task.configure(annotation_schemes=[CLARITY])
    task.write_items({f"i{number}": "Text" for number in range(50)})
    rows = "".join(f"i{number},{number // 10 + 1}" + f",{number % 5 + 1}" * 4 + "\n" for number in range(50))
    text = "id,shelf,ann1,ann2,goldLabel,gpt4\n" + rows
    assert "'shelf' holds labels of clarity" in load(task, text, exit_code=2)["error"]
    assert load(task, text, "--column", "shelf=ignore")["raters"] == ["ann1", "ann2"]
    assert "'column 3' holds labels" in load(task, "id,ann1,\ni1,1,2\n", exit_code=2)["error"]


def test_a_second_sheet_is_never_dropped_in_silence(task):
    header = ["item_id", "annotator", "label"]
    file = task.write_workbook(
        "a.xlsx", One=[header, ["i1", "a", "good"]], Two=[[*header, "comment"], ["i2", "a", "bad", "hm"]]
    )
    assert "several sheets" in task.json("import labels", file, exit_code=2)["error"]


def test_a_rater_who_starts_far_down_is_found(task):
    rows = [{"id": "i1", "ann1": "good"}] * 3_000 + [{"id": "i2", "ann2": "bad"}]
    assert load(task, json.dumps(rows), name="a.json")["raters"] == ["ann1", "ann2"]


def test_schemes_are_told_apart_by_heading_or_by_labels(task):
    task.configure(annotation_schemes=[QUALITY, CLARITY])
    load(task, "id,ann1,clarity: ann1,ann2\ni1,good,4.0,2\n")
    assert task.labels("annotator", "scheme", "label") == [
        ("ann1", "quality", "good"),
        ("ann1", "clarity", "4"),
        ("ann2", "clarity", "2"),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,ann1\ni1,good\n", "'ann1' could hold labels of quality, style"),
        ("id,quality ann1\ni1,good\ni2,god\n", "line 3, column 'quality ann1': 'god' is not a label"),
        ("id,scheme,label\ni1,quality,good\n", "give one name for all"),
        ("id,judge,scheme,label\ni1,gpt,quality,good\n", "Import it as verdicts"),
        ("id,ann1\ni1,yes\n", "none holds the task's labels"),
        ("number,quality ann1\ni1,good\n", "no column 'item_id'"),
    ],
)
def test_an_ambiguous_file_says_why(task, text, words):
    task.configure(annotation_schemes=[QUALITY, {**QUALITY, "name": "style"}])
    assert words in load(task, text, exit_code=2)["error"]
    assert task.labels() == []


def test_options_stand_in_for_missing_columns(task):
    task.configure(annotation_schemes=[QUALITY, {**QUALITY, "name": "style"}])
    load(task, "id,label\ni1,good\n", "--as", "ann1", "--scheme", "style")
    assert task.labels("annotator", "scheme") == [("ann1", "style")]


def test_wide_verdicts_have_no_failure_for_an_empty_cell(task):
    load(task, "id,big,small\ni1,good,bad\ni2,,bad\n", kind="verdicts")
    assert [(row["judge"], row["label"]) for row in task.export("verdicts")] == [
        ("big", "good"),
        ("small", "bad"),
        ("small", "bad"),
    ]


def test_windows_text_is_named_and_another_encoding_can_be_given(task):
    (task.folder / "a.csv").write_bytes("id,Иван\ni1,good\n".encode("cp1251"))
    assert task.json("import labels", task.folder / "a.csv", "--encoding", "cp1251")["raters"] == ["Иван"]
    (task.folder / "a.csv").write_bytes("id,René\ni1,good\n".encode("cp1252"))
    imported = task.json("import labels", task.folder / "a.csv")
    assert imported["raters"] == ["René"]
    assert "cp1252" in imported["notes"][0]


def test_imported_items_stay_when_the_data_files_change(task):
    text = "Key,Body\nx1,New\ni1,Text 1 say:good\n"
    arguments = ("--column", "Key=id", "--column", "Body=text")
    assert [load(task, text, *arguments, kind="items")["added"] for _ in range(2)] == [1, 0]
    task.import_labels({"x1": "good"})
    task.write_items({"i7": "Seven", "i8": "Eight"})
    assert [item["id"] for item in task.export("items")] == ["i7", "i8", "x1"]
    assert task.labels() == [("x1", "ann1", "good")]


def test_an_imported_item_cannot_replace_one_of_the_data_files(task):
    error = load(task, "id,text\nx1,New\ni1,Other\n", kind="items", exit_code=2)["error"]
    assert "line 3: the task's data files have another text for the id 'i1'" in error
    assert len(task.export("items")) == 6
