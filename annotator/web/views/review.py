"""The items behind the report: a cell of the matrix, the disagreements, the failures, or one item."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from annotator.actions import reviewing
from annotator.actions.report import criterion_report
from annotator.domain.agreement import Selection
from annotator.web.context import current_task, number_argument, signed_in
from annotator.web.guards import open_to

blueprint = Blueprint("review", __name__, url_prefix="/admin")
_PAGE_SIZE = 25


@blueprint.get("/judge-alignment/items")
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


@blueprint.get("/item")
@open_to("researcher")
def item() -> ResponseReturnValue:
    task = current_task()
    found = task.item(request.args.get("item", ""))
    ratings, remarks = reviewing.ratings_of(task, signed_in(), found)
    return render_template("report/item.html", item=found, ratings=ratings, remarks=remarks)
