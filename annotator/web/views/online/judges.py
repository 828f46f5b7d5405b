"""The pages of online judges."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import notifying
from annotator.actions.online import defining, models, reading, triggering
from annotator.actions.online.blindness import note_evaluations_read
from annotator.actions.online.overview import EvaluationsView, list_evaluations, overview
from annotator.actions.online.triggering import Backfill, FilterTrial
from annotator.domain.errors import AnnotatorError, BadInput
from annotator.domain.online.monitor import Alert, OnlineJudge
from annotator.domain.text import counted
from annotator.web.context import long_wait, page_query, signed_in, site
from annotator.web.guards import open_to

blueprint = Blueprint("judges", __name__, url_prefix="/admin")


@blueprint.get("/judges")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    project = site().project
    return render_template(
        "online/judges.html",
        overviews=[overview(project, each) for each in defining.all_monitors(project, "judge")],
        agents=reading.agents(project),
        has_scorecards=bool(defining.all_scorecards(project)),
        used=reading.usage_document(project),
    )


@blueprint.get("/judges/<name>")
@open_to("researcher")
def page(name: str) -> ResponseReturnValue:
    project, view = site().project, page_query(EvaluationsView)
    monitor = defining.monitor(project, "judge", name)
    found = list_evaluations(project, monitor, view)
    # The list hides the scores of the runs that people are to label, but a choice by score gives them away.
    note_evaluations_read(
        project, signed_in(), monitor, [each for each in found if view.is_by_score or each.shows_in_lists]
    )
    return render_template(
        "online/judge.html",
        overview=overview(project, monitor),
        view=view,
        evaluations=found,
        page_size=reading.PAGE_SIZE,
        default_model=project.host.judge.model,
        recent=reading.completed_runs(project, monitor.judge.agent),
        used=reading.spending_of(project, monitor),
    )


@blueprint.route("/judge-editor", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    project, name, problem = site().project, request.args.get("name"), None
    values: dict[str, Any] = {
        field: each.default for field, each in OnlineJudge.model_fields.items() if not each.is_required()
    }
    if request.method == "POST":
        values = _typed()
        try:
            settings = OnlineJudge.read(values, as_text=True)
            saved = defining.save_monitor(
                project, "judge", name or request.form.get("name", ""), settings, must_be_new=not name
            )
            return redirect(url_for(".page", name=saved.name), 303)
        except AnnotatorError as error:
            problem = str(error)
    elif name:
        values = defining.monitor(project, "judge", name).settings.model_dump()
    return render_template(
        "online/judge_editor.html",
        name=name,
        values=values,
        problem=problem,
        agents=reading.agents(project),
        scorecards=defining.scorecards_for(project, "judge"),
        default_model=project.host.judge.model,
        is_mailed=project.host.online.smtp is not None and notifying.has_recipients(project, "judge.score_low"),
    ), 400 if problem else 200


@blueprint.post("/judge-editor/preview")
def try_filter() -> ResponseReturnValue:
    given = {field: request.values.get(field, "") for field in FilterTrial.model_fields}
    try:
        trial = FilterTrial.read(given | {"agent": given["agent"].strip() or "?"}, as_text=True)
    except BadInput as error:
        return render_template("online/_preview.html", problem=str(error))
    return render_template("online/_preview.html", found=triggering.try_filter(site().project, trial))


@blueprint.get("/judge-editor/models")
def offer_models() -> ResponseReturnValue:
    with long_wait():
        choices = models.offered_models(site().project, request.args.get("model", "")[:300])
    return render_template("online/_models.html", choices=choices)


@blueprint.post("/judge-editor/test")
def test_connection() -> ResponseReturnValue:
    with long_wait():
        findings = models.try_connection(site().project, request.form.get("model", "")[:300])
    return render_template("workbench/_connection.html", findings=findings)


@blueprint.get("/judge-editor/scorecards")
def offer_scorecards() -> ResponseReturnValue:
    """For a form that stayed open while a scorecard was written in another tab."""
    is_eval = "eval" in request.args
    return render_template(
        "online/_scorecards.html",
        scorecards=defining.scorecards_for(site().project, "eval" if is_eval else "judge"),
        chosen=request.args.get("scorecard"),
        is_eval=is_eval,
    )


@blueprint.post("/judges/<name>/<any(trigger, backfill, retry, delete):action>")
def act(name: str, action: str) -> ResponseReturnValue:
    project, form = site().project, request.form
    monitor = defining.monitor(project, "judge", name)
    if action == "delete":
        defining.delete_monitor(project, "judge", name)
        return redirect(url_for(".listed"), 303)
    if action == "trigger":
        if not triggering.trigger(project, monitor, key := form.get("run_id", "").strip()).is_queued:
            flash("Neither the run nor the judge has changed, so this score stands.")
        return redirect(url_for("agent_runs.page", id=key), 303)
    asked = (
        {"limit": 0, "failed": True}
        if action == "retry"
        else {"limit": form.get("limit", ""), "sample": "sample" in form}
    )
    flash(f"{counted(triggering.backfill(project, monitor, Backfill.read(asked, as_text=True)), 'evaluation')} queued.")
    return redirect(url_for(".page", name=name), 303)


def _typed() -> dict[str, Any]:
    form = request.form
    values: dict[str, Any] = {field: form.get(field, "") for field in OnlineJudge.model_fields}
    values |= {flag: flag in form for flag in ("active", "include_agent_prompt")}
    values["alert"] = {field: form.get(field, "") for field in Alert.model_fields} if form.get("threshold") else None
    return values
