"""Run the judge and follow the job, from the API and from the report's form."""

from flask import Blueprint, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.judging import jobs
from annotator.actions.judging.choices import model_choices
from annotator.actions.judging.ordering import RunRequest, order_run
from annotator.domain.errors import AnnotatorError, BadInput, quoted
from annotator.domain.job import Job
from annotator.domain.version import BASELINE
from annotator.web.context import current_task, is_htmx
from annotator.web.errors import WORK_FAILED

blueprint = Blueprint("runs", __name__, url_prefix="/admin")
_STATUS = {"completed": 200, "cancelled": 409, "failed": WORK_FAILED}


@blueprint.post("/api/judge-alignment/run")
def run() -> ResponseReturnValue:
    task = current_task()
    wait = request.args.get("wait", "true").lower()
    if wait not in ("true", "false"):
        raise BadInput(f"wait is {quoted(wait)}. Use true or false.")
    job = order_run(task, RunRequest.read(request.get_data().strip() or b"{}"))
    if wait == "false":
        url = url_for(".show_job", job_id=job.id)
        return {**jobs.job_document(task, job), "url": url}, 202, {"Location": url}
    job = jobs.wait_for(task, job)
    return jobs.job_document(task, job), _STATUS[job.state]


@blueprint.get("/api/jobs/<int:job_id>")
def show_job(job_id: int) -> ResponseReturnValue:
    return _job_answer(jobs.get_job(current_task(), job_id))


@blueprint.post("/api/jobs/<int:job_id>/cancel")
def cancel_job(job_id: int) -> ResponseReturnValue:
    task = current_task()
    return _job_answer(jobs.cancel(task, jobs.get_job(task, job_id)))


@blueprint.get("/judge-alignment/models")
def models() -> ResponseReturnValue:
    task = current_task()
    choices = model_choices(task, task.config.criterion(request.args.get("scheme", "")))
    return render_template("report/_models.html", choices=choices)


@blueprint.post("/judge-alignment/run")
def run_from_form() -> ResponseReturnValue:
    task, form = current_task(), request.form
    scheme = request.args.get("scheme", "")
    model = form.get("other_model", "").strip() or form.get("model")
    asked: dict[str, object] = {"schemas": [scheme], "model": model, "all": "all" in form}
    # The baseline costs nothing, so the page always trains it on today's labels.
    asked |= {"refresh": True} if model == BASELINE else {"rubrics": {scheme: form.get("rubric", "")}}
    try:
        return _job_answer(order_run(task, RunRequest.read(asked)))
    except AnnotatorError as error:
        if not is_htmx():
            raise
        return render_template("report/_job.html", problem=str(error))


def _job_answer(job: Job) -> ResponseReturnValue:
    if not is_htmx():
        return jobs.job_document(current_task(), job)
    response = make_response(render_template("report/_job.html", job=job, problem=job.error))
    if job.finished and job.done:
        response.headers["HX-Trigger"] = "judged"
    return response
