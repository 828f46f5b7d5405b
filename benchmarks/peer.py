"""Run Potato, from an environment of its own."""

import json
import random
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests

from benchmarks.annotating import page_weight
from benchmarks.workload import LABELS, Running, write_task

KEY = "a-key-for-the-benchmark"


class PotatoAnnotator:
    """Sends what Potato's page sends: the answer, and then a request for the next page."""

    def __init__(self, url: str, name: str) -> None:
        self._url, self._session = url, requests.Session()
        self._session.trust_env = False
        started = time.perf_counter()
        form = {"email": name, "pass": "a long password"}
        self._session.post(f"{url}/register", data=form, allow_redirects=False).raise_for_status()
        self._page = self._session.get(f"{url}/annotate").text
        self.seconds_to_first_item = time.perf_counter() - started

    def save(self, number: int, move: str) -> float:
        key, label = self._item(), LABELS[number % 2]
        started = time.perf_counter()
        answer = {"instance_id": key, "annotations": {f"quality:{label}": label}}
        assert self._session.post(f"{self._url}/updateinstance", json=answer).json()["status"] == "success"
        if move != "stay":
            self._page = self._session.post(
                f"{self._url}/annotate", json={"action": "next_instance", "instance_id": key}
            ).text
        seconds = time.perf_counter() - started
        assert move == "stay" or self._item() != key
        return seconds

    def first_page(self) -> tuple[int, int]:
        return page_weight(self._session, self._url, self._page)

    def _item(self) -> str:
        return re.findall(r'id="instance_id"[^>]*value="([^"]+)"', self._page)[0]


@contextmanager
def potato_serving(potato: Path, config: Path) -> Iterator[Running]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, started = f"http://127.0.0.1:{port}", time.perf_counter()
    command = [potato.absolute(), "start", config.name, "-p", str(port), "--host", "127.0.0.1"]
    with subprocess.Popen(command, cwd=config.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not _answers(url):
                if process.poll() is not None:
                    raise SystemExit("Potato did not start.")
                time.sleep(0.05)
            yield Running(url, time.perf_counter() - started, psutil.Process(process.pid), KEY)
        finally:
            process.kill()


def potato_project(potato: Path, folder: Path, size: int, annotators: int, versions: int) -> Path:
    """As Potato would have left it, with each annotator's label and each version's verdict on every item."""
    config = write_task(folder, size)
    config.write_text(config.read_text() + f"  enabled: true\nadmin_api_key: {KEY}\ngold: {{ties: exclude}}\n")
    # Potato writes the first annotator's file, and the others follow its form.
    with potato_serving(potato, config) as server:
        PotatoAnnotator(server.url, "template").save(0, "stay")
    state = json.loads((folder / "out" / "template" / "user_state.json").read_text())
    shutil.rmtree(folder / "out" / "template")
    generator = random.Random(0)
    truth = {f"i{number}": generator.choice(LABELS) for number in range(size)}

    def said(accuracy: float) -> dict[str, str]:
        return {
            key: label if generator.random() < accuracy else generator.choice(LABELS) for key, label in truth.items()
        }

    def write(path: Path, document: object) -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(document))

    for name in (f"ann{number}" for number in range(annotators)):
        labels = {key: [[{"schema": "quality", "name": label}, label]] for key, label in said(0.9).items()}
        own = {"user_id": name, "instance_id_ordering": list(truth), "instance_id_to_label_to_value": labels}
        write(folder / "out" / name / "user_state.json", state | own)
    predictions = {
        version: {
            f"{key}::quality": {
                "instance_id": key,
                "schema_name": "quality",
                "predicted_label": label,
                "confidence": round(generator.uniform(0.5, 1), 2),
                "reasoning": "The text reads that way.",
                "model_name": "random",
                "prompt_version": version,
            }
            for key, label in said(0.8).items()
        }
        for version in (f"v_{number:010}" for number in range(versions))
    }
    write(folder / "out" / "judge_alignment" / "predictions.json", predictions)
    return config


def _answers(url: str) -> bool:
    try:
        requests.get(url)
    except requests.ConnectionError:
        return False
    return True
