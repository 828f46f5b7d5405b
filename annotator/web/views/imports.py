"""Import a file: in one request for scripts, and with a look at its columns for people."""

from dataclasses import asdict, replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.transfer import importing, potato, uploads
from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.errors import BadInput
from annotator.files.layout import Wishes
from annotator.web.context import current_task, site
from annotator.web.guards import takes_up_to
from annotator.web.openapi import described
from annotator.web.uploading import column_choices, keep_posted_file, uploaded_file

blueprint = Blueprint("imports", __name__, url_prefix="/admin")


@blueprint.post("/api/import/potato")
@described("Take over a Potato project's output.")
def from_potato() -> ResponseReturnValue:
    return asdict(potato.import_potato(current_task()))


@blueprint.post("/api/import/<kind>")
@takes_up_to(LARGEST_UPLOAD)
@described(
    "Import items, labels or verdicts: the form field `file`, or the body with `format`.",
    arguments="format scheme column as sheet encoding",
)
def from_request(kind: str) -> ResponseReturnValue:
    task, project = current_task(), site().project
    if request.mimetype == "multipart/form-data":
        token = keep_posted_file()
    elif file_format := request.args.get("format"):
        token = uploads.keep_upload(project, f"upload.{file_format}", request.stream)
    else:
        raise BadInput("Send the file as the form field `file`, or as the body with ?format=csv or the like.")
    given = request.values
    try:
        file = uploads.find_upload(project, token, encoding=given.get("encoding"), sheet=given.get("sheet"))
        roles = importing.column_roles(given.getlist("column"))
        wishes = Wishes(roles=roles, schemes=given.getlist("scheme"), rater=given.get("as"))
        return asdict(importing.import_file(task, kind, file, wishes))
    finally:
        uploads.discard_upload(project, token)


@blueprint.get("/import")
def page() -> ResponseReturnValue:
    return render_template("transfer/import.html", has_potato=potato.awaits_import(current_task()))


@blueprint.post("/import")
@takes_up_to(LARGEST_UPLOAD)
def upload() -> ResponseReturnValue:
    current_task()
    return redirect(url_for(".columns", token=keep_posted_file(), kind=request.form.get("kind")), 303)


@blueprint.post("/import/potato")
def potato_from_form() -> ResponseReturnValue:
    return render_template("transfer/import.html", imported=potato.import_potato(current_task()), kind="ratings")


@blueprint.route("/import/<token>", methods=["GET", "POST"])
def columns(token: str) -> ResponseReturnValue:
    task, kind, file = current_task(), request.args.get("kind", "labels"), uploaded_file(token)
    shown: dict[str, object] = {"kind": kind, "file": file}
    try:
        found, roles, choices = importing.preview(task, kind, file)
        if request.method == "POST":
            roles = column_choices(found)
        shown |= {"survey": found, "roles": roles, "choices": choices}
        if request.method == "POST":
            wishes = Wishes(roles=roles, rater=request.form.get("as", "").strip() or None)
            if scheme := request.form.get("scheme"):
                wishes = replace(wishes, schemes=[scheme])
            imported = importing.import_file(task, kind, file, wishes)
            uploads.discard_upload(site().project, token)
            return render_template("transfer/import.html", imported=imported, kind=kind)
    except BadInput as error:
        return render_template("transfer/columns.html", problem=str(error), **shown), 400
    return render_template("transfer/columns.html", **shown)
