"""Delete agents' runs, with all that was made of them."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

from annotator.store import queue

_GIVEN = "(SELECT value FROM json_each(:ids))"
# Each half has an index of its own.
_EVALUATIONS = " UNION ALL ".join(
    f"SELECT id, status, item_id FROM evaluations WHERE run_id {{runs}} AND status {test} 'superseded'"
    for test in ("=", "!=")
)
_HAS_MET_PEOPLE = """EXISTS (SELECT 1 FROM ratings WHERE item_id = {item} AND basis IS NOT NULL)
    OR EXISTS (SELECT 1 FROM rulings WHERE item_id = {item}) OR EXISTS (SELECT 1 FROM visits WHERE item_id = {item})"""
# Made of a run that had changed, for an evaluation that then failed and was dropped.
_ABANDONED_ITEMS = f"""SELECT items.id FROM runs CROSS JOIN tasks CROSS JOIN items
    ON task_id = tasks.id AND items.key >= runs.key AND items.key < runs.key || '$'
    WHERE runs.id IN {_GIVEN} AND tasks.name LIKE 'judge:%' AND substr(items.key, length(runs.key) + 1, 1) IN ('', '#')
    AND NOT EXISTS (SELECT 1 FROM evaluations WHERE item_id = items.id)
    AND NOT ({_HAS_MET_PEOPLE.format(item="items.id")})"""
_IS_NEEDED = f"""EXISTS (
    SELECT 1 FROM ({_EVALUATIONS.format(runs="= runs.id")}) AS own WHERE status IN ('queued', 'running', 'waiting')
    OR {_HAS_MET_PEOPLE.format(item="own.item_id")} OR own.item_id IN (SELECT slot / 2 FROM claims)
)"""


def old_runs(db: Database, before: str, after_id: int, most: int) -> list[tuple[int, bool]]:
    """The next that came before this time, each with whether a person or a judge still has to do with it."""
    rows = db.execute(
        f"SELECT id, created_at, {_IS_NEEDED} FROM runs WHERE id > ? AND +eval_run_id = 0 ORDER BY id LIMIT ?",
        [after_id, most],
    )
    return [(run_id, bool(is_needed)) for run_id, created_at, is_needed in rows if created_at < before]


def delete_runs(db: Database, run_ids: Sequence[int]) -> None:
    """In a transaction that does not check foreign keys, which would read whole tables for each row."""
    runs = {"ids": json.dumps(run_ids)}
    found = db.execute(_EVALUATIONS.format(runs=f"IN {_GIVEN}"), runs).fetchall()
    units = sum(status in ("completed", "superseded") for _, status, _ in found)
    db.execute("UPDATE pruned SET runs = runs + ?, evaluations = evaluations + ?", [len(run_ids), units])
    db.execute(f"DELETE FROM evaluations WHERE id IN {_GIVEN}", {"ids": json.dumps([row[0] for row in found])})
    item_ids = [item_id for *_, item_id in found if item_id] + [key for (key,) in db.execute(_ABANDONED_ITEMS, runs)]
    for table in ("spans", "open_traces"):
        db.execute(f"DELETE FROM {table} WHERE trace_id IN (SELECT key FROM runs WHERE id IN {_GIVEN})", runs)
    db.execute(f"DELETE FROM runs WHERE id IN {_GIVEN}", runs)

    queue.withdraw(db, item_ids)
    items = {"ids": json.dumps(item_ids)}
    db.execute(
        f"""UPDATE tasks SET item_count = item_count - gone.count FROM (
            SELECT task_id, count(*) AS count FROM items WHERE id IN {_GIVEN} GROUP BY +task_id
        ) AS gone WHERE tasks.id = gone.task_id""",
        items,
    )
    db.execute(f"UPDATE progress SET item_id = NULL WHERE item_id IN {_GIVEN}", items)
    for table, way_in in (
        ("verdicts", ""),
        ("ratings", "basis IS NULL AND"),
        ("calls", ""),
        ("reveals", "person_id IN (SELECT id FROM people) AND"),
        ("tags", "criterion_id IN (SELECT id FROM criteria) AND"),
    ):
        db.execute(f"DELETE FROM {table} WHERE {way_in} item_id IN {_GIVEN}", items)
    db.execute(f"DELETE FROM items WHERE id IN {_GIVEN}", items)


def pruned(db: Database) -> tuple[int, int]:
    """How many runs, and how many completed evaluations."""
    runs, evaluations = db.execute("SELECT runs, evaluations FROM pruned").fetchone()
    return runs, evaluations
