"""Judges' verdicts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.domain.rating import Order, Verdict, item_of, order_of, slot_of
from annotator.store.exemptions import is_asked
from annotator.store.labels import in_batches

VALUES = ("label", "pair_order", "confidence", "score", "probabilities", "error", "reasoning", "raw")
COLUMNS = ", ".join(f"ratings.{name}" for name in VALUES)
_TABLES: dict[Order, str] = {"original": "verdicts", "swapped": "swapped_verdicts"}


class Answered(NamedTuple):
    has_label: bool
    rating_id: int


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
        for table in _TABLES.values():
            db.execute(f"DELETE FROM {table} WHERE item_id IN (SELECT value FROM json_each(?))", wanted)
        _settle(db, "item_id IN (SELECT value FROM json_each(?))", wanted)


def _settle(db: Database, which: str, parameters: Sequence[Any]) -> None:
    # With recursive triggers on, REPLACE takes the earlier verdict out of the tallies.
    # A version's verdicts on the items that taught it are kept, but do not stand.
    for order, table in _TABLES.items():
        db.execute(
            f"""INSERT OR REPLACE INTO {table} SELECT rater_id, item_id, criterion_id, ratings.id, label
            FROM ratings CROSS JOIN items ON items.id = item_id AND items.revision = ratings.revision
            WHERE {which} AND basis IS NULL AND pair_order = '{order}' AND position IS NOT NULL
            AND {is_asked("items.id", "ratings.criterion_id")} AND NOT EXISTS (
                SELECT 1 FROM training WHERE version_id = rater_id AND training.item_id = items.id
                AND training.label IS NULL
            ) ORDER BY ratings.id""",
            parameters,
        )


def find_verdict(db: Database, version_id: int, item_id: int) -> Verdict | None:
    return verdicts_on(db, version_id, [item_id]).get(item_id)


def verdicts_on(db: Database, version_id: int, item_ids: Sequence[int]) -> dict[int, Verdict]:
    rows = db.execute(
        f"""SELECT verdicts.item_id, {COLUMNS} FROM verdicts CROSS JOIN ratings ON ratings.id = rating_id
        WHERE version_id = ? AND verdicts.item_id IN (SELECT value FROM json_each(?))""",
        [version_id, json.dumps(item_ids)],
    )
    return {row[0]: to_verdict(row[1:]) for row in rows}


def answered(db: Database, version_id: int | None, slots: Sequence[int]) -> dict[int, Answered]:
    found: dict[int, Answered] = {}
    for order, table in _TABLES.items():
        if item_ids := [item_of(slot) for slot in slots if order_of(slot) == order]:
            rows = db.execute(
                f"""SELECT item_id, label IS NOT NULL, rating_id FROM {table}
                WHERE version_id = ? AND item_id IN (SELECT value FROM json_each(?))""",
                [version_id, json.dumps(item_ids)],
            )
            found |= {slot_of(item_id, order): Answered(bool(has_label), key) for item_id, has_label, key in rows}
    return found


def failed_item_ids(db: Database, version_id: int | None) -> list[int]:
    """In either order."""
    each = (f"SELECT item_id FROM {table} WHERE version_id = ?1 AND label IS NULL" for table in _TABLES.values())
    return [item_id for (item_id,) in db.execute(" UNION ".join(each), [version_id])]


def without_reason(db: Database, version_id: int, slots: Sequence[int]) -> list[int]:
    rows = db.execute(
        """SELECT verdicts.item_id FROM verdicts JOIN ratings ON ratings.id = rating_id WHERE version_id = ?
        AND verdicts.item_id IN (SELECT value FROM json_each(?)) AND verdicts.label IS NOT NULL AND reasoning = '' """,
        [version_id, json.dumps(list(map(item_of, slots)))],
    )
    return [slot_of(item_id, "original") for (item_id,) in rows]


def add_reason(db: Database, version_id: int, item: Item, reason: str) -> None:
    db.execute(
        """UPDATE ratings SET reasoning = ? WHERE reasoning = '' AND revision = ?
        AND id = (SELECT rating_id FROM verdicts WHERE version_id = ? AND item_id = ?)""",
        [reason, item.revision, version_id, item.id],
    )
