"""The queries of what is done all day never read a whole table that grows with the task."""

import re

import pytest

from annotator.actions.online.triggering import work_off
from annotator.domain.assignment import Assignment
from annotator.store import queue
from annotator.store.database import Store
from annotator.web.app import create_app
from tests.support.agents import HELPFUL, run
from tests.support.server import PASSWORD

GROWING = "items ratings verdicts gold visits queue reveals calls runs evaluations spans jobs events deliveries audits"
PAGES = """/admin/judge-alignment?format=html /admin/workbench /admin/progress /admin/adjudicate /admin/api/gate /tasks
/admin/judges/quality /admin/agent-runs /admin/agent-run?id=r1 /api/events /admin/personas /metrics /healthz"""


@pytest.mark.parametrize("team", [{}, {"assignment_strategy": "random", "num_annotators_per_item": 2}])
def test_no_hot_query_scans(task, monkeypatch, team):
    task.configure(judge_alignment={"inline": {"enabled": True}}, **team)
    task.import_labels({"i1": "good", "i2": "good"}, "imported")
    task.json("judge", "--all")
    statements, connect = [], Store.connect

    def traced(store):
        (db := connect(store)).conn.set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(Store, "connect", traced)
    app = create_app(project := task.open())
    app.config["WTF_CSRF_METHODS"] = []
    client, key = app.test_client(), {"X-API-Key": (task.folder / "admin_api_key.txt").read_text().strip()}
    client.post("/register", data={"name": "ann1", "password": PASSWORD})
    client.put("/api/scorecards/card", json={"criteria": [HELPFUL]}, headers=key)
    client.put("/api/judges/quality", json={"agent": "support", "scorecard": "card"}, headers=key)
    statements.clear()
    for _ in range(2):
        item = re.search(r'data-item="([^"]+)"', client.get("/annotate?task=task").text)[1]
        assert client.post(f"/annotate?item={item}", data={"answer:quality": "good", "move": "next"}).status_code == 303
    assert client.post("/api/runs", json=run("r1", 5), headers=key).status_code == 202
    work_off(project)
    assert {client.get(path, headers=key).status_code for path in PAGES.split()} == {200}

    db, scans = connect(project.store), {}
    # With them on, an insert's plan has scans for orphans that it never runs.
    db.execute("PRAGMA foreign_keys = OFF")
    partial = {
        name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'index' AND sql LIKE '%WHERE%'")
    }
    queries = {each for each in statements if re.match(r"\s*(SELECT|WITH|UPDATE|DELETE|INSERT)", each)}
    assert len(queries) > 100
    for query in queries:
        for *_, step in db.execute(f"EXPLAIN QUERY PLAN {query}"):
            # A partial index holds only the few rows that are still open.
            if re.match(rf"SCAN ({'|'.join(GROWING.split())})\b", step) and step.split()[-1] not in partial:
                scans[query] = step
    assert scans == {}


@pytest.mark.parametrize("reviews", [False, True])
def test_triage_does_work_in_step_with_the_items(task, reviews):
    """Counted in SQLite's own steps, which do not depend on the machine."""

    def steps(size):
        keys = [f"i{number}" for number in range(size)]
        task.write_items({key: key for key in keys})
        task.import_verdicts(dict.fromkeys(keys, "good"), "one")
        task.import_verdicts(dict.fromkeys(keys, "bad"), "other")
        opened, ticks = task.open().task(), []
        with opened.store.read() as db:
            db.conn.set_progress_handler(lambda: ticks.append(1), 1_000)
            assert queue.rank_items(db, opened.id, Assignment(strategy="triage", reviews=reviews)) == size
        return len(ticks)

    small = steps(300)
    assert steps(3_000) < 12 * small
