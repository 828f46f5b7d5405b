"""The annotation page."""

from typing import cast, get_args

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import Unauthorized

from annotator.actions.annotating import labelling, on_demand
from annotator.actions.annotating.labelling import Desk, End, Move, Submission
from annotator.domain.errors import BadInput, listed
from annotator.web.context import current_task, is_htmx, number_argument, site, the_person
from annotator.web.guards import open_to

blueprint = Blueprint("annotate", __name__)

_LABELS = TypeAdapter(list[str])


@blueprint.get("/annotate")
@open_to("annotator")
def page() -> ResponseReturnValue:
    if len(site().project.configured_tasks) != 1 and not request.args.get("item") and not request.args.get("task"):
        return redirect(url_for("home.tasks"))
    desk = labelling.open_desk(current_task(), the_person(), request.args.get("item"))
    return render_template("annotate/page.html", desk=desk, longest_comment=labelling.LONGEST_COMMENT)


@blueprint.post("/annotate")
@open_to("annotator")
def save() -> ResponseReturnValue:
    """Stores the answers and, in the same request, returns the item that the person moves to."""
    task, person, submission = current_task(), the_person(), _submission()
    if number_argument("person", person.id) != person.id:
        raise Unauthorized("Someone else has signed in since this page was opened. Sign in again.")
    desk = labelling.submit(task, person, submission)
    if not is_htmx():
        return redirect(_address(desk), 303)
    template = "annotate/_saved.html" if submission.move == "stay" else "annotate/_desk.html"
    response = make_response(render_template(template, desk=desk, longest_comment=labelling.LONGEST_COMMENT))
    if submission.move != "stay":
        response.headers["HX-Replace-Url"] = _address(desk)
    return response


@blueprint.post("/annotate/presence")
@open_to("annotator")
def presence() -> ResponseReturnValue:
    labelling.note_presence(
        current_task(), the_person(), request.args.get("item", ""), is_here="left" not in request.form
    )
    return "", 204


@blueprint.post("/annotate/verdict")
@open_to("annotator")
def verdict() -> ResponseReturnValue:
    task = current_task()
    item = task.item(request.args.get("item", ""))
    criterion = task.asked(request.args.get("scheme", ""), item)
    asking = on_demand.ask(task, the_person(), criterion, item, number_argument("job", 0))
    return render_template("annotate/_asking.html", criterion=criterion, item=item, asking=asking)


def _address(desk: Desk | End) -> str:
    return url_for(".page", item=desk.item.key if isinstance(desk, Desk) else None)


def _replaced(posted: dict[str, str]) -> dict[str, list[str]]:
    try:
        return {name: _LABELS.validate_json(text) for name, text in posted.items()}
    except ValidationError as error:
        raise BadInput("replaces must be a JSON list of labels.") from error


def _submission() -> Submission:
    form = request.form
    move = form.get("move", "stay")
    if move not in get_args(Move):
        raise BadInput(f"move must be one of: {listed(get_args(Move))}.")

    def by_scheme(prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): value for name, value in form.items() if name.startswith(prefix)}

    return Submission(
        item_key=request.args.get("item", ""),
        revision=number_argument("revision", 1),
        answers=by_scheme("answer:"),
        accepted=[name for name, value in by_scheme("accepted:").items() if value],
        replaces=_replaced(by_scheme("replaces:")),
        comment=form.get("comment"),
        flagged=bool(form["flagged"]) if "flagged" in form else None,
        move=cast(Move, move),
    )
