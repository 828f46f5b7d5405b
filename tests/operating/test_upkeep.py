import sqlite3
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from tests.support.agents import Agents, run
from tests.support.everything import full_server
from tests.support.server import PASSWORD, wait_until


def test_a_backup_of_a_live_server_restores_whole(task, model, serve, tmp_path):
    site, _ = full_server(task, model, serve, "x")
    paths = """/admin/judge-alignment /admin/api/export/labels?format=json /admin/api/snapshots /admin/api/calibrations
        /api/judges /api/runs/x /api/evals /api/events /api/webhooks /api/schedules /v1/personas/x/test-suite"""
    before = {path: site.api.get(path).json() for path in paths.split()}
    (tmp_path / "restored").mkdir()
    copy = tmp_path / "restored" / "annotator.db"
    assert [task.run("backup", copy).exit_code for _ in range(2)] == [0, 2]
    assert copy.stat().st_mode & 0o077 == 0
    site.server.kill()
    restored = serve("start", task.path, "--data-dir", copy.parent)
    assert {path: restored.api().get(path).json() for path in before} == before
    assert restored.stranger().submit("/login", {"name": "ann x", "password": PASSWORD}).url.endswith("/tasks")


def age(task, days):
    with closing(sqlite3.connect(task.state / "annotator.db")) as db, db:
        db.execute("UPDATE runs SET created_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', ?)", [f"-{days} days"])


def test_old_runs_go_whole_and_labelled_ones_stay(task, model, serve):
    agents = Agents(serve())
    agents.define(check_rate=100)
    agents.send(run("labelled", 8), run("secret-1", 4), run("secret-2", 6))
    agents.define({"name": "helpful", "description": "Another?", "max_points": 10}, check_rate=100)
    agents.call("POST", "judges/quality/evaluations", {"run_id": "secret-1"})
    agents.send(run("secret-2", input="Changed"))
    script, model.script = model.script, lambda call: "No idea."
    agents.call("POST", "judges/quality/evaluations", {"run_id": "secret-2"}, 424)
    model.script = script
    annotator = agents.server.annotator()
    assert annotator.submit("/annotate?task=judge:quality&item=labelled", {"answer:helpful": "8"}).ok
    agents.server.admin().get("/admin/agent-run?id=secret-1")
    age(task, 40)
    agents.send(run("new", 2))
    usage = agents.call("GET", "usage")

    assert task.json("prune", "--older-than", 50) == {"deleted": 0, "kept": 0}
    assert task.json("prune", "--older-than", 30, "--dry-run") == {"deleted": 2, "kept": 1}
    assert agents.call("POST", "runs/prune", {"older_than_days": 30}) == {"deleted": 2, "kept": 1}
    agents.call("GET", "runs/secret-1", status=404)
    assert agents.evaluation("labelled")["score"] == 80 and agents.call("GET", "usage") == usage
    assert (agents.judge()["stats"]["completed"], agents.judge()["stats"]["average"]) == (2, 50)
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert "secret-" not in "".join(db.iterdump())
    assert agents.api.get("/admin/api/progress?task=judge:quality").json()["items"] == 2
    assert agents.send(run("secret-1", 10))["completed"] == 3


def test_a_server_deletes_them_when_told_how_long_to_keep_them(task, serve):
    agents = Agents(serve())
    agents.call("POST", "runs", run("old"), 202)
    age(task, 40)
    agents.restart()
    agents.call("GET", "runs/old")
    task.configure(keep_runs_days=30)
    agents.restart()
    wait_until(lambda: agents.api.get("/api/runs/old").status_code == 404)


def test_metrics_and_the_log(task, serve):
    server = serve()
    link = server.admin_link
    server.admin()
    server.annotator().label("good")
    server.api().post("/admin/api/judge-alignment/run").raise_for_status()
    server.stranger().submit("/login", {"name": "ann1", "password": "not the one"})
    text = (
        server.stranger().get("/metrics", headers={"Authorization": f"Bearer {server.api().headers['X-API-Key']}"}).text
    )
    found = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert found["annotator_items", "task"] == 6 and found["annotator_labelled", "task"] == 1
    assert found["annotator_model_calls_total", "ollama/scripted"] == 1
    assert found["annotator_request_seconds_count", "POST /annotate", "303"] == 1
    wait_until(lambda: "Job 1 (run, 'task') completed: 1 of 1" in server.output)
    assert "POST /login answered 403" in server.output
    assert link not in text and server.output.count(link) == 1
