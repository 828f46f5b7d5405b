"""Register, sign in and invite people, and check the admin key."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from werkzeug.security import check_password_hash, generate_password_hash

from annotator.actions.project import OpenTask, Project
from annotator.domain.errors import BadInput, Forbidden, NotFound, quoted
from annotator.domain.person import SHORTEST_PASSWORD, Invitation, Joined, Person, Role, clean_name
from annotator.files.secret_file import read_or_make_secret
from annotator.store import people

INVITATION_DAYS = 7
_KEY_FILE = "admin_api_key.txt"
_KEY_VARIABLES = ("ANNOTATOR_ADMIN_API_KEY", "POTATO_ADMIN_API_KEY")
# OWASP's setting. scrypt would leave megabytes behind in every server thread that has signed someone in.
_HASH_METHOD = "pbkdf2:sha256:600000"


@dataclass(frozen=True)
class AdminKey:
    value: str
    source: str


def admin_key(project: Project) -> AdminKey:
    if configured := project.first_task.config.access.admin_api_key:
        if "${" in configured:
            raise BadInput(f"admin_api_key is {quoted(configured)}, and that variable is not set. Set it.")
        return AdminKey(configured, "admin_api_key in the config")
    for variable in _KEY_VARIABLES:
        if value := os.environ.get(variable, "").strip():
            return AdminKey(value, f"the variable {variable}")
    files = [folder / _KEY_FILE for folder in project.key_folders]
    file = next(filter(Path.exists, files), files[-1])
    return AdminKey(read_or_make_secret(file), str(file))


def session_secret(project: Project) -> str:
    return read_or_make_secret(project.store.path.with_name("session.key"))


def needs_password(project: Project) -> bool:
    """People are shared by a server's tasks, so the strictest task decides."""
    return any(task.config.access.require_password for task in project.tasks.values())


def open_to(project: Project, person: Person) -> list[OpenTask]:
    tasks = project.tasks.values()
    return [task for task in tasks if person.is_admin or task.config.access.admits(person.name, person.joined)]


def takes_registrations(project: Project, joined: Joined) -> bool:
    return any(task.config.access.users or task.config.access.admits("", joined) for task in project.tasks.values())


def register(project: Project, name: str, password: str, joined: Joined) -> Person:
    name = clean_name(name)
    if not any(task.config.access.admits(name, joined) for task in project.tasks.values()):
        raise Forbidden("You cannot register yourself here. Ask an admin for an invitation.")
    password_hash = _hashed(password) if password or needs_password(project) else None
    with project.store.write() as db:
        known = people.person_by_name(db, name)
        # A name with imported labels would hand those labels to whoever typed it.
        if known and (known.role or needs_password(project)):
            raise BadInput(f"The name {name} is taken. Sign in, choose another, or ask an admin for an invitation.")
        return people.set_account(db, name, "annotator", joined, password_hash)


def sign_in(project: Project, name: str, password: str, joined: Joined) -> Person:
    person = people.person_by_name(project.store.db, clean_name(name))
    if person and person.password_hash:
        if check_password_hash(person.password_hash, password):
            return person
    elif not needs_password(project):
        return person if person and person.role else register(project, name, "", joined)
    else:
        # Take as long as a wrong password does, so that the time does not tell which names exist.
        generate_password_hash(password, _HASH_METHOD)
    raise Forbidden("The name or the password is wrong.")


def person_of_session(project: Project, token: str) -> Person | None:
    person = people.person_by_session(project.store.db, token)
    return person if person and (person.password_hash or not needs_password(project)) else None


def invite(project: Project, name: str, role: Role | None = None) -> str:
    """A token that lets its holder set this name's password. Without `role`, the name keeps the one it has."""
    name = clean_name(name)
    with project.store.write() as db:
        known = people.person_by_name(db, name)
        invitation = Invitation(name=name, role=role or (known and known.role) or "annotator", purpose="join")
        return people.add_invitation(db, invitation, INVITATION_DAYS * 86_400)


def invite_first_admin(project: Project) -> str | None:
    with project.store.write() as db:
        if people.has_admin(db):
            return None
        return people.add_invitation(db, Invitation(name=None, role="admin", purpose="join"), INVITATION_DAYS * 86_400)


def entry_for_admin(project: Project, name: str) -> str:
    """A token that signs its holder in as this admin for a day. The account's password is never told."""
    with project.store.write() as db:
        known = people.person_by_name(db, name)
        if not (known and known.is_admin):
            people.set_account(db, name, "admin", "invited", _hashed(secrets.token_urlsafe()))
        return people.add_invitation(db, Invitation(name=name, role="admin", purpose="enter"), 86_400)


def invitation(project: Project, token: str) -> Invitation:
    db = project.store.db
    found = people.find_invitation(db, token)
    if found is None or (found.name is None and people.has_admin(db)):
        raise NotFound("This link has been used, or has run out. Ask an admin for a new one.")
    return found


def enter(project: Project, token: str) -> Person | None:
    """The person whom the token lets straight in, if it is of that kind."""
    found = invitation(project, token)
    return people.person_by_name(project.store.db, found.name) if found.name and found.purpose == "enter" else None


def join(project: Project, token: str, name: str, password: str) -> Person:
    password_hash = _hashed(password)
    with project.store.write() as db:
        found = invitation(project, token)
        name = found.name or clean_name(name)
        known = people.person_by_name(db, name)
        if not found.name and known and known.password_hash and not check_password_hash(known.password_hash, password):
            raise BadInput(f"The name {name} is taken. Give its password to make it the admin, or choose another.")
        people.spend_invitation(db, token)
        return people.set_account(db, name, found.role, "invited", password_hash)


def everyone(project: Project) -> list[Person]:
    return people.all_people(project.store.db)


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise BadInput(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    return generate_password_hash(password, _HASH_METHOD)
