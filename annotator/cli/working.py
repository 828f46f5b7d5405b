"""Carry out a job in this process, with its progress on the terminal."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

import click

from annotator.cli.shared import printable, warn
from annotator.domain.figures import pace
from annotator.domain.job import Job, Progress

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask, Project

_LOG_SECONDS = 10


def carry_out_here(task: OpenTask, job: Job) -> Job:
    from annotator.actions.carrying_out import carry_out
    from annotator.actions.judging.jobs import get_job

    try:
        with _progress_display() as show:
            carry_out(task, job, show)
    except KeyboardInterrupt:
        click.echo("Stopped. The verdicts so far are kept, and the same command goes on from there.", err=True)
        # An ordinary exit would wait for the calls in flight.
        os._exit(1)
    return get_job(task, job.id)


def deliver_here(project: Project) -> None:
    """There may be no server to send what the command's events are due for."""
    from annotator.actions import outbox

    for channel, address in outbox.due_addresses(project):
        if error := outbox.deliver_to(project, channel, address):
            warn(f"An event did not reach {address}. {error} A server on this state will try again.")


def end_with(job: Mapping[str, Any], status: int) -> NoReturn:
    """`job` is its document, and `status` counts if that has no error."""
    if "error" in job:
        click.echo(printable(f"Error: {job['error']}"), err=True)
    sys.exit(1 if "error" in job else status)


@contextmanager
def _progress_display() -> Iterator[Callable[[Progress], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        from rich import console, progress, table

        columns = (
            progress.BarColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=table.Column()),
        )
        with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
            line = bar.add_task("Starting", total=None)
            yield lambda now: bar.update(line, total=now.total, completed=now.done, description=printable(pace(now)))
        return
    logged = time.monotonic()

    def log(now: Progress) -> None:
        nonlocal logged
        if time.monotonic() - logged >= _LOG_SECONDS:
            logged = time.monotonic()
            click.echo(printable(pace(now)), err=True)

    yield log
