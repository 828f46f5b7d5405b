"""The items that a criterion is not asked of."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlite_utils import Database

_OF_TASK = "criterion_id IN (SELECT id FROM criteria WHERE task_id = ?)"


def is_asked(item: str, criterion: str) -> str:
    """A condition in SQL, on two expressions that give the ids."""
    return f"NOT EXISTS (SELECT 1 FROM exempt WHERE exempt.item_id = {item} AND exempt.criterion_id = {criterion})"


def set_exempt(db: Database, task_id: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """`pairs` are all the task's, each an item and a criterion. Returns the items for which something changed."""
    db.execute(
        "CREATE TEMP TABLE now_exempt (item_id INTEGER, criterion_id INTEGER, PRIMARY KEY (item_id, criterion_id))"
    )
    db.conn.executemany("INSERT INTO now_exempt VALUES (?, ?)", pairs)
    lifted = db.execute(
        f"""DELETE FROM exempt WHERE {_OF_TASK} AND NOT EXISTS (
            SELECT 1 FROM now_exempt WHERE item_id = exempt.item_id AND criterion_id = exempt.criterion_id
        ) RETURNING item_id""",
        [task_id],
    ).fetchall()
    # Most are of new items, which have no rating to settle.
    added = db.execute(
        f"""SELECT item_id FROM now_exempt AS new WHERE {is_asked("new.item_id", "new.criterion_id")} AND (
            EXISTS (SELECT 1 FROM ratings WHERE item_id = new.item_id AND basis IS NULL)
            OR EXISTS (SELECT 1 FROM ratings WHERE item_id = new.item_id AND basis IS NOT NULL)
        )"""
    ).fetchall()
    db.execute("INSERT OR IGNORE INTO exempt SELECT * FROM now_exempt")
    db.execute("DROP TABLE now_exempt")
    db.execute(
        """UPDATE criteria SET exempt_count = (SELECT count(*) FROM exempt WHERE criterion_id = criteria.id)
        WHERE task_id = ?""",
        [task_id],
    )
    return [item_id for (item_id,) in (*lifted, *added)]


def exempt_criteria(db: Database, item_ids: Sequence[int]) -> dict[int, frozenset[int]]:
    """By item."""
    found: dict[int, frozenset[int]] = defaultdict(frozenset)
    rows = db.execute("SELECT * FROM exempt WHERE item_id IN (SELECT value FROM json_each(?))", [json.dumps(item_ids)])
    for item_id, criterion_id in rows:
        found[item_id] |= {criterion_id}
    return found


def asked_count(db: Database, criterion_id: int) -> int:
    """Of how many items the criterion is asked."""
    row = db.execute(
        "SELECT item_count - exempt_count FROM criteria JOIN tasks ON tasks.id = task_id WHERE criteria.id = ?",
        [criterion_id],
    )
    return int(row.fetchone()[0])


def asked_item_ids(db: Database, criterion_id: int, limit: int | None = None) -> list[int]:
    """In the order of their ids as text."""
    rows = db.execute(
        f"""SELECT id FROM items WHERE task_id = (SELECT task_id FROM criteria WHERE id = ?1) AND position IS NOT NULL
        AND {is_asked("items.id", "?1")} ORDER BY key LIMIT ?2""",
        [criterion_id, limit or -1],
    )
    return [item_id for (item_id,) in rows]
