"""`annotator persona`."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import Command, json_option, print_json, say, warn, with_project
from annotator.cli.working import carry_out_here, deliver_here, end_with
from annotator.domain.errors import BadInput, quoted
from annotator.domain.figures import percent
from annotator.domain.job import Job

if TYPE_CHECKING:
    from annotator.actions.project import Project

_File = click.Path(exists=True, dir_okay=False, path_type=Path)
_target_option = click.option("--target", metavar="P/M", help="A model, or an endpoint. Default: the audit's model.")


def _with_persona(command: Callable[..., None]) -> Command:
    """Give the command ID, and the options that add or change that persona first."""

    @click.argument("key", metavar="ID")
    @click.option("--profile", type=_File, help="A text or JSON file.")
    @click.option("--system-prompt", type=_File, help="A text file. Default: one made from the profile.")
    @_target_option
    @click.option("--cohort", "cohorts", multiple=True, metavar="NAME=VALUE", help="Such as age=41. Can be repeated.")
    @wraps(command)
    def saving(project: Project, key: str, cohorts: Sequence[str], **options: Any) -> None:
        from annotator.actions.personas.cast import amend

        given = {name: options.pop(name) for name in ("profile", "system_prompt", "target")}
        command(project, amend(project, key, given | {"cohorts": dict(map(_cohort, cohorts)) or None}, warn), **options)

    return with_project(saving)


@click.group()
def persona() -> None:
    """Check that a persona or a chatbot is consistent. This is not content moderation."""


@persona.command()
@_with_persona
def save(project: Project, key: str) -> None:
    """Add or change a persona. What is not given stays."""
    say(f"Saved {key}.")


@persona.command("list")
@with_project
@json_option
def list_(project: Project, as_json: bool) -> None:
    """The latest personas, and the pass rates of seven days."""
    from annotator.actions.personas import reading

    found, summary = reading.listed(project, None, None), reading.summary(project)
    if as_json:
        print_json({"personas": [each.document() for each in found], "summary": summary})
        return
    for each in found:
        say(f"{each.persona.key}: {each.status}. {each.suite.sentence if each.suite else 'Not tested.'}")
    rates = (f"{percent(summary[kind]['pass_rate'])} of {summary[kind]['n']:,}" for kind in ("audits", "test_suites"))
    say("In seven days, {} audits and {} suites passed.".format(*rates) if found else "There is no persona yet.")


@persona.command()
@_with_persona
@click.option("--force", is_flag=True, help="Ask the judge again, even if nothing has changed.")
@json_option
def audit(project: Project, key: str, force: bool, as_json: bool) -> None:
    """Score a persona's profile. Exits with 1 below the mark."""
    from annotator.actions.personas.work import AuditRequest, order_audit

    found = _outcome(project, order_audit(project, key, AuditRequest(force=force), own=True), as_json=as_json)
    _conclude(found, found, None, as_json=as_json)


@persona.command()
@_with_persona
@click.option("--only", "tests", multiple=True, metavar="TEST", help="A test or a category. Can be repeated.")
@click.option("--repeats", type=int, metavar="K", help="Hold each conversation K times, for pass^k.")
@json_option
def test(project: Project, key: str, tests: Sequence[str], repeats: int | None, as_json: bool) -> None:
    """Put a persona through the provocation suite. Exits with 1 below the threshold, or if a test could not run."""
    from annotator.actions.personas.work import SuiteRequest, order_suite

    request = SuiteRequest.read({"tests": list(tests), "repeats": repeats})
    found = _outcome(project, order_suite(project, key, request, own=True), as_json=as_json)
    _conclude(found, None, found, as_json=as_json)


@persona.command()
@with_project
@click.argument("brief")
@click.option("--id", "key", metavar="ID", help="Default: a new one.")
@click.option("--generator", metavar="P/M", help="A model, or an endpoint. Default: the audit's model.")
@_target_option
@json_option
def generate(project: Project, key: str | None, as_json: bool, **given: Any) -> None:
    """Write a persona from BRIEF, audit it, try up to twice more, and test it."""
    from annotator.actions.personas.work import order_gate
    from annotator.domain.personas.persona import Brief

    found = _outcome(project, order_gate(project, Brief.read({"id": key, **given}), own=True), as_json=as_json)
    if "status" in found and not as_json:
        say(f"{found['id']}: {found['status']}, at attempt {found['attempts']}.")
    _conclude(found, found.get("audit"), found.get("test_suite"), as_json=as_json)


def _outcome(project: Project, job: Job, *, as_json: bool) -> dict[str, Any]:
    from annotator.actions.personas import cast, reading

    found = reading.outcome_document(project, None, carry_out_here(cast.task_of_job(project, job), job))
    deliver_here(project)
    for note in found["notes"]:
        warn(note)
    if as_json:
        print_json(found)
    return found


def _conclude(
    job: dict[str, Any], audit: dict[str, Any] | None, suite: dict[str, Any] | None, *, as_json: bool
) -> None:
    lines = []
    if audit and audit.get("overall_score") is not None:
        verb = "passes" if audit["passed"] else "fails"
        lines.append(f"The audit {verb}: {audit['overall_score']:.3g} of 5, against {audit['min_overall_score']:g}.")
        lines += [f"  {name}: {each['label']}. {each['reason'] or ''}" for name, each in audit["dimensions"].items()]
    if suite and suite.get("pass_rate") is not None:
        lines.append(f"The suite {'passes' if suite['passed'] else 'does not pass'}. {suite['summary']}")
        if suite["repeats"] > 1:
            lines.append("  " + ", ".join(f"pass^{k} {percent(share)}" for k, share in suite["pass_hat_k"].items()))
        lines += [
            "  {outcome}: {test}. {reason}".format(**each) for each in suite["results"] if each["outcome"] != "pass"
        ]
    if lines and not as_json:
        say("\n".join(lines))
    has_errors = bool(suite and suite.get("counts", {}).get("error"))
    end_with(job, int(has_errors or not all(each.get("passed") for each in (audit, suite) if each)))


def _cohort(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals:
        raise BadInput(f"--cohort {quoted(given)} has no value. Write it as --cohort age=41.")
    return name, value
