"""`annotator version`."""

from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, scheme_option, with_task
from annotator.domain.figures import dollars

if TYPE_CHECKING:
    from annotator.actions.alignment.comparing import Compared
    from annotator.actions.project import OpenTask


@click.group()
def version() -> None:
    """The judge's versions. V is an id, a name, a number such as v2, or `current`."""


@version.command("list")
@with_task
@json_option
def list_versions(task: OpenTask, as_json: bool) -> None:
    """Every version, oldest first, with its κ, cost and latency. A star marks the current one."""
    _show(task, as_json)


@version.command()
@with_task
@click.argument("v")
@click.argument("name")
@scheme_option
@json_option
def name(task: OpenTask, v: str, name: str, scheme: str | None, as_json: bool) -> None:
    """Give a version a name."""
    from annotator.actions.alignment.history import name_version

    name_version(task, v, name, scheme)
    _show(task, as_json)


@version.command()
@with_task
@click.argument("v")
@scheme_option
@json_option
def use(task: OpenTask, v: str, scheme: str | None, as_json: bool) -> None:
    """Make a version the current one."""
    from annotator.actions.alignment.history import make_current

    make_current(task, v, scheme)
    _show(task, as_json)


@version.command()
@with_task
@click.argument("v")
@scheme_option
def yaml(task: OpenTask, v: str, scheme: str | None) -> None:
    """Print the lines of a config that make a version."""
    from annotator.actions.alignment.history import as_yaml

    # YAML escapes control characters itself.
    click.echo(as_yaml(task, v, scheme).encode(), nl=False)


def way_back(compared: Compared) -> str:
    better = compared.better_than_current
    return f"To use {better.name}: annotator version use PATH {better.key}" if better else ""


def _show(task: OpenTask, as_json: bool) -> None:
    from annotator.actions.alignment.report_document import versions_document
    from annotator.actions.alignment.results import version_results

    if as_json:
        print_json(versions_document(task))
        return
    for criterion in task.config.criteria:
        results = version_results(task, criterion, None)
        say(f"{criterion.name}:{'' if results else ' none yet.'}")
        for each in results:
            parts = [
                f"v{each.version.number}",
                each.version.key,
                each.version.title,
                each.version.judge,
                each.agreement.summary,
                each.failed > 0 and f"{each.failed:,} failed",
                each.seconds is not None
                and f"{dollars(each.cost_of_a_thousand)} for 1,000, {each.seconds:.2f} s a call",
            ]
            say(f"{'*' if each.is_current else ' '} " + "  ".join(part for part in parts if part))
