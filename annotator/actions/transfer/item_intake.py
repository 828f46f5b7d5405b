"""Take in staged items, and let the ratings of those that changed follow."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from annotator.actions.project import OpenTask
from annotator.domain.text import counted
from annotator.store import exemptions, holdout, item_intake, items, queue, settling, tasks, verdicts


class ItemsTaken(NamedTuple):
    added: int
    notes: list[str]


def take_items(db: Database, task: OpenTask, *, are_the_files: bool) -> ItemsTaken:
    shown_fields = tasks.shown_fields(db, task.id)
    if not are_the_files:
        item_intake.place_imported_items(db, task.id, shown_fields)
    intake = item_intake.take_staged_items(db, task.id, shown_fields, are_the_files=are_the_files)
    holdout.seal_new_items(db, task.id)
    newly_asked_or_not = exemptions.set_exempt(db, task.id, _exempt_pairs(db, task))
    affected = sorted({*intake.changed, *intake.removed, *intake.returned, *newly_asked_or_not})
    settling.settle_labels(db, task.id, affected)
    verdicts.settle_verdicts(db, affected)
    queue.drop_items(db, intake.removed)
    queue.note_change(db, task.id)
    notes = []
    if intake.changed:
        notes.append(
            f"The text of {counted(len(intake.changed), 'item')} has changed. Ratings of the earlier text are kept, "
            "but count as stale. If the change is cosmetic, `annotator keep-labels` lets the labels stand."
        )
    if intake.removed:
        notes.append(
            f"The data files no longer hold {counted(len(intake.removed), 'item')}. "
            "Their ratings are kept, and count again if they come back."
        )
    return ItemsTaken(intake.added + len(intake.returned), notes)


def _exempt_pairs(db: Database, task: OpenTask) -> Iterator[tuple[int, int]]:
    limited = [(task.id_of(criterion), criterion) for criterion in task.config.criteria if criterion.only_for]
    for item in items.all_items(db, task.id) if limited else ():
        yield from ((item.id, key) for key, criterion in limited if not criterion.applies_to(item.fields))
