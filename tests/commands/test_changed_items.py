import pytest

from tests.support.task_folder import QUALITY

TEXTS = {"i1": "one", "i2": "two", "i3": "three"}
LABELS = {"i1": "good", "i2": "bad", "i3": "good"}


@pytest.fixture(autouse=True)
def rated(task):
    task.write_items(TEXTS)
    task.import_labels(LABELS)
    task.import_verdicts(LABELS)


def counts(task):
    report = task.report()
    return report["n"], report["stale_labels"], report["stale_verdicts"]


def test_ratings_of_a_changed_text_are_stale_until_it_changes_back(task):
    task.write_items(TEXTS | {"i1": "uno"})
    assert counts(task) == (2, 1, 1)
    assert [row["item_id"] for row in task.export("gold")] == ["i2", "i3"]
    task.write_items(TEXTS)
    assert counts(task) == (3, 0, 0)


def test_a_cosmetic_change_can_keep_its_labels(task):
    task.write_items(TEXTS | {"i1": "One", "i2": "deux"})
    assert "1 item" in task.run("keep-labels", "i1").stdout
    assert [(row["item_id"], row["text"]) for row in task.export("gold")] == [("i1", "One"), ("i3", "three")]


def test_order_hidden_fields_and_edges_change_nothing(task):
    task.write_items([{"id": key, "text": text + "\r\n", "note": "new"} for key, text in reversed(TEXTS.items())])
    assert counts(task) == (3, 0, 0)


def test_an_item_that_leaves_keeps_its_ratings(task):
    task.write_items({"i2": "two", "i4": "four"})
    assert counts(task) == (1, 0, 0)
    task.write_items(TEXTS)
    assert counts(task) == (3, 0, 0)


def test_a_broken_file_loses_nothing(task):
    (task.folder / "items.jsonl").write_text('{"id": "i1", "text": "changed"}\n{broken')
    assert task.run("report").exit_code == 2
    task.write_items(TEXTS)
    assert counts(task) == (3, 0, 0)


def test_a_renamed_config_keeps_its_labels(task):
    task.path = task.path.rename(task.folder / "renamed.yaml")
    assert counts(task) == (3, 0, 0)


def test_a_copied_config_is_the_same_task_only_with_the_same_data(task):
    original = task.path
    task.path = task.folder / "copy.yaml"
    task.configure(data_files=[task.write_csv("other.csv", ["id", "text"], [("i1", "one")]).name])
    assert counts(task) == (0, 0, 0)
    task.path = task.folder / "variant.yaml"
    task.configure(data_files=["items.jsonl"])
    assert counts(task) == (3, 0, 0)
    task.path = original
    assert counts(task) == (3, 0, 0)


def test_importing_the_same_files_again_does_not_rate_the_new_text(task):
    task.write_items(TEXTS | {"i1": "uno"})
    assert task.import_labels(LABELS)["added"] == task.import_verdicts(LABELS)["added"] == 0
    assert counts(task) == (2, 1, 1)


def test_cleared_answers_come_back_neither_from_an_earlier_text_nor_from_their_file(task):
    task.write_items(TEXTS | {"i1": "uno"})
    assert "Cleared 3 answers" in task.run("user clear", "ann1", "--yes").stdout
    assert task.report()["stale_labels"] == 0
    task.run("keep-labels")
    task.import_labels(LABELS)
    assert task.labels() == []


def test_a_copied_config_with_another_question_is_another_task(task):
    task.path = task.folder / "safe.yaml"
    task.configure(annotation_schemes=[{**QUALITY, "description": "Is it safe?"}])
    assert task.labels() == []


def test_a_running_server_follows_a_config_that_a_command_has_taken_up(task, serve):
    api = serve().api()
    task.configure(annotation_schemes=[{**QUALITY, "labels": ["new", "good", "poor"]}])
    task.run("rename-label", "bad", "poor")
    task.import_labels({"i1": "new", "i2": "poor"}, "ann2")
    assert api.get("/admin/judge-alignment").json() == task.json("report")
    assert api.get("/admin/api/agreement").json() == task.json("agreement")
