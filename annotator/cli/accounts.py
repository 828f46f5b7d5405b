"""`annotator user` and `annotator key`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, get_args

import click

from annotator.cli.shared import json_option, print_json, printable, say, warn, with_project, with_task
from annotator.domain.person import KeyRole, Role
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask, Project

_ROLES = click.Choice(get_args(Role))


@click.group()
def user() -> None:
    """Accounts and roles. Researchers read reports and export; admins do everything."""


@user.command("list")
@with_project
@json_option
def list_people(project: Project, as_json: bool) -> None:
    """Everyone with an account, or with labels."""
    from annotator.actions.team import people

    everyone = people.everyone(project)
    if as_json:
        print_json(
            {"users": [{"name": each.name, "role": each.role, "removed": bool(each.is_removed)} for each in everyone]}
        )
    else:
        say("\n".join(f"{person.name}: {person.standing}" for person in everyone) or "Nobody yet.")


@user.command()
@with_project
@click.argument("name")
@click.option("--role", type=_ROLES, help="Default: the role that NAME has, else annotator.")
def invite(project: Project, name: str, role: Role | None) -> None:
    """Print a one-time link with which NAME chooses a password."""
    from annotator.actions.team import people

    _say_link(project, people.invite(project, name, role))


@user.command()
@with_project
@click.argument("name")
def reset(project: Project, name: str) -> None:
    """End NAME's password and sessions, and print a link with which they choose a new one."""
    from annotator.actions.team import accounts

    _say_link(project, accounts.reset_password(project, name))


@user.command()
@with_project
@click.argument("name")
@click.argument("address")
def email(project: Project, name: str, address: str) -> None:
    """Set where NAME's alerts are sent. An empty ADDRESS takes it away."""
    from annotator.actions.notifying import set_preferences
    from annotator.actions.team.people import find_person

    set_preferences(project, find_person(project.store.db, name), address)
    say(f"{name}: {address or 'no address'}")


@user.command("role")
@with_project
@click.argument("name")
@click.argument("role", type=_ROLES)
def set_role(project: Project, name: str, role: Role) -> None:
    """Give NAME another role."""
    from annotator.actions.team import people

    people.set_role(project, name, role)
    say(f"{name}: {role}")


@user.command()
@with_project
@click.argument("name")
def remove(project: Project, name: str) -> None:
    """End NAME's account. Their answers stay and still count; a new invitation brings them back."""
    from annotator.actions.team import people

    people.remove(project, name)
    say(f"{name} can no longer sign in. Their answers are kept.")


@user.command()
@with_task
@click.argument("name")
@click.option("--item", "item_key", metavar="ID", help="Only on this item.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
def clear(task: OpenTask, name: str, item_key: str | None, yes: bool) -> None:
    """Take NAME's answers in a task out of every figure and export."""
    from annotator.actions import corrections

    answers = counted(corrections.count_answers(task, name, item_key), "answer")
    if not yes:
        click.confirm(printable(f"Clear {answers} by {name}?"), abort=True, err=True)
    say(f"Cleared {counted(corrections.clear_answers(task, name, item_key), 'answer')}.")


@click.group()
def key() -> None:
    """API keys, for the X-API-Key header."""


@key.command()
@with_project
@click.argument("name")
@click.option("--role", type=click.Choice(["ingest", "researcher", "admin"]), default="admin", show_default=True)
@json_option
def create(project: Project, name: str, role: KeyRole, as_json: bool) -> None:
    """Print a new key. It cannot be shown again."""
    from annotator.actions.team import keys

    secret = keys.create_key(project, name, role)
    if as_json:
        print_json({"name": name, "role": role, "key": secret})
    else:
        say(secret)


@key.command("list")
@with_project
@json_option
def list_keys(project: Project, as_json: bool) -> None:
    """Every key's name and role."""
    from annotator.actions.team import keys

    found = keys.all_keys(project)
    if as_json:
        print_json({"keys": list(map(asdict, found))})
    else:
        say("\n".join(f"{each.name}: {'revoked' if each.revoked_at else each.role}" for each in found) or "None yet.")


@key.command()
@with_project
@click.argument("name")
def revoke(project: Project, name: str) -> None:
    """End a key, at once, on a running server too."""
    from annotator.actions.team import keys

    keys.revoke_key(project, name)
    say(f"Revoked {name}.")


def _say_link(project: Project, token: str) -> None:
    from annotator.actions.team.people import INVITATION_DAYS

    link = project.link(path := f"/join/{token}")
    if link == path:
        warn("No server has run here yet, so put its address before this path.")
        link = project.host.hosting.url_prefix + path
    click.echo(f"It works once, for {INVITATION_DAYS} days. If people use another address, set public_url.", err=True)
    say(link)
