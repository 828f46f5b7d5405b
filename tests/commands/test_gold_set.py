import hashlib
import io
import sqlite3
from contextlib import closing

import pytest
from openpyxl import load_workbook
from pyarrow import json as arrow_json


@pytest.fixture(autouse=True)
def voted(task):
    task.import_labels({"i1": "good", "i2": "good", "i3": "good", "i4": "bad"}, "ann1")
    task.import_labels({"i1": "good", "i2": "good", "i3": "bad"}, "ann2")
    task.import_labels({"i2": "bad"}, "ann3")
    task.import_labels({"i5": "bad"}, "ann3", basis="assisted")


def test_a_row_carries_its_votes_and_provenance(task):
    row = task.export("gold")[1]
    assert [(vote["annotator"], vote["label"]) for vote in row["votes"]] == [
        ("ann1", "good"),
        ("ann2", "good"),
        ("ann3", "bad"),
    ]
    assert (row["decided_by"], row["agreement"], row["picked"], row["text"]) == (
        "plurality",
        0.667,
        "imported",
        "Text 2 say:bad",
    )


@pytest.mark.parametrize(
    ("filters", "ids"),
    [((), "1245"), (("--min-agreement", 0.8), "145"), (("--min-votes", 2), "12"), (("--basis", "blind"), "124")],
)
def test_filters(task, filters, ids):
    assert [row["item_id"] for row in task.export("gold", *filters)] == [f"i{number}" for number in ids]


@pytest.mark.parametrize(
    "arguments", [("gold", "--min-agreement", 80), ("verdicts", "--pseudonymous"), ("gold", "--snapshot", "none")]
)
def test_an_option_that_cannot_hold_is_refused(task, arguments):
    assert task.run(f"export {arguments[0]}", *arguments[1:]).exit_code == 2


def test_a_file_comes_with_a_datasheet_that_holds_its_hash(task):
    task.run("export gold", "-o", task.folder / "gold.jsonl")
    datasheet = (task.folder / "gold.jsonl.datasheet.md").read_text(encoding="utf-8")
    assert hashlib.sha256((task.folder / "gold.jsonl").read_bytes()).hexdigest() in datasheet
    for words in ("Rows: 4; ties left out: 1", "ann1 (3), ann2 (2), ann3 (2)", "α (nominal): −0.20", "Is it good?"):
        assert words in datasheet


def test_pseudonyms_are_stable_and_no_name_gets_out(task):
    task.write_items([{**item, "ann1": "good"} for item in task.export("items")])
    task.json(
        "import labels",
        task.write_csv("a.csv", ["id", "annotator", "label", "comment"], [("i6", "ann1", "bad", "ask ann2")]),
    )
    outputs = [task.run(f"export {kind}", "--pseudonymous").stdout for kind in ("gold", "labels", "datasheet")]
    assert not any(f"ann{number}" in text for text in outputs for number in "123")
    pseudonym = task.export("labels", "--pseudonymous")[0]["annotator"]
    assert all(pseudonym in text for text in outputs)


def test_a_snapshot_never_changes(task):
    frozen = task.run("export gold", "--min-votes", 2).stdout_bytes
    made = task.json("snapshot create", "v1", "--min-votes", 2)
    task.import_labels({"i1": "bad"}, "ann1")
    task.write_items({"i9": "Other"})
    assert task.run("export gold", "--snapshot", "v1").stdout_bytes == frozen
    assert made["sha256"] == hashlib.sha256(frozen).hexdigest()
    assert task.json("snapshot list")["snapshots"] == [made]
    task.import_labels({"i9": "bad"})
    assert "never change" in task.json("snapshot create", "v1", exit_code=1)["error"]
    assert task.run("export gold", "--snapshot", "v1", "--pseudonymous").exit_code == 2
    with closing(sqlite3.connect(task.state / "annotator.db")) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute("DELETE FROM snapshot_parts")


def test_arrow_reads_it_though_a_field_changes_type(task):
    values = [None, True, "text", 3, None, None]
    task.write_items([{**item, "odd": odd, "n": 1} for item, odd in zip(task.export("items"), values, strict=True)])
    table = arrow_json.read_json(io.BytesIO(task.run("export gold").stdout_bytes))
    assert (table["odd"].to_pylist(), table["n"].to_pylist()) == (["", "true", "3", ""], [1] * 4)


def test_a_workbook_has_no_formulas_and_cuts_no_text(task):
    scheme = {"annotation_type": "radio", "name": "quality", "description": "?", "labels": ["-1", "1"]}
    task.configure(annotation_schemes=[scheme])
    task.write_items({"007": "=1+1"})
    task.import_labels({"007": "-1"})
    task.run("export gold", "-o", task.folder / "gold.xlsx")
    header, row = load_workbook(task.folder / "gold.xlsx").active.rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)}
    assert (cells["item_id"], cells["label"], cells["text"]) == (("007", "s"), (-1, "n"), ("=1+1", "s"))
    task.write_items({"007": "x" * 40_000})
    assert "longer than a cell's" in task.run("export items", "-o", task.folder / "items.xlsx").stderr
