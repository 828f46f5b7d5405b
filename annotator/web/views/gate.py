"""The gate, on the open items or on the holdout."""

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.alignment.comparing import CompareRequest, compare, comparison_json
from annotator.actions.alignment.gating import GateRequest, gate
from annotator.web.context import current_task, page_query, posted, query, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("gate", __name__, url_prefix="/admin")


@blueprint.get("/api/gate")
@open_to("researcher")
@described("Whether the judge passes.", GateRequest)
def decide() -> ResponseReturnValue:
    return gate(current_task(), query(GateRequest)).document()


@blueprint.post("/api/holdout/gate")
@described("Open the holdout, and put the judge through the gate on it.", GateRequest)
def decide_on_holdout() -> ResponseReturnValue:
    return gate(current_task(), posted(GateRequest), holdout_opened_by=_opener()).document()


@blueprint.post("/api/holdout/compare")
@described("Open the holdout, and compare two versions on it.", CompareRequest)
def compare_on_holdout() -> ResponseReturnValue:
    task = current_task()
    parts = compare(task, posted(CompareRequest), holdout_opened_by=_opener())
    return Response(comparison_json(task, parts), mimetype="application/json")


@blueprint.post("/holdout")
def open_from_form() -> ResponseReturnValue:
    task = current_task()
    place = task.config.criteria.index(task.config.criterion(request.args.get("scheme", ""))) + 1
    if "old" in request.args:
        compare(task, page_query(CompareRequest), holdout_opened_by=_opener())
    else:
        gate(task, page_query(GateRequest), holdout_opened_by=_opener())
    return redirect(url_for("report.show", format="html", _anchor=f"holdout-{place}"), 303)


def _opener() -> str:
    person = signed_in()
    return person.name if person else "API"
