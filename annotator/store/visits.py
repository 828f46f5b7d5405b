"""Each person's way through a task."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from sqlite_utils import Database

_OWN = "FROM visits WHERE task_id = :task_id AND person_id = :person_id"


class Visit(NamedTuple):
    id: int
    item_id: int
    picked: str
    state: Literal["open", "done", "skipped", "gone"]
    flagged: bool
    comment: str


class Progress(NamedTuple):
    done: int = 0
    item_id: int | None = None  # where the person left off


class Work(NamedTuple):
    person_id: int
    done: int
    skipped: int
    flagged: int
    active_at: str | None


class Remark(NamedTuple):
    item_key: str
    name: str
    flagged: bool
    comment: str


@dataclass(frozen=True)
class Walker:
    """One person in one task."""

    task_id: int
    person_id: int


def find_visit(db: Database, walker: Walker, item_id: int) -> Visit | None:
    row = db.execute(
        f"SELECT {', '.join(Visit._fields)} FROM visits WHERE item_id = ? AND person_id = ?",
        [item_id, walker.person_id],
    ).fetchone()
    return Visit(*row) if row else None


def arrive(db: Database, walker: Walker, item_id: int, picked: str) -> Visit:
    """Note that the person is at this item now."""
    db.execute(
        "INSERT INTO visits (task_id, person_id, item_id, picked) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [walker.task_id, walker.person_id, item_id, picked],
    )
    _set_progress(db, walker, "item_id = :value, active_at = strftime('%Y-%m-%dT%H:%M:%SZ')", item_id)
    visit = find_visit(db, walker, item_id)
    assert visit
    return visit


def leave(db: Database, walker: Walker) -> None:
    _set_progress(db, walker, "item_id = NULL, lease_until = NULL")


def set_lease(db: Database, walker: Walker, until: float | None) -> None:
    _set_progress(db, walker, "lease_until = :value", until)


def set_frontier(db: Database, walker: Walker, place: int) -> None:
    _set_progress(db, walker, "frontier = :value", place)


def set_comment(db: Database, visit: Visit, comment: str) -> None:
    db.execute("UPDATE visits SET comment = ? WHERE id = ?", [comment, visit.id])


def set_flag(db: Database, visit: Visit, *, flagged: bool) -> None:
    db.execute("UPDATE visits SET flagged = ? WHERE id = ?", [flagged, visit.id])


def lower_flags(db: Database, item_id: int) -> None:
    db.execute("UPDATE visits SET flagged = 0 WHERE item_id = ?", [item_id])


def skip(db: Database, visit: Visit) -> None:
    db.execute("UPDATE visits SET state = 'skipped' WHERE id = ? AND state = 'open'", [visit.id])


def item_before(db: Database, walker: Walker, visit: Visit | None) -> int | None:
    """With no visit, the last item that the person met."""
    return _first(db, walker, "AND state != 'gone' AND id < :visit ORDER BY id DESC", visit.id if visit else 2**62)


def item_after(db: Database, walker: Walker, visit: Visit) -> int | None:
    return _first(db, walker, "AND state != 'gone' AND id > :visit ORDER BY id", visit.id)


def skipped(db: Database, walker: Walker) -> tuple[int, int | None]:
    """How many items the person has skipped, and the first."""
    count, _, item_id = db.execute(
        f"SELECT count(*), min(id), item_id {_OWN} AND state = 'skipped'", asdict(walker)
    ).fetchone()
    return count, item_id


def progress(db: Database, walker: Walker) -> Progress:
    row = db.execute(
        "SELECT done, item_id FROM progress WHERE task_id = :task_id AND person_id = :person_id", asdict(walker)
    ).fetchone()
    return Progress(*row or ())


def everyones_work(db: Database, task_id: int) -> list[Work]:
    own = "FROM visits WHERE task_id = progress.task_id AND person_id = progress.person_id"
    rows = db.execute(
        f"""SELECT person_id, done, (SELECT count(*) {own} AND state = 'skipped'), (SELECT count(*) {own} AND flagged),
        active_at FROM progress WHERE task_id = ?""",
        [task_id],
    )
    return [Work(*row) for row in rows]


def remarks_on(db: Database, item_id: int) -> list[Remark]:
    return _remarks(db, "item_id = ? AND (flagged OR comment != '')", item_id)


def flags(db: Database, task_id: int, most: int) -> list[Remark]:
    return _remarks(db, "visits.task_id = ? AND flagged AND state != 'gone'", task_id, most)


def _remarks(db: Database, which: str, value: int, most: int = -1) -> list[Remark]:
    rows = db.execute(
        f"""SELECT key, name, flagged, comment FROM visits CROSS JOIN items ON items.id = item_id
        CROSS JOIN people ON people.id = person_id WHERE {which} ORDER BY +item_id, name LIMIT ?""",
        [value, most],
    )
    return [Remark(key, name, bool(flagged), comment) for key, name, flagged, comment in rows]


def _first(db: Database, walker: Walker, rest: str, visit_id: int) -> int | None:
    row = db.execute(f"SELECT item_id {_OWN} {rest} LIMIT 1", {**asdict(walker), "visit": visit_id}).fetchone()
    return row[0] if row else None


def _set_progress(db: Database, walker: Walker, change: str, value: float | None = None) -> None:
    db.execute(
        f"UPDATE progress SET {change} WHERE task_id = :task_id AND person_id = :person_id",
        {"task_id": walker.task_id, "person_id": walker.person_id, "value": value},
    )


def count_spoilt(db: Database, item_ids: Sequence[int]) -> int:
    """How many of these have no blind label, and were finished or skipped by someone who had seen a verdict on them."""
    row = db.execute(
        """SELECT count(DISTINCT item_id) FROM json_each(?) AS wanted CROSS JOIN visits ON item_id = wanted.value
        WHERE state IN ('done', 'skipped')
        AND EXISTS (SELECT 1 FROM reveals WHERE person_id = visits.person_id AND item_id = visits.item_id)
        AND NOT EXISTS (SELECT 1 FROM ratings WHERE item_id = visits.item_id AND basis = 'blind')""",
        [json.dumps(item_ids)],
    )
    return int(row.fetchone()[0])
