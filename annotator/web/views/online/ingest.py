"""Where runs come in: as JSON, or as OpenTelemetry's traces."""

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from annotator.actions.online import ingesting
from annotator.actions.online.ingesting import LARGEST_BODY
from annotator.domain.errors import AnnotatorError, BadInput, TooLarge
from annotator.domain.online.run import AgentRun
from annotator.files import otlp
from annotator.web.context import site
from annotator.web.guards import open_to, takes_up_to
from annotator.web.openapi import described

blueprint = Blueprint("ingest", __name__)

_PROTOBUF = "application/x-protobuf"
# Google's codes for a bad request, and for one that is worth sending again.
_INVALID, _UNAVAILABLE = 3, 14


@blueprint.post("/api/runs")
@open_to("ingest")
@takes_up_to(LARGEST_BODY)
@described("Take in one run, or a list of them.", AgentRun)
def runs() -> ResponseReturnValue:
    keys = ingesting.ingest(site().project, request.get_data())
    return {"accepted": len(keys), "ids": keys, **({"id": keys[0]} if len(keys) == 1 else {})}, 202


@blueprint.post("/v1/traces")
@open_to("ingest")
@takes_up_to(LARGEST_BODY)
@described("Take in OpenTelemetry's traces, as protobuf or JSON.")
def traces() -> ResponseReturnValue:
    is_protobuf = request.mimetype == _PROTOBUF
    if not is_protobuf and request.mimetype != "application/json":
        return {"error": f"Send {_PROTOBUF} or application/json."}, 415
    try:
        body = request.get_data()
        is_packed = request.headers.get("Content-Encoding", "identity").lower() != "identity"
        found = otlp.read_spans(otlp.unpack(body) if is_packed else body, is_protobuf=is_protobuf)
        ingesting.ingest_spans(site().project, [span for span in found if span])
    except AnnotatorError as error:
        # Exporters send again only after a 503, which is what a full disk deserves.
        code, status = (
            (_INVALID, 413 if isinstance(error, TooLarge) else 400)
            if isinstance(error, BadInput)
            else (_UNAVAILABLE, 503)
        )
        if is_protobuf:
            return Response(otlp.protobuf_answer(code, str(error), is_failure=True), status, mimetype=_PROTOBUF)
        return {"code": code, "message": str(error), "error": str(error)}, status
    rejected = found.count(None)
    problem = "A span needs a trace id of 16 bytes and a span id of 8, in JSON as hex." if rejected else ""
    if is_protobuf:
        return Response(otlp.protobuf_answer(rejected, problem, is_failure=False), mimetype=_PROTOBUF)
    return {"partialSuccess": {"rejectedSpans": str(rejected), "errorMessage": problem}} if rejected else {}
