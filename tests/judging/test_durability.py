import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.scripted_model import Reply, follow_the_item
from tests.support.server import ROOT, wait_until

RUN = "/admin/api/judge-alignment/run"
ITEMS = {f"n{number}": f"Text {number}" for number in range(60)}


def start_judge(task, *arguments):
    return subprocess.Popen([sys.executable, ROOT / "run.py", "judge", task.path, "--all", *arguments])


def start_run(api, concurrency):
    return api.post(f"{RUN}?wait=false", json={"all": True, "concurrency": concurrency}).json()["url"]


def hold_after(model, answers):
    """Answers this many calls, then holds the others until the event is set."""
    release, places = threading.Event(), threading.Semaphore(answers)
    model.script = lambda call: (places.acquire(blocking=False) or release.wait(60), follow_the_item(call))[1]
    return release


def test_runs_at_once_pay_for_no_call_twice(task, model, serve):
    task.write_items(ITEMS)
    release = hold_after(model, 0)
    server = serve()
    command = start_judge(task, "--concurrency", "2")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(server.api().post, RUN, json={"all": True, "concurrency": 2}) for _ in range(2)]
        wait_until(lambda: len(model.calls) == 6)
        release.set()
    assert command.wait(60) == 0
    assert [run.result().json()["judged"] + run.result().json()["cached"] for run in runs] == [60, 60]
    assert Counter(Counter(call.item for call in model.calls).values()) == {1: 60}
    assert len(task.export("verdicts")) == 60


def test_a_killed_command_pays_again_only_for_calls_in_flight(task, model):
    task.write_items(ITEMS)
    release = hold_after(model, 36)
    command = start_judge(task, "--concurrency", "2")
    wait_until(lambda: len(model.calls) == 38)
    command.kill()
    command.wait()
    release.set()
    run = task.json("judge", "--all")
    assert (run["cached"], run["judged"], len(model.calls)) == (36, 24, 62)


def test_a_killed_server_takes_its_run_up_again(task, model, serve):
    task.write_items(ITEMS)
    release = hold_after(model, 36)
    server = serve()
    url = start_run(server.api(), 2)
    wait_until(lambda: len(model.calls) == 38)
    server.kill()
    release.set()
    server.start()
    wait_until(lambda: server.api().get(url).json()["state"] == "completed")
    assert (len(task.export("verdicts")), len(model.calls)) == (60, 62)


def test_a_cancelled_run_keeps_what_it_has(task, model, serve):
    task.write_items(ITEMS)
    release = hold_after(model, 10)
    api = serve().api()
    url = start_run(api, 1)
    wait_until(lambda: len(model.calls) == 11)
    assert api.post(f"{url}/cancel").json()["state"] == "cancelled"
    time.sleep(1)
    release.set()
    wait_until(lambda: api.get(url).json()["judged"] >= 11)
    assert len(task.export("verdicts")) == len(model.calls) < 13
    assert api.get("/admin/api/jobs").json()["jobs"] == task.json("job list")["jobs"] != []


def test_every_verdict_is_there_once_after_failures_hangs_garbage_a_kill_and_two_runs(task, model):
    wanted = {f"n{number}": "good" if number % 3 else "bad" for number in range(400)}
    task.write_items({key: f"{key} say:{label}" for key, label in wanted.items()})
    task.configure(ai_support={"ai_config": {"timeout": 1}})
    chance = random.Random(1)

    def unreliable(call):
        lot = chance.random()
        time.sleep(5 if lot < 0.01 else 0.02)
        faults = {0.11: Reply(503, {}), 0.13: Reply(429, {}), 0.14: Reply(200, b"\xff{"), 0.16: "Nice weather."}
        return next((fault for share, fault in faults.items() if lot < share), follow_the_item(call))

    model.script = unreliable
    killed, other = start_judge(task), start_judge(task)
    wait_until(lambda: len(model.calls) > 150)
    killed.kill()
    killed.wait()
    assert other.wait(120) in (0, 1)
    assert any(task.run("judge", "--only-failed").exit_code == 0 for _ in range(6))

    assert {row["item_id"]: row["label"] for row in task.export("verdicts")} == wanted
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        assert db.execute("SELECT count(*) FROM ratings WHERE basis IS NULL AND label IS NOT NULL").fetchone() == (400,)
        assert db.execute("SELECT count(*) FROM claims").fetchone() == (0,)
    assert task.json("judge", "--all")["cached"] == 400


def test_samples_that_were_paid_for_before_a_kill_are_used(task, model):
    release = hold_after(model, 3)
    command = start_judge(task, "--samples", "5", "--limit", "1")
    wait_until(lambda: len(model.calls) == 4)
    command.kill()
    command.wait()
    release.set()
    assert (task.json("judge", "--samples", 5, "--limit", 1)["judged"], len(model.calls)) == (1, 6)
    assert [job["state"] for job in task.json("job list")["jobs"]] == ["completed", "failed"]


def test_a_run_whose_end_could_not_be_saved_holds_up_no_other(task, model, serve):
    task.write_items(ITEMS)
    release = hold_after(model, 0)
    server = serve()
    url = start_run(server.api(), 2)
    wait_until(lambda: len(model.calls) == 2)
    with closing(sqlite3.connect(task.state / "annotator.db", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER full BEFORE UPDATE ON jobs BEGIN SELECT raise(ABORT, 'disk is full'); END")
        release.set()
        time.sleep(1)
        db.execute("DROP TRIGGER full")
    wait_until(lambda: server.api().get(url).json()["state"] in ("failed", "completed"))
    run = task.json("judge", "--all")
    assert run["judged"] + run["cached"] == 60
