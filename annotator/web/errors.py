"""Answer errors as JSON to programs and as a page to people."""

from flask import Flask, Response, current_app, jsonify, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, generate_csrf
from werkzeug.exceptions import HTTPException, Unauthorized

from annotator.domain.errors import (
    AnnotatorError,
    BadInput,
    Conflict,
    Forbidden,
    NotFound,
    OverBudget,
    TooLarge,
    Unavailable,
)
from annotator.web.context import is_htmx, prefers_html, signed_in
from annotator.web.guards import AdminsOnly
from annotator.web.views.sign_in import login_page

# The request was sound, but something that it depends on, such as the model, failed.
WORK_FAILED = 424
OVER_BUDGET = 402
_STATUS = (
    (NotFound, 404),
    (TooLarge, 413),
    (BadInput, 400),
    (Forbidden, 403),
    (Conflict, 409),
    (OverBudget, OVER_BUDGET),
    (Unavailable, 503),
    (AnnotatorError, WORK_FAILED),
)
_WORDING = {
    404: "There is no such page.",
    413: "The request is too large. A body may be up to 1 MB, runs and traces up to 10 MB, and an upload up to 500 MB.",
    429: "Too many attempts. Wait a few minutes, then try again.",
    500: "The server met an internal error. Its log has the details.",
}


def install(app: Flask) -> None:
    app.register_error_handler(AnnotatorError, _our_error)
    app.register_error_handler(AdminsOnly, _admins_only)
    app.register_error_handler(Unauthorized, _signed_out)
    app.register_error_handler(CSRFError, _stale_form)
    app.register_error_handler(HTTPException, _http_error)


def _answer(message: str, status: int, **details: object) -> Response:
    if prefers_html() and not is_htmx() and ("/api/" not in request.path or signed_in()):
        return make_response(render_template("error.html", message=message, status=status), status)
    return make_response(jsonify(error=message, **details), status)


def _our_error(error: AnnotatorError) -> Response:
    if isinstance(error, Unavailable):
        current_app.logger.error("%s", error)
    return _answer(str(error), next(status for kind, status in _STATUS if isinstance(error, kind)), **error.details)


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    return _answer(_WORDING.get(status) or error.description or error.name, status)


def _here() -> str:
    return request.script_root + request.full_path.removesuffix("?")


def _admins_only(error: AdminsOnly) -> ResponseReturnValue:
    if not prefers_html() or is_htmx() or request.method != "GET":
        return jsonify(error=str(error)), 403
    if signed_in():
        return _answer("This page is for admins.", 403)
    return login_page(onward=_here(), problem="Sign in as an admin to see this page."), 403


def _signed_out(error: Unauthorized) -> ResponseReturnValue:
    if is_htmx() or request.method != "GET":
        return _http_error(error)
    return redirect(url_for("sign_in.login", next=_here()))


def _stale_form(_: CSRFError) -> Response:
    response = _answer("The page is older than your session. Reload it, then try again.", 400)
    # Only this site's own scripts can read it. They send the answer again after a new sign-in.
    response.headers["X-CSRFToken"] = generate_csrf()
    return response
