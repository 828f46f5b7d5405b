"""The items behind the report: a cell of the matrix, the disagreements, the failures, or one item."""

import json

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from annotator.actions import reviewing
from annotator.actions.judging.reasons import fetch_reason
from annotator.actions.report import criterion_report
from annotator.domain.agreement import Selection
from annotator.web.context import current_task, number_argument, prefers_html, signed_in
from annotator.web.guards import open_to

blueprint = Blueprint("review", __name__)
_PAGE_SIZE = 25


@blueprint.get("/admin/judge-alignment/items")
@open_to("researcher")
def items() -> ResponseReturnValue:
    task, given = current_task(), request.args
    criterion = task.config.criterion(given.get("scheme", ""))
    part = criterion_report(task, criterion, given.get("prompt_version"), given.get("basis"))
    gold, judged = (
        [criterion.read_label(given.get(side, ""), by_person=False) for side in ("gold", "judged")]
        if "gold" in given
        else (None, None)
    )
    selection = Selection(gold=gold, judged=judged, failures="failures" in given)
    page = number_argument("page", 1, least=1)
    total = reviewing.count_rows(part, selection)
    return render_template(
        "report/items.html",
        part=part,
        selection=selection,
        rows=reviewing.rows(task, signed_in(), part, selection, (page - 1) * _PAGE_SIZE, _PAGE_SIZE),
        total=total,
        page=page,
        pages=-(-total // _PAGE_SIZE),
    )


@blueprint.get("/admin/item")
@open_to("researcher")
def item() -> ResponseReturnValue:
    task = current_task()
    found = task.item(request.args.get("item", ""))
    ratings, remarks = reviewing.ratings_of(task, signed_in(), found)
    return render_template("report/item.html", item=found, ratings=ratings, remarks=remarks)


@blueprint.get("/admin/calls")
@open_to("researcher")
def calls() -> ResponseReturnValue:
    task = current_task()
    found = task.item(request.args.get("item", ""))
    version, made = reviewing.calls_on(task, signed_in(), found, request.args.get("prompt_version", ""))
    if prefers_html():
        return render_template("report/calls.html", item=found, version=version, calls=made)
    details = ({"settings": json.loads(call.settings), "usage": call.usage._asdict()} for call in made)
    return {"calls": [call._asdict() | more for call, more in zip(made, details, strict=True)]}


@blueprint.post("/annotate/reason")
@open_to("annotator")
def reason() -> ResponseReturnValue:
    task, given = current_task(), request.args
    found = fetch_reason(
        task, signed_in(), given.get("prompt_version", ""), task.item(given.get("item", "")), number_argument("job", 0)
    )
    return render_template("report/_reason.html", reason=found)
