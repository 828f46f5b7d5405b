"""Every standing label and verdict of a task, for files."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.rating import Verdict
from annotator.store import verdicts

_OF_PRESENT_TEXT = (
    """FROM items CROSS JOIN ratings ON ratings.item_id = items.id AND ratings.revision = items.revision"""
)
_LATEST = """ratings.id = (
    SELECT max(id) FROM ratings AS other WHERE other.item_id = items.id AND other.revision = items.revision
    AND other.criterion_id = ratings.criterion_id AND other.rater_id = ratings.rater_id AND {same_place}
)"""


def standing_labels(db: Database, task_id: int) -> Iterator[dict[str, Any]]:
    """Each person's blind label, and any that they gave after seeing a verdict."""
    latest = _LATEST.format(
        same_place="other.basis IS NOT NULL AND (other.basis = 'blind') = (ratings.basis = 'blind')"
    )
    return db.query(
        f"""SELECT items.key AS item_id, people.name AS annotator, criteria.name AS scheme, label, basis,
            ratings.picked, visits.comment, ratings.created_at
        {_OF_PRESENT_TEXT} AND basis IS NOT NULL
        CROSS JOIN people ON people.id = rater_id CROSS JOIN criteria ON criteria.id = criterion_id
        LEFT JOIN visits ON visits.item_id = items.id AND person_id = rater_id
        WHERE items.task_id = ? AND position IS NOT NULL AND label IS NOT NULL AND {latest}
        ORDER BY position, ratings.id""",
        [task_id],
    )


def standing_verdicts(db: Database, task_id: int, version_ids: Sequence[int]) -> Iterator[tuple[str, int, Verdict]]:
    """An item's key, a version's id, and its verdict in each order."""
    latest = _LATEST.format(same_place="other.basis IS NULL AND other.pair_order = ratings.pair_order")
    rows = db.execute(
        f"""SELECT items.key, rater_id, {verdicts.COLUMNS} {_OF_PRESENT_TEXT} AND basis IS NULL
        WHERE items.task_id = ? AND position IS NOT NULL AND +rater_id IN (SELECT value FROM json_each(?))
        AND {latest} ORDER BY position, rater_id, ratings.id""",
        [task_id, json.dumps(version_ids)],
    )
    return ((row[0], row[1], verdicts.to_verdict(row[2:])) for row in rows)
