"""The agreement report: as JSON, as a page, or as one file."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from annotator.actions import corrections
from annotator.actions.alignment import reviewing
from annotator.actions.alignment.report import ReportRequest, build_report
from annotator.actions.alignment.report_document import report_json
from annotator.actions.judging.jobs import running_by_scheme
from annotator.domain.errors import BadInput, quoted
from annotator.web.context import current_task, page_query, prefers_html, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.report_file import report_file

blueprint = Blueprint("report", __name__, url_prefix="/admin")

_DISAGREEMENTS_SHOWN = 5


@blueprint.get("/judge-alignment")
@open_to("researcher")
@described("The agreement report.", ReportRequest, arguments="format")
def show() -> ResponseReturnValue:
    task, asked = current_task(), page_query(ReportRequest)
    wanted = request.args.get("format") or ("html" if prefers_html() else "json")
    if wanted == "json":
        pieces = report_json(task, asked)
        reviewing.note_download(task, signed_in())
        return Response(pieces, mimetype="application/json")
    if wanted == "file":
        response = Response(report_file(task, signed_in(), asked), mimetype="text/html")
        response.headers.set(
            "Content-Disposition", "attachment", filename=secure_filename(f"{task.config.name}-report.html")
        )
        return response
    if wanted != "html":
        raise BadInput(f"{quoted(wanted)} is not a format of the report. Use json, html or file.")
    report = build_report(task, asked)
    return render_template(
        "report/page.html",
        report=report,
        asked=asked.model_dump(exclude_none=True),
        disagreements={
            part.criterion.name: reviewing.first_rows(task, signed_in(), part, "disagreements", _DISAGREEMENTS_SHOWN)
            for part in report.criteria
        },
        running=running_by_scheme(task),
    )


@blueprint.get("/judge-alignment/findings")
@open_to("researcher")
def findings() -> ResponseReturnValue:
    task = current_task()
    criterion = task.config.criterion(request.args.get("scheme", ""))
    (part,) = build_report(task, page_query(ReportRequest), in_full=True, quickly=True).criteria
    return render_template("report/_findings_loaded.html", part=part, place=task.config.criteria.index(criterion) + 1)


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
