"""Improve the judge, and choose which of its verdicts go without review."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.alignment import history
from annotator.actions.alignment.workbench import criterion_of
from annotator.actions.improving import ordering, selecting
from annotator.actions.improving.ordering import AutocalibrateRequest, ImproveRequest
from annotator.actions.improving.selecting import RoutingRequest, SelectiveRequest
from annotator.actions.judging import jobs
from annotator.domain.diff import differences
from annotator.web.context import current_task, page_query, posted, query
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.views.runs import answer_when_done

blueprint = Blueprint("improve", __name__, url_prefix="/admin")


@blueprint.get("/improve")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task = current_task()
    criterion = criterion_of(task, request.args.get("scheme"))
    current = history.version_or_current(task, criterion, None)
    job = ordering.latest_improvement(task, criterion.name)
    outcome = job.progress.outcomes.get(criterion.name) if job else None
    changes = {}
    for attempt in outcome["attempts"] if outcome else ():
        if attempt["method"] == "rewrite" and attempt["version"] and outcome:
            old, new = (
                history.version_or_current(task, criterion, key)
                for key in (outcome["base_version"], attempt["version"])
            )
            changes = differences(old.recipe, new.recipe) if old and new else {}
    asked = page_query(SelectiveRequest).model_copy(update={"scheme": criterion.name})
    return render_template(
        "workbench/improve.html",
        criterion=criterion,
        current=current,
        improving=job,
        running=jobs.running_by_scheme(task).get(criterion.name),
        outcome=outcome,
        rubric_diff=changes.get("rubric"),
        default_calls=ordering.DEFAULT_CALLS,
        unavailable={} if ordering.has_gepa() else {"rewrite": ordering.NEEDS_GEPA},
        asked=asked,
        selective=selecting.selective(task, asked, quickly=True)[0] if current else None,
    )


@blueprint.post("/improve")
def from_form() -> ResponseReturnValue:
    scheme, form = request.args.get("scheme", ""), request.form
    given = {name: form.get(name, "") for name in ("max_calls", "rewriter")}
    asked = ImproveRequest.read({"schemas": [scheme], "methods": form.getlist("methods"), **given}, as_text=True)
    ordering.order_improvement(current_task(), asked)
    return redirect(url_for(".page", scheme=scheme), 303)


@blueprint.post("/selective")
def route_from_form() -> ResponseReturnValue:
    given = {name: request.values.get(name, "") for name in RoutingRequest.model_fields}
    if given["rest"] == "model":
        given["rest"] = request.form.get("model", "")
    asked = RoutingRequest.read(given, as_text=True)
    selecting.send_rest(current_task(), asked)
    return redirect(url_for(".page", scheme=asked.scheme, review_cost=asked.review_cost, _anchor="selective"), 303)


@blueprint.post("/api/judge-alignment/improve")
@described("Try to make the judge agree better.", ImproveRequest, arguments="wait")
def improve() -> ResponseReturnValue:
    return answer_when_done(lambda task: ordering.order_improvement(task, posted(ImproveRequest)))


@blueprint.post("/api/judge-alignment/autocalibrate")
@described("Teach the judge with its errors, as Potato does.", AutocalibrateRequest, arguments="wait")
def autocalibrate() -> ResponseReturnValue:
    return answer_when_done(
        lambda task: ordering.order_improvement(task, posted(AutocalibrateRequest).improving),
        ordering.autocalibration_document,
    )


@blueprint.get("/api/selective")
@open_to("researcher")
@described("The confidence above which verdicts need no review.", SelectiveRequest)
def selective() -> ResponseReturnValue:
    return selecting.selective_document(selecting.selective(current_task(), query(SelectiveRequest)))


@blueprint.post("/api/selective")
@described("Apply that threshold, and send the rest on.", RoutingRequest, arguments="wait")
def send_rest() -> ResponseReturnValue:
    asked = posted(RoutingRequest)
    return answer_when_done(
        lambda task: selecting.send_rest(task, asked),
        lambda task, _: selecting.selective_document(selecting.selective(task, asked)),
    )
