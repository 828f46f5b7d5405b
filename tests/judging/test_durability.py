import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.scripted_model import follow_the_item
from tests.support.server import ROOT, wait_until

RUN = "/admin/api/judge-alignment/run"
ITEMS = {f"n{number}": f"Text {number}" for number in range(60)}


def start_judge(task, *arguments):
    return subprocess.Popen([sys.executable, ROOT / "run.py", "judge", task.path, "--all", *arguments])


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
    url = server.api().post(f"{RUN}?wait=false", json={"all": True, "concurrency": 2}).json()["url"]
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
    url = api.post(f"{RUN}?wait=false", json={"all": True, "concurrency": 1}).json()["url"]
    wait_until(lambda: len(model.calls) == 11)
    assert api.post(f"{url}/cancel").json()["state"] == "cancelled"
    time.sleep(1)
    release.set()
    wait_until(lambda: api.get(url).json()["judged"] >= 11)
    assert len(task.export("verdicts")) == len(model.calls) < 13
    assert api.get("/admin/api/jobs").json()["jobs"] == task.json("job list")["jobs"] != []
