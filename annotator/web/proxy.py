"""Work behind a reverse proxy, under a path prefix."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request
from flask.sessions import SecureCookieSessionInterface

from annotator.domain.errors import BadInput
from annotator.files.config.team import path_prefix

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_path(self, app: Flask) -> str:
        """Other tools on the same host do not get the cookie."""
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.headers.get("X-Forwarded-Proto") == "https"


def install(app: Flask, prefix: str) -> None:
    inner, routes = app.wsgi_app, app.url_map.bind("")

    def under_prefix(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # The header needs no trust: it changes only the links in the answer to whoever sent it.
        with suppress(BadInput):
            root = environ["SCRIPT_NAME"] = prefix or path_prefix(environ.get("HTTP_X_FORWARDED_PREFIX", ""))
            path = environ["PATH_INFO"]
            # Some proxies take the prefix off, and some leave it on.
            if root and f"{path}/".startswith(f"{root}/") and not routes.test(path, environ["REQUEST_METHOD"]):
                environ["PATH_INFO"] = path.removeprefix(root) or "/"
        return inner(environ, start_response)

    app.wsgi_app = under_prefix  # type: ignore[method-assign]
    app.session_interface = _Sessions()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def may_be_proxied() -> bool:
    # Unless told otherwise nginx adds no header, but it speaks HTTP/1.0, as no browser does.
    return (
        any(header in request.headers for header in _PROXY_HEADERS)
        or bool(request.script_root)
        or request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
        or not is_loopback(urlsplit(f"//{request.host}").hostname or "")
    )


def client_address() -> str:
    """Only a proxy on this machine is believed."""
    peer = request.remote_addr or ""
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    return forwarded[:50] if forwarded and is_loopback(peer) else peer


def own_address(path: str) -> str:
    """A path as a whole address, as the browser that posted this form would write it."""
    return (request.origin or request.host_url.rstrip("/")) + path
