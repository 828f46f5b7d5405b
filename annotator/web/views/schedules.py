"""Schedules, on their page and by the API."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import defined, scheduling
from annotator.actions.online.tasks import sync_monitors
from annotator.domain.errors import AnnotatorError
from annotator.domain.schedule import WEEKLY, Schedule
from annotator.web.context import posted, site
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("schedules", __name__)


@blueprint.route("/admin/schedules", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    project, form, problem = site().project, request.form, None
    name, change = form.get("name", ""), form.get("change")
    try:
        if change == "delete":
            scheduling.delete_schedule(project, name)
        elif change in ("pause", "resume"):
            known = defined.find(project, Schedule, name)
            defined.save(project, name, known.model_copy(update={"active": change == "resume"}))
        elif change:
            values = {field: form.get(field, "").strip() for field in ("cron", "timezone", "task")}
            schedule = Schedule.read(values | {"run": "calibration" if values["task"] else "sweep"}, as_text=True)
            scheduling.save_schedule(project, name, schedule, must_be_new=True)
        if change:
            return redirect(url_for(".page"), 303)
    except AnnotatorError as error:
        problem = str(error)
    sync_monitors(project)
    return render_template(
        "settings/schedules.html",
        schedules=scheduling.schedule_documents(project).values(),
        tasks={name: each.config.title for name, each in project.tasks.items()},
        weekly=WEEKLY,
        problem=problem,
    ), 400 if problem else 200


@blueprint.get("/api/schedules")
@open_to("researcher")
@described("Every schedule, with when it fires next.")
def listed() -> ResponseReturnValue:
    return {"schedules": list(scheduling.schedule_documents(site().project).values())}


@blueprint.put("/api/schedules/<name>")
@described("Add or replace a schedule.", Schedule)
def save(name: str) -> ResponseReturnValue:
    schedule = posted(Schedule, ignoring=("name", "when", "next_at", "last_at", "last_error", "in_config"))
    saved = scheduling.save_schedule(site().project, name, schedule)
    return scheduling.schedule_documents(site().project)[saved]


@blueprint.delete("/api/schedules/<name>")
@described("Delete a schedule.")
def delete(name: str) -> ResponseReturnValue:
    scheduling.delete_schedule(site().project, name)
    return {"deleted": name}
