"""Calibrations of a task's judge, over time."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import scheduling
from annotator.actions.alignment import calibrating
from annotator.actions.alignment.calibrating import CalibrationRequest
from annotator.actions.judging.jobs import get_job
from annotator.actions.transfer.exporting import all_snapshots
from annotator.web.context import current_task, posted
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.views.runs import answer_when_done

blueprint = Blueprint("calibration", __name__, url_prefix="/admin")


@blueprint.get("/calibration")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task = current_task()
    schedules = scheduling.schedule_documents(task.project).values()
    return render_template(
        "report/calibration.html",
        history=calibrating.history(task),
        job=calibrating.last_job(task),
        snapshots=all_snapshots(task),
        schedules=[each for each in schedules if each["task"] == task.config.name],
    )


@blueprint.post("/calibration")
def from_page() -> ResponseReturnValue:
    calibrating.order_calibration(current_task(), CalibrationRequest(snapshot=request.form.get("snapshot") or None))
    return redirect(url_for(".page"), 303)


@blueprint.get("/api/calibrations")
@open_to("researcher")
@described("Each scheme's latest calibrations, newest first.")
def history() -> ResponseReturnValue:
    found = calibrating.history(current_task())
    return {"per_schema": {name: [each.document() for each in some] for name, some in found.items()}}


@blueprint.post("/api/calibrations")
@described("Judge a frozen gold set afresh.", CalibrationRequest, arguments="wait")
def calibrate() -> ResponseReturnValue:
    return answer_when_done(
        lambda task: calibrating.order_calibration(task, posted(CalibrationRequest)),
        lambda task, job: calibrating.calibration_document(task, get_job(task, job["job"])),
    )
