"""One worker against four, each beside a model server with four slots: `python -m benchmarks.cluster`."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click
from distributed import Client

from benchmarks.workload import ANNOTATOR, command, model_serving, write_task

_ITEMS, _MODEL = 1_500, "--latency 0.2 --slots 4"


def _seconds(workers: int) -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as running, tempfile.TemporaryDirectory() as scratch:

        def start(module: str, *arguments: object, **variables: str) -> None:
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            line = [sys.executable, "-m", f"distributed.cli.{module}", *local, *map(str, arguments)]
            process = running.enter_context(
                subprocess.Popen(line, env=os.environ | variables, stderr=subprocess.DEVNULL)
            )
            running.callback(process.kill)

        start("dask_scheduler", "--port", port)
        for _ in range(workers):
            url = running.enter_context(model_serving(_MODEL))
            start("dask_worker", f"127.0.0.1:{port}", "--no-nanny", "--nthreads", 4, MOCK_BASE_URL=url)
        with Client(f"127.0.0.1:{port}") as client:
            client.wait_for_workers(workers)
        config = write_task(Path(scratch), _ITEMS)
        provider = f"providers: {{mock: {{scheduler: 'tcp://127.0.0.1:{port}'}}}}\n"
        config.write_text(config.read_text().replace("good, bad", "yes, no") + provider)
        cost = command("judge", config, "--all", "--model", "mock/mock")
        assert subprocess.check_output([*ANNOTATOR, "export", "verdicts", config]).count(b'"label": "yes"') == _ITEMS
        return cost.seconds


@click.command()
def main() -> None:
    one, four = _seconds(1), _seconds(4)
    click.echo(f"{_ITEMS:,} items: {one:.1f} s on one worker, {four:.1f} s on four; {one / four:.2f} times the rate.")


main()
