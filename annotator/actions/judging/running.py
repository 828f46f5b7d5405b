"""Carry out a judging job."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.judging.questions import Asker, ReasonAsker, VerdictAsker, keep_verdicts, unanswered
from annotator.actions.judging.run import Run
from annotator.actions.judging.scope import Scope, outstanding
from annotator.actions.project import OpenTask
from annotator.domain.baseline import Baseline
from annotator.domain.concurrency import MOST_CONCURRENCY
from annotator.domain.errors import AnnotatorError, WorkFailed
from annotator.domain.job import Job, JobState, Progress
from annotator.domain.rating import item_of, slot_of
from annotator.domain.version import Version
from annotator.store import comparisons, items, jobs, queue, versions

_BASELINE_ITEMS_AT_ONCE = 100
_log = logging.getLogger(__name__)


def carry_out(task: OpenTask, job: Job, on_progress: Callable[[Progress], None] = lambda _: None) -> None:
    run = Run(task, job, on_progress)
    state: JobState = "cancelled"
    problem = None
    try:
        _do(run)
        state = "completed"
    except AnnotatorError as error:
        state, problem = "failed", str(error)
    except Exception:
        _log.exception("Job %s broke", job.id)
        state, problem = "failed", "The run met an internal error. The log has the details."
    finally:
        with task.store.write() as db:
            run.report(db)
            jobs.release_all_claims(db, job.id)
            if job.kind == "run":
                queue.note_new_verdicts(db, task.id)
            jobs.end_job(db, job.id, state, problem)
    order_queue(task.store, task.id)


def _do(run: Run) -> None:
    task, work, progress = run.task, run.job.work, run.progress
    scope = Scope(**work["scope"])
    with task.store.read() as db:
        planned = [versions.version_by_id(db, version_id) for version_id in work["versions"].values()]
        batches = [
            (each, outstanding(db, task, each.recipe, each.id, scope, run.job.last_rating_id)) for each in planned
        ]
    progress.cached, progress.failed = sum(left.cached for _, left in batches), sum(left.failed for _, left in batches)
    progress.total = progress.done + sum(len(left.slots) for _, left in batches)
    if not progress.total and not scope.only_failed:
        raise WorkFailed(
            "There is nothing to judge: no item has a label yet, apart from any few-shot examples. "
            "Label or import some, or judge all items."
        )
    for version, left in batches:
        if left.cached and not run.is_cancelled:
            with task.store.write() as db:
                run.make_current(db, version)
        if version.recipe.kind == "baseline":
            _rate_with_baseline(run, version, left.slots)
        else:
            _ask(run, VerdictAsker(run, version), left.slots)
    if progress.failed and not (progress.judged or progress.cached):
        raise WorkFailed(f"Every call failed. {run.first_error or 'The report lists the causes.'}")
    for version in planned:
        if work.get("explain") and version.recipe.is_fast:
            item_ids = [scope.item_id] if scope.item_id else comparisons.disagreeing_item_ids(task.store.db, version.id)
            progress.total += len(item_ids)
            _ask(run, ReasonAsker(run, version), [slot_of(item_id, "original") for item_id in item_ids])


def _ask(run: Run, asker: Asker, slots: Sequence[int]) -> None:
    if not slots or run.is_cancelled:
        return
    # Loaded on use, so that a server that only takes labels does without an HTTP client.
    from annotator.actions.judging.dispatch import Dispatcher

    executor = ThreadPoolExecutor(MOST_CONCURRENCY, thread_name_prefix="judge")
    try:
        Dispatcher(run, asker, slots, executor).ask_everything()
    finally:
        executor.shutdown(wait=False)


def _rate_with_baseline(run: Run, version: Version, slots: Sequence[int]) -> None:
    store = run.task.store
    baseline = Baseline(versions.frozen_training(store.db, version.id), version.recipe.fields)
    for start in range(0, len(slots), _BASELINE_ITEMS_AT_ONCE):
        if run.is_cancelled:
            return
        some = slots[start : start + _BASELINE_ITEMS_AT_ONCE]
        found = {slot: items.item_by_id(store.db, item_of(slot)) for slot in some}
        rated = {slot: (item, baseline.rate(item)) for slot, item in found.items() if item}
        with store.write() as db:
            keep_verdicts(db, run, version, [rated[slot] for slot in unanswered(db, run, version, list(rated))])
            run.report(db)
