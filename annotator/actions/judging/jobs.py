"""Follow, cancel and recover jobs."""

from typing import Any

from annotator.actions.judging.spending import spending_of, spent
from annotator.actions.project import OpenTask, Project
from annotator.domain.cost import Usage
from annotator.domain.errors import NotFound
from annotator.domain.job import Job, JobKind
from annotator.domain.task import ANY_OLLAMA_MODEL
from annotator.domain.version import Version
from annotator.store import jobs, versions
from annotator.store.database import Store

_RUNS_LISTED = 50


def order_job(task: OpenTask, kind: JobKind, work: dict[str, Any], *, own: bool, resumable: bool = True) -> Job:
    """Queue it for a server's worker or, with `own`, keep it for this process to carry out."""
    owner = task.store.owners.join() if own else None
    with task.store.write() as db:
        job = jobs.add_job(db, task.id, kind, work, owner, resumable=resumable)
    task.project.job_queued.set()
    return job


def get_job(task: OpenTask, job_id: int) -> Job:
    job = jobs.find_job(task.store.db, job_id) if job_id < 2**63 else None
    if job is None or job.task_id != task.id:
        raise NotFound(f"There is no job {job_id} in this task.")
    return job


def wait_for(task: OpenTask, job: Job) -> Job:
    task.project.wait_until(lambda: get_job(task, job.id).finished)
    return get_job(task, job.id)


def running_by_scheme(task: OpenTask) -> dict[str, Job]:
    unfinished = jobs.unfinished_jobs(task.store.db, "run")
    return {scheme: job for job in unfinished if job.task_id == task.id for scheme in job.work["versions"]}


def latest_runs(task: OpenTask) -> list[Job]:
    recover_jobs(task.store)
    return jobs.latest_runs(task.store.db, task.id, _RUNS_LISTED)


def cancel(task: OpenTask, job: Job) -> Job:
    with task.store.write() as db:
        jobs.end_job(db, job.id, "cancelled")
    return get_job(task, job.id)


def versions_of_job(task: OpenTask, job: Job) -> dict[str, Version]:
    return {name: versions.version_by_id(task.store.db, key) for name, key in job.work.get("versions", {}).items()}


def job_document(task: OpenTask, job: Job) -> dict[str, Any]:
    keys = {name: version.key for name, version in versions_of_job(task, job).items()}
    progress = job.progress
    usage = spending_of(task, ((model, Usage(*counts)) for model, counts in progress.usage.items()))
    document = {
        "job": job.id,
        "state": job.state,
        "trial": bool(job.work.get("scope", {}).get("trial")),
        **{name: getattr(progress, name) for name in ("total", "judged", "cached", "failed", "explained", "seconds")},
        "rate": progress.rate and round(progress.rate, 3),
        "seconds_left": None if job.finished else progress.seconds_left and round(progress.seconds_left, 1),
        "concurrency": progress.concurrency,
        "stall": progress.stall if job.state == "running" else None,
        "prompt_version": keys.get(job.work.get("headline", "")),
        "prompt_version_by_schema": keys,
        "estimated_cost": job.work.get("estimate"),
        "usage": usage.document(),
        "notes": progress.notes,
    }
    if "improve" in job.work:
        document["per_schema"] = progress.outcomes
    if progress.is_over_budget:
        so_far = round(spent(task.store.db, task).known_cost, 6)
        document |= {"cap_usd": task.config.judge.budget.cap, "spent_usd": so_far, "ran": bool(usage.usage.calls)}
    error = "The run was cancelled." if job.state == "cancelled" else job.error
    return document | ({"error": error} if error else {})


def take_queued(project: Project, kind: JobKind, most: int) -> list[tuple[OpenTask, Job]]:
    """Make up to `most` queued jobs of the project's tasks this process's own."""
    store = project.store
    by_id = {task.id: task for task in project.tasks.values()}
    queued = jobs.queued_jobs(store.db, kind, list(by_id), most)
    if reasons := [job for job in queued if kind == "verdict" and job.work["explain"]]:
        room = _room_for_reasons(store, reasons[0].work["model"])
        queued = [job for job in queued if job not in reasons] + reasons[:room]
    if not queued:
        return []
    owner = store.owners.join()
    with store.write() as db:
        return [(by_id[job.task_id], job) for job in queued if jobs.take_job(db, job.id, owner)]


def _room_for_reasons(store: Store, model: str) -> int | None:
    """Scrolling asks for many, each as slow as ten fast verdicts. They wait out a trial, and go singly beside a run.

    On Ollama they always go singly: it answers in turn, so whatever is asked next would wait for all that were sent.
    """
    runs = jobs.unfinished_jobs(store.db, "run")
    if not runs and not model.startswith(ANY_OLLAMA_MODEL):
        return None
    is_fetching = any(
        job.state == "running" and job.work["explain"] for job in jobs.unfinished_jobs(store.db, "verdict")
    )
    return 0 if is_fetching or any(run.work.get("scope", {}).get("trial") for run in runs) else 1


def recover_jobs(store: Store) -> None:
    """Free the work of processes that have died."""
    if jobs.abandoned_jobs(store.db, store.owners.is_alive):
        with store.write() as db:
            for job_id in jobs.abandoned_jobs(db, store.owners.is_alive):
                jobs.recover_job(db, job_id)
