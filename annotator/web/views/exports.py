"""Downloads."""

from flask import Blueprint, Response, request
from werkzeug.utils import secure_filename

from annotator.actions.exporting import export
from annotator.files.writing import MEDIA_TYPES
from annotator.web.context import current_task

blueprint = Blueprint("exports", __name__, url_prefix="/admin/api")


@blueprint.get("/export/<kind>")
def download(kind: str) -> Response:
    task = current_task()
    file_format = request.args.get("format", "jsonl")
    pieces = export(task, kind, file_format, request.args.get("prompt_version"))
    response = Response(pieces, mimetype=MEDIA_TYPES[file_format])
    name = secure_filename(f"{task.config.name}-{kind}.{file_format}")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
