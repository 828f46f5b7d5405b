"""Ratings of a text that has changed since."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

# A rater's ratings of the last earlier text that they rated, unless they have rated the present one.
_STALE = """
    FROM items CROSS JOIN ratings AS old ON old.item_id = items.id AND old.basis IS {kind} NULL
    WHERE items.id IN (SELECT item_id FROM item_revisions) AND +task_id = :task AND position IS NOT NULL
    AND old.revision != items.revision AND NOT EXISTS (
        SELECT 1 FROM ratings AS other
        WHERE other.item_id = items.id AND other.basis IS {kind} NULL AND other.rater_id = old.rater_id
        AND other.criterion_id = old.criterion_id
        AND (other.revision = items.revision OR (other.revision != old.revision AND other.id > old.id))
    )"""
_STALE_LABELS = _STALE.format(kind="NOT")
_STALE_VERDICTS = _STALE.format(kind="")


def stale_label_counts(db: Database, task_id: int) -> dict[int, int]:
    rows = db.execute(
        f"""SELECT criterion_id, count(*) FROM (
            SELECT criterion_id, label, max(old.id) {_STALE_LABELS} GROUP BY criterion_id, item_id, rater_id
        ) WHERE label IS NOT NULL GROUP BY criterion_id""",
        {"task": task_id},
    )
    return dict(rows)


def stale_verdict_counts(db: Database, task_id: int) -> dict[int, int]:
    rows = db.execute(
        f"SELECT rater_id, count(DISTINCT item_id) {_STALE_VERDICTS} GROUP BY rater_id", {"task": task_id}
    )
    return dict(rows)


def carry_labels_over(db: Database, task_id: int, only: Sequence[int]) -> list[int]:
    """Copy stale labels and their rulings to the present text, of all items or only some. Returns the items."""
    wanted = {"task": task_id, "only": json.dumps(only)}
    chosen = "(:only = '[]' OR items.id IN (SELECT value FROM json_each(:only)))"
    db.execute(
        f"""INSERT INTO reveals SELECT person_id, item_id, items.revision, criterion_id
        FROM reveals JOIN items ON items.id = item_id
        WHERE task_id = :task AND reveals.revision != items.revision AND {chosen} ON CONFLICT DO NOTHING""",
        wanted,
    )
    ruled = db.execute(
        f"""INSERT INTO rulings (item_id, revision, criterion_id, person_id, label, is_blind, note)
        SELECT item_id, items.revision, criterion_id, person_id, label, is_blind, note
        FROM rulings AS old JOIN items ON items.id = item_id
        WHERE task_id = :task AND old.revision != items.revision AND {chosen} AND old.revision = (
            SELECT revision FROM rulings WHERE item_id = items.id AND criterion_id = old.criterion_id ORDER BY id DESC
        ) AND NOT EXISTS (
            SELECT 1 FROM rulings WHERE item_id = items.id AND criterion_id = old.criterion_id
            AND revision = items.revision
        ) ORDER BY old.id RETURNING item_id""",
        wanted,
    ).fetchall()
    rows = db.execute(
        f"""INSERT INTO ratings (item_id, revision, criterion_id, rater_id, label, basis, picked)
        SELECT item_id, items.revision, criterion_id, rater_id, label, basis, picked {_STALE_LABELS}
        AND {chosen} ORDER BY old.id RETURNING item_id""",
        wanted,
    )
    return sorted({item_id for (item_id,) in (*ruled, *rows)})
