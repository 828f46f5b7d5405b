"""Events, who wants to hear of them, and the outbox."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from annotator.domain.event import Channel, Event, EventType

_HEARD = """type != 'webhook.test'
    AND type NOT IN (SELECT type FROM muted WHERE person_id = :person AND channel = 'app')"""


class Delivery(NamedTuple):
    id: int
    event: Event
    channel: str
    address: str
    token: str
    attempts: int
    due: float | None
    delivered_at: str | None
    error: str | None


def _to_event(row: Sequence[Any]) -> Event:
    return Event(id=row[0], type=row[1], created_at=row[2], data=json.loads(row[3]))


def add_event(db: Database, kind: EventType, data: dict[str, Any], **addresses: Iterable[str]) -> None:
    """`addresses` are by channel."""
    (event_id,) = db.execute(
        "INSERT INTO events (type, data) VALUES (?, ?) RETURNING id", [kind, json.dumps(data)]
    ).fetchone()
    db.conn.executemany(
        "INSERT INTO deliveries (event_id, channel, address, due) VALUES (?, ?, ?, 0)",
        [(event_id, channel, address) for channel, some in addresses.items() for address in some],
    )


def recipients(db: Database, kind: EventType) -> list[str]:
    rows = db.execute(
        """SELECT DISTINCT email FROM people WHERE role IN ('researcher', 'admin') AND email IS NOT NULL
        AND id NOT IN (SELECT person_id FROM muted WHERE channel = 'email' AND type = ?)""",
        [kind],
    )
    return [address for (address,) in rows]


def latest_events(db: Database, most: int, before: int | None = None, person_id: int | None = None) -> list[Event]:
    """Without those that the person has turned off."""
    rows = db.execute(
        f"SELECT id, type, created_at, data FROM events WHERE id < :before AND {_HEARD} ORDER BY id DESC LIMIT :most",
        {"before": before or 2**62, "most": most, "person": person_id},
    )
    return list(map(_to_event, rows))


def latest_alert(db: Database, judge: str) -> Event | None:
    row = db.execute(
        """SELECT id, type, created_at, data FROM events WHERE id > 0 AND type = 'judge.score_low'
        AND json_extract(data, '$.judge') = ? ORDER BY id DESC LIMIT 1""",
        [judge],
    ).fetchone()
    return _to_event(row) if row else None


def count_unseen(db: Database, person_id: int, most: int) -> int:
    found = db.execute(
        f"""SELECT count(*) FROM (
            SELECT 1 FROM events WHERE id > (SELECT seen_event_id FROM people WHERE id = :person)
            AND {_HEARD} LIMIT :most
        )""",
        {"person": person_id, "most": most},
    )
    return int(found.fetchone()[0])


def swap_seen(db: Database, person_id: int) -> int:
    """Marks every event as seen, and returns the last that was before."""
    (before,) = db.execute("SELECT seen_event_id FROM people WHERE id = ?", [person_id]).fetchone()
    db.execute("UPDATE people SET seen_event_id = (SELECT coalesce(max(id), 0) FROM events) WHERE id = ?", [person_id])
    return int(before)


def preferences(db: Database, person_id: int) -> tuple[str | None, set[tuple[EventType, Channel]]]:
    """The person's address, and what they have turned off."""
    (email,) = db.execute("SELECT email FROM people WHERE id = ?", [person_id]).fetchone()
    return email, set(db.execute("SELECT type, channel FROM muted WHERE person_id = ?", [person_id]))


def set_preferences(
    db: Database, person_id: int, email: str | None, muted: Collection[tuple[EventType, Channel]]
) -> None:
    db.execute("UPDATE people SET email = ? WHERE id = ?", [email, person_id])
    db.execute("DELETE FROM muted WHERE person_id = ?", [person_id])
    db.conn.executemany("INSERT INTO muted VALUES (?, ?, ?)", [(person_id, *each) for each in muted])


def due_addresses(db: Database) -> list[tuple[str, str]]:
    """Each with its channel."""
    return db.execute("SELECT DISTINCT channel, address FROM deliveries WHERE due <= ?", [time.time()]).fetchall()


def next_due(db: Database, channel: str, address: str) -> Delivery | None:
    where = "channel = ? AND address = ? AND due <= ? ORDER BY due, deliveries.id LIMIT 1"
    return next(iter(_deliveries(db, where, [channel, address, time.time()])), None)


def latest_deliveries(db: Database, most: int, before: int | None) -> list[Delivery]:
    return _deliveries(db, "deliveries.id < ? ORDER BY deliveries.id DESC LIMIT ?", [before or 2**62, most])


def send_again(db: Database, delivery_id: int) -> bool:
    """One that is still being tried is tried now. Any other gets a new entry in the log, under the same token."""
    now = db.execute("UPDATE deliveries SET due = 0 WHERE id = ? AND due IS NOT NULL", [delivery_id])
    again = """INSERT INTO deliveries (event_id, channel, address, token, due)
        SELECT event_id, channel, address, token, 0 FROM deliveries WHERE id = ?"""
    return bool(now.rowcount or db.execute(again, [delivery_id]).rowcount)


def give_up(db: Database, address: str, why: str) -> None:
    db.execute("UPDATE deliveries SET due = NULL, error = ? WHERE address = ? AND due IS NOT NULL", [why, address])


def claim_delivery(db: Database, delivery: Delivery, again_at: float) -> bool:
    """Should this process die, it is tried again then."""
    claimed = db.execute(
        "UPDATE deliveries SET attempts = attempts + 1, due = ? WHERE id = ? AND attempts = ? AND due IS NOT NULL",
        [again_at, delivery.id, delivery.attempts],
    )
    return claimed.rowcount > 0


def end_attempt(db: Database, delivery_id: int, error: str | None, again_at: float | None) -> None:
    db.execute(
        """UPDATE deliveries SET error = ?1, due = ?2,
        delivered_at = iif(?1 IS NULL, strftime('%Y-%m-%dT%H:%M:%SZ'), NULL)
        WHERE id = ?3""",
        [error, again_at, delivery_id],
    )


def _deliveries(db: Database, where: str, parameters: Sequence[Any]) -> list[Delivery]:
    rows = db.execute(
        f"""SELECT events.id, type, created_at, data,
        deliveries.id, channel, address, token, attempts, due, delivered_at, error
        FROM deliveries CROSS JOIN events ON events.id = event_id WHERE {where}""",
        parameters,
    )
    return [Delivery._make([row[4], _to_event(row), *row[5:]]) for row in rows]
