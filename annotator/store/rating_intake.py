"""Take in labels and verdicts, all or nothing, without keeping annotators waiting.

The rows are checked in a database file of their own. Renaming that file accepts the import. It is then copied in a
little at a time, which can be done again without harm, so whoever finds it after a crash finishes it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from annotator.domain.errors import BadInput, quoted
from annotator.store import verdicts
from annotator.store.database import Store

_VALUES = ("basis", *verdicts.VALUES)
# A rater has one place for a blind label and one for a later one, or one for each order of a pair.
_PLACE = "coalesce({0}.pair_order, {0}.basis = 'blind')"
_ROWS_AT_ONCE = 3_000
_SOME_ITEMS = "new.item_id > :after AND new.item_id <= :until"
NO_VERDICT = (None,) * (len(verdicts.VALUES) - 1)


def is_pending(store: Store) -> bool:
    return _accepted(store).exists()


@contextmanager
def drafting(store: Store) -> Iterator[None]:
    """Hold the import lock. The import is accepted if the block ends well."""
    draft = _accepted(store).with_suffix(".draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with _attached(store, draft):
            yield
        draft.replace(_accepted(store))
    finally:
        draft.unlink(missing_ok=True)


def stage_ratings(db: Database, task_id: int, file: str, rows: Iterable[Sequence[Any]]) -> int:
    """Each row is a line, an item's key, a criterion's id, a number for the rater, a comment, and the values."""
    db.execute(
        f"""CREATE TABLE intake.staged (
            line INTEGER, key TEXT, criterion_id INTEGER, rater INTEGER, comment, {", ".join(_VALUES)}, item_id INTEGER
        )"""
    )
    count = db.conn.executemany(
        f"""INSERT INTO staged VALUES (?, ?, ?, ?, ?{", ?" * len(_VALUES)}, (
            SELECT id FROM items WHERE task_id = {task_id:d} AND key = ?2 AND position IS NOT NULL
        ))""",
        rows,
    ).rowcount
    place = f"item_id, criterion_id, rater, {_PLACE.format('staged')}"
    db.execute(
        "CREATE INDEX intake.places ON staged (item_id, criterion_id, rater, coalesce(pair_order, basis = 'blind'))"
    )
    _check_items(db, file)
    _drop_repeats(db, file, place)
    return count


def count_exempt(db: Database) -> int:
    """Of the staged ratings."""
    return int(db.execute("SELECT count(*) FROM staged CROSS JOIN exempt USING (item_id, criterion_id)").fetchone()[0])


def stage_plan(db: Database, plan: dict[str, Any]) -> None:
    """All else that finishing the import needs."""
    db.execute("CREATE TABLE intake.plan AS SELECT ? AS plan", [json.dumps(plan)])


@contextmanager
def taking(store: Store) -> Iterator[dict[str, Any]]:
    """Hold the import lock. Gives the accepted import's plan, and forgets the import if the block ends well."""
    with _attached(store, _accepted(store)):
        yield json.loads(store.db.execute("SELECT plan FROM intake.plan").fetchone()[0])
    _accepted(store).unlink()


def name_raters(db: Database, rater_ids: Sequence[int]) -> None:
    db.execute("DROP TABLE IF EXISTS temp.staged_raters")
    db.execute("CREATE TEMP TABLE staged_raters (rater INTEGER PRIMARY KEY, rater_id INTEGER)")
    db.conn.executemany("INSERT INTO staged_raters VALUES (?, ?)", enumerate(rater_ids))


def stretches(db: Database) -> Iterator[dict[str, int]]:
    """Ranges of item ids that are each a moment's work."""
    after = 0
    while until := db.execute(
        "SELECT max(item_id) FROM (SELECT item_id FROM staged WHERE item_id > ? ORDER BY item_id LIMIT ?)",
        [after, _ROWS_AT_ONCE],
    ).fetchone()[0]:
        yield {"after": after, "until": until}
        after = until


def take_ratings(db: Database, stretch: dict[str, int], *, labels: bool) -> list[int]:
    """Add the labels, or the verdicts, that say something new. Returns the item of each."""
    kind = f"basis IS {'NOT' if labels else ''} NULL"
    latest = f"""SELECT max(id) FROM ratings AS known WHERE known.item_id = new.item_id AND known.{kind}
        AND known.rater_id = staged_raters.rater_id AND known.criterion_id = new.criterion_id
        AND {_PLACE.format("known")} = {_PLACE.format("new")}"""
    same = " AND ".join(f"ratings.{name} IS new.{name}" for name in _VALUES if name != "label")
    # A row that an earlier import brought is not new, even if its answer, its label or its item has changed since.
    rows = db.execute(
        f"""INSERT INTO ratings (item_id, revision, criterion_id, rater_id, picked, {", ".join(_VALUES)})
        SELECT item_id, revision, criterion_id, rater_id, 'imported', {", ".join(_VALUES)}
        FROM staged AS new CROSS JOIN staged_raters USING (rater) CROSS JOIN items ON items.id = item_id
        WHERE {_SOME_ITEMS} AND new.{kind} AND NOT EXISTS (
            SELECT 1 FROM ratings WHERE id IN (
                ({latest} AND known.revision = items.revision), ({latest} AND known.picked = 'imported')
            ) AND {same} AND (ratings.label IS new.label OR ratings.given_as = new.label)
        ) ORDER BY item_id, coalesce(basis, 'blind') != 'blind', new.rowid RETURNING item_id""",
        stretch,
    )
    return [item_id for (item_id,) in rows]


def take_comments(db: Database, stretch: dict[str, int]) -> None:
    """Call once the labels are settled. A comment written here stays."""
    db.execute(
        f"""UPDATE visits SET comment = given.comment FROM (
            SELECT item_id, rater_id, max(comment) AS comment FROM staged AS new CROSS JOIN staged_raters USING (rater)
            WHERE {_SOME_ITEMS} AND comment != '' GROUP BY item_id, rater_id
        ) AS given WHERE visits.item_id = given.item_id AND person_id = rater_id AND visits.comment = ''""",
        stretch,
    )


def _accepted(store: Store) -> Path:
    return store.path.with_name("import.pending")


@contextmanager
def _attached(store: Store, path: Path) -> Iterator[None]:
    store.db.execute("ATTACH ? AS intake", [str(path)])
    try:
        store.db.execute("PRAGMA intake.journal_mode = MEMORY")
        yield
    finally:
        store.db.execute("DETACH intake")


def _check_items(db: Database, file: str) -> None:
    line, key, count = db.execute("SELECT min(line), key, count(*) FROM staged WHERE item_id IS NULL").fetchone()
    if count:
        others = f" ({count:,} ratings name an unknown item)" if count > 1 else ""
        raise BadInput(
            f"{file}, line {line}: the task has no item {quoted(key)}{others}. "
            "Correct the id, or add the item to the task first."
        )


def _drop_repeats(db: Database, file: str, place: str) -> None:
    db.execute(
        f"""CREATE TABLE intake.repeats AS SELECT later.rowid AS repeat, first.line AS first_line, later.line,
            later.key, later.label IS NOT first.label AS differs
        FROM (SELECT min(rowid) AS first_row FROM staged GROUP BY {place} HAVING count(*) > 1)
        CROSS JOIN staged AS first ON first.rowid = first_row
        CROSS JOIN staged AS later USING (item_id, criterion_id, rater)
        WHERE {_PLACE.format("later")} = {_PLACE.format("first")} AND later.rowid != first_row"""
    )
    if row := db.execute("SELECT first_line, line, key FROM repeats WHERE differs ORDER BY line").fetchone():
        raise BadInput(
            f"{file}, lines {row[0]} and {row[1]}: one rater gives item {quoted(row[2])} two different labels. "
            "Keep one."
        )
    db.execute("DELETE FROM staged WHERE rowid IN (SELECT repeat FROM repeats)")
