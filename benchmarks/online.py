"""Ingest, evaluating and the judge's page, against their number: `python -m benchmarks.online [SIZE...]`."""

import json
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import click
import requests

from benchmarks.workload import command, model_serving, print_columns, request_seconds, serving, write_task

_BATCH, _JUDGED = 500, 2_000
_OPTIONS = [{"label": "yes", "score": 100}, {"label": "no", "score": 0}]
_CARD = {"criteria": [{"name": "good", "description": "Is it good?", "options": _OPTIONS}]}
_JUDGE = {"agent": "bench", "scorecard": "card", "model": "scripted/model", "filter": "context.tier != 'free'"}
_PAGES = {
    "Judge's page": "/admin/judges/bench",
    "The same, lowest first": "/admin/judges/bench?lowest=1",
    "`GET /api/judges/NAME`": "/api/judges/bench",
    "List of runs": "/admin/agent-runs",
    "Run's page": "/admin/agent-run?id=r7",
}


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(min=2 * _JUDGED))
def main(sizes: tuple[int, ...]) -> None:
    with model_serving() as url:
        print_columns({f"{size:,} runs": _measure(size, url) for size in sizes or (10_000, 1_000_000)})


def _measure(size: int, model_url: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch, requests.Session() as api:
        config = write_task(Path(scratch), 1)
        config.write_text(config.read_text() + f"providers: {{scripted: {{api: openai, base_url: {model_url}/v1}}}}\n")
        with serving(config) as server:
            api.headers["X-API-Key"] = server.key
            api.put(f"{server.url}/api/scorecards/card", json=_CARD).raise_for_status()
            api.put(f"{server.url}/api/judges/bench", json={**_JUDGE, "check_rate": 10}).raise_for_status()
            started = time.perf_counter()
            _send(api, server.url, range(_JUDGED))
            while api.get(f"{server.url}/api/usage").json()["evaluation_units"] < _JUDGED:
                time.sleep(0.1)
            found = {f"From sending {_JUDGED:,} to their last score": f"{time.perf_counter() - started:.1f} s"}
            seconds = _send(api, server.url, range(_JUDGED, size))
            found["Ingest, while the judge works"] = f"{(size - _JUDGED) / seconds:,.0f} a second"
            found["Server's peak memory"] = f"{server.peak_megabytes:.0f} MB"
        _complete_and_label(config)
        with serving(config) as server:
            assert api.get(f"{server.url}/api/judges/bench").json()["stats"]["completed"] == size
            found |= {name: f"{1_000 * request_seconds(server, path, 9):.0f} ms" for name, path in _PAGES.items()}
        found["`annotator online`"] = str(command("online", config))
        return found | {"`annotator prune`, of all": str(command("prune", config, "--older-than", 0))}


def _send(api: requests.Session, url: str, numbers: range) -> float:
    generator, seconds = random.Random(numbers.start), 0.0
    for start in numbers[::_BATCH]:
        runs = [
            {"id": f"r{number}", "agent": "bench", "context": {"tier": "pro"}, "duration_ms": 900}
            | {"input": generator.randbytes(100).hex(" ", 3), "output": generator.randbytes(300).hex(" ", 3)}
            for number in range(start, min(start + _BATCH, numbers.stop))
        ]
        body, started = json.dumps(runs), time.perf_counter()
        api.post(f"{url}/api/runs", data=body).raise_for_status()
        seconds += time.perf_counter() - started
    return seconds


def _complete_and_label(config: Path) -> None:
    """Judging them all would take an hour, so the rest get the first one's ratings, spread over a year."""
    with closing(sqlite3.connect(config.parent / "out" / "annotator.db")) as db, db:
        db.execute(
            """UPDATE evaluations SET status = 'completed', sequence = id + 1e7,
                finished_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', -(id % 365) || ' days'),
                (card_id, score, passed, judged_by, ratings) =
                (SELECT card_id, score, passed, judged_by, ratings FROM evaluations WHERE id = 1)
            WHERE status != 'completed'"""
        )
        drawn = db.execute("SELECT 'r' || (run_id - 1) FROM evaluations WHERE is_checked AND id <= ?", [_JUDGED])
        rows = [f"{key},random-annotator,good,{'yes' if place % 3 else 'no'}\n" for place, (key,) in enumerate(drawn)]
    labels = config.with_name("checks.csv")
    labels.write_text("item_id,annotator,scheme,label\n" + "".join(rows))
    command("import", "labels", config, labels, "--task", "judge:bench")


if __name__ == "__main__":
    main()
