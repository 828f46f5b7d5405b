"""`annotator judge`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, printable, say, with_task
from annotator.domain.errors import BadInput, quoted
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.judging.running import Progress
    from annotator.actions.project import OpenTask


@click.command()
@with_task
@click.option("--scheme", "schemes", multiple=True, metavar="S", help="Judge only this scheme. Can be repeated.")
@click.option("--model", metavar="P/M", help="Such as ollama/llama3.2 or builtin/baseline.")
@click.option("--rubric", "rubrics", multiple=True, metavar="S=TEXT", help="A new rubric for a scheme.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="At most this many items a scheme.")
@click.option("--all", "every_item", is_flag=True, help="Judge unlabelled items too.")
@click.option("--refresh", is_flag=True, help="Pick examples, or train the baseline, from today's labels.")
@click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="Calls at once.")
@json_option
def judge(
    task: "OpenTask",
    schemes: Sequence[str],
    model: str | None,
    rubrics: Sequence[str],
    limit: int | None,
    every_item: bool,
    refresh: bool,
    concurrency: int | None,
    as_json: bool,
) -> None:
    """Have the judge rate the labelled items. Verdicts that it has already given cost nothing."""
    from annotator.actions.judging import jobs, ordering, running

    request = ordering.RunRequest.read(
        {
            "schemas": list(schemes),
            "model": model,
            "rubrics": dict(map(_rubric, rubrics)),
            "max_per_schema": limit,
            "all": every_item,
            "refresh": refresh,
            "concurrency": concurrency,
        }
    )
    job = ordering.order_run(task, request, own=True)
    try:
        with _progress_bar() as show:
            running.carry_out(task, job, show)
    except KeyboardInterrupt:
        click.echo("Stopped. The verdicts so far are kept, and the same command goes on from there.", err=True)
        # An ordinary exit would wait for the calls in flight.
        os._exit(1)
    job = jobs.get_job(task, job.id)
    document = jobs.job_document(task, job)
    if as_json:
        print_json(document)
    elif job.done:
        say(f"{counted(job.judged, 'new verdict')}, {job.cached:,} already known, {job.failed:,} failed.")
        for scheme, key in document["prompt_version_by_schema"].items():
            say(f"{scheme}: version {key}")
        say("`annotator report` shows the agreement" + (", and why calls failed." if job.failed else "."))
    if "error" in document:
        click.echo(printable(f"Error: {document['error']}"), err=True)
    sys.exit(0 if job.state == "completed" and not job.failed else 1)


def _rubric(given: str) -> tuple[str, str]:
    scheme, equals, text = given.partition("=")
    if not equals:
        raise BadInput(f'--rubric {quoted(given)} names no scheme. Write it as --rubric "scheme=the text".')
    return scheme.strip(), text


@contextmanager
def _progress_bar() -> Iterator[Callable[["Progress"], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        line = bar.add_task("Judging", total=None)
        yield lambda now: bar.update(line, total=now.total, completed=now.judged + now.cached + now.failed)
