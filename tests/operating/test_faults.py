"""Faults under load from annotators, a batch and ingest together. ANNOTATOR_KILLS=200 runs the long form."""

import os
import random
import re
import socket
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count

import psutil
import pytest
import requests

from tests.support.agents import Agents, run
from tests.support.scripted_model import follow_the_item
from tests.support.server import wait_until

KILLS = int(os.environ.get("ANNOTATOR_KILLS", 6))
ITEMS = 300 * KILLS
BATCH = "/admin/api/judge-alignment/run"


class Load:
    """Each client sends a thing again until it is acknowledged, as the page and an exporter do."""

    def __init__(self, agents):
        self.agents, self.labels, self.runs, self.refusals = agents, [], [], []
        self.annotators = {name: agents.server.annotator(name) for name in ("ann1", "ann2", "ann3")}
        self._ending = threading.Event()

    @contextmanager
    def running(self):
        self.job = self.agents.api.post(f"{BATCH}?wait=false", json={"all": True}).json()["url"]
        with ThreadPoolExecutor(4) as pool:
            clients = [pool.submit(self._ingest), *(pool.submit(self._label, name) for name in self.annotators)]
            try:
                yield
            finally:
                self._ending.set()
            for client in clients:
                client.result()

    def _until_taken(self, send):
        def attempt():
            with suppress(requests.RequestException):
                if (answer := send()).ok:
                    return answer
                self.refusals.append((answer.status_code, answer.text))
            return None

        return wait_until(attempt)

    def _label(self, name):
        client, generator = self.annotators[name], random.Random(name)
        while not self._ending.wait(0.02):
            page = self._until_taken(lambda: client.get("/annotate?task=task"))
            key, label = re.search(r'data-item="([^"]+)"', page.text)[1], generator.choice(["good", "bad"])
            form = {"answer:quality": label, "move": "unlabelled"}
            self._until_taken(lambda key=key, form=form: client.submit(f"/annotate?item={key}", form))
            self.labels.append((key, name, label))

    def _ingest(self):
        api = self.agents.server.api()
        for number in count():
            if self._ending.wait(0.05):
                return
            batch = [run(f"r{number}-{place}", 7) for place in range(3)]
            self._until_taken(lambda batch=batch: api.post("/api/runs", json=batch))
            self.runs += [each["id"] for each in batch]

    def check(self, task):
        """Nothing acknowledged is lost or doubled."""
        wait_until(lambda: self.agents.api.get(self.job).json()["state"] == "completed", 300)
        stats = self.agents.settled()
        assert self.labels and (stats["completed"], stats["failed"], stats["average"]) == (len(self.runs), 0, 70)
        with closing(sqlite3.connect(task.state / "annotator.db")) as db:
            stored = db.execute(
                """SELECT key, name, label FROM ratings JOIN items ON items.id = item_id
                LEFT JOIN people ON people.id = rater_id WHERE task_id = 1"""
            ).fetchall()
            assert Counter(row for row in stored if row[1]) == Counter(self.labels)
            assert Counter(key for key, name, _ in stored if not name) == {f"i{number}": 1 for number in range(ITEMS)}
            assert sorted(key for (key,) in db.execute("SELECT key FROM runs")) == sorted(self.runs)
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert (
                db.execute("SELECT * FROM claims").fetchall() == db.execute("PRAGMA foreign_key_check").fetchall() == []
            )
        assert "locked" not in str(self.refusals) + self.agents.server.output
        assert task.report()["n"] + task.report()["ties"] == len({key for key, *_ in self.labels})


@pytest.fixture
def load(task, model, serve):
    task.write_items({f"i{number}": f"Text {number}" for number in range(ITEMS)})
    task.configure(
        judge_alignment={"inline": {"enabled": True, "reveal": "after"}}, providers={"ollama": {"concurrency": 8}}
    )
    # Slow enough for the batch to last through the faults.
    model.script = lambda call: time.sleep(0.02) or follow_the_item(call)
    agents = Agents(serve())
    agents.define()
    return Load(agents)


def test_kills_at_random_moments(task, load):
    moments = random.Random(0)
    with load.running():
        for _ in range(KILLS):
            time.sleep(moments.uniform(0, 1))
            load.agents.restart()
    load.check(task)
    assert load.refusals == []


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="It needs Linux's limit on the size of files.")
def test_a_full_disk(task, load):
    server = psutil.Process(load.agents.server.process.pid)
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    with load.running():
        wait_until(lambda: len(load.labels) > 10)
        # No file can be written past its first 16 KB, which leaves the log a little room.
        server.rlimit(psutil.RLIMIT_FSIZE, (16_000, unlimited[1]))
        wait_until(lambda: len(load.refusals) > 30)
        assert load.agents.api.get("/admin/api/progress").ok
        server.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        before = len(load.labels)
        wait_until(lambda: len(load.labels) > before + 10)
    load.check(task)
    assert {(status, "Nothing was stored" in text) for status, text in load.refusals} == {(503, True)}


def test_a_model_that_hangs_holds_up_nobody(task, load, model):
    answering = threading.Event()
    model.script = lambda call: answering.wait() and follow_the_item(call)
    with ThreadPoolExecutor(40) as pool, load.running():
        try:
            # More of them than the server has threads.
            waiting = [
                pool.submit(load.agents.server.api().post, BATCH, json={"all": True, "max_per_schema": 1})
                for _ in range(40)
            ]
            wait_until(lambda: len(load.agents.api.get("/admin/api/jobs").json()["jobs"]) == 41)
            before = len(load.labels)
            wait_until(lambda: len(load.labels) > before + 30)
        finally:
            answering.set()
    assert {each.result().status_code for each in waiting} == {200}
    load.check(task)
    assert load.refusals == []


def test_slow_clients_hold_up_nobody(task, model, serve):
    task.write_items({f"i{number}": "word " * 10_000 for number in range(500)})
    server = serve()
    annotator, key = server.annotator(), server.api().headers["X-API-Key"]
    starts = [
        f"GET /admin/api/export/items HTTP/1.1\r\nHost: x\r\nX-API-Key: {key}\r\n\r\n",
        "POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 1000\r\n\r\nname=",
        "GET /healthz HT",
    ]
    with ExitStack() as stalled:
        for start in starts * 18:
            stalled.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(start.encode())
        assert [annotator.label("good") for _ in range(3)] == ["i0", "i1", "i2"]


def test_sigterm_keeps_the_calls_in_flight_and_the_job_goes_on(task, load, model):
    server = load.agents.server
    with load.running():
        wait_until(lambda: len(load.labels) > 10)
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert "was stopped" in server.output and "Stopped" in server.output
        server.start()
    load.check(task)
    assert max(Counter(call.item for call in model.calls).values()) == 1
