"""`annotator judge` and `annotator test-connection`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import json_option, print_json, say, warn, with_task
from annotator.cli.versions import way_back
from annotator.cli.working import carry_out_here, end_with
from annotator.domain.errors import BadInput, quoted
from annotator.domain.figures import outlay
from annotator.domain.job import Job
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask

_model_option = click.option("--model", metavar="P/M", help="Such as ollama/llama3.2 or builtin/baseline.")


@click.command()
@with_task
@click.option("--scheme", "schemes", multiple=True, metavar="S", help="Judge only this scheme. Can be repeated.")
@click.option("--version", metavar="V", help="Run this version as it is.")
@_model_option
@click.option("--rubric", "rubrics", multiple=True, metavar="S=TEXT", help="A new rubric for a scheme.")
@click.option("--mode", type=click.Choice(["reasoned", "fast"]), help="fast: one token, with probabilities.")
@click.option("--samples", type=int, metavar="N", help="Ask N times, and take the commonest label.")
@click.option("--limit", "max_per_schema", type=click.IntRange(min=0), metavar="N", help="At most N items a scheme.")
@click.option("--all", is_flag=True, help="Judge unlabelled items too.")
@click.option(
    "--try", "trial", type=int, metavar="N", help="Only N items, half of them disagreements. Nothing becomes current."
)
@click.option("--only-failed", is_flag=True, help="Ask again only where a call failed.")
@click.option("--explain", is_flag=True, help="In fast mode, also fetch the reasons for disagreements.")
@click.option("--refresh", is_flag=True, help="Pick examples, or train the baseline, from today's labels.")
@click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="Calls at once. Default: found by trial.")
@click.option("--estimate", "only_estimate", is_flag=True, help="Say what it would cost, and make no call.")
@json_option
def judge(
    task: OpenTask, schemes: Sequence[str], rubrics: Sequence[str], only_estimate: bool, as_json: bool, **options: Any
) -> None:
    """Have the judge rate the labelled items. Verdicts that it has already given cost nothing."""
    from annotator.actions.judging import ordering
    from annotator.actions.judging.request import RunRequest

    request = RunRequest.read({"schemas": list(schemes), "rubrics": dict(map(_rubric, rubrics)), **options})
    if only_estimate:
        estimate = ordering.estimate_run(task, request)
        if as_json:
            print_json(estimate)
        else:
            say("\n".join([f"Estimate: {outlay(estimate)}.", *estimate["notes"]]))
        return
    job = ordering.order_run(task, request, own=True)
    if job.work["estimate"]["calls"]:
        click.echo(f"Job {job.id}. Estimate: {outlay(job.work['estimate'])}.", err=True)
    _conclude(task, carry_out_here(task, job), as_json=as_json)


@click.command("test-connection")
@with_task
@_model_option
@json_option
def test_connection(task: OpenTask, model: str | None, as_json: bool) -> None:
    """Try the model with two small calls, and say what is wrong."""
    from annotator.actions.judging.connection_test import try_model

    click.echo("Asking the model. One that is silent is given until its timeout.", err=True)
    findings = try_model(task, model)
    if as_json:
        print_json(asdict(findings))
    else:
        say("\n".join([findings.message, *findings.notes]))
    sys.exit(not findings.ok)


def _conclude(task: OpenTask, job: Job, *, as_json: bool) -> None:
    from annotator.actions.judging.jobs import job_document, versions_of_job

    run = job_document(task, job)
    for note in run["notes"]:
        warn(note)
    if as_json:
        print_json(run)
    elif "error" not in run or run["judged"] or run["failed"]:
        say(f"{counted(run['judged'], 'new verdict')}, {run['cached']:,} already known, {run['failed']:,} failed.")
        if run["usage"]["calls"]:
            say(f"Used in {run['seconds']:,.1f} s: {outlay(run['usage'])}.")
        for scheme, version in versions_of_job(task, job).items():
            say(f"{scheme}: {version.name}, {version.key}")
        _say_setbacks(task, job)
        onward = (
            "`annotator compare PATH current V` shows what it changed"
            if run["trial"]
            else "`annotator report` shows the agreement"
        )
        say(onward + (", and `annotator report --version V` why calls failed." if run["failed"] else "."))
    end_with(run, int(run["failed"] > 0))


def _say_setbacks(task: OpenTask, job: Job) -> None:
    from annotator.actions.alignment.comparing import setbacks

    for compared in setbacks(task, job):
        say(f"{compared.new.recipe.criterion}: {compared.sentence}\n  {way_back(compared)}")


def _rubric(given: str) -> tuple[str, str]:
    scheme, equals, text = given.partition("=")
    if not equals:
        raise BadInput(f'--rubric {quoted(given)} names no scheme. Write it as --rubric "scheme=the text".')
    return scheme.strip(), text
