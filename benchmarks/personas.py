"""A suite and an audit against a scripted model of 200 ms: `python -m benchmarks.personas`."""

import tempfile
import time
from pathlib import Path

import click
import requests

from benchmarks.workload import command, model_serving, serving, write_task

_LATENCY = 0.2


@click.command()
def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, model_serving(f"--latency {_LATENCY}") as url:
        config = write_task(Path(scratch), 1)
        config.write_text(
            config.read_text()
            + f"providers: {{mock: {{base_url: '{url}'}}}}\nconsistency: {{judge: {{model: mock/m}}}}\n"
        )
        with serving(config) as server, requests.Session() as api:
            api.headers["X-API-Key"] = server.key
            tests = api.get(f"{server.url}/v1/audits/test-catalog").json()["tests"]
            longest = _LATENCY * max(len(test["turns"]) + bool(test["expect"]) for test in tests)
            click.echo(f"The longest test takes {longest:.1f} s alone, with its verdict.")
            for key, step, body in (
                ("a", "test-suite", {}),
                ("b", "test-suite", {}),
                ("c", "test-suite", {"repeats": 3}),
                ("a", "audit", None),
            ):
                api.put(f"{server.url}/v1/personas/{key}", json={"profile": f"Persona {key}"}).raise_for_status()
                started = time.perf_counter()
                found = api.post(f"{server.url}/v1/personas/{key}/{step}", json=body).json()
                assert "error" not in found and not found.get("counts", {}).get("error"), found
                click.echo(
                    f"{step} {body or ''}: {time.perf_counter() - started:.2f} s, {found['usage']['calls']} calls"
                )
        (profile := Path(scratch, "profile.txt")).write_text("Another persona")
        click.echo(f"`annotator persona test`: {command('persona', 'test', config, 'd', '--profile', profile)}")


main()
