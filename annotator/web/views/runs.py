"""Run the judge and follow the job, from the API and from the report's form."""

from dataclasses import asdict

from flask import Blueprint, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.judging import jobs, spending
from annotator.actions.judging.choices import model_choices
from annotator.actions.judging.connection_test import try_model
from annotator.actions.judging.ordering import RunRequest, estimate_run, order_run
from annotator.domain.errors import AnnotatorError, BadInput, quoted
from annotator.domain.job import Job
from annotator.domain.version import BASELINE
from annotator.web.context import current_task, is_htmx, number_argument
from annotator.web.errors import OVER_BUDGET, WORK_FAILED
from annotator.web.guards import open_to

blueprint = Blueprint("runs", __name__, url_prefix="/admin")
_STATUS = {"completed": 200, "cancelled": 409, "failed": WORK_FAILED}


@blueprint.post("/api/judge-alignment/run")
def run() -> ResponseReturnValue:
    task = current_task()
    wait = request.args.get("wait", "true").lower()
    if wait not in ("true", "false"):
        raise BadInput(f"wait is {quoted(wait)}. Use true or false.")
    job = order_run(task, _posted_request())
    if wait == "false":
        url = url_for(".show_job", job_id=job.id)
        return {**jobs.job_document(task, job), "url": url}, 202, {"Location": url}
    job = jobs.wait_for(task, job)
    return jobs.job_document(task, job), OVER_BUDGET if job.progress.is_over_budget else _STATUS[job.state]


@blueprint.post("/api/judge-alignment/estimate")
def estimate() -> ResponseReturnValue:
    return estimate_run(current_task(), _posted_request())


@blueprint.post("/api/judge-alignment/test-connection")
def test_connection() -> ResponseReturnValue:
    findings = try_model(current_task(), _posted_request().model)
    return (asdict(findings), 200) if findings.ok else ({**asdict(findings), "error": findings.message}, WORK_FAILED)


@blueprint.get("/api/jobs")
@open_to("researcher")
def list_jobs() -> ResponseReturnValue:
    task = current_task()
    return {"jobs": [jobs.job_document(task, job) for job in jobs.latest_runs(task)]}


@blueprint.get("/api/jobs/<int:job_id>")
@open_to("researcher")
def show_job(job_id: int) -> ResponseReturnValue:
    return _job_answer(jobs.get_job(current_task(), job_id))


@blueprint.post("/api/jobs/<int:job_id>/cancel")
def cancel_job(job_id: int) -> ResponseReturnValue:
    task = current_task()
    return _job_answer(jobs.cancel(task, jobs.get_job(task, job_id)))


@blueprint.get("/api/usage")
@open_to("researcher")
def usage() -> ResponseReturnValue:
    return spending.usage_document(current_task())


@blueprint.get("/runs")
@open_to("researcher")
def page() -> ResponseReturnValue:
    task = current_task()
    runs = [(job, jobs.job_document(task, job)) for job in jobs.latest_runs(task)]
    return render_template("report/runs.html", runs=runs, used=spending.usage_document(task))


@blueprint.get("/judge-alignment/models")
def models() -> ResponseReturnValue:
    task = current_task()
    choices = model_choices(task, task.config.criterion(request.args.get("scheme", "")))
    return render_template("report/_models.html", choices=choices)


@blueprint.post("/judge-alignment/<any(run, estimate, test):action>")
def from_form(action: str) -> ResponseReturnValue:
    task = current_task()
    try:
        asked = _form_request()
        if action == "estimate":
            return render_template("report/_estimate.html", estimate=estimate_run(task, asked))
        if action == "test":
            return render_template(
                "report/_connection.html", findings=try_model(task, asked.model, request.args.get("scheme"))
            )
        return _job_answer(order_run(task, asked))
    except AnnotatorError as error:
        if not is_htmx():
            raise
        return render_template(
            "report/_estimate.html" if action == "estimate" else "report/_job.html", problem=str(error)
        )


def _posted_request() -> RunRequest:
    return RunRequest.read(request.get_data().strip() or b"{}")


def _form_request() -> RunRequest:
    form, scheme = request.form, request.args.get("scheme", "")
    if "only_failed" in request.args:
        return RunRequest(schemas=[scheme], only_failed=True)
    model = form.get("other_model", "").strip() or form.get("model")
    asked: dict[str, object] = {"schemas": [scheme], "model": model, "all": "all" in form}
    if model == BASELINE:
        # It costs nothing, so the page always trains it on today's labels.
        return RunRequest.read(asked | {"refresh": True})
    how = {"mode": form.get("mode"), "samples": None if form.get("mode") == "fast" else number_argument("samples", 1)}
    return RunRequest.read(asked | how | {"rubrics": {scheme: form.get("rubric", "")}})


def _job_answer(job: Job) -> ResponseReturnValue:
    document = jobs.job_document(current_task(), job)
    if not is_htmx():
        return document
    response = make_response(render_template("report/_job.html", job=job, usage=document["usage"], problem=job.error))
    if job.finished and job.progress.done:
        response.headers["HX-Trigger"] = "judged"
    return response
