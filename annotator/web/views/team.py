"""A task's team: each person's progress, their flags, and how far they agree."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import corrections
from annotator.actions.team import progress
from annotator.domain.stats.human_agreement import OUT_OF_STEP
from annotator.web.context import current_task
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("team", __name__, url_prefix="/admin")


@blueprint.get("/progress")
@open_to("researcher")
def page() -> ResponseReturnValue:
    return render_template("team/progress.html", progress=progress.team_progress(current_task()))


@blueprint.get("/progress/agreement")
@open_to("researcher")
def agreement() -> ResponseReturnValue:
    return render_template(
        "team/_agreement.html",
        out_of_step=OUT_OF_STEP,
        parts=progress.peoples_agreement(current_task(), request.args.get("basis"), quickly=True),
    )


@blueprint.get("/api/progress")
@open_to("researcher")
@described("How far each person has got.")
def progress_document() -> ResponseReturnValue:
    return progress.progress_document(progress.team_progress(current_task()))


@blueprint.get("/api/agreement")
@open_to("researcher")
@described("How far people agree.", arguments="basis")
def agreement_document() -> ResponseReturnValue:
    return progress.agreement_document(progress.peoples_agreement(current_task(), request.args.get("basis")))


@blueprint.post("/flags/lower")
def lower_flags() -> ResponseReturnValue:
    progress.lower_flags(current_task(), request.args.get("item", ""))
    return redirect(url_for(".page", _anchor="flags"), 303)


@blueprint.route("/clear", methods=["GET", "POST"])
def clear() -> ResponseReturnValue:
    task, name, item_key = current_task(), request.args.get("name", ""), request.args.get("item")
    if request.method != "POST":
        return render_template(
            "team/clear.html", name=name, item_key=item_key, count=corrections.count_answers(task, name, item_key)
        )
    corrections.clear_answers(task, name, item_key)
    return redirect(url_for("review.item", item=item_key) if item_key else url_for(".page"), 303)
