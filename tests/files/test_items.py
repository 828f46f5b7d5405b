import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.domain.nesting import DEEPEST_NESTING
from annotator.domain.task import DataFile
from annotator.files.formats.record import LONGEST_RECORD, Columns
from annotator.files.records import read_records

CLEAN = [{"id": "1", "text": "Größe: 3,5; zu klein"}, {"id": "2", "text": "déjà vu"}]
TABLE = 'id,text\n1,"Größe: 3,5; zu klein"\n2,déjà vu\n'
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in CLEAN)


def use(task, name, content):
    (task.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    task.configure(data_files=[name])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        ("a.CSV", TABLE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", TABLE.replace("\n", "\r")),
        ("a.csv", TABLE.encode("cp1252")),
        ("a.csv", TABLE.encode("utf-16")),
        ("a.csv", 'sep=;\nid;text\n1;"Größe: 3,5; zu klein"\n2;déjà vu'),
        ("a.csv", "Replies, March\n\n" + TABLE + ",\n\n"),
        ("a.csv", TABLE.replace("id,text", " ID , Text ")),
        ("a.tsv", "id\ttext\t\n1\tGröße: 3,5; zu klein\t\n2\tdéjà vu\t\n"),
        ("a.jsonl", ("\n" + LINES).replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.jsonl", LINES.replace('"1"', "1.0").replace('"id"', '"ID"')),
        ("a.json", LINES),
        ("a.jsonl", json.dumps(CLEAN, indent=2)),
        ("a.json", json.dumps(CLEAN, indent=2)),
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(task, name, content):
    use(task, name, content)
    assert task.export("items") == CLEAN


def test_a_line_break_inside_quotes(task):
    use(task, "a.csv", 'id;text\r\n1;"Größe: 3,5;\r\nzu klein"\r\n'.encode("utf-8-sig"))
    assert task.export("items") == [{"id": "1", "text": "Größe: 3,5;\r\nzu klein"}]


def test_ids_keep_their_digits(task):
    use(task, "a.csv", "id,text\n007,a\n7,b\n")
    task.write_items([{"id": 9007199254740992, "text": "c"}, {"id": 9007199254740993, "text": "d"}])
    task.configure(data_files=["a.csv", "items.jsonl"])
    assert [item["id"] for item in task.export("items")] == ["007", "7", "9007199254740992", "9007199254740993"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "id,text\na1,x\nb,y\na1,z\n", "line 2 and line 4: both have the id 'a1'"),
        ("a.csv", "id,text\n1,first line\nsecond line\n", "line 3: one cell"),
        ("a.tsv", 'id\ttext\n1\t"Hello\n2\tb\n3\tbye"\n', "line 2: a quote opens here"),
        ("a.csv", "id,text\n,x\n", "line 2: id is empty"),
        ("a.csv", "id,text\n1,a,b\n", "line 2: 3 cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,b\n', "line 2: this row cannot be read"),
        ("a.csv", "id,text,text\n1,a,b\n", "'text' stands twice"),
        ("a.csv", "key,text\n1,a\n", "no column 'id'"),
        ("a.csv", "id,txet\n1,a\n", "no field 'text'"),
        ("a.csv", "id,text\n", "holds no items"),
        ("a.csv", "", "is empty"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, text}\n', "line 2: this is not valid JSON"),
        ("a.jsonl", "[1]\n", "line 1: a record must be a JSON object"),
        ("a.json", '[{"id": 1, "text": "a"},\n{"id": 2, "text": "b"}', "never closed"),
        ("a.jsonl", '{"id": 1, "text": ' + "[" * DEEPEST_NESTING + "]" * DEEPEST_NESTING + "}", "levels deep"),
        ("a.jsonl", "[" * 100_000, "levels deep"),
        ("a.jsonl", "x" * (LONGEST_RECORD + 1), "longer than"),
        ("a.txt", "hello", "must end in"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_cause(task, name, content, words):
    use(task, name, content)
    result = task.run("validate")
    assert result.exit_code == 2
    assert name in result.stderr
    assert words in result.stderr


@given(st.lists(st.text().map(lambda text: f"x{text}é"), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(tmp_path, texts, delimiter):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    (tmp_path / "a.csv").write_bytes(content.getvalue().encode())
    assert [
        record.values["text"] for record in read_records(DataFile(path=tmp_path / "a.csv"), Columns(["id"]))
    ] == texts
