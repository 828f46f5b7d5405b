import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.text import stable_share
from tests.support.agents import Agents, run
from tests.support.server import ROOT
from tests.support.task_folder import TaskFolder, run_cli

FIXTURES = ROOT / "tests" / "fixtures"
KEYS = ["i1", "i2", "i3"]
folders = count()


def test_a_newer_format_is_refused_and_left_alone(task):
    task.import_labels({"i1": "good"})
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        db.execute("PRAGMA user_version = 999")
        assert "written by a newer annotator" in task.json("report", exit_code=2)["error"]
        assert db.execute("PRAGMA user_version").fetchone() == (999,)


def test_format_1_opens_whole(task, model):
    task.configure(judge_alignment={"few_shot": {"enabled": True, "max_examples": 1}})
    task.state.mkdir()
    (task.state / "annotator.db").write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    exported = json.loads((FIXTURES / "format-1.json").read_text())
    assert {kind: task.export(kind) for kind in exported} == exported
    assert task.export("gold", "--snapshot", "first") == exported["gold"]
    assert (task.json("judge")["prompt_version"], model.calls) == ("v_baad815d3f", [])
    assert task.report()["confusion"] == {"good": {"good": 1}, "bad": {"good": 1, "bad": 2}}
    task.import_labels({"i3": "good"})
    assert task.report()["kappa"] == 1


def as_far_as(then, now):
    """Today's answer, without the keys that were added since."""
    if isinstance(then, dict):
        return {key: as_far_as(value, now[key]) for key, value in then.items()}
    return [as_far_as(*pair) for pair in zip(then, now, strict=True)] if isinstance(then, list) else now


def test_format_3_opens_whole(task, model, serve):
    task.state.mkdir()
    (task.state / "annotator.db").write_bytes(gzip.decompress((FIXTURES / "format-3.db.gz").read_bytes()))
    kept, agents = json.loads((FIXTURES / "format-3.json").read_text()), Agents(serve())
    assert {kind: task.export(kind) for kind in kept["exports"]} == kept["exports"]
    assert {path: as_far_as(then, agents.call("GET", path)) for path, then in kept["api"].items()} == kept["api"]
    assert (task.json("judge")["cached"], model.calls) == (5, [])
    assert agents.send(run("d", 3))["average"] == 50


def test_format_4_opens_whole(task, serve):
    kept = json.loads((FIXTURES / "format-4.json").read_text())
    task.write_items(kept["items"])
    task.configure(**kept["config"])
    task.state.mkdir()
    (task.state / "annotator.db").write_bytes(gzip.decompress((FIXTURES / "format-4.db.gz").read_bytes()))
    assert {kind: task.export(kind) for kind in kept["exports"]} == kept["exports"]
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        assert {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in kept["rows"]} == kept[
            "rows"
        ]
        # Its webhook's address is a port that is no longer the test's.
        db.executescript("DELETE FROM deliveries; DELETE FROM definitions WHERE kind = 'webhook';")
    agents = Agents(serve())
    assert {path: as_far_as(then, agents.call("GET", path)) for path, then in kept["api"].items()} == kept["api"]


def test_a_damaged_database_is_named(task):
    task.state.mkdir()
    (task.state / "annotator.db").write_text("not a database" * 100)
    assert "Restore it from a backup" in task.json("report", exit_code=2)["error"]


def test_tasks_of_a_folder_are_kept_apart(task):
    (task.folder / "other.yaml").write_text(task.path.read_text().replace("Replies", "Other"))
    file = task.write_csv("a.csv", ["item_id", "annotator", "scheme", "label"], [("i1", "a", "quality", "good")])
    assert "Name the task" in run_cli("import", "labels", task.folder, file).stderr
    run_cli("import", "labels", task.folder, file, "--task", "other")
    lines = [run_cli("export", "gold", task.folder, "--task", name).stdout.count("\n") for name in ("task", "other")]
    assert lines == [0, 1]


steps = st.tuples(
    st.sampled_from(["ann1", "ann2", "ann3", "judge", "text", "holdout"]),
    st.dictionaries(st.sampled_from(KEYS), st.sampled_from(["good", "bad", ""]), min_size=1),
)


@settings(max_examples=20)
@given(st.lists(steps, min_size=4, max_size=10))
def test_the_running_matrix_equals_a_recount(tmp_path, steps):
    task = TaskFolder(tmp_path / str(next(folders)), "http://127.0.0.1:1")
    for who, values in steps:
        if who == "text":
            task.write_items(dict.fromkeys(KEYS, "") | values)
        elif who == "holdout":
            task.configure(gold={"holdout": 0.4 * (len(values) - 1)})
        elif who == "judge":
            task.import_verdicts(values)
        else:
            task.import_labels(values, who)
    judged = {row["item_id"]: row["label"] for row in task.export("verdicts")}
    recount = Counter(
        (row["label"], judged[row["item_id"]])
        for row in task.export("gold")
        if judged.get(row["item_id"]) and not row.get("holdout")
    )
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        assert set(db.execute("SELECT * FROM totals WHERE count")) == set(db.execute("SELECT * FROM recounted_totals"))
    sealed = {key for key in KEYS if stable_share("holdout", key) < task.config.get("gold", {}).get("holdout", 0)}
    gold, labelled = {row["item_id"] for row in task.export("gold")}, {row[0] for row in task.labels() if row[2]}
    unpaired = (gold - judged.keys()) | ({key for key in judged if judged[key]} - labelled)
    assert task.report()["unpaired"] == len(unpaired - sealed)
    confusion = task.report()["confusion"]
    assert {(gold, said): n for gold, row in confusion.items() for said, n in row.items()} == recount
