"""The adjudication queue."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import adjudicating
from annotator.actions.adjudicating import RulingRequest
from annotator.web.context import current_task, number_argument, posted, signed_in
from annotator.web.openapi import described

blueprint = Blueprint("adjudicate", __name__, url_prefix="/admin")
_MOST_CASES = 1_000


@blueprint.get("/adjudicate")
def page() -> ResponseReturnValue:
    given = request.args
    at = (given["item"], given.get("scheme", "")) if given.get("item") else None
    docket = adjudicating.docket(current_task(), signed_in(), given.get("kind"), at, given.get("move", "stay"))
    last = (given["last_item"], given.get("last_scheme", "")) if given.get("last_item") else None
    return render_template("adjudicate.html", docket=docket, last=last, longest_note=adjudicating.LONGEST_NOTE)


@blueprint.post("/adjudicate")
def rule() -> ResponseReturnValue:
    task, given, label = current_task(), request.args, request.form.get("label", "")
    key, scheme = at = given.get("item", ""), given.get("scheme", "")
    adjudicating.rule(
        task, signed_in(), at, label, request.form.get("note", ""), number_argument("revision", 0) or None
    )
    if not label:
        return redirect(url_for(".page", kind=given.get("kind"), item=key, scheme=scheme), 303)
    # The address names the next case itself, so that a reload stays on it.
    onward = adjudicating.docket(task, signed_in(), given.get("kind"), at, "next")
    case = {"item": onward.case.item.key, "scheme": onward.case.criterion.name} if onward.case else {}
    return redirect(url_for(".page", kind=onward.kind, last_item=key, last_scheme=scheme, **case), 303)  # type: ignore[arg-type]


@blueprint.get("/api/adjudication")
@described("The open cases.", arguments="limit kind")
def cases() -> ResponseReturnValue:
    limit = min(number_argument("limit", 100), _MOST_CASES)
    return adjudicating.cases_document(current_task(), request.args.get("kind"), limit)


@blueprint.post("/api/adjudication")
@described("Rule on a case.", RulingRequest)
def rule_from_script() -> ResponseReturnValue:
    asked = posted(RulingRequest)
    case = adjudicating.rule(current_task(), signed_in(), (asked.item_id, asked.scheme), asked.label, asked.note)
    return adjudicating.case_document(case)
