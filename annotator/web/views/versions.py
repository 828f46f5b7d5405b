"""A scheme's versions: list, compare, name, choose and copy out."""

from typing import Literal

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.alignment import comparing, history
from annotator.actions.alignment.comparing import CompareRequest
from annotator.actions.alignment.report_document import versions_document
from annotator.actions.alignment.results import version_results
from annotator.actions.alignment.reviewing import first_rows, note_download
from annotator.actions.alignment.workbench import criterion_of
from annotator.domain.rating import GoldBasis
from annotator.domain.request import Request
from annotator.domain.selection import Show
from annotator.web.context import current_task, page_query, posted, query, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("versions", __name__, url_prefix="/admin")

_CHANGES_SHOWN = 5


class _View(Request):
    scheme: str | None = None
    old: str | None = None
    new: str | None = None
    basis: GoldBasis | None = None
    sort: Literal["age", "kappa", "cost", "latency"] = "age"


class _Which(Request):
    prompt_version: str
    scheme: str | None = None


class _Naming(_Which):
    name: str


@blueprint.get("/versions")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task, view = current_task(), page_query(_View)
    criterion = criterion_of(task, view.scheme)
    results = version_results(task, criterion, view.basis)
    names = [result.version.key for result in sorted(results, key=lambda result: result.is_current)]
    compared, changes = None, {}
    if len(names) > 1 or (view.old and view.new):
        asked = CompareRequest(
            old=view.old or names[-2], new=view.new or names[-1], scheme=criterion.name, basis=view.basis
        )
        (compared,) = comparing.compare(task, asked, quickly=True)
        shown: tuple[Show, ...] = ("fixed", "broken")
        changes = {
            each: first_rows(task, signed_in(), compared.whole[1], each, _CHANGES_SHOWN, compared.old) for each in shown
        }
    return render_template(
        "workbench/versions.html", criterion=criterion, view=view, results=results, compared=compared, changes=changes
    )


@blueprint.post("/versions/<any(name, current):action>")
def from_form(action: str) -> ResponseReturnValue:
    task, which = current_task(), page_query(_Which)
    if action == "name":
        history.name_version(task, which.prompt_version, request.form.get("name", ""), which.scheme)
    else:
        history.make_current(task, which.prompt_version, which.scheme)
    page = "workbench.page" if request.args.get("page") == "workbench" else ".page"
    return redirect(url_for(page, scheme=which.scheme), 303)


@blueprint.get("/api/versions")
@open_to("researcher")
@described("Every version, with its figures.")
def listed() -> ResponseReturnValue:
    return versions_document(current_task())


@blueprint.post("/api/versions/name")
@described("Name a version.", _Naming)
def name() -> ResponseReturnValue:
    task, asked = current_task(), posted(_Naming)
    history.name_version(task, asked.prompt_version, asked.name, asked.scheme)
    return versions_document(task)


@blueprint.post("/api/versions/current")
@described("Make a version current.", _Which)
def make_current() -> ResponseReturnValue:
    task, asked = current_task(), posted(_Which)
    history.make_current(task, asked.prompt_version, asked.scheme)
    return versions_document(task)


@blueprint.get("/api/versions/yaml")
@open_to("researcher")
@described("A version as the lines of a config.", _Which)
def yaml() -> ResponseReturnValue:
    asked = query(_Which)
    return Response(history.as_yaml(current_task(), asked.prompt_version, asked.scheme), mimetype="text/plain")


@blueprint.get("/api/compare")
@open_to("researcher")
@described("Whether one version is better than another.", CompareRequest)
def compare() -> ResponseReturnValue:
    task = current_task()
    pieces = comparing.comparison_json(task, comparing.compare(task, query(CompareRequest)))
    note_download(task, signed_in())
    return Response(pieces, mimetype="application/json")
