"""Carry out a job of any kind, and record how it ended."""

import logging
from collections.abc import Callable

from annotator.actions.alignment.calibrating import calibrate
from annotator.actions.annotating.queueing import order_queue
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import judge_everything
from annotator.actions.online.evaluating import evaluate_batch
from annotator.actions.personas.work import carry_out_steps
from annotator.actions.project import OpenTask
from annotator.actions.scheduling import note_job_ended
from annotator.domain.errors import AnnotatorError, Unavailable
from annotator.domain.figures import pace
from annotator.domain.job import Job, JobState, Progress
from annotator.store import jobs, queue

_log = logging.getLogger(__name__)


def carry_out(task: OpenTask, job: Job, on_progress: Callable[[Progress], None] = lambda _: None) -> None:
    run = Run(task, job, on_progress)
    state: JobState = "completed"
    problem = None
    try:
        _do(run)
    except Unavailable:
        # A disk that is full now need not be later, so the job is left for its caller to take up again.
        raise
    except AnnotatorError as error:
        state, problem = "failed", str(error)
    except Exception:
        _log.exception("Job %s broke", job.id)
        state, problem = "failed", "The run met an internal error. The log has the details."
    except KeyboardInterrupt:
        with task.store.write() as db:
            jobs.release_all_claims(db, job.id)
            jobs.end_job(db, job.id, "cancelled")
        raise
    was_cut_short = run.is_cancelled
    with task.store.write() as db:
        run.report(db)
        jobs.release_all_claims(db, job.id)
        if job.kind == "run":
            queue.note_new_verdicts(db, task.id)
        if was_cut_short:
            # One that was cancelled stays so. One whose server is stopping goes on at the next start.
            jobs.recover_job(db, job.id)
        else:
            jobs.end_job(db, job.id, state, problem)
            note_job_ended(db, task.project, job)
    _log.log(
        logging.DEBUG if job.kind in ("verdict", "evaluate") and not (problem or run.progress.failed) else logging.INFO,
        "Job %d (%s, %r) %s: %s. %s",
        *(job.id, job.kind, task.config.name, "was stopped" if was_cut_short else state, pace(run.progress, True)),
        repr(cause) if (cause := problem or run.first_error) else "",
    )
    order_queue(task.store, task.id)


def _do(run: Run) -> None:
    if "improve" in run.job.work:
        # Loaded on use: it needs scikit-learn, which takes a second and 60 MB.
        from annotator.actions.improving.improving import improve_everything

        improve_everything(run)
    elif run.job.kind == "evaluate":
        evaluate_batch(run)
    elif run.job.kind == "persona":
        carry_out_steps(run)
    elif run.job.kind == "calibration":
        calibrate(run)
    else:
        judge_everything(run)
