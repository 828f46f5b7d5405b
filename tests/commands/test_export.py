import csv

import pytest

TEXTS = {"1": "Grüße, 你好", "2": "- first point", "3": "=1+1"}


@pytest.fixture
def signed(task):
    scheme = {"annotation_type": "radio", "name": "quality", "description": "?", "labels": ["-1", "+", "=0"]}
    task.configure(annotation_schemes=[scheme])
    task.write_items(TEXTS)
    task.import_labels({"1": "-1", "2": "+", "3": "=0"})
    return task


def test_no_cell_runs_as_a_formula(signed):
    file = signed.folder / "gold.csv"
    signed.run("export gold", "-o", file)
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    assert [(row["label"], row["text"]) for row in rows] == [
        ("-1", "Grüße, 你好"),
        ("'+", "'- first point"),
        ("'=0", "'=1+1"),
    ]
    assert [row["text"] for row in signed.export("gold")] == list(TEXTS.values())


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx"])
@pytest.mark.parametrize("kind", ["labels", "verdicts"])
def test_an_export_imports_again_unchanged(signed, kind, suffix):
    signed.import_verdicts({"1": "+", "2": ""})
    file, elsewhere = signed.folder / f"copy.{suffix}", ("--data-dir", signed.folder / "other")
    signed.run(f"export {kind}", "-o", file)
    signed.json(f"import {kind}", file, *elsewhere)
    before, after = ([{**row, "created_at": None} for row in signed.export(kind, *where)] for where in ((), elsewhere))
    assert before == after != []


def test_gold_rests_on_blind_labels_where_there_are_any_and_leaves_out_ties(task):
    task.write_items([{"id": key, "text": "t", "label": "from the file"} for key in ("i1", "i2", "i3")])
    task.import_labels({"i1": "good", "i3": "good"}, "ann1")
    task.import_labels({"i3": "bad"}, "ann2")
    for name in ("ann3", "ann4"):
        task.import_labels({"i1": "bad", "i2": "bad"}, name, basis="accepted")
    rows = task.export("gold")
    assert [(row["item_id"], row["label"], row["basis"], row["n_votes"]) for row in rows] == [
        ("i1", "good", "blind", 1),
        ("i2", "bad", "assisted", 2),
    ]
    assert rows[0]["field_label"] == "from the file"


@pytest.mark.parametrize("name", ["items.jsonl", "gold.docx", "nowhere/gold.csv"])
def test_a_bad_destination_harms_nothing(task, name):
    before = task.export("items")
    assert task.run("export gold", "-o", task.folder / name).exit_code == 2
    assert task.export("items") == before
