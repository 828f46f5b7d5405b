import json
import shlex

import pytest

from tests.support.task_folder import run_cli

TEXTS = [f"This is reply number {number} of several" for number in range(4)]


def init(task, file, *arguments):
    result = run_cli("init", file, *arguments)
    assert result.exit_code == 0, result.output
    task.path = file.with_suffix(".yaml")
    assert task.json("validate")["warnings"] == []
    return result.stdout, task.open().task().config


def test_a_spreadsheet_without_ids_becomes_a_task_and_the_printed_command_brings_its_labels(task):
    rows = [
        ["Study"],
        ["Reply", "First", "Second"],
        *zip(TEXTS, ["yes", "no", "No", "yes"], ["yes", "no", "yes", None], strict=True),
    ]
    output, config = init(task, task.write_workbook("my study.xlsx", Sheet=rows))
    assert (config.fields, config.criteria[0].labels, config.inline.reveal) == (("Reply",), ("no", "yes"), "after")
    command = next(line for line in output.splitlines() if "import labels" in line)
    assert run_cli(*shlex.split(command)[1:]).exit_code == 0
    assert [(row["item_id"], row["label"]) for row in task.export("gold")] == [("1", "yes"), ("2", "no"), ("4", "yes")]


def test_two_answers_become_a_pair_and_what_gives_the_answer_away_is_hidden(task):
    rows = [(number, text, text, text, text, "m1") for number, text in enumerate(TEXTS)]
    _, config = init(
        task, task.write_csv("a.csv", ["uid", "prompt", "answer_a", "answer_b", "expected", "model"], rows)
    )
    assert (config.id_field, config.fields) == ("uid", ("prompt", "answer_a", "answer_b"))
    assert config.criteria[0].pair == (("A", "answer_a"), ("B", "answer_b"))


@pytest.mark.parametrize("name", ["a: b", "#x", "null", "two\nlines", "[{'\"", "yes", "${HOME}"])
def test_any_column_name_survives_the_config(task, name):
    (task.folder / "a.json").write_text(json.dumps([{"id": 1, name: TEXTS[0], name + "2": 1}]))
    _, config = init(task, task.folder / "a.json", "--question", name, "--labels", "1,2,3")
    assert (config.fields, config.criteria[0].question, config.criteria[0].ordered) == ((name,), name, True)


def test_it_overwrites_nothing_and_leaves_no_broken_config(task):
    before = task.path.read_text()
    assert run_cli("init", task.folder / "items.jsonl", "-o", task.path).exit_code == 2
    result = run_cli("init", task.write_csv("a.csv", ["id", "text"], [(1, "a"), (1, "b")]))
    assert "both have the id '1'" in result.stderr
    assert (task.path.read_text(), (task.folder / "a.yaml").exists()) == (before, False)


def test_a_row_for_each_label(task):
    rows = [(number, text, name, number * 2) for number, text in enumerate(TEXTS) for name in ("ann1", "ann2")]
    output, config = init(task, task.write_csv("a.csv", ["id", "text", "annotator", "label"], rows))
    assert (config.criteria[0].labels, config.criteria[0].ordered) == (tuple("0123456"), True)
    run_cli(*shlex.split(next(line for line in output.splitlines() if "import labels" in line))[1:])
    assert [(row["label"], row["n_votes"]) for row in task.export("gold")] == [(label, 2) for label in "0246"]


def test_short_answers_are_shown_and_comments_are_not_and_unnamed_columns_lose_no_row(task):
    rows = [(text, number, text, "x", "y") for number, text in enumerate(TEXTS)]
    _, config = init(task, task.write_workbook("a.xlsx", Data=[["Question", "Answer", "Ann1 comment"], *rows]))
    assert config.fields == ("Question", "Answer")
    assert [item["column 5"] for item in task.export("items")] == ["y"] * 4
