"""People: annotators and admins."""

from dataclasses import dataclass, field
from typing import Literal

from annotator.domain.errors import BadInput, quoted

Role = Literal["annotator", "admin"]
# By invitation, or by registering: at the server's own machine, or from anywhere.
Joined = Literal["invited", "local", "public"]
LONGEST_NAME = 100
SHORTEST_PASSWORD = 8


@dataclass(frozen=True, kw_only=True)
class Person:
    id: int
    name: str
    role: Role | None  # None: the name came with imported labels, and nobody signs in under it
    joined: Joined | None
    password_hash: str | None = field(repr=False)
    # Sessions hold this and not the id, so that replacing it signs the person out everywhere.
    session_token: str | None = field(repr=False)

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"


@dataclass(frozen=True, kw_only=True)
class Invitation:
    name: str | None  # None: the holder chooses one
    role: Role
    # To make an account or set its password, or to be let straight in.
    purpose: Literal["join", "enter"]


def clean_name(text: str) -> str:
    name = " ".join(text.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise BadInput(f"{quoted(text)} cannot be a person's name. Use 1 to {LONGEST_NAME} visible characters.")
    return name
