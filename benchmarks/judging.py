"""Time `annotator judge`, at its defaults, against a scripted server: `python -m benchmarks.judging`."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click
import requests

from benchmarks.annotating import Annotator, spread
from benchmarks.workload import ANNOTATOR, Cost, command, model_serving, serving, write_ratings, write_task

# The items, the server's options, and the fewest seconds that those allow.
_CASES = (
    (2_000, "--latency 0", 0),
    (1_000, "--latency 0.2 --slots 32", 6.25),
    (500, "--latency 0.2 --reject-over 8", 12.5),
    (20_000, "--latency 0", 0),
)


@click.command()
@click.option("--server", default=f"{sys.executable} -m benchmarks.model_server", help="Another with the same options.")
@click.option("--repeats", default=3)
@click.option("--provider", default="openai")
def main(server: str, repeats: int, provider: str) -> None:
    click.echo("| Items | Server | Least possible | Whole process | A second | Rerun |\n" + "|---" * 6 + "|")
    for size, options, least in _CASES:
        with model_serving(options, server) as url:
            runs = [_judge(url, size, provider) for _ in range(repeats)]
        first, rerun = (
            Cost(median(run.seconds for run in each), max(run.megabytes for run in each))
            for each in zip(*runs, strict=True)
        )
        cells = (
            f"{size:,}",
            f"`{options}`",
            f"{least} s" if least else "",
            first,
            f"{size / first.seconds:,.0f}",
            rerun,
        )
        click.echo("| " + " | ".join(map(str, cells)) + " |")
    for options in ("--latency 0.2 --slots 32", "--latency 0"):
        with model_serving(options, server) as url:
            click.echo(f"Save and next item during a run in the same server, `{options}`: {_saves_during_a_run(url)}")


def _saves_during_a_run(url: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        config = write_task(Path(folder), 20_000)
        write_ratings(Path(folder), 20_000)
        config.write_text(
            config.read_text().replace("good, bad", "good, bad, yes") + f"providers: {{mock: {{base_url: '{url}'}}}}\n"
        )
        command("import", "verdicts", config, Path(folder, "verdicts.csv"))
        command("import", "labels", config, Path(folder, "labels.csv"))
        with serving(config) as server:
            annotator = Annotator(server.url, "ann1")
            run = {"model": "mock/mock", "all": True}
            route = f"{server.url}/admin/api/judge-alignment/run?wait=false"
            requests.post(route, json=run, headers={"X-API-Key": server.key}).raise_for_status()
            time.sleep(1.5)
            return spread([annotator.save(number, "unlabelled") for number in range(100)])


def _judge(url: str, size: int, provider: str) -> tuple[Cost, Cost]:
    config = {
        "annotation_task_name": "Benchmark",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "annotation_schemes": [
            {"annotation_type": "radio", "name": "fine", "description": "Fine?", "labels": ["yes", "no"]}
        ],
        "ai_support": {"endpoint_type": provider, "ai_config": {"model": "mock", "base_url": url}},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "task.yaml")
        path.write_text(json.dumps(config))
        items = (
            json.dumps({"id": number, "text": f"This is sentence {number} of the test."}) for number in range(size)
        )
        path.with_name("items.jsonl").write_text("\n".join(items))
        costs = command("judge", path, "--all"), command("judge", path, "--all")
        if subprocess.check_output([*ANNOTATOR, "export", "verdicts", path]).count(b'"label": "yes"') != size:
            raise SystemExit("A verdict is missing.")
    return costs


main()
