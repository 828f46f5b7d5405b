"""Each person's way through a task. Every step is one index look-up, at any number of items."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlite_utils import Database

_OWN = "FROM visits WHERE task_id = :task_id AND person_id = :person_id"


class Visit(NamedTuple):
    id: int
    item_id: int
    picked: str
    done: bool
    comment: str


@dataclass(frozen=True)
class Walker:
    """One person in one task."""

    task_id: int
    person_id: int


def find_visit(db: Database, walker: Walker, item_id: int) -> Visit | None:
    row = db.execute(
        "SELECT id, item_id, picked, state = 'done', comment FROM visits WHERE item_id = ? AND person_id = ?",
        [item_id, walker.person_id],
    ).fetchone()
    return Visit(*row) if row else None


def arrive(db: Database, walker: Walker, item_id: int, picked: str) -> Visit:
    """Note that the person is at this item now."""
    db.execute(
        "INSERT INTO visits (task_id, person_id, item_id, picked) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [walker.task_id, walker.person_id, item_id, picked],
    )
    _set_progress(db, walker, "item_id", item_id)
    visit = find_visit(db, walker, item_id)
    assert visit
    return visit


def leave(db: Database, walker: Walker) -> None:
    _set_progress(db, walker, "item_id", None)


def set_comment(db: Database, visit: Visit, comment: str) -> None:
    db.execute("UPDATE visits SET comment = ? WHERE id = ?", [comment, visit.id])


def item_before(db: Database, walker: Walker, visit: Visit | None) -> int | None:
    """With no visit, the last item that the person met."""
    return _first(db, walker, "AND state != 'gone' AND id < :visit ORDER BY id DESC", visit.id if visit else 2**62)


def item_after(db: Database, walker: Walker, visit: Visit) -> int | None:
    return _first(db, walker, "AND state != 'gone' AND id > :visit ORDER BY id", visit.id)


def open_item_after(db: Database, walker: Walker, visit: Visit | None) -> int | None:
    """With no visit, the first item that the person left open."""
    return _first(db, walker, "AND state = 'open' AND id > :visit ORDER BY id", visit.id if visit else 0)


def take_unmet_item(db: Database, walker: Walker) -> int | None:
    row = db.execute(
        """SELECT id, position FROM items WHERE task_id = :task_id
        AND position > coalesce((SELECT frontier FROM progress WHERE task_id = :task_id AND person_id = :person_id), 0)
        AND NOT EXISTS (SELECT 1 FROM visits WHERE item_id = items.id AND person_id = :person_id)
        ORDER BY position LIMIT 1""",
        asdict(walker),
    ).fetchone()
    if row is None:
        return None
    arrive(db, walker, row[0], "in order")
    _set_progress(db, walker, "frontier", row[1])
    return int(row[0])


def progress(db: Database, walker: Walker) -> tuple[int, int | None]:
    """How many items the person has finished, and where they left off."""
    row = db.execute(
        "SELECT done, item_id FROM progress WHERE task_id = :task_id AND person_id = :person_id",
        asdict(walker),
    ).fetchone()
    return row or (0, None)


def comments(db: Database, item_id: int) -> dict[int, str]:
    return dict(db.execute("SELECT person_id, comment FROM visits WHERE item_id = ? AND comment != ''", [item_id]))


def _first(db: Database, walker: Walker, rest: str, visit_id: int) -> int | None:
    row = db.execute(f"SELECT item_id {_OWN} {rest} LIMIT 1", {**asdict(walker), "visit": visit_id}).fetchone()
    return row[0] if row else None


def _set_progress(db: Database, walker: Walker, column: str, value: int | None) -> None:
    db.execute(
        f"UPDATE progress SET {column} = ? WHERE task_id = ? AND person_id = ?",
        [value, walker.task_id, walker.person_id],
    )
