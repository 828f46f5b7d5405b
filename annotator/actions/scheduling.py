"""Fire schedules. A firing moves the timer and queues the jobs in one transaction, so it happens once."""

import secrets
import time
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from annotator.actions import defined
from annotator.actions.alignment.calibrating import find_snapshot
from annotator.actions.notifying import raise_event
from annotator.actions.online.tasks import sync_monitors
from annotator.actions.personas.cast import PROBES
from annotator.actions.project import Project
from annotator.domain.errors import AnnotatorError
from annotator.domain.job import Job, JobKind
from annotator.domain.schedule import Schedule
from annotator.domain.text import timestamp
from annotator.store import jobs, personas, timers


def save_schedule(project: Project, name: str, schedule: Schedule, *, must_be_new: bool = False) -> str:
    if schedule.run == "calibration":
        sync_monitors(project)
        task = project.task(schedule.task)
        find_snapshot(task, schedule.snapshot)
        schedule = schedule.model_copy(update={"task": task.config.name})
    return defined.save(project, name, schedule, must_be_new=must_be_new)


def delete_schedule(project: Project, name: str) -> None:
    defined.delete(project, Schedule, name)
    with project.store.write() as db:
        timers.drop_timer(db, name)


def schedule_documents(project: Project) -> dict[str, dict[str, Any]]:
    known, documents = timers.all_timers(project.store.db), {}
    for name, schedule in defined.all_of(project, Schedule).items():
        timer = known.get(name)
        due = timer.due if timer and timer.times == _times(schedule) else schedule.next_after(time.time())
        documents[name] = {
            "name": name,
            **schedule.model_dump(),
            "when": schedule.in_words,
            "next_at": timestamp(datetime.fromtimestamp(due, UTC)) if schedule.active else None,
            "last_at": timer and timer.fired_at,
            "last_error": timer and timer.error,
            "in_config": name in defined.configured(project.host, Schedule),
        }
    return documents


def fire_due(project: Project) -> None:
    """Times that passed while no server ran make one firing, and those that pass during the last one's work none."""
    now, known = time.time(), timers.all_timers(project.store.db)
    for name, schedule in defined.all_of(project, Schedule).items():
        timer, times = known.get(name), _times(schedule)
        is_set = timer is not None and timer.times == times
        if timer and is_set and (timer.due > now or not schedule.active):
            continue
        with project.store.write() as db:
            if timers.all_timers(db).get(name) == timer:
                timers.set_timer(db, name, times, schedule.next_after(now))
                if is_set:
                    _fire(db, project, name, schedule)


def note_job_ended(db: Database, project: Project, job: Job) -> None:
    if "schedule" in job.work and not jobs.is_at_work(db, job.kind, job.work["schedule"]):
        _note_outcome(db, project, job.work["schedule"], jobs.error_of_firing(db, job))


def _note_outcome(db: Database, project: Project, name: str, error: str | None) -> None:
    """People are told of the first failure, and of the next only after a success."""
    if timers.swap_error(db, name, error) and error:
        raise_event(db, project, "schedule.failed", {"schedule": name, "error": error})


def _times(schedule: Schedule) -> str:
    """With whether it is active, so that times that passed in a pause are not made up for."""
    return f"{schedule.cron} {schedule.timezone} {schedule.active}"


def _fire(db: Database, project: Project, name: str, schedule: Schedule) -> None:
    kind: JobKind = "calibration" if schedule.run == "calibration" else "persona"
    if jobs.is_at_work(db, kind, name):
        return
    timers.note_fired(db, name)
    work: dict[str, Any] = {"schedule": name, "firing": secrets.token_hex(8)}
    try:
        if kind == "calibration":
            jobs.add_job(db, project.task(schedule.task).id, kind, work | {"snapshot": schedule.snapshot})
        for key in personas.all_keys(db) if kind == "persona" else ():
            jobs.add_job(db, project.task(PROBES).id, kind, work | {"persona": key, "suite": {}})
    except AnnotatorError as error:
        _note_outcome(db, project, name, str(error))
