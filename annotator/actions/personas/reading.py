"""Read personas and their results."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from annotator.actions.alignment.measuring import measure
from annotator.actions.judging.jobs import job_document
from annotator.actions.online.blindness import note_read
from annotator.actions.online.checking import NOT_CHECKED
from annotator.actions.online.tasks import current_versions, task_named
from annotator.actions.personas import cast
from annotator.actions.project import Project
from annotator.domain.calibration import Calibration
from annotator.domain.errors import NotFound
from annotator.domain.figures import rounded
from annotator.domain.job import Job
from annotator.domain.person import Person
from annotator.domain.personas.audit import Audit
from annotator.domain.personas.persona import ATTEMPTS, Persona
from annotator.domain.personas.probe import OUTCOMES
from annotator.domain.personas.suite import Result, Suite
from annotator.domain.stats.alpha import DRAWS
from annotator.domain.stats.proportion import Proportion
from annotator.store import calibrations, jobs, personas

PAGE_SIZE = 50
DAYS = 7
_HISTORY = 20


@dataclass(frozen=True)
class Standing:
    persona: Persona
    audits: list[Audit]  # newest first
    suites: list[Suite]
    suite: Suite | None  # the latest whole one, if it is of the persona as it is today

    @property
    def audit(self) -> Audit | None:
        """The latest, if it is of today's profile."""
        return next(
            (each for each in self.audits[:1] if each.profile_digest == self.persona.settings.profile_digest), None
        )

    @property
    def status(self) -> Literal["passed", "flagged", "error", "unaudited"]:
        if self.audit is None:
            return "unaudited"
        return "error" if self.audit.error else "passed" if self.audit.passed else "flagged"

    def document(self) -> dict[str, Any]:
        return {
            "id": self.persona.key,
            "status": self.status,
            **self.persona.settings.model_dump(),
            "audit": self.audit and self.audit.document(),
            "test_suite": self.suite and self.suite.document(),
            "created_at": self.persona.created_at,
        }


def standing(project: Project, persona: Persona, history: int = _HISTORY, job_id: int | None = None) -> Standing:
    db = project.store.db
    audits, suites = (
        personas.audits_of(db, persona.id, history, job_id),
        personas.suites_of(db, persona.id, history, job_id),
    )
    whole = personas.latest_whole_suite(db, persona.id)
    return Standing(
        persona, audits, suites, whole if whole and whole.conduct_digest == persona.settings.conduct_digest else None
    )


def listed(project: Project, reader: Person | None, before: int | None) -> list[Standing]:
    with project.store.read() as db:
        found = [standing(project, each, 1) for each in personas.latest_personas(db, PAGE_SIZE, before)]
    note_read(project, reader, cast.AUDITS, [each.audit.item_id for each in found if each.audit])
    return found


def suite_results(project: Project, persona: Persona, suite_id: int | None) -> tuple[Suite, list[Result]]:
    """With no id, the latest."""
    for suite in personas.suites_of(project.store.db, persona.id, 1, suite_id=min(suite_id or 0, 2**62)):
        return suite, personas.results_of(project.store.db, suite.id)
    raise NotFound(f"{persona.key} has no such run of the suite.")


def suite_document(project: Project, reader: Person | None, suite: Suite) -> dict[str, Any]:
    results = personas.results_of(project.store.db, suite.id)
    note_read(project, reader, cast.PROBES, (each.item_id for each in results))
    return {**suite.document(), "results": [each.document() for each in results]}


def find_job(project: Project, job_id: int) -> Job:
    job = jobs.find_job(project.store.db, job_id) if job_id < 2**63 else None
    if job is None or job.kind != "persona":
        raise NotFound(f"There is no audit or suite with the job {job_id}.")
    return job


def job_under_way(project: Project, key: str) -> Job | None:
    return next(iter(jobs.unfinished_jobs(project.store.db, "persona", persona=key)), None)


def outcome_document(project: Project, reader: Person | None, job: Job) -> dict[str, Any]:
    """What the job has found so far, beside its state."""
    work, persona = job.work, personas.find_persona(project.store.db, job.work["persona"])
    whole = job_document(cast.persona_tasks(project)[0], job)
    document = {"id": work["persona"]} | {
        name: whole[name] for name in ("job", "state", "seconds", "usage", "notes", "error") if name in whole
    }
    if persona is None:
        return document
    found = standing(project, persona, ATTEMPTS, job.id)
    note_read(project, reader, cast.AUDITS, (each.item_id for each in found.audits))
    audit = found.audits[0].document() if found.audits else None
    suite = suite_document(project, reader, found.suites[0]) if found.suites else None
    if "brief" in work:
        earlier = [each.document() for each in reversed(found.audits[1:])]
        parts = {"attempts": len(found.audits) or 1, "audit": audit, "earlier_audits": earlier, "test_suite": suite}
        return found.document() | parts | document
    return (audit or suite or {}) | document | {"notes": [*document["notes"], *(suite or {}).get("notes", ())]}


def trust(project: Project, task_name: str) -> dict[str, str]:
    """By criterion, how far its judge agrees with people's blind labels."""
    if (task := task_named(project, task_name)) is None:
        return {}
    with project.store.read() as db:
        current = current_versions(db, task)
        found = {
            each.name: measure(db, task, each, current.get(each.name), "blind", draws=DRAWS).agreement
            for each in task.config.criteria
        }
    return {name: agreement.summary if agreement.n else NOT_CHECKED for name, agreement in found.items()}


def last_calibration(project: Project) -> list[Calibration]:
    """Of each dimension of the audit."""
    task = task_named(project, cast.AUDITS)
    ids = task.criterion_ids.values() if task else ()
    return [each for key in ids for each in calibrations.latest(project.store.db, key, 1)]


def summary(project: Project) -> dict[str, Any]:
    """Of today and the six days before it, in UTC."""
    days = [str(datetime.now(UTC).date() - timedelta(back)) for back in reversed(range(DAYS))]
    with project.store.read() as db:
        rows, categories = personas.outcomes_since(db, days[0]), personas.categories_since(db, days[0])

    def figures(day: str | None) -> dict[str, Any]:
        counts: dict[str, Counter[str]] = {"audits": Counter(), "suites": Counter()}
        points = 0.0
        for _, kind, outcome, count, total in (row for row in rows if day in (None, row[0])):
            counts[kind][outcome] += count
            points += total
        audits, suites = counts["audits"], counts["suites"]
        scored = audits["passed"] + audits["failed"]
        return {
            "audits": _rate(audits, ("passed", "failed", "error"), scored)
            | {"mean_score": rounded(points / scored) if scored else None},
            "test_suites": _rate(suites, ("passed", "failed", "incomplete"), suites.total()),
        }

    tests = sum(categories.values(), Counter[str]())
    return {
        "days": DAYS,
        "since": days[0],
        **figures(None),
        "tests": _rate(tests, OUTCOMES, tests.total()),
        "categories": {name: _rate(each, OUTCOMES, each.total()) for name, each in sorted(categories.items())},
        "daily": [{"day": day, **figures(day)} for day in days],
    }


def _rate(counts: Counter[str], outcomes: tuple[str, ...], n: int) -> dict[str, Any]:
    """The first outcome is the one that passes."""
    share = Proportion(counts[outcomes[0]], n).share
    return {"n": n, **{outcome: counts[outcome] for outcome in outcomes}, "pass_rate": rounded(share, 4)}
