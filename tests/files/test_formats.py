import json
import zipfile
from datetime import date

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from annotator.domain.task import DataFile
from annotator.files.formats import json_records, workbook
from annotator.files.formats.record import Columns
from annotator.files.records import read_records
from annotator.files.writing import Sheet, save_file, write_sheet


def read(path):
    return [record.values for record in read_records(DataFile(path=path), Columns(["id"]))]


def test_a_workbook_reads_like_a_csv(task):
    rows = [["Replies, March"], [], [" ID", "Text", "Day"], [1, "=1+1", date(2026, 3, 1)], [], [2.0, 4.5, None]]
    task.write_workbook("a.xlsx", Notes=[["Read the next sheet."]], Data=rows, Empty=[])
    task.configure(data_files=["a.xlsx"])
    assert task.export("items") == [
        {"id": "1", "text": "=1+1", "Day": "2026-03-01"},
        {"id": "2", "text": "4.5", "Day": ""},
    ]


def test_a_formula_reads_as_its_result(task):
    source = task.write_workbook("a.xlsx", Data=[["id", "text"], [1, "=1+1"]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(task.folder / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>"))
    assert read(task.folder / "b.xlsx") == [{"id": "1", "text": "2"}]


def test_several_tables_need_a_name(task):
    task.write_workbook("a.xlsx", March=[["id", "text"], [1, "a"]], April=[["id", "text"], [2, "b"]])
    task.configure(data_files=["a.xlsx"])
    assert "several sheets: 'March', 'April'" in task.json("validate", exit_code=2)["error"]
    task.configure(data_files=[{"path": "a.xlsx", "sheet": "april"}])
    assert task.export("items") == [{"id": "2", "text": "b"}]


def test_a_workbook_that_unpacks_too_far_is_refused_unread(task, monkeypatch):
    monkeypatch.setattr(workbook, "LARGEST_UNPACKED", 10**6)
    with zipfile.ZipFile(task.folder / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * (10**6 + 1))
    task.configure(data_files=["a.xlsx"])
    assert "unpacks to more than 1 MB" in task.json("validate", exit_code=2)["error"]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_file_that_is_not_what_its_name_says(task, name):
    (task.folder / name).write_text("id,text\n1,a\n")
    task.configure(data_files=[name])
    assert f"{name} cannot be read as" in task.json("validate", exit_code=2)["error"]


def test_parquet_keeps_large_ids_and_nested_values(task):
    columns = {"id": [9007199254740993], "text": [[{"role": "user"}]], "day": [date(2026, 3, 1)], "x": [float("nan")]}
    parquet.write_table(pyarrow.table(columns), task.folder / "a.parquet")
    task.configure(data_files=["a.parquet"])
    assert task.export("items") == [
        {"id": "9007199254740993", "text": [{"role": "user"}], "day": "2026-03-01", "x": None}
    ]


def test_a_data_directory_is_read_whole(task):
    (task.folder / "data").mkdir()
    for name, key in (("b.csv", 2), ("a.csv", 1), (".hidden.csv", 3)):
        task.write_csv(f"data/{name}", ["id", "text"], [(key, "t")])
    task.configure(data_files=None, data_directory="data")
    assert [item["id"] for item in task.export("items")] == ["1", "2"]


@given(st.lists(st.text(), max_size=6), st.integers(1, 30), st.sampled_from([None, 1]))
def test_json_reads_the_same_wherever_its_pieces_end(tmp_path, monkeypatch, texts, piece, indent):
    monkeypatch.setattr(json_records, "_CHARACTERS_AT_ONCE", piece)
    items = [{"id": number, "text": [text]} for number, text in enumerate(texts)]
    (tmp_path / "a.json").write_text(json.dumps(items, indent=indent))
    assert read(tmp_path / "a.json") == items


@given(st.lists(st.sampled_from(["=", "#N/A", "_x000D_", "\r", "\n", "\x00", " ", "<r>", "é", "1", "'"])))
def test_any_text_survives_a_workbook(tmp_path, pieces):
    rows = [{"id": "007", "text": "".join(pieces)}]
    save_file(tmp_path / "a.xlsx", write_sheet(Sheet(["id", "text"], rows), "xlsx"))
    assert read(tmp_path / "a.xlsx") == rows
