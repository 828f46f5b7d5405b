"""Time Potato's start beside ours on one task: `python -m benchmarks.potato_start PATH_TO_POTATO [ITEMS]`."""

import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil
import requests

from benchmarks.workload import Cost, Running, serving, write_task


@click.command()
@click.argument("potato", type=click.Path(exists=True, path_type=Path))
@click.argument("size", default=100_000)
def main(potato: Path, size: int) -> None:
    """POTATO is its command, in an environment of its own."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (write_task(Path(folder, name), size) for name in ("ours", "theirs"))
        for start in ("First start", "Restart"):
            with serving(ours) as server:
                own = Cost(server.seconds_to_start, server.peak_megabytes)
            peer = _start_potato(potato.absolute(), theirs)
            click.echo(f"| {start} | {own} | {peer} | {peer.seconds / own.seconds:.1f}× |")


def _start_potato(potato: Path, config: Path) -> Cost:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, started = f"http://127.0.0.1:{port}", time.perf_counter()
    command = [potato, "start", config.name, "-p", str(port), "--host", "127.0.0.1"]
    with subprocess.Popen(command, cwd=config.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(requests.ConnectionError):
                    requests.get(url)
                    running = Running(url, time.perf_counter() - started, psutil.Process(process.pid), "")
                    return Cost(running.seconds_to_start, running.peak_megabytes)
                time.sleep(0.05)
        finally:
            process.kill()
    raise SystemExit("Potato did not start.")


main()
