"""One item behind the report: its ratings, the calls made on it, and a reason that is still owed."""

import json

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from annotator.actions.alignment import reviewing
from annotator.actions.judging.reasons import fetch_reason
from annotator.web.context import current_task, number_argument, prefers_html, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("review", __name__)


@blueprint.get("/admin/item")
@open_to("researcher")
def item() -> ResponseReturnValue:
    task = current_task()
    found = task.item(request.args.get("item", ""))
    ratings, remarks = reviewing.ratings_of(task, signed_in(), found)
    return render_template("report/item.html", item=found, ratings=ratings, remarks=remarks)


@blueprint.get("/admin/calls")
@open_to("researcher")
@described("Every call on an item.", arguments="item prompt_version")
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
