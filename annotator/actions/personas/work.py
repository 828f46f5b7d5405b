"""Order an audit, a suite or the whole gate as a job, and carry it out. After a kill it goes on from the last step."""

import secrets
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from annotator.actions.judging.jobs import order_job
from annotator.actions.judging.run import Run
from annotator.actions.personas import auditing, cast, provoking
from annotator.actions.personas.talking import talk
from annotator.actions.project import OpenTask, Project
from annotator.domain.errors import BadInput, Conflict, WorkFailed, did_you_mean, quoted
from annotator.domain.item import unpacked
from annotator.domain.job import Job
from annotator.domain.online.definition import checked_name
from annotator.domain.personas.audit import Audit
from annotator.domain.personas.persona import ATTEMPTS, Brief, PersonaSettings
from annotator.domain.personas.probe import Probe
from annotator.domain.personas.suite import MOST_REPEATS
from annotator.domain.request import Request
from annotator.store import jobs, personas


class AuditRequest(Request):
    force: bool = False  # ask the judge again about a profile that it has rated


class SuiteRequest(Request):
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] | None = None
    tests: Annotated[list[str], Field(max_length=1_000)] | None = None  # ids or categories


def order_audit(project: Project, key: str, request: AuditRequest, *, own: bool = False) -> Job:
    cast.find(project, key)
    if not project.host.consistency.audits:
        raise Conflict("Audits are turned off. Set consistency.judge.enabled to true in the config.")
    audits, _ = cast.persona_tasks(project)
    cast.speaker(audits, None)
    return order_job(audits, "persona", {"persona": key, "audit": True, "force": request.force}, own=own)


def order_suite(project: Project, key: str, request: SuiteRequest, *, own: bool = False) -> Job:
    probes = _check_suite(project, cast.find(project, key).settings.target, request)
    return order_job(probes, "persona", {"persona": key, "suite": request.model_dump()}, own=own)


def order_gate(project: Project, brief: Brief, *, own: bool = False) -> Job:
    key = checked_name(brief.id or f"persona-{secrets.token_hex(4)}")
    cast.check_free(project, key)
    probes = _check_suite(project, brief.target, SuiteRequest())
    cast.speaker(probes, brief.generator)
    return order_job(probes, "persona", {"persona": key, "brief": brief.model_dump(), "suite": {}}, own=own)


def cancel(project: Project, job: Job) -> None:
    with project.store.write() as db:
        jobs.end_job(db, job.id, "cancelled")


def carry_out_steps(run: Run) -> None:
    project = run.task.project
    work, (audits, probes) = run.job.work, cast.persona_tasks(project)
    key, run.task = work["persona"], audits
    if "brief" in work:
        _generate(project, run, key, Brief.read(work["brief"]))
    persona = cast.find(project, key)
    if "audit" in work and not personas.audits_of(project.store.db, persona.id, 1, run.job.id):
        audit = auditing.audit_profile(run, key, persona.settings, force=work.get("force", False))
        if not (run.progress.judged or audit.error):
            run.note("Neither the profile nor the judge has changed, so it was not asked again.")
        with project.store.write() as db:
            kept = personas.add_audit(db, cast.find(project, key).id, run.job.id, audit)
            auditing.tell_if_failed(db, audits, key, kept)
    for audit in personas.audits_of(project.store.db, persona.id, 1, run.job.id):
        if audit.error:
            raise WorkFailed(f"The audit's judge failed. {audit.error}")
    if "suite" in work and not personas.suites_of(project.store.db, persona.id, 1, run.job.id):
        request, run.task = SuiteRequest.read(work["suite"]), probes
        repeats = request.repeats or project.host.consistency.repeats
        suite, results = provoking.run_suite(run, persona, _chosen(project, request), repeats)
        suite = replace(suite, is_partial=bool(request.tests))
        with project.store.write() as db:
            suite = personas.add_suite(db, cast.find(project, key).id, run.job.id, suite, results)
            provoking.tell_if_failed(db, probes, key, suite, results)
        if suite.pass_rate is None:
            raise WorkFailed(f"No test could run. {results[0].reason}")


def _generate(project: Project, run: Run, key: str, brief: Brief) -> None:
    """Until a profile passes its audit, or the last attempt is delivered as it is."""
    store, job_id = project.store, run.job.id
    known = personas.find_persona(store.db, key)
    if project.host.consistency.audits and cast.speaker(run.task, brief.generator) == cast.speaker(run.task, None):
        run.note("One model wrote this profile and audited it, and models tend to favour their own work.")
    last: Audit | None = next(iter(personas.audits_of(store.db, known.id, 1, job_id)), None) if known else None
    settings = known.settings if known and last else None
    if known and not project.host.consistency.audits:
        return
    if known and not (last and last.profile_digest == known.settings.profile_digest):
        raise Conflict(f"{key} was made or changed meanwhile, so it is left as it is.")
    while last is None or (last.passed is False and (last.attempt or 0) < ATTEMPTS):
        attempt = (last.attempt or 0) + 1 if last else 1
        try:
            settings = _generated(run, brief, settings, last)
        except WorkFailed as error:
            if last is None or run.is_cancelled:
                raise
            with store.write() as db:
                auditing.tell_if_failed(db, run.task, key, last)
            run.note(f"Attempt {attempt} was not made. {error}")
            return
        audit = auditing.audit_profile(run, key, settings) if project.host.consistency.audits else None
        with store.write() as db:
            if personas.find_persona(db, key) != known:
                raise Conflict(f"{key} was made, changed or deleted meanwhile, so this profile is dropped.")
            known = persona = personas.save_persona(db, key, settings)
            if audit is None:
                return
            last = personas.add_audit(db, persona.id, job_id, replace(audit, attempt=attempt))
            if attempt == ATTEMPTS:
                auditing.tell_if_failed(db, run.task, key, last)


def _generated(run: Run, brief: Brief, earlier: PersonaSettings | None, audit: Audit | None) -> PersonaSettings:
    prompt = brief.prompt(earlier.text, audit.complaints) if earlier and audit else brief.prompt()
    ((reply,),) = talk(run, cast.speaker(run.task, brief.generator), [(prompt, ())])
    if reply.error:
        raise WorkFailed(f"The generator gave no profile. {reply.error}")
    try:
        return brief.persona(unpacked(reply.reasoning))
    except BadInput as error:
        raise WorkFailed(f"The generator's answer will not do. {error}") from error


def _check_suite(project: Project, target: str | None, request: SuiteRequest) -> OpenTask:
    """So that no conversation is paid for which could not be judged. Returns the probes' task."""
    _, probes = cast.persona_tasks(project)
    cast.speaker(probes, target)
    if any(probe.expect for probe in _chosen(project, request).values()):
        cast.speaker(probes, None)
    return probes


def _chosen(project: Project, request: SuiteRequest) -> dict[str, Probe]:
    listed, wanted = cast.catalogue(project), set(request.tests or ())
    known = {name for key, each in listed.items() for name in (key, each.probe.category)}
    for name in sorted(wanted - known):
        raise BadInput(f"There is no test or category {quoted(name)}.{did_you_mean(name, known)}")
    chosen = {
        key: each.probe
        for key, each in listed.items()
        if key in wanted or (each.is_active and (not wanted or each.probe.category in wanted))
    }
    if not chosen:
        raise BadInput("Every test is skipped. Take some out of consistency.test_suite.skip.")
    return chosen
