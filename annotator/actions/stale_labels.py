"""Declare a change to items' text cosmetic, so that their labels stand."""

from collections.abc import Sequence

from annotator.actions.project import OpenTask
from annotator.store import labels, stale


def keep_labels(task: OpenTask, item_keys: Sequence[str] = ()) -> int:
    """For these items, or all that have changed. Returns the number of items."""
    only = [task.item(key).id for key in item_keys]
    with task.store.write() as db:
        item_ids = stale.carry_labels_over(db, task.id, only)
        labels.settle_labels(db, task.id, item_ids)
    return len(item_ids)
