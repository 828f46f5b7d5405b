"""People, their accounts, and invitations."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.person import Invitation, Joined, Person, Role
from annotator.domain.text import digest, folded

_COLUMNS = ("id", "name", "role", "joined", "is_removed", "pseudonym", "password_hash", "session_token")
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM people"


def _to_person(row: Sequence[Any]) -> Person:
    return Person(**dict(zip(_COLUMNS, row, strict=True)))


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


def count_admins(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM people WHERE role = 'admin'").fetchone()[0])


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
        "UPDATE people SET role = ?, joined = ?, password_hash = ?, session_token = ?, is_removed = 0 WHERE id = ?",
        [role, joined, password_hash, secrets.token_urlsafe(24), person_id],
    )
    return _to_person(db.execute(f"{_SELECT} WHERE id = ?", [person_id]).fetchone())


def set_role(db: Database, person: Person, role: Role) -> None:
    db.execute("UPDATE people SET role = ? WHERE id = ?", [role, person.id])
    # An unused link would bring the earlier role back.
    withdraw_invitations(db, person.name)


def remove_account(db: Database, person: Person) -> None:
    """The name stays, with its labels."""
    db.execute(
        "UPDATE people SET role = NULL, password_hash = NULL, session_token = NULL, is_removed = 1 WHERE id = ?",
        [person.id],
    )
    db.execute("UPDATE progress SET lease_until = NULL WHERE person_id = ?", [person.id])
    withdraw_invitations(db, person.name)


def withdraw_invitations(db: Database, name: str) -> bool:
    named = db.execute("SELECT name FROM invitations WHERE name IS NOT NULL").fetchall()
    theirs = [row for row in named if folded(row[0]) == folded(name)]
    db.conn.executemany("DELETE FROM invitations WHERE name = ?", theirs)
    return bool(theirs)


def open_invitations(db: Database) -> list[Invitation]:
    rows = db.query(
        """SELECT name, role, purpose FROM invitations WHERE name IS NOT NULL AND purpose = 'join' AND expires_at > ?
        ORDER BY name""",
        [time.time()],
    )
    return [Invitation(**row) for row in rows]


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
