"""Rename a label, and take a person's answers back."""

import json

from sqlite_utils import Database


def rename_label(db: Database, criterion_id: int, old: str, new: str) -> list[int]:
    """In labels, verdicts and rulings, each of which keeps the name that it was given under. Returns the items."""
    names = {"criterion": criterion_id, "old": old, "new": new}
    which = "WHERE criterion_id = :criterion AND label = :old"
    item_ids = {
        item_id
        for table in ("ratings", "rulings")
        for (item_id,) in db.execute(
            f"UPDATE {table} SET label = :new, given_as = coalesce(given_as, label) {which} RETURNING item_id", names
        )
    }
    db.execute(
        """UPDATE training SET label = :new
        WHERE label = :old AND version_id IN (SELECT id FROM versions WHERE criterion_id = :criterion)""",
        names,
    )
    db.conn.create_function("renamed", 1, lambda text: _with_key_renamed(text, old, new))
    db.execute(
        """UPDATE ratings SET probabilities = renamed(probabilities)
        WHERE criterion_id = :criterion AND probabilities IS NOT NULL""",
        names,
    )
    return sorted(item_ids)


def _with_key_renamed(text: str, old: str, new: str) -> str:
    shares = json.loads(text)
    if old in shares:
        shares[new] = shares.pop(old) + shares.get(new, 0)
    return json.dumps(shares, ensure_ascii=False)


# Of earlier texts too, which could otherwise come back.
_ANSWERS = """FROM ratings WHERE label IS NOT NULL AND id IN (
    SELECT max(ratings.id) FROM visits
    CROSS JOIN ratings ON ratings.item_id = visits.item_id AND basis IS NOT NULL AND rater_id = person_id
    WHERE task_id = :task AND person_id = :person AND coalesce(visits.item_id = :item, true)
    GROUP BY ratings.item_id, revision, criterion_id, basis = 'blind'
)"""


def count_answers(db: Database, task_id: int, person_id: int, item_id: int | None) -> int:
    wanted = {"task": task_id, "person": person_id, "item": item_id}
    return int(
        db.execute(f"SELECT count(*) FROM (SELECT DISTINCT item_id, criterion_id {_ANSWERS})", wanted).fetchone()[0]
    )


def clear_answers(db: Database, task_id: int, person_id: int, item_id: int | None) -> list[int]:
    """The earlier rows stay, each followed by one that takes it back. Returns the items."""
    rows = db.execute(
        f"""INSERT INTO ratings (item_id, revision, criterion_id, rater_id, basis, picked)
        SELECT item_id, revision, criterion_id, rater_id, basis, 'cleared' {_ANSWERS} RETURNING item_id""",
        {"task": task_id, "person": person_id, "item": item_id},
    )
    return sorted({item_id for (item_id,) in rows})
