"""The workbench: a draft on one side, and the verdicts that it should mend on the other."""

from dataclasses import replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.adjudicating import RulingRequest, case_document
from annotator.actions.alignment import drafting, workbench
from annotator.actions.alignment.drafting import Draft
from annotator.actions.alignment.workbench import View
from annotator.actions.judging import jobs
from annotator.actions.judging.choices import model_choices
from annotator.actions.judging.connection_test import try_model
from annotator.actions.judging.ordering import estimate_run, order_run
from annotator.actions.judging.preview import preview
from annotator.actions.judging.request import RunRequest
from annotator.domain.criterion import Criterion
from annotator.domain.errors import AnnotatorError, BadInput
from annotator.domain.request import Request
from annotator.web.context import current_task, long_wait, number_argument, page_query, posted, query, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.views.runs import job_answer

blueprint = Blueprint("workbench", __name__, url_prefix="/admin")

_TRIED = 8


class _Tagging(Request):
    item_id: str
    scheme: str
    tag: str


@blueprint.get("/workbench")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task = current_task()
    review = workbench.review(task, signed_in(), page_query(View), quickly=True)
    criterion = review.measured.criterion
    return render_template(
        "workbench/page.html",
        review=review,
        draft=drafting.draft_of(task, signed_in(), criterion),
        job=jobs.running_by_scheme(task).get(criterion.name),
        tried=_TRIED,
    )


@blueprint.get("/workbench/models")
def models() -> ResponseReturnValue:
    task, criterion = current_task(), _criterion()
    drafted = drafting.draft_of(task, signed_in(), criterion).model
    return render_template("workbench/_models.html", choices=model_choices(task, criterion, drafted), drafted=drafted)


@blueprint.route("/workbench/draft", methods=["GET", "POST"])
def save() -> ResponseReturnValue:
    """Answers with the estimate. Only what is typed saves, so that a second tab does not undo the first."""
    if request.method == "POST":
        draft = _edited()
    else:
        draft = drafting.draft_of(current_task(), signed_in(), _criterion())
        draft = replace(draft, model=request.args.get("other_model") or request.args.get("model") or draft.model)
    try:
        outcome: dict[str, object] = {
            "estimate": estimate_run(current_task(), draft.request(all="all" in request.values))
        }
    except AnnotatorError as error:
        outcome = {"problem": str(error)}
    return render_template("workbench/_estimate.html", draft=draft, **outcome)


@blueprint.post("/workbench/run")
def run() -> ResponseReturnValue:
    return job_answer(order_run(current_task(), _edited().request(all="all" in request.form)))


@blueprint.post("/workbench/try")
def try_out() -> ResponseReturnValue:
    # One edit after another is tried on the same items.
    listed = request.form.getlist("item")[: _TRIED if "again" in request.form else _TRIED // 2]
    return job_answer(order_run(current_task(), _edited().request(trial=_TRIED, items=listed)))


@blueprint.post("/workbench/test")
def test_connection() -> ResponseReturnValue:
    draft = _edited()
    with long_wait():
        findings = try_model(current_task(), draft.model, draft.criterion.name)
    return render_template("workbench/_connection.html", findings=findings)


@blueprint.route("/workbench/prompt", methods=["GET", "POST"])
def prompt() -> ResponseReturnValue:
    task, criterion = current_task(), _criterion()
    if request.method == "POST":
        model = _edited().model
        return redirect(url_for(".prompt", scheme=criterion.name, item=request.form.get("item"), model=model), 303)
    draft = drafting.draft_of(task, signed_in(), criterion)
    asked = replace(draft, model=request.args.get("model") or draft.model).request(
        items=request.args.getlist("item")[:1]
    )
    return render_template("workbench/prompt.html", preview=preview(task, asked)[criterion.name])


@blueprint.post("/workbench/start")
def start_from() -> ResponseReturnValue:
    criterion = _criterion()
    drafting.start_from(current_task(), signed_in(), criterion, request.args.get("prompt_version"))
    return redirect(url_for(".page", scheme=criterion.name), 303)


@blueprint.post("/workbench/<any(tag, correct, pin, unpin):action>")
def on_item(action: str) -> ResponseReturnValue:
    """Answers with the item's card and the examples, whichever of them the page has."""
    task, person, criterion, form = current_task(), signed_in(), _criterion(), request.form
    key = request.args.get("item", "")
    if action == "tag":
        workbench.tag_item(task, criterion, key, form.get("tag", ""))
    elif action == "correct":
        revision = number_argument("revision", 0) or None
        workbench.correct_gold(task, person, criterion, key, form.get("label", ""), form.get("note", ""), revision)
    else:
        drafting.pin(task, person, criterion, key, pinned=action == "pin")
    review = workbench.review(task, person, page_query(View), only_item=key)
    return render_template("workbench/_changed.html", review=review, draft=drafting.draft_of(task, person, criterion))


@blueprint.get("/api/verdicts")
@open_to("researcher")
@described("A version's verdicts beside gold, 20 at a time.", View)
def verdicts() -> ResponseReturnValue:
    return workbench.review(current_task(), signed_in(), query(View)).document()


@blueprint.post("/api/tags")
@described("Tag the kind of error that the judge makes on an item.", _Tagging)
def tag() -> ResponseReturnValue:
    task, asked = current_task(), posted(_Tagging)
    stored = workbench.tag_item(task, task.config.criterion(asked.scheme), asked.item_id, asked.tag)
    return asked.model_dump() | {"tag": stored}


@blueprint.post("/api/corrections")
@described("Correct gold, after seeing a verdict.", RulingRequest)
def correct() -> ResponseReturnValue:
    task, asked = current_task(), posted(RulingRequest)
    criterion = task.config.criterion(asked.scheme)
    return case_document(workbench.correct_gold(task, signed_in(), criterion, asked.item_id, asked.label, asked.note))


@blueprint.post("/api/judge-alignment/preview")
@described("The prompts that a run would send.", RunRequest)
def preview_from_script() -> ResponseReturnValue:
    return {
        "per_schema": {
            scheme: {"prompt_version": recipe.key, "model": recipe.model, "item_id": item.key}
            | {"system": prompt.system, "user": prompt.user, "schema": prompt.schema}
            for scheme, (recipe, item, prompt) in preview(current_task(), posted(RunRequest)).items()
        }
    }


def _criterion() -> Criterion:
    return workbench.criterion_of(current_task(), request.args.get("scheme"))


def _edited() -> Draft:
    form = request.form
    if form.get("mode") not in (None, "reasoned", "fast"):
        raise BadInput("The mode is reasoned or fast.")
    model = (form.get("other_model", "").strip() or form.get("model", ""))[:300] or None
    parts = {
        # Browsers send line breaks as CRLF, and that is no edit.
        "rubric": form["rubric"].replace("\r\n", "\n").strip() if "rubric" in form else None,
        # What is offered where no model is named is not the admin's choice, and is not kept.
        "model": form.get("drafted", "")[:300] if model and model == form.get("offered") else model,
        "mode": form.get("mode"),
        "samples": number_argument("samples", 1) if "samples" in form else None,
    }
    given = {name: value for name, value in parts.items() if value is not None}
    draft = drafting.edit(current_task(), signed_in(), _criterion(), given)
    return replace(draft, model=model or draft.model)
