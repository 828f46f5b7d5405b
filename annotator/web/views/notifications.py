"""What is behind the bell: the events, and each member's own settings."""

from itertools import product
from typing import get_args

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import notifying
from annotator.domain.errors import BadInput
from annotator.domain.event import TITLES, Channel
from annotator.web.context import number_argument, signed_in, site
from annotator.web.guards import open_to

blueprint = Blueprint("notifications", __name__, url_prefix="/admin")


@blueprint.route("/notifications", methods=["GET", "POST"])
@open_to("researcher")
def page() -> ResponseReturnValue:
    project, person = site().project, signed_in()
    if person is None:
        raise BadInput("Notifications are a person's own. Sign in, or read /api/events.")
    if request.method == "POST":
        muted = [
            (kind, channel)
            for kind, channel in product(TITLES, get_args(Channel))
            if f"{kind} {channel}" not in request.form
        ]
        notifying.set_preferences(project, person, request.form.get("email", ""), muted)
        flash("Saved.")
        return redirect(url_for(".page"), 303)
    inbox = notifying.open_inbox(project, person, number_argument("before", 0))
    return render_template(
        "notifications.html",
        inbox=inbox,
        titles=TITLES,
        page_size=notifying.PAGE_SIZE,
        sends_mail=project.host.online.smtp is not None,
    )


@blueprint.get("/notifications/bell")
@open_to("researcher")
def bell() -> ResponseReturnValue:
    """Every open page asks, so a count that is already shown gets no body."""
    person = signed_in()
    if person is None or notifying.unseen(site().project, person) == number_argument("shown", 0):
        return "", 204
    return render_template("settings/_bell.html")
