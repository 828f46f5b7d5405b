"""Who may reach which route. A route is for admins unless it says otherwise."""

from collections.abc import Callable
from hmac import compare_digest
from typing import Any, Literal

from flask import Flask, current_app, g, request
from flask_limiter import Limiter
from flask_login import LoginManager
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized

from annotator.actions.team import accounts, keys
from annotator.domain.errors import Forbidden
from annotator.domain.person import Joined, KeyRole, covers
from annotator.domain.text import folded
from annotator.web.context import User, signed_in, site
from annotator.web.proxy import client_address, may_be_proxied

_GUESSES_AT_A_NAME_FROM_AN_ADDRESS = "10 per 5 minutes"
_GUESSES_AT_A_NAME = "50 per 5 minutes"
_GUESSES_FROM_AN_ADDRESS = "100 per 5 minutes"
_REGISTRATIONS_FROM_AN_ADDRESS = "200 per hour"


class AdminsOnly(Forbidden):
    def __init__(self) -> None:
        super().__init__("Admin API key required")


def open_to[View: Callable[..., object]](least: KeyRole | Literal["anyone"]) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.least_role = least  # type: ignore[attr-defined]
        return view

    return mark


def takes_up_to[View: Callable[..., object]](size: int) -> Callable[[View], View]:
    """In bytes."""

    def mark(view: View) -> View:
        view.largest_body = size  # type: ignore[attr-defined]
        return view

    return mark


def install(app: Flask) -> None:
    # A token lasts as long as its session: people keep this page open all day.
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    CSRFProtect(app)
    logins = LoginManager(app)
    logins.session_protection = None
    logins.user_loader(_load_user)
    app.before_request(_check_access)
    _throttle(app)


def arrival() -> Joined:
    """Whether this request was made at the server's own machine."""
    return "public" if site().public or may_be_proxied() else "local"


def _load_user(token: str) -> User | None:
    person = accounts.person_of_session(site().project, token)
    return User(person) if person else None


def _check_access() -> None:
    if request.endpoint in (None, "static"):
        return
    view = current_app.view_functions[request.endpoint]
    least: Any = getattr(view, "least_role", "admin")
    key = _given_key() if least in ("ingest", "researcher", "admin") else None
    person = signed_in() if key is None else None
    g.role = _role_of_key(key) if key is not None else person and person.role
    if least != "anyone" and not covers(g.role, least):
        raise Unauthorized("You are signed out. Sign in again.") if least == "annotator" else AdminsOnly
    if hasattr(view, "largest_body"):
        request.max_content_length = view.largest_body
    # Another site cannot make a browser send a key's header, so that needs no CSRF token.
    if key is None:
        current_app.extensions["csrf"].protect()


def _given_key() -> str | None:
    """OpenTelemetry's exporters and Prometheus send a bearer token. Elsewhere one is a proxy's, and not ours."""
    takes_one = request.blueprint == "ingest" or request.endpoint == "metrics"
    bearer = request.authorization.token if request.authorization and takes_one else None
    return request.headers.get("X-API-Key", bearer)


def _role_of_key(key: str) -> KeyRole | None:
    is_admin_key = compare_digest(key.encode(), site().admin_key.value.encode())
    return "admin" if is_admin_key else keys.role_of_key(site().project, key)


def _throttle(app: Flask) -> None:
    def name() -> str:
        return "name " + folded(request.form.get("name", ""))[:200]

    limiter = Limiter(client_address, app=app, storage_uri="memory://")
    # The app must hold it: its decorators keep only a weak reference.
    app.extensions["throttle"] = limiter
    views: dict[str, Any] = app.view_functions
    for limit, key in (
        (_GUESSES_AT_A_NAME_FROM_AN_ADDRESS, lambda: f"{client_address()} {name()}"),
        (_GUESSES_AT_A_NAME, name),
        (_GUESSES_FROM_AN_ADDRESS, None),
    ):
        failures = limiter.limit(
            limit, key_func=key, methods=["POST"], deduct_when=lambda sent: sent.status_code == 403
        )
        views["sign_in.login"] = failures(views["sign_in.login"])
    views["sign_in.register"] = limiter.limit(_REGISTRATIONS_FROM_AN_ADDRESS, methods=["POST"])(
        views["sign_in.register"]
    )
