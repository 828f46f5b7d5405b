"""Take in labels and verdicts from a file, all or nothing.

Rows wait in a temporary table first, so that a bad file changes nothing and reading it holds up no writer.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.errors import BadInput, quoted
from annotator.store import verdicts

_VALUES = ("basis", *verdicts.VALUES)
# A rater has one place for a blind label and one for a later one, or one for each order of a pair.
_PLACE = "coalesce({0}.pair_order, {0}.basis = 'blind')"
_NO_VERDICT = (None,) * (len(verdicts.VALUES) - 1)


def label_values(label: str, basis: str) -> tuple[Any, ...]:
    return (basis, label, *_NO_VERDICT)


def stage_ratings(db: Database, task_id: int, file: str, rows: Iterable[Sequence[Any]]) -> int:
    """Each row is a line, an item's key, a criterion's id, a number for the rater, and the values."""
    db.execute("DROP TABLE IF EXISTS temp.staged_ratings")
    db.execute(
        f"""CREATE TEMP TABLE staged_ratings (
            line INTEGER, key TEXT, criterion_id INTEGER, rater INTEGER, {", ".join(_VALUES)}, item_id INTEGER
        )"""
    )
    count = db.conn.executemany(
        f"""INSERT INTO staged_ratings VALUES (?, ?, ?, ?{", ?" * len(_VALUES)}, (
            SELECT id FROM items WHERE task_id = {task_id:d} AND key = ?2 AND position IS NOT NULL
        ))""",
        rows,
    ).rowcount
    _check_items(db, file)
    _drop_repeats(db, file)
    return count


def take_staged_ratings(db: Database, rater_ids: Sequence[int], *, labels: bool) -> int:
    """Add the rows that say something new, and return how many did."""
    db.execute("CREATE TEMP TABLE staged_raters (rater INTEGER PRIMARY KEY, rater_id INTEGER)")
    db.conn.executemany("INSERT INTO staged_raters VALUES (?, ?)", enumerate(rater_ids))
    latest = f"""SELECT max(id) FROM ratings AS known
        WHERE known.item_id = new.item_id AND known.basis IS {"NOT" if labels else ""} NULL
        AND known.rater_id = staged_raters.rater_id AND known.criterion_id = new.criterion_id
        AND known.revision = items.revision AND {_PLACE.format("known")} = {_PLACE.format("new")}"""
    same = " AND ".join(f"ratings.{name} IS new.{name}" for name in _VALUES)
    # A row that an earlier import brought is not new, even if the person has changed their answer since.
    added = db.execute(
        f"""INSERT INTO ratings (item_id, revision, criterion_id, rater_id, picked, {", ".join(_VALUES)})
        SELECT item_id, revision, criterion_id, rater_id, 'imported', {", ".join(_VALUES)}
        FROM staged_ratings AS new CROSS JOIN staged_raters USING (rater) CROSS JOIN items ON items.id = item_id
        WHERE NOT EXISTS (
            SELECT 1 FROM ratings WHERE id IN (({latest}), ({latest} AND known.picked = 'imported')) AND {same}
        ) ORDER BY coalesce(basis, 'blind') != 'blind', new.rowid"""
    ).rowcount
    db.execute("DROP TABLE staged_ratings")
    db.execute("DROP TABLE staged_raters")
    return added


def visit_imported(db: Database, task_id: int, after_rating_id: int) -> list[int]:
    """Put newly labelled items on their annotators' ways through the task, and return the items."""
    db.execute(
        """INSERT INTO visits (task_id, person_id, item_id, picked)
        SELECT ?, rater_id, item_id, 'imported' FROM ratings WHERE id > ?
        GROUP BY item_id, rater_id ON CONFLICT DO NOTHING""",
        [task_id, after_rating_id],
    )
    rows = db.execute("SELECT DISTINCT +item_id FROM ratings WHERE id > ? ORDER BY 1", [after_rating_id])
    return [item_id for (item_id,) in rows]


def _check_items(db: Database, file: str) -> None:
    line, key, count = db.execute(
        "SELECT min(line), key, count(*) FROM staged_ratings WHERE item_id IS NULL"
    ).fetchone()
    if count:
        others = f" ({count:,} rows name an unknown item)" if count > 1 else ""
        raise BadInput(
            f"{file}, line {line}: the task has no item {quoted(key)}{others}. "
            "Correct item_id, or add the item to the task's data files."
        )


def _drop_repeats(db: Database, file: str) -> None:
    place = f"item_id, criterion_id, rater, {_PLACE.format('staged_ratings')}"
    repeats = db.execute(
        f"""SELECT group_concat(rowid), count(DISTINCT coalesce(label, '')) FROM staged_ratings
        GROUP BY {place} HAVING count(*) > 1"""
    ).fetchall()
    for joined, labels in repeats:
        if labels > 1:
            (first, key), (second, _) = db.execute(
                f"SELECT min(line), key FROM staged_ratings WHERE rowid IN ({joined}) GROUP BY label ORDER BY 1 LIMIT 2"
            )
            raise BadInput(
                f"{file}, lines {first} and {second}: one rater gives item {quoted(key)} two different labels. "
                "Keep one."
            )
        db.conn.executemany("DELETE FROM staged_ratings WHERE rowid = ?", zip(joined.split(",")[1:]))
