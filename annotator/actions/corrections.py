"""Put labels right after the fact: keep stale ones, rename one, or clear a person's answers."""

from collections.abc import Sequence

from annotator.actions.project import OpenTask
from annotator.actions.team.people import find_person
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, NotFound, quoted
from annotator.store import corrections, settling, stale, verdicts


def keep_labels(task: OpenTask, item_keys: Sequence[str] = ()) -> int:
    """Declare the change to these items' text, or to all, cosmetic. Returns the number of items."""
    only = [task.item(key).id for key in item_keys]
    with task.store.write() as db:
        item_ids = stale.carry_labels_over(db, task.id, only)
        settling.settle_labels(db, task.id, item_ids)
    return len(item_ids)


def rename_label(task: OpenTask, criterion: Criterion, old: str, new: str) -> int:
    """Map a label that the config no longer has to one that it has. Returns the number of items."""
    if old in criterion.answers:
        raise BadInput(f"{quoted(old)} is still a label of {criterion.name}. Rename it in the config first.")
    new = criterion.read_label(new, by_person=False)
    with task.store.write() as db:
        item_ids = corrections.rename_label(db, task.id_of(criterion), old, new)
        if not item_ids:
            raise NotFound(f"No rating of {criterion.name} has the label {quoted(old)}. Check its spelling.")
        settling.settle_labels(db, task.id, item_ids)
        verdicts.settle_verdicts(db, item_ids)
    return len(item_ids)


def count_answers(task: OpenTask, name: str, item_key: str | None = None) -> int:
    item_id = task.item(item_key).id if item_key else None
    return corrections.count_answers(task.store.db, task.id, find_person(task.store.db, name).id, item_id)


def clear_answers(task: OpenTask, name: str, item_key: str | None = None) -> int:
    """One person's answers in the task, or on one item. Returns their number."""
    item_id = task.item(item_key).id if item_key else None
    with task.store.write() as db:
        count = count_answers(task, name, item_key)
        settling.settle_labels(db, task.id, corrections.clear_answers(db, task.id, find_person(db, name).id, item_id))
    return count
