"""The front door, and the health check."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import accounts
from annotator.actions.annotating.labelling import progress
from annotator.web.context import signed_in, site
from annotator.web.guards import open_to

blueprint = Blueprint("home", __name__)


@blueprint.get("/healthz")
@open_to("anyone")
def health() -> ResponseReturnValue:
    return {"status": "ok"}


@blueprint.get("/")
@open_to("anyone")
def tasks() -> ResponseReturnValue:
    project, person = site().project, signed_in()
    if person is None:
        return redirect(url_for("sign_in.login"))
    if len(project.tasks) == 1:
        return redirect(url_for("report.show" if person.is_admin else "annotate.page"))
    rows = [(task.config, *progress(task, person)) for task in accounts.open_to(project, person)]
    return render_template("tasks.html", rows=rows)
