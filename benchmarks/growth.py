"""What each feature costs at one size of task."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import requests

from benchmarks.annotating import Annotator, spread
from benchmarks.workload import Running, command, serving, write_empty_task, write_task

_SAVES = 300
_ANNOTATORS = 10


def measure(folder: Path, size: int) -> dict[str, object]:
    config = write_task(folder, size)
    figures: dict[str, object] = {}
    with serving(config) as server:
        figures["First start"] = f"{server.seconds_to_start:.2f} s, {server.peak_megabytes:.0f} MB"
    for kind in ("labels", "verdicts"):
        figures[f"`import {kind}`"] = command("import", kind, config, folder / f"{kind}.csv")
    with serving(config) as server:
        figures["Restart"] = f"{server.seconds_to_start:.2f} s"
        figures |= _labelling(server)
        for wanted in ("html", "json"):
            figures[f"Report route, {wanted.upper()}"] = _request(server, f"/admin/judge-alignment?format={wanted}")
        figures["Server's peak memory after all that"] = f"{server.peak_megabytes:.0f} MB"
    figures["`report`"] = command("report", config)
    figures["`export gold`"] = command("export", "gold", config)
    figures["`snapshot create`"] = command("snapshot", "create", config, "frozen")
    figures["`backup`"] = command("backup", config, folder / "copy.db")
    return figures | _formats(folder, config) | _team(folder, config)


def _labelling(server: Running) -> dict[str, object]:
    annotator = Annotator(server.url, "ann1")
    size, count = annotator.first_page()
    saves, moves = [], []
    for number in range(_SAVES):
        moves.append(annotator.save(number, "unlabelled"))
        saves.append(annotator.save(number, "stay"))
        annotator.save(number, "unlabelled")
    return {
        "From registering to the first item": f"{annotator.seconds_to_first_item:.2f} s",
        "First page": f"{size / 1000:.0f} KB in {count} requests",
        "Save, with the running κ": spread(saves),
        "Save and next item": spread(moves),
    }


def _formats(folder: Path, config: Path) -> dict[str, object]:
    figures: dict[str, object] = {}
    for suffix in ("jsonl", "json", "csv", "xlsx"):
        file = folder / f"exported.{suffix}"
        figures[f"`export items`, {suffix}"] = command("export", "items", config, "-o", file)
        figures[f"`import items`, {suffix}"] = command("import", "items", write_empty_task(folder, suffix), file)
        file.unlink()
        shutil.rmtree(folder / f"out-{suffix}")
    return figures


def _team(folder: Path, config: Path) -> dict[str, object]:
    config.write_text(config.read_text() + "assignment_strategy: triage\nnum_annotators_per_item: 20\n")
    with serving(config) as server, ThreadPoolExecutor(_ANNOTATORS + 1) as pool:
        annotators = [Annotator(server.url, f"team{number}") for number in range(_ANNOTATORS)]
        alone = [annotators[0].save(number, "unlabelled") for number in range(_SAVES)]
        importing = pool.submit(command, "import", "labels", config, folder / "labels.csv", "--as", "second")

        def work(annotator: Annotator) -> list[float]:
            seconds = []
            while not importing.done():
                seconds.append(annotator.save(len(seconds), "unlabelled"))
                time.sleep(0.5)
            return seconds

        busy = [seconds for each in pool.map(work, annotators) for seconds in each]
        importing.result()
        return {
            "Start that turns on triage and an overlap": f"{server.seconds_to_start:.2f} s",
            "Save and next item under those": spread(alone),
            "The same, ten people during `import labels`": f"{median(busy) * 1000:.0f} ms (worst {max(busy):.2f} s)",
            "Team page": _request(server, "/admin/progress"),
            "Its table of agreement, loaded afterwards": _request(server, "/admin/progress/agreement"),
            "Adjudication page": _request(server, "/admin/adjudicate"),
        }


def _request(server: Running, path: str) -> str:
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        requests.get(server.url + path, headers={"X-API-Key": server.key}).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return f"{median(seconds) * 1000:,.0f} ms"
