"""The agreement report, as JSON or as a page."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import corrections, reviewing
from annotator.actions.judging.choices import working_recipes
from annotator.actions.judging.jobs import unfinished_runs
from annotator.actions.report import build_report
from annotator.actions.report_document import report_json
from annotator.domain.agreement import Selection
from annotator.domain.errors import BadInput, quoted
from annotator.web.context import current_task, prefers_html, signed_in
from annotator.web.guards import open_to

blueprint = Blueprint("report", __name__, url_prefix="/admin")
_DISAGREEMENTS_SHOWN = 5


@blueprint.get("/judge-alignment")
@open_to("researcher")
def show() -> ResponseReturnValue:
    task = current_task()
    wanted = request.args.get("format") or ("html" if prefers_html() else "json")
    if wanted not in ("html", "json"):
        raise BadInput(f"{quoted(wanted)} is not a format of the report. Use json or html.")
    version, basis = request.args.get("prompt_version"), request.args.get("basis")
    if wanted == "json":
        pieces = report_json(task, version, basis)
        reviewing.note_download(task, signed_in())
        return Response(pieces, mimetype="application/json")
    report = build_report(task, version, basis)
    return render_template(
        "report/page.html",
        report=report,
        basis=basis,
        disagreements={
            part.criterion.name: reviewing.rows(task, signed_in(), part, Selection(), 0, _DISAGREEMENTS_SHOWN)
            for part in report.criteria
        },
        recipes=working_recipes(task),
        running={name: job for job in unfinished_runs(task) for name in job.work["versions"]},
    )


@blueprint.post("/stale-labels/keep")
def keep_stale_labels() -> ResponseReturnValue:
    corrections.keep_labels(current_task())
    return redirect(url_for(".show", format="html"), 303)


@blueprint.post("/labels/rename")
def rename_label() -> ResponseReturnValue:
    task, given = current_task(), request.args
    criterion = task.config.criterion(given.get("scheme", ""))
    corrections.rename_label(task, criterion, given.get("old", ""), request.form.get("new", ""))
    return redirect(url_for(".show", format="html"), 303)
