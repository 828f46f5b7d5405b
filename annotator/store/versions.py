"""Judge versions, and which one is current."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.domain.version import Recipe, Version
from annotator.store.items import to_item
from annotator.store.people import add_rater

_SELECT = """SELECT versions.id, key, recipe, created_at, title, is_trial, about, (
    SELECT count(*) FROM versions AS earlier WHERE criterion_id = versions.criterion_id AND id <= versions.id
) FROM versions JOIN raters USING (id)"""


@lru_cache(maxsize=256)
def _to_version(row: tuple[Any, ...]) -> Version:
    return Version(
        id=row[0],
        key=row[1],
        recipe=Recipe.from_json(row[2]),
        created_at=row[3],
        title=row[4],
        is_trial=bool(row[5]),
        about=row[6],
        number=row[7],
    )


def _one(db: Database, where: str, parameters: Sequence[Any]) -> Version | None:
    row = db.execute(f"{_SELECT} WHERE {where}", parameters).fetchone()
    return _to_version(row) if row else None


def find_or_add_version(
    db: Database, criterion_id: int, recipe: Recipe, key: str | None = None, *, for_trial: bool = False
) -> Version:
    """`key` is for a version that another tool has named."""
    key = key or recipe.key
    if found := version_by_key(db, criterion_id, key):
        return found
    version_id = add_rater(db)
    db.execute(
        "INSERT INTO versions (id, criterion_id, key, recipe, is_trial) VALUES (?, ?, ?, ?, ?)",
        [version_id, criterion_id, key, recipe.to_json(), for_trial],
    )
    return version_by_id(db, version_id)


def version_by_key(db: Database, criterion_id: int, key: str) -> Version | None:
    return _one(db, "criterion_id = ? AND key = ?", [criterion_id, key])


def first_weights(db: Database, criterion_id: int, key: str) -> str | None:
    row = db.execute("SELECT weights FROM versions WHERE criterion_id = ? AND key = ?", [criterion_id, key]).fetchone()
    return row[0] if row else None


def note_weights(db: Database, version_id: int, weights: str | None) -> None:
    db.execute("UPDATE versions SET weights = ? WHERE id = ? AND weights IS NULL", [weights, version_id])


def version_by_id(db: Database, version_id: int) -> Version:
    return _to_version(db.execute(f"{_SELECT} WHERE versions.id = ?", [version_id]).fetchone())


def set_title(db: Database, version_id: int, title: str) -> None:
    db.execute("UPDATE versions SET title = ? WHERE id = ?", [title, version_id])


def set_about(db: Database, version_id: int, about: str) -> None:
    db.execute("UPDATE versions SET about = ? WHERE id = ?", [about, version_id])


def end_trial(db: Database, version_id: int) -> None:
    db.execute("UPDATE versions SET is_trial = 0 WHERE id = ? AND is_trial", [version_id])


def versions_of(db: Database, criterion_id: int, *, with_trials: bool = False) -> list[Version]:
    """Oldest first. A version whose run never got an answer is no part of the history."""
    rows = db.execute(
        f"""{_SELECT} WHERE criterion_id = :criterion AND (
            (:trials OR NOT is_trial) AND EXISTS (SELECT 1 FROM verdicts WHERE version_id = versions.id)
            OR versions.id IN (SELECT current_version_id FROM criteria WHERE id = :criterion)
        ) ORDER BY versions.id""",
        {"criterion": criterion_id, "trials": with_trials},
    )
    return [_to_version(row) for row in rows]


def current_version(db: Database, criterion_id: int) -> Version | None:
    return _one(db, "versions.id = (SELECT current_version_id FROM criteria WHERE id = ?)", [criterion_id])


def working_version(db: Database, criterion_id: int) -> Version | None:
    return _one(db, "versions.id = (SELECT working_version_id FROM criteria WHERE id = ?)", [criterion_id])


def make_current(db: Database, criterion_id: int, version: Version) -> None:
    end_trial(db, version.id)
    prompted = [version, *(version_by_key(db, criterion_id, key) for key in version.recipe.members)]
    working = next((each.id for each in prompted if each and each.recipe.kind == "model"), None)
    db.execute(
        """UPDATE criteria SET current_version_id = :version,
            working_version_id = coalesce(:working, working_version_id),
            made_current = (SELECT max(made_current) + 1 FROM criteria)
        WHERE id = :criterion AND current_version_id IS NOT :version""",
        {"version": version.id, "working": working, "criterion": criterion_id},
    )


def forget_working_version(db: Database, criterion_id: int) -> None:
    db.execute("UPDATE criteria SET working_version_id = NULL WHERE id = ?", [criterion_id])


def last_changed(db: Database, criterion_ids: Iterable[int]) -> int | None:
    """Of these criteria, the one whose current version changed last."""
    row = db.execute(
        """SELECT id FROM criteria WHERE id IN (SELECT value FROM json_each(?)) AND current_version_id IS NOT NULL
        ORDER BY made_current DESC""",
        [json.dumps(list(criterion_ids))],
    ).fetchone()
    return row[0] if row else None


def freeze_training(db: Database, version_id: int, training: Iterable[tuple[Item, str | None]]) -> None:
    db.conn.executemany(
        "INSERT INTO training VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING",
        [(version_id, item.id, item.revision, label) for item, label in training],
    )


def frozen_training(db: Database, version_id: int) -> list[tuple[Item, str]]:
    """Each item with the text that it had then."""
    rows = db.execute(
        """SELECT items.id, key, training.revision, coalesce(earlier.fields, items.fields), label
        FROM training JOIN items ON items.id = training.item_id
        LEFT JOIN item_revisions AS earlier ON earlier.item_id = items.id AND earlier.revision = training.revision
        WHERE version_id = ? ORDER BY key""",
        [version_id],
    )
    return [(to_item(row), row[-1]) for row in rows]
