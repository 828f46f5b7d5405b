"""Raise events, and show them to people as they wish."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions import defined
from annotator.actions.online.blindness import note_read, note_run_read
from annotator.actions.personas import cast
from annotator.actions.project import Project
from annotator.domain.event import Channel, Event, EventType
from annotator.domain.person import Person, clean_email
from annotator.domain.webhook import Webhook
from annotator.store import events, personas

PAGE_SIZE = 50
_MOST_COUNTED = 100


@dataclass(frozen=True, kw_only=True)
class Inbox:
    events: list[Event]
    seen_until: int
    email: str | None
    muted: set[tuple[EventType, Channel]]


def raise_event(db: Database, project: Project, kind: EventType, data: dict[str, Any]) -> None:
    """Call in the transaction that stores its cause, so that a kill can neither lose it nor repeat it."""
    addresses = [each.address for each in defined.all_of(project, Webhook).values() if each.wants(kind)]
    events.add_event(
        db, kind, data, webhook=addresses, email=events.recipients(db, kind) if project.host.online.smtp else ()
    )


def has_recipients(project: Project, kind: EventType) -> bool:
    return bool(events.recipients(project.store.db, kind))


def unseen(project: Project, person: Person) -> int:
    return events.count_unseen(project.store.db, person.id, _MOST_COUNTED)


def open_inbox(project: Project, person: Person, before: int | None) -> Inbox:
    with project.store.write() as db:
        email, muted = events.preferences(db, person.id)
        inbox = Inbox(
            events=events.latest_events(db, PAGE_SIZE, before, person.id),
            seen_until=events.swap_seen(db, person.id),
            email=email,
            muted=muted,
        )
    # The headline of a suite says nothing of any one transcript.
    _note_read(project, person, [event for event in inbox.events if event.type != "persona.test_suite_failed"])
    return inbox


def latest_events(project: Project, reader: Person | None, limit: int, before: int | None) -> list[Event]:
    found = events.latest_events(project.store.db, limit, before)
    _note_read(project, reader, found)
    return found


def set_preferences(
    project: Project, person: Person, email: str, muted: Collection[tuple[EventType, Channel]] | None = None
) -> None:
    """An empty address takes it away. Without `muted`, what is turned off stays so."""
    email = clean_email(email)
    with project.store.write() as db:
        events.set_preferences(
            db, person.id, email or None, events.preferences(db, person.id)[1] if muted is None else muted
        )


def _note_read(project: Project, reader: Person | None, shown: Sequence[Event]) -> None:
    for task_name, table, key in ((cast.AUDITS, "audits", "audit_id"), (cast.PROBES, "suites", "suite_id")):
        record_ids = [event.data[key] for event in shown if key in event.data]
        note_read(project, reader, task_name, personas.item_ids_of(project.store.db, table, record_ids))
    for event in shown:
        if reader and event.type == "judge.score_low":
            note_run_read(project, reader, event.data["judge"], event.data["run_id"])
