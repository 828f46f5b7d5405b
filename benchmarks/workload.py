"""Make a task of any size from seeded random text, and run the product on it in processes of its own."""

import json
import os
import platform
import random
import re
import shlex
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
import requests

ANNOTATOR = [sys.executable, str(Path(__file__).parent.parent / "run.py")]
LABELS = ("good", "bad")
_CONFIG = """\
annotation_task_name: Benchmark
task_dir: .
output_annotation_dir: out
data_files: [items.jsonl]
item_properties: {id_key: id, text_key: text}
annotation_schemes:
  - {annotation_type: radio, name: quality, description: Is it good, labels: [good, bad]}
judge_alignment:
  inline: {enabled: true, reveal: after}
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Running:
    url: str
    seconds_to_start: float
    process: psutil.Process
    key: str

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status")
        if status.exists():
            return int(re.findall(r"VmHWM:\s+(\d+)", status.read_text())[0]) * 1024 / 1e6
        return self.process.memory_info().rss / 1e6


def machine() -> str:
    return f"{os.cpu_count()} cores, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"


def request_seconds(server: Running, path: str, repeats: int = 5) -> float:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        requests.get(server.url + path, headers={"X-API-Key": server.key}).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def print_columns(columns: dict[str, dict[str, object]]) -> None:
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(str(column[row]) for column in columns.values()) + " |")


@contextmanager
def model_serving(options: str = "", program: str = f"{sys.executable} -m benchmarks.model_server") -> Iterator[str]:
    with subprocess.Popen(shlex.split(f"{program} {options}"), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def write_ratings(folder: Path, size: int) -> None:
    """Three labels on every item from among 100 annotators, and two judges' verdicts, in files of their own."""
    generator = random.Random(size)
    truth = generator.choices(LABELS, k=size)

    def said(label: str, accuracy: float) -> str:
        return label if generator.random() < accuracy else generator.choice(LABELS)

    with (folder / "labels.csv").open("w") as labels, (folder / "verdicts.csv").open("w") as verdicts:
        labels.write("item_id,annotator,scheme,label\n")
        verdicts.write("item_id,judge,scheme,label,confidence\n")
        for number, label in enumerate(truth):
            for person in generator.sample(range(100), 3):
                labels.write(f"i{number},random-{person},quality,{said(label, 0.9)}\n")
            for judge in ("first", "second"):
                verdicts.write(f"i{number},{judge},quality,{said(label, 0.8)},{generator.randint(50, 100) / 100}\n")


def write_task(folder: Path, size: int) -> Path:
    """`size` items of 60 words."""
    generator = random.Random(size)
    words = ["".join(generator.choices("etaoinshrdlu", k=generator.randint(2, 9))) for _ in range(5_000)]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "items.jsonl").open("w") as file:
        for number in range(size):
            file.write(json.dumps({"id": f"i{number}", "text": " ".join(generator.choices(words, k=60))}) + "\n")
    (folder / "task.yaml").write_text(_CONFIG)
    return folder / "task.yaml"


def write_empty_task(folder: Path, name: str) -> Path:
    """With a state of its own."""
    config = folder / f"{name}.yaml"
    config.write_text(_CONFIG.replace("[items.jsonl]", "[]").replace(": out", f": out-{name}"))
    return config


def command(*arguments: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([*ANNOTATOR, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"annotator {arguments} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


@contextmanager
def serving(config: Path, key: str = "") -> Iterator[Running]:
    started = time.perf_counter()
    with subprocess.Popen(
        [*ANNOTATOR, "start", config, "-p", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            url = re.findall(r"http://\S+", process.stdout.readline())[0]
            requests.get(f"{url}/healthz").raise_for_status()
            seconds = time.perf_counter() - started
            key = key or (config.parent / "admin_api_key.txt").read_text().strip()
            yield Running(url, seconds, psutil.Process(process.pid), key)
        finally:
            process.kill()
