"""The front door, the list of tasks, and the API's description."""

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.annotating.labelling import standing
from annotator.actions.team import accounts
from annotator.web.context import signed_in, site, the_person
from annotator.web.guards import open_to
from annotator.web.openapi import openapi_document

blueprint = Blueprint("home", __name__)


@blueprint.get("/openapi.json")
@open_to("anyone")
def openapi() -> ResponseReturnValue:
    return openapi_document(current_app, request.script_root)


@blueprint.get("/")
@blueprint.get("/admin/", strict_slashes=False, endpoint="admin")
@open_to("anyone")
def door() -> ResponseReturnValue:
    person = signed_in()
    if person is None:
        return redirect(url_for("sign_in.login"))
    project = site().project
    # Annotators find the runs that they are to check among the tasks.
    if len(project.configured_tasks) != 1 or (len(project.tasks) > 1 and not person.reads_reports):
        return redirect(url_for(".tasks"))
    return redirect(url_for("report.show" if person.reads_reports else "annotate.page"))


@blueprint.get("/tasks")
@open_to("annotator")
def tasks() -> ResponseReturnValue:
    person = the_person()
    rows = [(task.config, standing(task, person.id)) for task in accounts.open_to(site().project, person)]
    return render_template("tasks.html", rows=rows)
