"""Carry out a judging job: call the judge for what is missing, and store each verdict as it arrives."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass

from sqlite_utils import Database

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.judging.jobs import recover_jobs
from annotator.actions.project import OpenTask
from annotator.domain.baseline import Baseline
from annotator.domain.errors import AnnotatorError, WorkFailed
from annotator.domain.item import Item
from annotator.domain.job import Job, JobState
from annotator.domain.rating import Verdict
from annotator.domain.version import Version
from annotator.outbound.model_judge import ModelJudge
from annotator.outbound.providers import connect
from annotator.store import gold, items, jobs, queue, verdicts, versions
from annotator.store.labels import in_batches

_CHECK_SECONDS = 0.5  # for a cancel, while calls are slow
_OTHER_JOB_SECONDS = 0.05
_log = logging.getLogger(__name__)


@dataclass
class Progress:
    total: int = 0
    judged: int = 0
    cached: int = 0
    failed: int = 0


def carry_out(task: OpenTask, job: Job, on_progress: Callable[[Progress], None] = lambda _: None) -> None:
    run = _Run(task, job, on_progress)
    state: JobState = "cancelled"
    problem = None
    try:
        run.judge_everything()
        state = "completed"
    except AnnotatorError as error:
        state, problem = "failed", str(error)
    except Exception:
        _log.exception("Job %s broke", job.id)
        state, problem = "failed", "The run met an internal error. The log has the details."
    finally:
        with task.store.write() as db:
            jobs.release_all_claims(db, job.id)
            if job.kind == "run":
                queue.note_new_verdicts(db, task.id)
            jobs.end_job(db, job.id, state, problem)
    order_queue(task.store, task.id)


class _Run:
    def __init__(self, task: OpenTask, job: Job, on_progress: Callable[[Progress], None]) -> None:
        self.task = task
        self.job = job
        self.progress = Progress()
        self.stop = threading.Event()
        self.first_error: str | None = None
        self._on_progress = on_progress

    def judge_everything(self) -> None:
        with self.task.store.read() as db:
            batches = [_Batch(self, db, name, version_id) for name, version_id in self.job.work["versions"].items()]
        if not self.progress.total:
            raise WorkFailed(
                "There is nothing to judge: no item has a label yet, apart from any few-shot examples. "
                "Label or import some, or judge all items."
            )
        for batch in batches:
            if not self.stop.is_set():
                batch.judge()
        if self.progress.failed and not (self.progress.judged or self.progress.cached):
            raise WorkFailed(f"Every call failed. {self.first_error or 'The report lists the causes.'}")

    def report(self, db: Database) -> None:
        if jobs.record_progress(db, self.job.id, **asdict(self.progress)) == "cancelled":
            self.stop.set()
        self._on_progress(self.progress)


class _Batch:
    """One version's share of a job."""

    def __init__(self, run: _Run, db: Database, criterion: str, version_id: int) -> None:
        self._run = run
        self._criterion_id = run.task.id_of(run.task.config.criterion(criterion))
        self._version = versions.version_by_id(db, version_id)
        self._in_flight: dict[Future[Verdict], Item] = {}
        self._problem: BaseException | None = None
        self._is_current = False
        wanted = self._wanted(db)
        run.progress.total += len(wanted)
        self._waiting = deque(
            item_id for some_ids in in_batches(wanted) for item_id in self._missing(db, list(some_ids))
        )

    def judge(self) -> None:
        run, store = self._run, self._run.task.store
        if not self._waiting:
            with store.write() as db:
                self._become_current(db)
                run.report(db)
            return
        rate, concurrency = _judge_for(run, self._version)
        executor = ThreadPoolExecutor(concurrency, thread_name_prefix="judge")
        finished: set[Future[Verdict]] = set()
        try:
            while True:
                with store.write() as db:
                    self._store(db, finished)
                    claimed = [] if run.stop.is_set() else self._claim(db, concurrency - len(self._in_flight))
                    run.report(db)
                self._in_flight |= {executor.submit(rate, item): item for item in claimed}
                if self._in_flight:
                    finished = wait(self._in_flight, _CHECK_SECONDS, FIRST_COMPLETED).done
                elif self._waiting and not run.stop.is_set():
                    # Another job is making the calls that are left, unless its process has died.
                    finished = set()
                    recover_jobs(store)
                    time.sleep(_OTHER_JOB_SECONDS)
                else:
                    break
        except BaseException:
            run.stop.set()
            raise
        finally:
            executor.shutdown(wait=False)
        if self._problem:
            raise self._problem

    def _wanted(self, db: Database) -> list[int]:
        task, work = self._run.task, self._run.job.work
        if "item_id" in work:
            return [work["item_id"]]
        # What taught the judge does not grade it.
        examples = [items.item_by_key(db, task.id, example.item_key) for example in self._version.recipe.examples]
        taught = {item.id for item in examples if item}
        limit = work["limit"] or None
        with_examples = limit and limit + len(taught)
        if work["all"]:
            found = items.item_ids(db, task.id, with_examples)
        else:
            found = gold.labelled_item_ids(db, self._criterion_id, with_examples)
        return [item_id for item_id in found if item_id not in taught][:limit]

    def _missing(self, db: Database, item_ids: list[int]) -> list[int]:
        known = verdicts.answered(db, self._version.id, item_ids, self._run.job.last_rating_id)
        with_label = sum(known.values())
        self._run.progress.cached += with_label
        self._run.progress.failed += len(known) - with_label
        return [item_id for item_id in item_ids if item_id not in known]

    def _claim(self, db: Database, room: int) -> list[Item]:
        claimed: list[Item] = []
        elsewhere = []
        while self._waiting and len(claimed) < room:
            next_ids = [self._waiting.popleft() for _ in range(min(room - len(claimed), len(self._waiting)))]
            for item_id in self._missing(db, next_ids):
                item = items.item_by_id(db, item_id)
                if item is None:
                    self._run.progress.total -= 1
                elif jobs.claim(db, self._run.job.id, self._version.id, item_id):
                    claimed.append(item)
                else:
                    elsewhere.append(item_id)
        self._waiting.extend(elsewhere)
        return claimed

    def _store(self, db: Database, finished: set[Future[Verdict]]) -> None:
        run = self._run
        jobs.release_claims(db, self._version.id, [self._in_flight[future].id for future in finished])
        rated = []
        for future in finished:
            item = self._in_flight.pop(future)
            if problem := future.exception():
                # Calls in flight are paid for, so they are still awaited and stored.
                self._problem = self._problem or problem
                run.stop.set()
                continue
            verdict = future.result()
            rated.append((item, verdict))
            run.progress.judged += verdict.label is not None
            run.progress.failed += verdict.label is None
            run.first_error = run.first_error or verdict.error
        if rated:
            verdicts.add_verdicts(db, self._criterion_id, self._version.id, rated)
            self._become_current(db)

    def _become_current(self, db: Database) -> None:
        """Not before the first answer: a mistyped model must not empty the report."""
        only_if_none = self._run.job.kind == "verdict"
        if not self._is_current and not (only_if_none and versions.current_version(db, self._criterion_id)):
            versions.make_current(db, self._criterion_id, self._version)
        self._is_current = True


def _judge_for(run: _Run, version: Version) -> tuple[Callable[[Item], Verdict], int]:
    """What rates an item, and how many items it takes at once."""
    recipe = version.recipe
    if recipe.kind == "baseline":
        return Baseline(versions.frozen_training(run.task.store.db, version.id), recipe.fields).rate, 1
    provider = connect(recipe.model, run.task.config.judge.endpoints)
    return ModelJudge(recipe, provider, run.stop).rate, run.job.work.get("concurrency") or provider.concurrency
