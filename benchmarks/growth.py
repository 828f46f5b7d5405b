"""What each feature costs against the size of a task: `python -m benchmarks.growth [SIZE...]`."""

import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import click

from benchmarks.annotating import Annotator, crowd, spread
from benchmarks.workload import (
    Running,
    command,
    machine,
    print_columns,
    request_seconds,
    serving,
    write_empty_task,
    write_ratings,
    write_task,
)

_SAVES = 200
_ANNOTATORS = 100
PAGES = {
    "Report": "/admin/judge-alignment?format=html",
    "Its findings, loaded afterwards": "/admin/judge-alignment/findings?scheme=quality",
    "Workbench": "/admin/workbench",
    "Workbench, searching": "/admin/workbench?q=tea",
    "Workbench, searching in vain": "/admin/workbench?q=xyz",
    "Workbench, against another version": "/admin/workbench?against=first&show=broken",
    "Versions, with a comparison": "/admin/versions",
    "Improve": "/admin/improve",
    "Team": "/admin/progress",
    "Its agreement, loaded afterwards": "/admin/progress/agreement",
    "Adjudicate": "/admin/adjudicate",
    "An item": "/admin/item?item=i7",
    "People": "/admin/people",
    "Import": "/admin/import",
    "Export": "/admin/export",
    "Jobs": "/admin/runs",
    "Calibration": "/admin/calibration",
    "`GET /admin/api/gate`": "/admin/api/gate",
    "`GET /metrics`": "/metrics",
}


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(min=1_000))
def main(sizes: tuple[int, ...]) -> None:
    columns = {}
    for size in sizes or (1_000, 10_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            columns[f"{size:,} items"] = _measure(Path(folder), size)
    click.echo(f"{machine()}\n")
    print_columns(columns)


def _measure(folder: Path, size: int) -> dict[str, object]:
    config = write_task(folder, size)
    write_ratings(folder, size)
    figures: dict[str, object] = {}
    with serving(config) as server:
        figures["First start"] = f"{server.seconds_to_start:.2f} s, {server.peak_megabytes:.0f} MB"
    for kind in ("labels", "verdicts"):
        figures[f"`import {kind}`"] = command("import", kind, config, folder / f"{kind}.csv")
    with serving(config) as server:
        figures["Restart"] = f"{server.seconds_to_start:.2f} s"
        figures |= _labelling(server)
        figures |= {name: f"{1_000 * request_seconds(server, path):,.0f} ms" for name, path in PAGES.items()}
        figures["Server's peak memory after all that"] = f"{server.peak_megabytes:.0f} MB"
    figures["`report --json`"] = command("report", config, "--json")
    figures["`export gold`"] = command("export", "gold", config)
    figures["`backup`"] = command("backup", config, folder / "copy.db")
    (folder / "copy.db").unlink()
    return figures | _formats(folder, config) | _team(folder, config)


def _labelling(server: Running) -> dict[str, object]:
    annotator = Annotator(server.url, "ann1")
    moves = [annotator.save(number, "unlabelled") for number in range(_SAVES)]
    rate, p95 = crowd([Annotator(server.url, f"crowd{number}") for number in range(_ANNOTATORS)], 10)
    return {
        "Save and next item, with the running κ": spread(moves),
        f"The same, {_ANNOTATORS} people without a pause": f"{rate:.0f} a second (p95 {1_000 * p95:.0f} ms)",
    }


def _formats(folder: Path, config: Path) -> dict[str, object]:
    figures: dict[str, object] = {}
    for suffix in ("jsonl", "csv", "xlsx"):
        file = folder / f"exported.{suffix}"
        figures[f"`export items`, {suffix}"] = command("export", "items", config, "-o", file)
        figures[f"`import items`, {suffix}"] = command("import", "items", write_empty_task(folder, suffix), file)
        file.unlink()
        shutil.rmtree(folder / f"out-{suffix}")
    return figures


def _team(folder: Path, config: Path) -> dict[str, object]:
    config.write_text(config.read_text() + "assignment_strategy: triage\nnum_annotators_per_item: 20\n")
    more = folder / "more.csv"
    with (folder / "verdicts.csv").open() as known, more.open("w") as file:
        file.writelines(line.replace(",first,", ",third,") for line in known if ",second," not in line)
    with serving(config) as server, ThreadPoolExecutor(11) as pool:
        annotators = [Annotator(server.url, f"team{number}") for number in range(10)]
        alone = [annotators[0].save(number, "unlabelled") for number in range(_SAVES)]
        importing = pool.submit(command, "import", "verdicts", config, more)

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
            "The same, ten people during `import verdicts`": f"{median(busy) * 1000:.0f} ms (worst {max(busy):.2f} s)",
        }


if __name__ == "__main__":
    main()
