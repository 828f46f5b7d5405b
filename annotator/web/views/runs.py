"""Run the judge and follow the job, from the API and from the pages."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from flask import Blueprint, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.judging import jobs, spending
from annotator.actions.judging.connection_test import try_model
from annotator.actions.judging.ordering import estimate_run, order_run
from annotator.actions.judging.request import RunRequest
from annotator.actions.project import OpenTask
from annotator.domain.job import Job
from annotator.web.context import current_task, is_htmx, long_wait, posted, waits
from annotator.web.errors import OVER_BUDGET, WORK_FAILED
from annotator.web.guards import open_to
from annotator.web.openapi import described

blueprint = Blueprint("runs", __name__, url_prefix="/admin")
_STATUS = {"completed": 200, "cancelled": 409, "failed": WORK_FAILED}


@blueprint.post("/api/judge-alignment/run")
@described("Run the judge.", RunRequest, arguments="wait")
def run() -> ResponseReturnValue:
    return answer_when_done(lambda task: order_run(task, posted(RunRequest)))


@blueprint.post("/api/judge-alignment/estimate")
@described("What a run would cost.", RunRequest)
def estimate() -> ResponseReturnValue:
    return estimate_run(current_task(), posted(RunRequest))


@blueprint.post("/api/judge-alignment/test-connection")
@described("Try a model with two small calls.", RunRequest)
def test_connection() -> ResponseReturnValue:
    with long_wait():
        findings = try_model(current_task(), posted(RunRequest).model)
    return (asdict(findings), 200) if findings.ok else ({**asdict(findings), "error": findings.message}, WORK_FAILED)


@blueprint.get("/api/jobs")
@open_to("researcher")
@described("The latest 50 jobs.")
def list_jobs() -> ResponseReturnValue:
    task = current_task()
    return {"jobs": [jobs.job_document(task, job) for job in jobs.latest_runs(task)]}


@blueprint.get("/api/jobs/<int:job_id>")
@open_to("researcher")
@described("One job.")
def show_job(job_id: int) -> ResponseReturnValue:
    return job_answer(jobs.get_job(current_task(), job_id))


@blueprint.post("/api/jobs/<int:job_id>/cancel")
@described("Stop a job.")
def cancel_job(job_id: int) -> ResponseReturnValue:
    task = current_task()
    return job_answer(jobs.cancel(task, jobs.get_job(task, job_id)))


@blueprint.get("/api/usage")
@open_to("researcher")
@described("The task's tokens and money.")
def usage() -> ResponseReturnValue:
    return spending.usage_document(current_task())


@blueprint.get("/runs")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task = current_task()
    runs = [(job, jobs.job_document(task, job), jobs.versions_of_job(task, job)) for job in jobs.latest_runs(task)]
    return render_template("report/runs.html", runs=runs, used=spending.usage_document(task))


@blueprint.post("/judge-alignment/run")
def from_page() -> ResponseReturnValue:
    asked = RunRequest(schemas=[request.args.get("scheme", "")], only_failed="only_failed" in request.args)
    return job_answer(order_run(current_task(), asked))


def answer_when_done(
    order: Callable[[OpenTask], Job | None],
    outcome: Callable[[OpenTask, dict[str, Any]], dict[str, Any]] = lambda *_: {},
) -> ResponseReturnValue:
    """For a route that may start a job. `outcome` adds to the finished job's fields."""
    task, is_waited_for = current_task(), waits()
    if (job := order(task)) is None:
        return outcome(task, {})
    if not is_waited_for:
        url = url_for("runs.show_job", job_id=job.id)
        return {**jobs.job_document(task, job), "url": url}, 202, {"Location": url}
    with long_wait():
        job = jobs.wait_for(task, job)
    document = jobs.job_document(task, job)
    return document | outcome(task, document), status_of(job)


def status_of(finished: Job) -> int:
    return OVER_BUDGET if finished.progress.is_over_budget else _STATUS[finished.state]


def job_answer(job: Job) -> ResponseReturnValue:
    document = jobs.job_document(current_task(), job)
    if not is_htmx():
        return document
    response = make_response(render_template("report/_job.html", job=job, usage=document["usage"]))
    has_outcome = job.progress.done or "improve" in job.work or job.work.get("scope", {}).get("only_unsure")
    if job.finished and has_outcome and document["prompt_version_by_schema"]:
        response.headers["HX-Trigger"] = json.dumps({"judged": {"url": _outcome_url(job, document)}})
    return response


def _outcome_url(job: Job, document: dict[str, Any]) -> str:
    """The workbench, with the run's version set against the one before it."""
    scheme, version = next(iter(document["prompt_version_by_schema"].items()))
    before = job.work.get("before", {}).get(scheme)
    if job.state == "failed" and not job.progress.judged:
        return url_for("workbench.page", scheme=scheme, prompt_version=version, show="failures")
    view = {"prompt_version": version, "show": "all"} if document["trial"] else {}
    return url_for("workbench.page", scheme=scheme, against=None if before == version else before, **view)
