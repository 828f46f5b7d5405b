"""Judges' verdicts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.domain.rating import Verdict
from annotator.store.labels import in_batches

VALUES = ("label", "pair_order", "confidence", "score", "probabilities", "error", "reasoning", "raw")
COLUMNS = ", ".join(f"ratings.{name}" for name in VALUES)


def to_row(verdict: Verdict) -> tuple[Any, ...]:
    return (
        verdict.label,
        verdict.order,
        verdict.confidence,
        verdict.score,
        json.dumps(verdict.probabilities, ensure_ascii=False) if verdict.probabilities else None,
        verdict.error,
        verdict.reasoning,
        verdict.raw,
    )


def to_verdict(row: Sequence[Any]) -> Verdict:
    label, order, confidence, score, probabilities, error, reasoning, raw = row
    return Verdict(
        label=label,
        order=order,
        confidence=confidence,
        score=score,
        probabilities=json.loads(probabilities) if probabilities else None,
        error=error,
        reasoning=reasoning,
        raw=raw,
    )


def last_rating_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM ratings").fetchone()[0])


def add_verdicts(db: Database, criterion_id: int, version_id: int, rated: Iterable[tuple[Item, Verdict]]) -> None:
    before = last_rating_id(db)
    db.conn.executemany(
        f"""INSERT INTO ratings (item_id, revision, criterion_id, rater_id, {", ".join(VALUES)})
        VALUES (?, ?, ?, ?{", ?" * len(VALUES)})""",
        [(item.id, item.revision, criterion_id, version_id, *to_row(verdict)) for item, verdict in rated],
    )
    settle_new_verdicts(db, before)


def settle_new_verdicts(db: Database, after_rating_id: int) -> None:
    _settle(db, "ratings.id > ?", [after_rating_id])


def settle_verdicts(db: Database, item_ids: Sequence[int]) -> None:
    """For items whose text has changed, or that have left or come back."""
    for some_ids in in_batches(item_ids):
        wanted = [json.dumps(some_ids)]
        db.execute("DELETE FROM verdicts WHERE item_id IN (SELECT value FROM json_each(?))", wanted)
        _settle(db, "item_id IN (SELECT value FROM json_each(?))", wanted)


def _settle(db: Database, which: str, parameters: Sequence[Any]) -> None:
    # With recursive triggers on, REPLACE takes the earlier verdict out of the tallies.
    # An imported judge's verdicts on its own examples are kept, but do not stand.
    db.execute(
        f"""INSERT OR REPLACE INTO verdicts SELECT rater_id, item_id, criterion_id, ratings.id, label
        FROM ratings CROSS JOIN items ON items.id = item_id AND items.revision = ratings.revision
        WHERE {which} AND basis IS NULL AND pair_order = 'original' AND position IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM training WHERE version_id = rater_id AND training.item_id = items.id
            AND training.label IS NULL
        )
        ORDER BY ratings.id""",
        parameters,
    )


def find_verdict(db: Database, version_id: int, item_id: int) -> Verdict | None:
    row = db.execute(
        f"""SELECT {COLUMNS} FROM verdicts JOIN ratings ON ratings.id = rating_id
        WHERE version_id = ? AND verdicts.item_id = ?""",
        [version_id, item_id],
    ).fetchone()
    return to_verdict(row) if row else None


def answered(db: Database, version_id: int, item_ids: Sequence[int], failed_after: int) -> dict[int, bool]:
    """The items that need no call, and whether each has a label. An old failure is worth another call."""
    rows = db.execute(
        """SELECT item_id, label IS NOT NULL FROM verdicts
        WHERE version_id = ? AND item_id IN (SELECT value FROM json_each(?))
        AND (label IS NOT NULL OR rating_id > ?)""",
        [version_id, json.dumps(item_ids), failed_after],
    )
    return {item_id: bool(has_label) for item_id, has_label in rows}
