"""/healthz, /metrics, and the log of requests."""

import logging
import time
from collections.abc import Iterator

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from annotator.actions import health
from annotator.actions.project import Project
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.proxy import client_address

_SLOW_SECONDS = 2
_BUCKETS = (0.005, 0.025, 0.1, 0.5, 2.5, 15)
_FIGURES = {
    "items": ("Items in each task.", ["task"]),
    "labelled": ("Items that people have finished, once for each person.", ["task"]),
    "jobs": ("Unfinished jobs.", ["kind", "state"]),
    "evaluations": ("Stored evaluations.", ["task", "status"]),
    "deliveries_pending": ("Webhooks and emails that are still to be delivered.", ["channel"]),
    "database_bytes": ("The size of the database.", []),
    "model_calls": ("Calls that a model answered.", ["model"]),
    "model_input_tokens": ("Tokens that a model read.", ["model"]),
    "model_output_tokens": ("Tokens that a model wrote.", ["model"]),
}
_log = logging.getLogger(__name__)


class _State(Collector):
    """Read from the database, so that it takes in the work of commands too."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def collect(self) -> Iterator[CounterMetricFamily | GaugeMetricFamily]:
        for name, rows in health.figures(self._project).items():
            meaning, labels = _FIGURES[name]
            kind = CounterMetricFamily if name.startswith("model_") else GaugeMetricFamily
            family = kind(f"annotator_{name}", meaning, labels=labels)
            for values, number in rows:
                family.add_metric(values, number)
            yield family


def install(app: Flask, project: Project) -> None:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_State(project))
    seconds = Histogram(
        "annotator_request_seconds",
        "Until the answer starts.",
        ["route", "status"],
        registry=registry,
        buckets=_BUCKETS,
    )

    @app.get("/healthz")
    @open_to("anyone")
    @described("200 while the server can work, and 503 when it is stopping or its disk is full.")
    def healthz() -> dict[str, str]:
        health.check_health(project)
        return {"status": "ok"}

    @app.get("/metrics")
    @open_to("researcher")
    @described("For Prometheus. It takes the key as a bearer token too.")
    def metrics() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    @app.before_request
    def start_clock() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        # The rule and not the path, which may hold an invitation's token.
        route = f"{request.method} {request.url_rule}" if request.url_rule else "unknown"
        taken, status = time.perf_counter() - g.started, response.status_code
        seconds.labels(route, status).observe(taken)
        is_refused_sign_in = request.endpoint == "sign_in.login" and status in (403, 429)
        level = logging.INFO if taken > _SLOW_SECONDS or status >= 500 or is_refused_sign_in else logging.DEBUG
        if _log.isEnabledFor(level):
            _log.log(level, "%s answered %d in %.0f ms, to %r", route, status, 1_000 * taken, client_address())
        return response
