"""People, their roles, and what lets them in."""

import re
from dataclasses import dataclass, field
from typing import Literal, get_args

from annotator.domain.errors import BadInput, quoted

# Each may do all that the one before may. Researchers read reports and export.
Role = Literal["annotator", "researcher", "admin"]
# A key can also be for sending runs, and nothing else.
KeyRole = Role | Literal["ingest"]
# By invitation, or by registering: at the server's own machine, or from anywhere.
Joined = Literal["invited", "local", "public"]
LONGEST_NAME = 100
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]+(\.[\w-]+)*")
SHORTEST_PASSWORD = 8


@dataclass(frozen=True, kw_only=True)
class Person:
    id: int
    name: str
    role: Role | None  # None: the name came with imported labels or was removed, and nobody signs in under it
    joined: Joined | None
    is_removed: bool
    pseudonym: str
    password_hash: str | None = field(repr=False)
    # Sessions hold this and not the id, so that replacing it signs the person out everywhere.
    session_token: str | None = field(repr=False)

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def reads_reports(self) -> bool:
        return covers(self.role, "researcher")

    @property
    def standing(self) -> str:
        return self.role or ("removed" if self.is_removed else "no account")


@dataclass(frozen=True, kw_only=True)
class ApiKey:
    name: str
    role: KeyRole
    created_at: str
    revoked_at: str | None


@dataclass(frozen=True, kw_only=True)
class Invitation:
    name: str | None  # None: the holder chooses one
    role: Role
    # To make an account or set its password, or to be let straight in.
    purpose: Literal["join", "enter"]


def covers(role: KeyRole | None, needed: KeyRole) -> bool:
    if "ingest" in (role, needed):
        return role in (needed, "admin")
    roles = get_args(Role)
    return role is not None and roles.index(role) >= roles.index(needed)


def clean_name(text: str) -> str:
    name = " ".join(text.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise BadInput(f"{quoted(text)} cannot be a person's name. Use 1 to {LONGEST_NAME} visible characters.")
    return name


def clean_email(text: str) -> str:
    """It may be empty."""
    if (email := text.strip()) and not (len(email) < 255 and _ADDRESS.fullmatch(email)):
        raise BadInput(f"{quoted(email)} is not an email address. Write one, like name@example.org.")
    return email
