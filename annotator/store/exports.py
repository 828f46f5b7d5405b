"""Every standing label and verdict of a task, for files."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from sqlite_utils import Database

from annotator.domain.rating import Verdict
from annotator.store import verdicts

_LATEST = """ratings ON ratings.item_id = items.id AND ratings.revision = items.revision AND ratings.{kind}
    AND ratings.id = (
        SELECT max(id) FROM ratings AS other WHERE other.item_id = items.id AND other.revision = items.revision
        AND other.criterion_id = ratings.criterion_id AND other.rater_id = ratings.rater_id AND other.{kind}
        AND {same_place}
    )"""
# Joined to items: each person's blind label, and any that they gave after seeing a verdict.
_STANDING_LABEL = (
    _LATEST.format(kind="basis IS NOT NULL", same_place="(other.basis = 'blind') = (ratings.basis = 'blind')")
    + " AND ratings.label IS NOT NULL"
)
_STANDING_VERDICT = _LATEST.format(kind="basis IS NULL", same_place="other.pair_order = ratings.pair_order")


def standing_labels(
    db: Database, task_id: int, criterion_ids: Iterable[int], *, only_blind: bool, pseudonymous: bool
) -> Iterator[dict[str, Any]]:
    # A comment may well name its writer, or a colleague.
    name, comment = ("pseudonym", "''") if pseudonymous else ("people.name", "visits.comment")
    return db.query(
        f"""SELECT items.key AS item_id, {name} AS annotator, criteria.name AS scheme, label, basis,
            ratings.picked, {comment} AS comment, ratings.created_at
        FROM items CROSS JOIN {_STANDING_LABEL}
        CROSS JOIN people ON people.id = rater_id CROSS JOIN criteria ON criteria.id = criterion_id
        LEFT JOIN visits ON visits.item_id = items.id AND person_id = rater_id
        WHERE items.task_id = ? AND position IS NOT NULL AND (basis = 'blind' OR NOT ?)
        AND (?3 = '[]' OR +criterion_id IN (SELECT value FROM json_each(?3))) ORDER BY position, ratings.id""",
        [task_id, only_blind, json.dumps(list(criterion_ids))],
    )


def standing_verdicts(db: Database, task_id: int, version_ids: Iterable[int]) -> Iterator[tuple[str, int, Verdict]]:
    """An item's key, a version's id, and its verdict in each order."""
    rows = db.execute(
        f"""SELECT items.key, rater_id, {verdicts.COLUMNS} FROM items CROSS JOIN {_STANDING_VERDICT}
        WHERE items.task_id = ? AND position IS NOT NULL AND +rater_id IN (SELECT value FROM json_each(?))
        ORDER BY position, rater_id, ratings.id""",
        [task_id, json.dumps(list(version_ids))],
    )
    return ((row[0], row[1], verdicts.to_verdict(row[2:])) for row in rows)
