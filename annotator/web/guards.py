"""Who may reach which route. A route is for admins unless it says otherwise."""

from collections.abc import Callable
from hmac import compare_digest
from ipaddress import ip_address
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from flask import Flask, current_app, g, request
from flask_limiter import Limiter
from flask_login import LoginManager
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized

from annotator.actions import accounts
from annotator.domain.errors import Forbidden
from annotator.domain.person import Joined
from annotator.domain.text import folded
from annotator.web.context import User, signed_in, site

Audience = Literal["anyone", "annotators", "admins"]
_View = TypeVar("_View", bound=Callable[..., object])
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_GUESSES_AT_A_NAME = "10 per 5 minutes"
_GUESSES_FROM_AN_ADDRESS = "100 per 5 minutes"
_REGISTRATIONS_FROM_AN_ADDRESS = "200 per hour"


class AdminsOnly(Forbidden):
    def __init__(self) -> None:
        super().__init__("Admin API key required")


def open_to(audience: Audience) -> Callable[[_View], _View]:
    def mark(view: _View) -> _View:
        view.audience = audience  # type: ignore[attr-defined]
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


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def arrival() -> Joined:
    """Whether this request was made at the server's own machine. A proxy in front makes it public."""
    proxied = any(header in request.headers for header in _PROXY_HEADERS)
    local = not site().public and not proxied and is_loopback(urlsplit(f"//{request.host}").hostname or "")
    return "local" if local else "public"


def _load_user(token: str) -> User | None:
    person = accounts.person_of_session(site().project, token)
    return User(person) if person else None


def _check_access() -> None:
    if request.endpoint in (None, "static"):
        return
    audience = getattr(current_app.view_functions[request.endpoint], "audience", "admins")
    if audience == "admins" and (key := request.headers.get("X-API-Key")) is not None:
        if not compare_digest(key.encode(), site().admin_key.value.encode()):
            raise AdminsOnly
        # Another site cannot make a browser send this header, so it needs no CSRF token.
        g.has_key = True
        return
    person = signed_in()
    if audience == "admins" and not (person and person.is_admin):
        raise AdminsOnly
    if audience == "annotators" and not person:
        raise Unauthorized("You are signed out. Sign in again.")
    current_app.extensions["csrf"].protect()


def _throttle(app: Flask) -> None:
    limiter = Limiter(lambda: request.remote_addr or "", app=app, storage_uri="memory://")
    # The app must hold it: its decorators keep only a weak reference.
    app.extensions["throttle"] = limiter
    views: dict[str, Any] = app.view_functions
    for limit, key in (
        (_GUESSES_AT_A_NAME, lambda: f"{request.remote_addr} {folded(request.form.get('name', '')[:200])}"),
        (_GUESSES_FROM_AN_ADDRESS, None),
    ):
        failures = limiter.limit(
            limit, key_func=key, methods=["POST"], deduct_when=lambda sent: sent.status_code == 403
        )
        views["sign_in.login"] = failures(views["sign_in.login"])
    views["sign_in.register"] = limiter.limit(_REGISTRATIONS_FROM_AN_ADDRESS, methods=["POST"])(
        views["sign_in.register"]
    )
