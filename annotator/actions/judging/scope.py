"""Which verdicts a run is to have."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlite_utils import Database

from annotator.actions.judging.examples import example_ids
from annotator.actions.project import OpenTask
from annotator.domain.rating import Order, slot_of
from annotator.domain.version import Recipe
from annotator.store import derived, exemptions, gold, routing, verdicts, versions
from annotator.store.labels import in_batches


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The labelled items, unless it says otherwise."""

    limit: int | None = None
    all: bool = False
    only_failed: bool = False
    only_unsure: bool = False  # those that selective judging leaves over
    item_id: int | None = None
    trial: Mapping[str, Sequence[int]] | None = None  # by criterion, the items that an edit is tried on

    @property
    def is_a_look(self) -> bool:
        """At some picked items, which makes no version current and needs no second order."""
        return self.item_id is not None or self.trial is not None or self.only_unsure


class Outstanding(NamedTuple):
    slots: Sequence[int]
    cached: int = 0
    failed: int = 0  # since the job was made


def outstanding(
    db: Database, task: OpenTask, recipe: Recipe, version_id: int | None, scope: Scope, failed_after: int
) -> Outstanding:
    """Earlier failures come last, so that hopeless items do not end a run before it reaches new ones."""
    new, again = array("q"), array("q")
    cached = failed = 0
    orders: tuple[Order, ...] = ("original", "swapped") if recipe.pair and not scope.is_a_look else ("original",)
    for item_ids in in_batches(_item_ids(db, task, recipe, version_id, scope)):
        slots = [slot_of(item_id, order) for item_id in item_ids for order in orders]
        known = verdicts.answered(db, version_id, slots)
        for slot in slots:
            if slot not in known:
                new.append(slot)
            elif known[slot].has_label:
                cached += 1
            elif known[slot].rating_id > failed_after:
                failed += 1
            else:
                again.append(slot)
    return Outstanding(again, 0, failed) if scope.only_failed else Outstanding(new + again, cached, failed)


def _item_ids(db: Database, task: OpenTask, recipe: Recipe, version_id: int | None, scope: Scope) -> Sequence[int]:
    if scope.item_id is not None:
        return [scope.item_id]
    if scope.trial is not None:
        return scope.trial[recipe.criterion]
    if scope.only_unsure:
        return routing.unsure_item_ids(db, task.criterion_ids[recipe.criterion])[: scope.limit or None]
    if scope.only_failed:
        return verdicts.failed_item_ids(db, version_id)[: scope.limit or None]
    # What taught the judge does not grade it.
    taught = example_ids(db, task, recipe.examples)
    if version_id:
        taught |= derived.taught_ids(db, versions.version_by_id(db, version_id)).keys()
    with_examples = scope.limit and scope.limit + len(taught)
    if scope.all:
        found = exemptions.asked_item_ids(db, task.criterion_ids[recipe.criterion], with_examples)
    else:
        found = gold.labelled_item_ids(db, task.criterion_ids[recipe.criterion], with_examples)
    return [item_id for item_id in found if item_id not in taught][: scope.limit or None]
