"""Downloads and snapshots."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from werkzeug.utils import secure_filename

from annotator.actions.alignment.reviewing import note_download
from annotator.actions.transfer.exporting import ExportOptions, all_snapshots, export, freeze
from annotator.files.writing import MEDIA_TYPES
from annotator.web.context import current_task, json_body, signed_in
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("exports", __name__, url_prefix="/admin")
_NO_OPTIONS = ("task", "format", "name", "csrf_token")


class SnapshotRequest(ExportOptions):
    name: str


@blueprint.get("/export")
@open_to("researcher")
def page() -> ResponseReturnValue:
    return render_template("transfer/export.html", snapshots=all_snapshots(current_task()))


@blueprint.get("/api/export/<kind>")
@open_to("researcher")
@described(
    "Download gold, labels, verdicts, items, everything, versions or the datasheet.", ExportOptions, arguments="format"
)
def download(kind: str) -> Response:
    task, options = current_task(), _options(request.args)
    file_format = request.args.get("format", "md" if kind == "datasheet" else "jsonl")
    response = Response(
        export(task, kind, file_format, options).pieces, mimetype=MEDIA_TYPES.get(file_format, "text/markdown")
    )
    if kind in ("verdicts", "everything"):
        note_download(task, signed_in())
    name = secure_filename("-".join(filter(None, [task.config.name, options.snapshot, f"{kind}.{file_format}"])))
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@blueprint.get("/api/snapshots")
@open_to("researcher")
@described("Every snapshot's datasheet.")
def snapshots() -> ResponseReturnValue:
    return {"snapshots": [snapshot.datasheet for snapshot in all_snapshots(current_task())]}


@blueprint.post("/api/snapshots")
@open_to("researcher")
@described("Freeze gold under a name.", SnapshotRequest)
def add_snapshot() -> ResponseReturnValue:
    given = json_body()
    name = str(given.pop("name", None) or "")
    return freeze(current_task(), name, ExportOptions.read(given)).datasheet, 201


@blueprint.post("/export")
@open_to("researcher")
def freeze_from_form() -> ResponseReturnValue:
    freeze(current_task(), request.form.get("name", "").strip(), _options(request.form))
    return redirect(url_for(".page", _anchor="snapshots"), 303)


def _options(given: MultiDict[str, str]) -> ExportOptions:
    options: dict[str, Any] = {name: value for name, value in given.items() if name not in _NO_OPTIONS}
    options["scheme"] = list(filter(None, given.getlist("scheme")))
    options["version"] = options.pop("prompt_version", options.get("version"))
    return ExportOptions.read(options)
