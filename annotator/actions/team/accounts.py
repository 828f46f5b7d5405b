"""Register, sign in, and take up an invitation."""

import secrets

from werkzeug.security import check_password_hash, generate_password_hash

from annotator.actions.notifying import set_preferences
from annotator.actions.project import OpenTask, Project
from annotator.actions.team.people import INVITATION_DAYS, find_person, invite
from annotator.domain.errors import BadInput, Forbidden, NotFound
from annotator.domain.person import SHORTEST_PASSWORD, Invitation, Joined, Person, clean_email, clean_name
from annotator.files.secret_file import read_or_make_secret
from annotator.store import people

# OWASP's setting. scrypt would leave megabytes behind in every server thread that has signed someone in.
_HASH_METHOD = "pbkdf2:sha256:600000"


def session_secret(project: Project) -> str:
    return read_or_make_secret(project.store.path.with_name("session.key"))


def needs_password(project: Project) -> bool:
    """People are shared by a server's tasks, so the strictest task decides."""
    return not project.tasks or any(task.config.access.require_password for task in project.tasks.values())


def open_to(project: Project, person: Person) -> list[OpenTask]:
    tasks = project.tasks.values()
    return [task for task in tasks if person.reads_reports or task.config.access.admits(person.name, person.joined)]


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
        if known and (known.role or known.is_removed or needs_password(project)):
            raise BadInput(f"The name {name} is taken. Sign in, choose another, or ask an admin for an invitation.")
        return people.set_account(db, name, "annotator", joined, password_hash)


def sign_in(project: Project, name: str, password: str | None, joined: Joined) -> Person:
    person = people.person_by_name(project.store.db, clean_name(name))
    if person and person.password_hash:
        if password and check_password_hash(person.password_hash, password):
            return person
    elif not needs_password(project):
        return person if person and person.role else register(project, name, "", joined)
    elif password:
        # Take as long as a wrong password does, so that the time does not tell which names exist.
        generate_password_hash(password, _HASH_METHOD)
    raise Forbidden("The name or the password is wrong.")


def name_arguments(project: Project) -> list[str]:
    """The query parameters that sign a person in by name."""
    arguments = (task.config.access.name_argument for task in project.tasks.values())
    return [] if needs_password(project) else list(filter(None, arguments))


def person_of_session(project: Project, token: str) -> Person | None:
    person = people.person_by_session(project.store.db, token)
    return person if person and (person.password_hash or not needs_password(project)) else None


def reset_password(project: Project, name: str) -> str:
    """End the password and the sessions now, and return a token with which to choose a new one."""
    unknown_password = _hashed(secrets.token_urlsafe())
    with project.store.write() as db:
        person = find_person(db, name)
        if not person.role:
            raise BadInput(f"{person.name} has no account. Invite them.")
        people.set_account(db, person.name, person.role, person.joined or "invited", unknown_password)
    return invite(project, person.name)


def invite_first_admin(project: Project) -> str | None:
    with project.store.write() as db:
        if people.count_admins(db):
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
    if found is None or (found.name is None and people.count_admins(db)):
        raise NotFound("This link has been used, or has run out. Ask an admin for a new one.")
    return found


def enter(project: Project, token: str) -> Person | None:
    """The person whom the token lets straight in, if it is of that kind."""
    found = invitation(project, token)
    return people.person_by_name(project.store.db, found.name) if found.name and found.purpose == "enter" else None


def join(project: Project, token: str, name: str, password: str, email: str) -> Person:
    password_hash, email = _hashed(password), clean_email(email)
    with project.store.write() as db:
        found = invitation(project, token)
        name = found.name or clean_name(name)
        known = people.person_by_name(db, name)
        if not found.name and known and known.password_hash and not check_password_hash(known.password_hash, password):
            raise BadInput(f"The name {name} is taken. Give its password to make it the admin, or choose another.")
        people.spend_invitation(db, token)
        person = people.set_account(db, name, found.role, "invited", password_hash)
    if email:
        set_preferences(project, person, email)
    return person


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise BadInput(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    return generate_password_hash(password, _HASH_METHOD)
