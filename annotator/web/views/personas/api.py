"""The routes under /v1 that keep, audit and test personas."""

from collections.abc import Callable

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from annotator.actions import defined
from annotator.actions.judging import jobs
from annotator.actions.online.blindness import note_read
from annotator.actions.personas import cast, reading, work
from annotator.actions.personas.work import AuditRequest, SuiteRequest
from annotator.domain.job import Job
from annotator.domain.personas.persona import Brief, PersonaSettings
from annotator.domain.personas.probe import Probe
from annotator.web.context import long_wait, number_argument, posted, signed_in, site, waits
from annotator.web.guards import open_to
from annotator.web.openapi import described
from annotator.web.views.runs import status_of

blueprint = Blueprint("personas_api", __name__, url_prefix="/v1")


@blueprint.get("/personas")
@open_to("researcher")
@described("The latest personas, 50 at a time.", arguments="before")
def listed() -> ResponseReturnValue:
    found = reading.listed(site().project, signed_in(), number_argument("before", 0))
    onward = url_for(".listed", before=found[-1].persona.id) if len(found) == reading.PAGE_SIZE else None
    return {"personas": [each.document() for each in found], "next": onward}


@blueprint.get("/personas/<key>")
@open_to("researcher")
@described("A persona, with its latest audit and suite.")
def show(key: str) -> ResponseReturnValue:
    project = site().project
    found = reading.standing(project, cast.find(project, key), 1)
    note_read(project, signed_in(), cast.AUDITS, [each.item_id for each in found.audits])
    return found.document()


@blueprint.put("/personas/<key>")
@described("Add or replace a persona.", PersonaSettings)
def save(key: str) -> ResponseReturnValue:
    settings = posted(PersonaSettings, ignoring=("id", "status", "audit", "test_suite", "created_at"))
    return show(cast.save(site().project, key, settings).key)


@blueprint.delete("/personas/<key>")
@described("Delete a persona, with its audits and suites.")
def delete(key: str) -> ResponseReturnValue:
    cast.delete(site().project, key)
    return {"deleted": key}


@blueprint.post("/personas")
@described("Generate a persona from a brief, audit it, try up to twice more, and test it.", Brief, arguments="wait")
def generate() -> ResponseReturnValue:
    return _when_done(lambda: work.order_gate(site().project, posted(Brief)))


@blueprint.post("/personas/<key>/audit")
@described("Audit a persona's profile.", AuditRequest, arguments="wait")
def audit(key: str) -> ResponseReturnValue:
    return _when_done(lambda: work.order_audit(site().project, key, posted(AuditRequest)))


@blueprint.post("/personas/<key>/test-suite")
@described("Put a persona through the provocation suite.", SuiteRequest, arguments="wait")
def test(key: str) -> ResponseReturnValue:
    return _when_done(lambda: work.order_suite(site().project, key, posted(SuiteRequest)))


@blueprint.get("/personas/<key>/test-suite")
@open_to("researcher")
@described("The latest suite's results and transcripts, or those of `?id=`.", arguments="id")
def suite(key: str) -> ResponseReturnValue:
    project = site().project
    found, _ = reading.suite_results(project, cast.find(project, key), number_argument("id", 0))
    return reading.suite_document(project, signed_in(), found)


@blueprint.get("/jobs/<int:job_id>")
@open_to("researcher")
@described("An audit, suite or gate that was not waited for.")
def job(job_id: int) -> ResponseReturnValue:
    project = site().project
    return reading.outcome_document(project, signed_in(), reading.find_job(project, job_id))


@blueprint.post("/jobs/<int:job_id>/cancel")
@described("Stop an audit, suite or gate.")
def cancel(job_id: int) -> ResponseReturnValue:
    work.cancel(site().project, reading.find_job(site().project, job_id))
    return job(job_id)


@blueprint.get("/audits/test-catalog")
@open_to("researcher")
@described("The tests that a suite runs.")
def catalogue() -> ResponseReturnValue:
    found = cast.catalogue(site().project)
    tests = [
        {"id": key, **each.probe.model_dump(), "source": each.source} for key, each in found.items() if each.is_active
    ]
    return {"tests": tests, "skipped": [key for key, each in found.items() if not each.is_active]}


@blueprint.put("/audits/test-catalog/<name>")
@described("Add or replace a custom test.", Probe)
def save_test(name: str) -> ResponseReturnValue:
    probe = posted(Probe, ignoring=("id", "source"))
    return {"id": defined.save(site().project, name, probe), **probe.model_dump(), "source": "custom"}


@blueprint.delete("/audits/test-catalog/<name>")
@described("Delete a custom test.")
def delete_test(name: str) -> ResponseReturnValue:
    defined.delete(site().project, Probe, name)
    return {"deleted": name}


@blueprint.get("/audits/summary")
@open_to("researcher")
@described("Pass rates over seven days, and how far their judges agree with people.")
def summary() -> ResponseReturnValue:
    project = site().project
    trust = {"audit": reading.trust(project, cast.AUDITS), "test_suite": reading.trust(project, cast.PROBES)}
    return reading.summary(project) | {"trust": trust}


def _when_done(order: Callable[[], Job]) -> ResponseReturnValue:
    project, is_waited_for = site().project, waits()
    ordered = order()
    if not is_waited_for:
        url = url_for(".job", job_id=ordered.id)
        return (
            {"id": ordered.work["persona"], "job": ordered.id, "state": ordered.state, "url": url},
            202,
            {"Location": url},
        )
    with long_wait():
        finished = jobs.wait_for(cast.task_of_job(project, ordered), ordered)
    return reading.outcome_document(project, signed_in(), finished), status_of(finished)
