"""Sign in, register, take up an invitation, and sign out."""

import re
from collections.abc import Callable

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_user, logout_user

from annotator.actions.team import accounts
from annotator.domain.errors import BadInput, Forbidden
from annotator.domain.person import SHORTEST_PASSWORD, Person
from annotator.web.context import User, site
from annotator.web.guards import arrival, open_to

blueprint = Blueprint("sign_in", __name__)
# One slash, then nothing that a browser could read as the start of another host.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f\\]*")


def login_page(onward: str | None = None, problem: str | None = None) -> str:
    return _page("accounts/login.html", onward=onward or request.args.get("next"), problem=problem)


@blueprint.route("/login", methods=["GET", "POST"])
@open_to("anyone")
def login() -> ResponseReturnValue:
    return _attempt(
        lambda name, password: accounts.sign_in(site().project, name, password, arrival()),
        lambda problem: login_page(problem=problem),
    )


@blueprint.route("/register", methods=["GET", "POST"])
@open_to("anyone")
def register() -> ResponseReturnValue:
    return _attempt(
        lambda name, password: accounts.register(site().project, name, password, arrival()),
        lambda problem: _page("accounts/register.html", onward=request.args.get("next"), problem=problem),
    )


@blueprint.route("/join/<token>", methods=["GET", "POST"])
@open_to("anyone")
def join(token: str) -> ResponseReturnValue:
    project = site().project
    if person := accounts.enter(project, token):
        return _let_in(person)
    invitation = accounts.invitation(project, token)
    return _attempt(
        lambda name, password: accounts.join(project, token, name, password, request.form.get("email", "")),
        lambda problem: _page(
            "accounts/join.html", invitation=invitation, sends_mail=bool(project.host.online.smtp), problem=problem
        ),
    )


@blueprint.post("/logout")
@open_to("anyone")
def logout() -> ResponseReturnValue:
    logout_user()
    session.clear()
    return redirect(url_for(".login"))


def sign_in_by_link() -> ResponseReturnValue | None:
    """Crowd platforms send people with their name in the address."""
    if request.method != "GET" or request.endpoint not in ("home.door", "sign_in.login", "annotate.page"):
        return None
    project = site().project
    name = next(filter(None, map(request.args.get, accounts.name_arguments(project))), None)
    if not name:
        return None
    # Only a name without a password is let in, so that this is no way of trying one.
    return _let_in(accounts.sign_in(project, name, None, arrival()))


def _attempt(admit: Callable[[str, str], Person], form: Callable[[str | None], str]) -> ResponseReturnValue:
    if request.method != "POST":
        return form(None)
    try:
        return _let_in(admit(request.form.get("name", ""), request.form.get("password", "")))
    except (BadInput, Forbidden) as error:
        return form(str(error)), 403 if isinstance(error, Forbidden) else 400


def _let_in(person: Person) -> ResponseReturnValue:
    session.clear()
    session.permanent = True
    login_user(User(person))
    onward = request.args.get("next", "")
    return redirect(onward if _OWN_PATH.fullmatch(onward) else url_for("home.door"))


def _page(template: str, **values: object) -> str:
    project = site().project
    return render_template(
        template,
        site_title=project.task().config.title if len(project.tasks) == 1 else "annotator",
        needs_password=accounts.needs_password(project),
        can_register=accounts.takes_registrations(project, arrival()),
        shortest_password=SHORTEST_PASSWORD,
        **values,
    )
