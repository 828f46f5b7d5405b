import os
import subprocess
import sys
import time

import pytest

from tests.support.scripted_model import ScriptedModel, follow_the_item
from tests.support.server import free_port, wait_until


@pytest.fixture
def cluster(task, tmp_path):
    """A scheduler, and a way to start a worker with a model server and a key of its own."""
    address, processes, models = f"tcp://127.0.0.1:{free_port()}", [], []

    def start(module, *arguments, **variables):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--no-dashboard", *arguments]
        command += ["--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]
        processes.append(subprocess.Popen(command, env=os.environ | variables, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return processes[-1]

    def worker(key):
        models.append(model := ScriptedModel())
        model.script = lambda call: time.sleep(0.02) or follow_the_item(call)
        variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": key}
        return start("dask_worker", address, "--no-nanny", "--nthreads", "2", **variables), model

    start("dask_scheduler", "--port", address.rpartition(":")[2])
    task.configure(
        ai_support={
            "endpoint_type": "openai",
            "ai_config": {"base_url": None, "api_key": "stays-here", "scheduler": address},
        }
    )
    yield worker
    for process in processes:
        process.kill()
        process.wait()
    for model in models:
        model.stop()


def test_each_worker_calls_its_own_model_and_a_kill_loses_nothing(task, cluster, serve):
    wanted = {f"i{number}": "good" if number % 2 else "bad" for number in range(1_000)}
    task.write_items({key: f"Text {key} say:{label}" for key, label in wanted.items()})
    (doomed, first), (_, second) = cluster("key-1"), cluster("key-2")
    api = serve().api()
    job = api.post("/admin/api/judge-alignment/run?wait=false", json={"all": True}).json()["url"]
    wait_until(lambda: len(first.calls) > 10)
    doomed.kill()
    run = wait_until(lambda: (found := api.get(job).json())["state"] not in ("queued", "running") and found, 120)
    assert (run["state"], run["judged"], run["failed"], run["usage"]["calls"]) == ("completed", 1_000, 0, 1_000)
    assert {row["item_id"]: row["label"] for row in task.export("verdicts")} == wanted
    for model, key in ((first, "key-1"), (second, "key-2")):
        assert {call.headers["authorization"] for call in model.calls} == {f"Bearer {key}"}


def test_a_cluster_without_workers_is_named(task, cluster, serve):
    refused = serve().api().post("/admin/api/judge-alignment/run", json={"all": True})
    assert refused.status_code == 424 and "no workers" in refused.json()["error"]
