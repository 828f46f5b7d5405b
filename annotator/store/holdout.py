"""The sealed items, and each time that their figures were opened."""

import json
from typing import NamedTuple

from sqlite_utils import Database

from annotator.domain.stats.agreement import Estimate
from annotator.domain.text import stable_share
from annotator.store import totals


class Seal(NamedTuple):
    share: float
    is_late: bool


class Opening(NamedTuple):
    created_at: str
    opened_by: str
    finding: str


def seal_of(db: Database, task_id: int) -> Seal:
    share, is_late = db.execute("SELECT holdout, holdout_is_late FROM tasks WHERE id = ?", [task_id]).fetchone()
    return Seal(share, bool(is_late))


def set_share(db: Database, task_id: int, share: float) -> None:
    """An item's lot comes from its id alone, so a larger share holds the smaller one."""
    before = seal_of(db, task_id).share
    if share == before:
        return
    own_versions = "SELECT versions.id FROM versions JOIN criteria ON criteria.id = criterion_id WHERE task_id = :task"
    values = {"task": task_id, "share": share, "grows": share > before}
    db.execute(
        f"""UPDATE tasks SET holdout = :share, holdout_drawn_until = 0, holdout_is_late = holdout_is_late
        OR :grows AND EXISTS (SELECT 1 FROM tallies WHERE count AND version_id IN ({own_versions})) WHERE id = :task""",
        values,
    )
    db.execute("DELETE FROM sealed WHERE item_id IN (SELECT id FROM items WHERE task_id = ?)", [task_id])
    seal_new_items(db, task_id)
    db.execute(f"DELETE FROM tallies WHERE version_id IN ({own_versions})", values)
    db.execute(
        f"""INSERT INTO tallies SELECT version_id, iif(item_id IN sealed, 'sealed ', '') || basis, gold.label,
            verdicts.label, count(*) FROM verdicts CROSS JOIN gold USING (criterion_id, item_id)
        WHERE version_id IN ({own_versions}) AND basis IN ('blind', 'all')
        AND gold.label IS NOT NULL AND verdicts.label IS NOT NULL GROUP BY 1, 2, 3, 4""",
        values,
    )
    totals.recount(db)


def seal_new_items(db: Database, task_id: int) -> None:
    """Call before they have ratings."""
    share, after = db.execute("SELECT holdout, holdout_drawn_until FROM tasks WHERE id = ?", [task_id]).fetchone()
    if not share:
        return
    rows = db.execute("SELECT id, key FROM items WHERE id > ? AND +task_id = ?", [after, task_id])
    drawn = ((item_id,) for item_id, key in rows if stable_share("holdout", key) < share)
    db.conn.executemany("INSERT INTO sealed VALUES (?)", drawn)
    db.execute(
        "UPDATE tasks SET holdout_drawn_until = (SELECT coalesce(max(id), 0) FROM items) WHERE id = ?", [task_id]
    )


def is_sealed(db: Database, item_id: int) -> bool:
    return bool(db.execute("SELECT ? IN sealed", [item_id]).fetchone()[0])


def add_opening(
    db: Database, criterion_id: int, opened_by: str, finding: str, version_id: int, estimate: Estimate | None
) -> None:
    db.execute(
        "INSERT INTO openings (criterion_id, opened_by, finding, version_id, estimate) VALUES (?, ?, ?, ?, ?)",
        [criterion_id, opened_by, finding, version_id, estimate and json.dumps(estimate)],
    )


def last_opened(db: Database, version_id: int | None) -> Estimate | None:
    row = db.execute(
        "SELECT estimate FROM openings WHERE version_id = ? AND estimate IS NOT NULL ORDER BY id DESC", [version_id]
    ).fetchone()
    if row is None:
        return None
    value, (low, high), n = json.loads(row[0])
    return Estimate(value, (low, high), n)


def openings(db: Database, criterion_id: int, most: int) -> tuple[int, list[Opening]]:
    """Their number, and the latest, newest first."""
    rows = db.execute(
        """SELECT count(*) OVER (), created_at, opened_by, finding FROM openings WHERE criterion_id = ?
        ORDER BY id DESC LIMIT ?""",
        [criterion_id, most],
    ).fetchall()
    return rows[0][0] if rows else 0, [Opening(*row[1:]) for row in rows]
