"""What a server does unasked: jobs, schedules, deliveries, and deleting old runs."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from annotator.actions.carrying_out import carry_out
from annotator.actions.judging.jobs import recover_jobs, take_queued
from annotator.actions.online.evaluating import order_batches
from annotator.actions.online.ingesting import close_quiet_traces
from annotator.actions.online.pruning import PruneRequest, prune
from annotator.actions.outbox import deliver_to, due_addresses
from annotator.actions.project import OpenTask, Project
from annotator.actions.scheduling import fire_due
from annotator.actions.transfer.rating_intake import finish_interrupted_import
from annotator.domain.errors import Unavailable
from annotator.domain.job import Job, JobKind
from annotator.store import jobs

# Each kind has its own places, so that long runs never keep an annotator's verdict waiting.
_PLACES: dict[JobKind, int] = {"verdict": 4, "run": 4, "evaluate": 8, "persona": 4, "calibration": 2}
_ADDRESSES_AT_ONCE = 16
# Jobs that another process queued, or left behind, are noticed within this time.
_LOOK_SECONDS = 1
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._busy: dict[JobKind, set[int]] = {kind: set() for kind in _PLACES}
        self._unrecorded: list[Job] = []
        self._senders: dict[tuple[str, str], Future[str | None]] = {}
        self._sending = ThreadPoolExecutor(_ADDRESSES_AT_ONCE, thread_name_prefix="outbox")

    def start(self) -> None:
        """Each loop has a thread, so that a slow one holds up no other. They end when the project is stopping."""
        project = self._project
        self._repeat("take up jobs", self._take_jobs, project.job_queued, _LOOK_SECONDS)
        self._repeat("work off the outbox", self._send, None, _LOOK_SECONDS)
        if (days := project.host.online.keep_runs_days) is not None:
            self._repeat("delete old runs", lambda: prune(project, PruneRequest(older_than_days=days)), None, 3_600)

    @property
    def is_idle(self) -> bool:
        return not any(self._busy.values()) and all(sender.done() for sender in list(self._senders.values()))

    def _repeat(self, what: str, step: Callable[[], object], woken: threading.Event | None, seconds: float) -> None:
        def loop() -> None:
            while not self._project.stopping.is_set():
                try:
                    step()
                except Unavailable as error:
                    _log.error("Could not %s. %s", what, error)
                except Exception:
                    _log.exception("Could not %s, and will try again", what)
                (woken or self._project.stopping).wait(seconds)

        threading.Thread(target=loop, name=what, daemon=True).start()

    def _send(self) -> None:
        for address in [address for address, sender in self._senders.items() if sender.done()]:
            self._senders.pop(address).result()
        for address in due_addresses(self._project):
            if address not in self._senders:
                self._senders[address] = self._sending.submit(deliver_to, self._project, *address)

    def _take_jobs(self) -> None:
        self._project.job_queued.clear()
        while self._unrecorded:
            with self._project.store.write() as db:
                jobs.recover_job(db, self._unrecorded[0].id)
            del self._unrecorded[0]
        recover_jobs(self._project.store)
        finish_interrupted_import(self._project.store)
        close_quiet_traces(self._project)
        order_batches(self._project)
        fire_due(self._project)
        for kind, places in _PLACES.items():
            for task, job in take_queued(self._project, kind, places - len(self._busy[kind])):
                self._busy[kind].add(job.id)
                threading.Thread(target=self._work, args=(task, job), name=f"job-{job.id}", daemon=True).start()

    def _work(self, task: OpenTask, job: Job) -> None:
        try:
            carry_out(task, job)
        except Exception as error:
            # Its claims would hold up every later run, so the loop queues it anew once it can write again.
            _log.error("Job %d was broken off, and will be taken up again: %r", job.id, error)
            self._project.stopping.wait(_LOOK_SECONDS)
            self._unrecorded.append(job)
        finally:
            task.store.release()
            self._busy[job.kind].discard(job.id)
            self._project.job_queued.set()
