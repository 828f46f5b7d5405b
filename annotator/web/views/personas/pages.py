"""The pages of personas: the summary, one persona, a transcript, and the editor."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from annotator.actions.online.blindness import note_read
from annotator.actions.personas import cast, reading, work
from annotator.actions.personas.work import AuditRequest, SuiteRequest
from annotator.domain.errors import AnnotatorError, NotFound
from annotator.domain.item import as_text, unpacked
from annotator.domain.personas.persona import Brief, PersonaSettings
from annotator.web.context import number_argument, signed_in, site
from annotator.web.guards import open_to

blueprint = Blueprint("personas", __name__, url_prefix="/admin")


@blueprint.get("/personas")
@open_to("researcher")
def listed() -> ResponseReturnValue:
    project = site().project
    return render_template(
        "personas/list.html",
        summary=reading.summary(project),
        standings=reading.listed(project, signed_in(), number_argument("before", 0)),
        calibrated=reading.last_calibration(project),
        page_size=reading.PAGE_SIZE,
        settings=project.host.consistency,
    )


@blueprint.get("/personas/<key>")
@open_to("researcher")
def page(key: str) -> ResponseReturnValue:
    project, job_id = site().project, number_argument("job", 0)
    job = reading.find_job(project, job_id) if job_id else reading.job_under_way(project, key)
    try:
        found = reading.standing(project, cast.find(project, key))
    except NotFound:
        if job is None:
            raise
        return render_template("personas/persona.html", key=key, job=job)
    suite, results = (
        reading.suite_results(project, found.persona, number_argument("suite", 0)) if found.suites else (None, [])
    )
    note_read(project, signed_in(), cast.AUDITS, [each.item_id for each in found.audits])
    note_read(project, signed_in(), cast.PROBES, [each.item_id for each in results])
    return render_template(
        "personas/persona.html",
        key=key,
        job=job,
        standing=found,
        suite=suite,
        results=results,
        settings=project.host.consistency,
        trust={name: reading.trust(project, name) for name in (cast.AUDITS, cast.PROBES)},
    )


@blueprint.get("/personas/<key>/transcript")
@open_to("researcher")
def transcript(key: str) -> ResponseReturnValue:
    project, place = site().project, number_argument("place", 0)
    suite, results = reading.suite_results(project, cast.find(project, key), number_argument("suite", 0))
    if place >= len(results):
        raise NotFound("That run of the suite has no such test.")
    note_read(project, signed_in(), cast.PROBES, [results[place].item_id])
    return render_template("personas/transcript.html", key=key, suite=suite, results=results, place=place)


@blueprint.post("/personas/<key>/<any(audit, test, cancel, delete):action>")
def act(key: str, action: str) -> ResponseReturnValue:
    project = site().project
    if action == "delete":
        cast.delete(project, key)
        return redirect(url_for(".listed"), 303)
    if action == "cancel":
        work.cancel(project, job := reading.find_job(project, number_argument("job", 0)))
    elif action == "audit":
        job = work.order_audit(project, key, AuditRequest(force="force" in request.form))
    else:
        job = work.order_suite(
            project, key, SuiteRequest.read({"repeats": request.form.get("repeats", "")}, as_text=True)
        )
    return redirect(url_for(".page", key=key, job=job.id), 303)


@blueprint.route("/persona-editor", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    project, key, form, problem = site().project, request.args.get("id"), request.form, None
    generates = "generate" in request.args
    stored = cast.find(project, key).settings.model_dump() if key else {}
    names = list(dict.fromkeys([*project.host.consistency.cohorts, *(stored.get("cohorts") or ())]))
    values: dict[str, Any] = stored | {"profile": as_text(stored.get("profile"), 2)}
    if request.method == "POST":
        values = {name: form.get(name, "").strip() for name in (Brief if generates else PersonaSettings).model_fields}
        values["cohorts"] = {name: typed for name in names if (typed := form.get(f"cohort {name}", "").strip())}
        try:
            if generates:
                job = work.order_gate(project, Brief.read(values, as_text=True))
                return redirect(url_for(".page", key=job.work["persona"], job=job.id), 303)
            profile = values["profile"] if isinstance(stored.get("profile"), str) else unpacked(values["profile"])
            settings = PersonaSettings.read(values | {"profile": profile}, as_text=True)
            saved = cast.save(project, key or form.get("id", ""), settings, must_be_new=not key)
            return redirect(url_for(".page", key=saved.key), 303)
        except AnnotatorError as error:
            problem = str(error)
    return render_template(
        "personas/editor.html", key=key, generates=generates, values=values, cohorts=names, problem=problem
    ), 400 if problem else 200
