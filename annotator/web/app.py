"""Build the Flask app."""

from datetime import timedelta

from flask import Flask, Response, request

from annotator.actions.project import Project
from annotator.actions.team import accounts, keys
from annotator.domain.text import digest
from annotator.files.bundled import BUNDLED
from annotator.web import errors, formatting, guards, monitoring, proxy
from annotator.web.context import Site, add_task_to_links, template_context
from annotator.web.views import (
    adjudicate,
    annotate,
    calibration,
    exports,
    gate,
    home,
    imports,
    improve,
    new_task,
    notifications,
    people,
    report,
    review,
    runs,
    schedules,
    sign_in,
    team,
    versions,
    webhooks,
    workbench,
)
from annotator.web.views.online import api, evals, ingest, judges, scorecards
from annotator.web.views.online import runs as agent_runs
from annotator.web.views.personas import api as personas_api
from annotator.web.views.personas import catalogue
from annotator.web.views.personas import pages as personas

LARGEST_REQUEST = 1_000_000  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(project: Project, *, public: bool = False, prefix: str = "") -> Flask:
    """`public`: the server listens beyond its own machine."""
    app = Flask("annotator", static_folder=BUNDLED / "static", template_folder=BUNDLED / "templates")
    app.config.update(
        SECRET_KEY=accounts.session_secret(project),
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST,
        # Cookies know no ports, so two projects on one machine would sign each other out.
        SESSION_COOKIE_NAME=f"annotator-{digest(str(project.store.path.resolve()))[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["annotator"] = Site(project=project, admin_key=keys.admin_key(project), public=public)
    app.jinja_options = dict(formatting.JINJA_OPTIONS)
    app.jinja_env.globals["live"] = True
    app.jinja_env.filters.update(formatting.FILTERS)
    app.context_processor(template_context)
    app.url_defaults(add_task_to_links)
    app.after_request(_add_headers)
    app.teardown_appcontext(lambda _: project.store.release())
    for module in (
        home,
        sign_in,
        annotate,
        adjudicate,
        report,
        gate,
        workbench,
        versions,
        improve,
        review,
        runs,
        team,
        people,
        imports,
        exports,
        new_task,
        notifications,
        *(api, ingest, judges, agent_runs, scorecards, evals),
        *(personas_api, personas, catalogue, calibration, schedules, webhooks),
    ):
        app.register_blueprint(module.blueprint)
    monitoring.install(app, project)
    errors.install(app)
    proxy.install(app, prefix)
    app.before_request(sign_in.sign_in_by_link)
    guards.install(app)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
