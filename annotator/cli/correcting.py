"""`annotator keep-labels` and `annotator rename-label`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import say, with_task
from annotator.domain.errors import BadInput, listed
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask


@click.command("keep-labels")
@with_task
@click.argument("item_ids", nargs=-1)
def keep_labels(task: OpenTask, item_ids: Sequence[str]) -> None:
    """Let labels stand after a cosmetic change to the text of these items, or of all."""
    from annotator.actions import corrections

    say(f"Kept the labels of {counted(corrections.keep_labels(task, item_ids), 'item')}.")


@click.command("rename-label")
@with_task
@click.argument("old")
@click.argument("new")
@click.option("--scheme", metavar="S", help="Needed where several schemes have the label NEW.")
def rename_label(task: OpenTask, old: str, new: str, scheme: str | None) -> None:
    """After renaming a label in the config, let the ratings given as OLD count as NEW."""
    from annotator.actions import corrections

    criteria = task.config.criteria_named(scheme)
    criteria = [each for each in criteria if new in each.labels] or criteria
    if len(criteria) > 1:
        raise BadInput(f"Say with --scheme which is meant: {listed(each.name for each in criteria)}.")
    say(f"Renamed it in the ratings of {counted(corrections.rename_label(task, criteria[0], old, new), 'item')}.")
