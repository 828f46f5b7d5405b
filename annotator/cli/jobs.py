"""`annotator job` and `annotator usage`."""

from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, with_task
from annotator.domain.figures import dollars, outlay, pace

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask


@click.group()
def job() -> None:
    """Judge runs, whichever process makes them."""


@job.command("list")
@with_task
@json_option
def list_jobs(task: OpenTask, as_json: bool) -> None:
    """The latest runs, newest first."""
    from annotator.actions.judging import jobs

    runs = jobs.latest_runs(task)
    if as_json:
        print_json({"jobs": [jobs.job_document(task, run) for run in runs]})
    else:
        say("\n".join(f"{run.id}: {run.state}, {pace(run.progress, run.finished)}" for run in runs) or "None yet.")


@job.command()
@with_task
@click.argument("job_id", metavar="ID", type=click.IntRange(min=1))
def cancel(task: OpenTask, job_id: int) -> None:
    """Stop a run. Its calls in flight are still stored."""
    from annotator.actions.judging import jobs

    say(f"Job {job_id} is {jobs.cancel(task, jobs.get_job(task, job_id)).state}.")


@click.command()
@with_task
@json_option
def usage(task: OpenTask, as_json: bool) -> None:
    """Show the tokens and money that the task's judges have used, by version."""
    from annotator.actions.judging.spending import usage_document

    used = usage_document(task)
    if as_json:
        print_json(used)
        return
    for each in used["versions"]:
        say(f"{each['prompt_version']}  {each['schema']}, {each['version_name']}: {outlay(each)}")
    say(f"In all: {outlay(used)}" + ("" if used["cap_usd"] is None else f", under a cap of {dollars(used['cap_usd'])}"))
