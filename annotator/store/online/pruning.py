"""Delete agents' runs, with all that was made of them."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

_GIVEN = "(SELECT value FROM json_each(:ids))"
# Each half has an index of its own.
_EVALUATIONS = " UNION ALL ".join(
    f"SELECT id, status, item_id FROM evaluations WHERE run_id {{runs}} AND status {test} 'superseded'"
    for test in ("=", "!=")
)
_IS_NEEDED = f"""EXISTS (
    SELECT 1 FROM ({_EVALUATIONS.format(runs="= runs.id")}) AS own WHERE status IN ('queued', 'running', 'waiting')
    OR EXISTS (SELECT 1 FROM ratings WHERE item_id = own.item_id AND basis IS NOT NULL)
    OR EXISTS (SELECT 1 FROM rulings WHERE item_id = own.item_id)
    OR EXISTS (SELECT 1 FROM visits WHERE item_id = own.item_id)
    OR own.item_id IN (SELECT slot / 2 FROM claims)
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
    for table in ("spans", "open_traces"):
        db.execute(f"DELETE FROM {table} WHERE trace_id IN (SELECT key FROM runs WHERE id IN {_GIVEN})", runs)
    db.execute(f"DELETE FROM runs WHERE id IN {_GIVEN}", runs)

    items = {"ids": json.dumps([item_id for *_, item_id in found if item_id])}
    for count, table, key in (("item_count", "items", "id"), ("offered", "queue", "item_id")):
        db.execute(
            f"""UPDATE tasks SET {count} = {count} - gone.count FROM (
                SELECT task_id, count(*) AS count FROM {table} WHERE {key} IN {_GIVEN} GROUP BY +task_id
            ) AS gone WHERE tasks.id = gone.task_id""",
            items,
        )
    db.execute(f"UPDATE progress SET item_id = NULL WHERE item_id IN {_GIVEN}", items)
    for table, way_in in (
        ("verdicts", ""),
        ("ratings", "basis IS NULL AND"),
        ("calls", ""),
        ("queue", ""),
        ("reveals", "person_id IN (SELECT id FROM people) AND"),
        ("tags", "criterion_id IN (SELECT id FROM criteria) AND"),
    ):
        db.execute(f"DELETE FROM {table} WHERE {way_in} item_id IN {_GIVEN}", items)
    db.execute(f"DELETE FROM items WHERE id IN {_GIVEN}", items)


def pruned(db: Database) -> tuple[int, int]:
    """How many runs, and how many completed evaluations."""
    runs, evaluations = db.execute("SELECT runs, evaluations FROM pruned").fetchone()
    return runs, evaluations
