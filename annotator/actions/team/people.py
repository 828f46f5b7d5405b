"""What admins do to other people's accounts."""

from typing import cast, get_args

from sqlite_utils import Database

from annotator.actions.project import Project
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.person import Invitation, Person, Role, clean_name
from annotator.store import people

INVITATION_DAYS = 7


def everyone(project: Project) -> list[Person]:
    return people.all_people(project.store.db)


def open_invitations(project: Project) -> list[Invitation]:
    return people.open_invitations(project.store.db)


def find_person(db: Database, name: str) -> Person:
    if not (person := people.person_by_name(db, name)):
        raise NotFound(
            f"There is nobody called {quoted(name)}. There are: {listed(each.name for each in people.all_people(db))}."
        )
    return person


def read_role(text: str) -> Role:
    if text not in get_args(Role):
        raise BadInput(f"{quoted(text)} is not a role. Use one of: {listed(get_args(Role))}.")
    return cast(Role, text)


def invite(project: Project, name: str, role: Role | None = None) -> str:
    """A token that lets its holder set this name's password. Without `role`, the name keeps the one it has."""
    name = clean_name(name)
    with project.store.write() as db:
        known = people.person_by_name(db, name)
        if known and role not in (None, "admin"):
            _keep_an_admin(db, known)
        people.withdraw_invitations(db, name)
        invitation = Invitation(name=name, role=role or (known and known.role) or "annotator", purpose="join")
        return people.add_invitation(db, invitation, INVITATION_DAYS * 86_400)


def set_role(project: Project, name: str, role: Role) -> None:
    with project.store.write() as db:
        person = find_person(db, name)
        if not person.role or (role != "annotator" and not person.password_hash):
            raise BadInput(f"{person.name} has no password. Invite them with this role, so that they choose one.")
        if role != "admin":
            _keep_an_admin(db, person)
        people.set_role(db, person, role)


def remove(project: Project, name: str) -> None:
    """Ends the account, its sessions and its invitations. The person's labels stay, and still count."""
    with project.store.write() as db:
        if people.withdraw_invitations(db, name) and not people.person_by_name(db, name):
            return
        person = find_person(db, name)
        _keep_an_admin(db, person)
        people.remove_account(db, person)


def _keep_an_admin(db: Database, leaving: Person) -> None:
    if leaving.is_admin and people.count_admins(db) == 1:
        raise BadInput(f"{leaving.name} is the only admin. Make someone else one first.")
