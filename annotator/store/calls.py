"""Every call to a model: exactly what was sent, what came back, and the tokens that it took."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from sqlite_utils import Database

from annotator.domain.cost import Usage
from annotator.domain.item import Item
from annotator.domain.one_token import Alternatives
from annotator.domain.rating import Order
from annotator.domain.text import digest

Purpose = Literal["verdict", "reason", "rewrite", "chat", "calibration"]
_USAGE = ", ".join(Usage._fields)


class Call(NamedTuple):
    purpose: Purpose
    order: Order
    system: str
    settings: str  # the rest of the request, as JSON
    user: str
    answer: str | None
    alternatives: Alternatives
    problem: str | None
    usage: Usage
    seconds: float
    created_at: str = ""


def add_calls(db: Database, version_id: int, made: Sequence[tuple[Item, Call]], *, are_samples: bool) -> None:
    """Samples are open until close_samples, so that a run that is killed can take them up again."""
    request_ids = {shared: _request_id(db, *shared) for shared in {(call.system, call.settings) for _, call in made}}
    db.conn.executemany(
        f"""INSERT INTO calls (version_id, item_id, revision, purpose, pair_order, request_id, user, answer,
            alternatives, problem, seconds, is_open, {_USAGE}) VALUES ({", ".join("?" * (12 + len(Usage._fields)))})""",
        [
            (
                *(
                    version_id,
                    item.id,
                    item.revision,
                    call.purpose,
                    call.order,
                    request_ids[call.system, call.settings],
                ),
                *(call.user, call.answer, json.dumps(call.alternatives) if call.alternatives else None),
                *(call.problem, call.seconds, are_samples, *call.usage),
            )
            for item, call in made
        ],
    )


def open_samples(db: Database, version_id: int, item: Item, order: Order) -> list[tuple[str | None, str | None]]:
    """Each one's answer and problem."""
    return db.execute(
        """SELECT answer, problem FROM calls WHERE item_id = ? AND version_id = ? AND revision = ? AND pair_order = ?
        AND is_open ORDER BY id""",
        [item.id, version_id, item.revision, order],
    ).fetchall()


def close_samples(db: Database, version_id: int, decided: Iterable[tuple[Item, Order]]) -> None:
    db.conn.executemany(
        "UPDATE calls SET is_open = 0 WHERE item_id = ? AND version_id = ? AND pair_order = ?",
        [(item.id, version_id, order) for item, order in decided],
    )


def calls_on(db: Database, version_id: int, item: Item) -> list[Call]:
    """On the item's present text, newest first."""
    rows = db.execute(
        f"""SELECT purpose, pair_order, system, settings, user, answer, alternatives, problem, seconds, created_at,
        {_USAGE} FROM calls JOIN requests ON requests.id = request_id
        WHERE item_id = ? AND version_id = ? AND revision = ? ORDER BY calls.id DESC""",
        [item.id, version_id, item.revision],
    )
    return [_to_call(row) for row in rows]


def usage_by_version(db: Database, task_id: int) -> dict[int, Usage]:
    rows = db.execute(
        f"""SELECT version_id, {_USAGE} FROM usage JOIN versions ON versions.id = version_id
        JOIN criteria ON criteria.id = criterion_id WHERE task_id = ? ORDER BY version_id""",
        [task_id],
    )
    return {row[0]: Usage(*row[1:]) for row in rows}


def seconds_by_version(db: Database, criterion_id: int) -> dict[int, float]:
    """The mean time of a call."""
    rows = db.execute(
        "SELECT version_id, seconds / calls FROM usage JOIN versions ON id = version_id WHERE criterion_id = ?",
        [criterion_id],
    )
    return dict(rows)


def _to_call(row: Sequence[Any]) -> Call:
    return Call._make([*row[:6], json.loads(row[6] or "[]"), row[7], Usage(*row[10:]), row[8], row[9]])


def _request_id(db: Database, system: str, settings: str) -> int:
    key = digest([system, settings])
    db.execute(
        "INSERT INTO requests (digest, system, settings) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [key, system, settings],
    )
    return int(db.execute("SELECT id FROM requests WHERE digest = ?", [key]).fetchone()[0])
