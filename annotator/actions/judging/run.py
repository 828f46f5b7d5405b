"""A job while it is being carried out."""

import threading
import time
from collections.abc import Callable

from sqlite_utils import Database

from annotator.actions.judging.scope import Scope
from annotator.actions.project import OpenTask
from annotator.domain.cost import Allowance, Usage
from annotator.domain.job import Job, Progress
from annotator.domain.rating import Verdict
from annotator.store import jobs, versions


class Run:
    def __init__(self, task: OpenTask, job: Job, on_progress: Callable[[Progress], None]) -> None:
        self.task = task
        self.job = job
        # What a job spent before its server was killed is still its own.
        self.progress = Progress(usage=job.progress.usage)
        self.is_cancelled = False  # or its server is stopping
        self.allowance = Allowance()
        self.first_error: str | None = None
        self._on_progress = on_progress
        self._started = time.monotonic()
        self._made_current: set[str] = set()
        self._spending = threading.Lock()

    def report(self, db: Database) -> None:
        self.progress.seconds = round(time.monotonic() - self._started, 3)
        is_called_off = jobs.record_progress(db, self.job.id, self.progress) == "cancelled"
        self.is_cancelled = is_called_off or self.task.project.stopping.is_set()
        self._on_progress(self.progress)

    def count(self, verdict: Verdict) -> None:
        self.progress.judged += verdict.label is not None
        self.progress.failed += verdict.label is None
        self.first_error = self.first_error or verdict.error

    def spend(self, model: str, usage: Usage) -> None:
        with self._spending:
            self.progress.usage[model] = list(Usage(*self.progress.usage.get(model, ())).plus(usage))

    def note(self, text: str) -> None:
        if text not in self.progress.notes:
            self.progress.notes.append(text)

    def make_current(self, db: Database, scheme: str) -> None:
        """The job's version of it. Call once there is an answer: a mistyped model must not empty the report."""
        if scheme in self._made_current or "scope" not in self.job.work:
            return
        criterion_id, scope = self.task.criterion_ids[scheme], Scope(**self.job.work["scope"])
        if not scope.is_a_look or (scope.item_id is not None and not versions.current_version(db, criterion_id)):
            versions.make_current(db, criterion_id, versions.version_by_id(db, self.job.work["versions"][scheme]))
        self._made_current.add(scheme)
