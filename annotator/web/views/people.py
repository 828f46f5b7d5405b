"""Accounts, invitations and API keys."""

from collections.abc import Callable

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.project import Project
from annotator.actions.team import accounts, keys, people
from annotator.domain.errors import BadInput, NotFound
from annotator.domain.person import Role
from annotator.web.context import site
from annotator.web.proxy import own_address

blueprint = Blueprint("people", __name__, url_prefix="/admin/people")


def _role() -> Role:
    return people.read_role(request.form.get("role", ""))


def _link(token: str) -> str:
    return own_address(url_for("sign_in.join", token=token))


# Each returns the secret that it has made, if any.
_CHANGES: dict[str, Callable[[Project, str], str | None]] = {
    "invite": lambda project, name: _link(people.invite(project, name, _role())),
    "reset": lambda project, name: _link(accounts.reset_password(project, name)),
    "role": lambda project, name: people.set_role(project, name, _role()),
    "remove": people.remove,
    "create-key": lambda project, name: keys.create_key(
        project, name, "ingest" if request.form.get("role") == "ingest" else _role()
    ),
    "revoke-key": keys.revoke_key,
}


@blueprint.route("", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    project = site().project
    change, name = request.form.get("change"), request.form.get("name", "")
    secret = problem = None
    if request.method == "POST":
        if change not in _CHANGES:
            raise NotFound("There is no such change.")
        try:
            secret = _CHANGES[change](project, name)
        except BadInput as error:
            problem = str(error)
    return render_template(
        "team/people.html",
        people=people.everyone(project),
        invitations=people.open_invitations(project),
        keys=keys.all_keys(project),
        days=people.INVITATION_DAYS,
        change=change,
        name=name,
        secret=secret,
        problem=problem,
    ), 400 if problem else 200
