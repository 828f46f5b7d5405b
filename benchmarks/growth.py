"""What each feature costs at one size of task."""

import time
from pathlib import Path
from statistics import median, quantiles

import requests

from benchmarks.annotating import Annotator
from benchmarks.workload import Cost, Running, command, serving, write_task

_SAVES = 300


def measure(folder: Path, size: int) -> dict[str, str]:
    config = write_task(folder, size)
    figures = {}
    with serving(config) as server:
        figures["First start"] = f"{server.seconds_to_start:.2f} s, {server.peak_megabytes:.0f} MB"
    for kind in ("labels", "verdicts"):
        figures[f"`import {kind}`"] = _cost(command("import", kind, config, folder / f"{kind}.csv"))
    with serving(config) as server:
        figures["Restart"] = f"{server.seconds_to_start:.2f} s"
        figures |= _labelling(server)
        figures["Server's peak memory, labelling"] = f"{server.peak_megabytes:.0f} MB"
        for wanted in ("html", "json"):
            figures[f"Report route, {wanted.upper()}"] = _request(server, f"/admin/judge-alignment?format={wanted}")
        figures["Server's peak memory, with reports"] = f"{server.peak_megabytes:.0f} MB"
    figures["`report`"] = _cost(command("report", config))
    figures["`export gold`"] = _cost(command("export", "gold", config))
    return figures


def _labelling(server: Running) -> dict[str, str]:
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
        "Save, with the running κ": _spread(saves),
        "Save and next item": _spread(moves),
    }


def _request(server: Running, path: str) -> str:
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        requests.get(server.url + path, headers={"X-API-Key": server.key}).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return f"{median(seconds) * 1000:.0f} ms"


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds) * 1000:.1f} ms (p95 {quantiles(seconds, n=20)[-1] * 1000:.1f})"


def _cost(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"
