"""The adjudication queue."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import adjudicating
from annotator.domain.errors import BadInput
from annotator.web.context import current_task, json_body, number_argument, signed_in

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
def cases() -> ResponseReturnValue:
    limit = min(number_argument("limit", 100), _MOST_CASES)
    return adjudicating.cases_document(current_task(), request.args.get("kind"), limit)


@blueprint.post("/api/adjudication")
def rule_from_script() -> ResponseReturnValue:
    given = {"note": "", **json_body()}
    if given.keys() != {"item_id", "scheme", "label", "note"} or not all(
        isinstance(each, str) for each in given.values()
    ):
        raise BadInput("Send item_id, scheme and label, and optionally note, each as text.")
    at = (given["item_id"], given["scheme"])
    return adjudicating.case_document(adjudicating.rule(current_task(), signed_in(), at, given["label"], given["note"]))
