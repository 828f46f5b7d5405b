"""`annotator user`."""

from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, with_project
from annotator.domain.person import Role

if TYPE_CHECKING:
    from annotator.actions.project import Project


@click.group()
def user() -> None:
    """List and invite people."""


@user.command("list")
@with_project
@json_option
def list_people(project: "Project", as_json: bool) -> None:
    """Everyone with an account, or with imported labels."""
    from annotator.actions import accounts

    everyone = accounts.everyone(project)
    if as_json:
        print_json({"users": [{"name": person.name, "role": person.role} for person in everyone]})
        return
    for person in everyone:
        say(f"{person.name}: {person.role or 'imported labels, no account'}")


@user.command()
@with_project
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["annotator", "admin"]),
    help="Default: the role that NAME has, else annotator.",
)
def invite(project: "Project", name: str, role: Role | None) -> None:
    """Print a one-time link with which NAME chooses a password. It also resets a forgotten one."""
    from annotator.actions import accounts

    token = accounts.invite(project, name, role)
    click.echo(
        f"Put the server's address before this path. It works once, for {accounts.INVITATION_DAYS} days.",
        err=True,
    )
    say(f"/join/{token}")
