"""People, their accounts, and invitations."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.person import Invitation, Joined, Person, Role
from annotator.domain.text import digest, folded

_SELECT = "SELECT id, name, role, joined, password_hash, session_token FROM people"


def _to_person(row: Sequence[Any]) -> Person:
    return Person(id=row[0], name=row[1], role=row[2], joined=row[3], password_hash=row[4], session_token=row[5])


def add_rater(db: Database) -> int:
    return int(db.execute("INSERT INTO raters DEFAULT VALUES RETURNING id").fetchone()[0])


def person_by_name(db: Database, name: str) -> Person | None:
    row = db.execute(f"{_SELECT} WHERE folded_name = ?", [folded(name)]).fetchone()
    return _to_person(row) if row else None


def person_by_session(db: Database, token: str) -> Person | None:
    row = db.execute(f"{_SELECT} WHERE session_token = ?", [token]).fetchone()
    return _to_person(row) if row else None


def all_people(db: Database) -> list[Person]:
    return [_to_person(row) for row in db.execute(f"{_SELECT} ORDER BY folded_name")]


def has_admin(db: Database) -> bool:
    return db.execute("SELECT 1 FROM people WHERE role = 'admin'").fetchone() is not None


def find_or_add_person(db: Database, name: str) -> int:
    if found := person_by_name(db, name):
        return found.id
    person_id = add_rater(db)
    db.execute("INSERT INTO people (id, name, folded_name) VALUES (?, ?, ?)", [person_id, name, folded(name)])
    return person_id


def set_account(db: Database, name: str, role: Role, joined: Joined, password_hash: str | None) -> Person:
    """Give the name an account, or new credentials. Its earlier sessions end."""
    person_id = find_or_add_person(db, name)
    db.execute(
        "UPDATE people SET role = ?, joined = ?, password_hash = ?, session_token = ? WHERE id = ?",
        [role, joined, password_hash, secrets.token_urlsafe(24), person_id],
    )
    return _to_person(db.execute(f"{_SELECT} WHERE id = ?", [person_id]).fetchone())


def add_invitation(db: Database, invitation: Invitation, seconds: float) -> str:
    """Returns the token, which is stored only as a hash. It replaces earlier ones to the same end."""
    token = secrets.token_urlsafe(24)
    db.execute(
        "DELETE FROM invitations WHERE expires_at < ? OR (name IS ? AND purpose = ?)",
        [time.time(), invitation.name, invitation.purpose],
    )
    db.execute(
        "INSERT INTO invitations VALUES (?, ?, ?, ?, ?)",
        [digest(token), invitation.name, invitation.role, invitation.purpose, time.time() + seconds],
    )
    return token


def find_invitation(db: Database, token: str) -> Invitation | None:
    row = db.execute(
        "SELECT name, role, purpose FROM invitations WHERE token_hash = ? AND expires_at > ?",
        [digest(token), time.time()],
    ).fetchone()
    return Invitation(name=row[0], role=row[1], purpose=row[2]) if row else None


def spend_invitation(db: Database, token: str) -> None:
    db.execute("DELETE FROM invitations WHERE token_hash = ?", [digest(token)])
