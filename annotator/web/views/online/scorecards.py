"""The list of scorecards, and their editor."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.online import defining
from annotator.domain.errors import AnnotatorError, BadInput
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.personas.audit import AUDIT_CARD
from annotator.files.config.online import read_scorecard_yaml, without_empty
from annotator.files.config.snippet import to_yaml
from annotator.web.context import site
from annotator.web.guards import open_to

blueprint = Blueprint("scorecards", __name__, url_prefix="/admin")

_BLANK = {"options": [{"label": "yes", "score": 100}, {"label": "no", "score": 0}], "reasons": True}


@blueprint.get("/scorecards")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    project = site().project
    cards = [(name, card, defining.users_of(project, name)) for name, card in defining.all_scorecards(project).items()]
    return render_template("online/scorecards.html", cards=cards, built_in=AUDIT_CARD)


@blueprint.route("/scorecard-editor", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    project, form, name, problem = site().project, request.form, request.args.get("name"), None
    source = name or request.args.get("copy")
    stored = (
        defining.scorecard(project, source).model_dump(exclude_none=True)
        if source
        else {"criteria": [_BLANK], "pass_mark": 70}
    )
    values = _typed(stored) if request.method == "POST" else stored
    if form.get("do") in ("save", "save-yaml"):
        try:
            if form["do"] == "save-yaml":
                card = read_scorecard_yaml(form.get("yaml", ""))
            elif "yaml" in form and form["yaml"].split() != to_yaml(stored).split():
                raise BadInput("You have edited the YAML. Press Save the YAML beneath it, or undo that edit.")
            else:
                card = Scorecard.read(without_empty(values))
            for_eval = request.args.get("eval")
            name = defining.save_scorecard(
                project, name or form.get("name", ""), card, must_be_new=not name, for_eval=for_eval
            )
            flash(f"Saved {name}.")
            if for_eval:
                return redirect(url_for("evals.page", name=for_eval), 303)
            return redirect(url_for(".listed"), 303)
        except AnnotatorError as error:
            problem = str(error)
    return render_template(
        "online/scorecard_editor.html",
        name=name,
        values=values,
        yaml=form.get("yaml") or to_yaml(stored),
        problem=problem,
        users=defining.users_of(project, name) if name else [],
    ), 400 if problem else 200


@blueprint.post("/scorecards/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    defining.delete_scorecard(site().project, name)
    return redirect(url_for(".listed"), 303)


def _typed(stored: dict[str, Any]) -> dict[str, Any]:
    """The form, with the criterion or option that a button adds or removes."""
    form, action = request.form, request.form.get("do", "")
    criteria: list[dict[str, Any]] = []
    for number in range(len(form.getlist("criterion"))):

        def typed(field: str, number: int = number) -> str | None:
            return form.get(f"{number}-{field}", "").strip() or None

        pairs = zip(form.getlist(f"{number}-label"), form.getlist(f"{number}-score"), strict=False)
        rows = [{"label": label.strip() or None, "score": score.strip() or None} for label, score in pairs]
        options = [row for row in rows if any(row.values()) or not action.startswith("save")]
        options += [{}] if action == f"option-{number}" else []
        has_points = typed("kind") == "points"
        listed_reasons = [line.strip() for line in (typed("listed-reasons") or "").splitlines() if line.strip()]
        criterion = {
            **{field: typed(field) for field in ("name", "description", "rubric", "rated_by")},
            **({"max_points": typed("max_points") or ""} if has_points else {"options": options}),
            "weight": typed("weight"),
            "critical": bool(typed("critical")),
            "reasons": bool(typed("reasons")) and (listed_reasons or True),
        }
        criteria += [] if action == f"remove-{number}" else [criterion]
    criteria += [_BLANK] if action == "criterion" else []
    is_all_ai = all(each.get("rated_by") != "human" for each in criteria)
    # True and unset are the same on a card that AI rates, so what is stored stays.
    auto_review = False if "auto_review" not in form else (is_all_ai and stored.get("auto_review")) or None
    return {"criteria": criteria, "pass_mark": form.get("pass_mark"), "auto_review": auto_review}
