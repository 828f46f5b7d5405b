import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.server import ROOT, wait_until

ITEMS = 30_000


@pytest.fixture
def start_import(task):
    task.write_items({f"i{number}": "Text" for number in range(ITEMS)})
    task.open()
    file = task.write_csv(
        "a.csv", ["id", "first", "second"], [(f"i{number}", "good", "good") for number in range(ITEMS)]
    )
    return lambda: subprocess.Popen([sys.executable, ROOT / "run.py", "import", "labels", task.path, file])


def stored(task):
    with closing(sqlite3.connect(task.state / "annotator.db")) as db:
        return db.execute("SELECT count(*) FROM ratings").fetchone()[0]


def test_an_import_that_is_killed_midway_is_finished_by_the_next_command(task, start_import):
    process = start_import()
    wait_until(lambda: stored(task))
    process.kill()
    process.wait()
    assert task.report()["human_alpha_n"] == 0
    assert stored(task) == 2 * ITEMS
    assert task.report()["picked"] == {"imported": ITEMS}


def test_people_save_during_an_import_and_a_run(task, serve, start_import):
    server = serve()
    annotators = [server.annotator(f"ann{number}") for number in range(4)]
    server.api().post("/admin/api/judge-alignment/run?wait=false", json={"all": True, "max_per_schema": 300})
    process = start_import()

    def work(client):
        saves = 0
        while process.poll() is None:
            saves += bool(client.label("bad"))
        return saves

    with ThreadPoolExecutor(4) as pool:
        saves = sum(pool.map(work, annotators))
    assert (process.returncode, len(task.labels())) == (0, 2 * ITEMS + saves)
    assert saves > 0
