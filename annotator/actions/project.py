"""The open tasks of one database: what every other action starts from."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, Conflict, NotFound, Unavailable, listed, quoted
from annotator.domain.gold import GoldRule
from annotator.domain.item import Item
from annotator.domain.task import Task
from annotator.store import exemptions, items, served_at
from annotator.store.database import Store


@dataclass(frozen=True, kw_only=True)
class OpenTask:
    config: Task
    project: Project = field(compare=False, repr=False)
    id: int
    criterion_ids: Mapping[str, int]

    @property
    def store(self) -> Store:
        return self.project.store

    @cached_property
    def gold_rules(self) -> dict[int, GoldRule]:
        return {self.id_of(criterion): self.config.gold_rule(criterion) for criterion in self.config.criteria}

    def id_of(self, criterion: Criterion) -> int:
        return self.criterion_ids[criterion.name]

    def criteria_of(self, item: Item) -> list[Criterion]:
        """Those that are asked of the item."""
        exempt = exemptions.exempt_criteria(self.store.db, [item.id])[item.id]
        return [criterion for criterion in self.config.criteria if self.id_of(criterion) not in exempt]

    def asked(self, name: str, item: Item) -> Criterion:
        criterion = self.config.criterion(name)
        if criterion not in self.criteria_of(item):
            raise BadInput(f"{name} is not asked of {quoted(item.key)}. See its only_for.")
        return criterion

    def item(self, key: str, revision: int | None = None) -> Item:
        """`revision` is that of the text which the person has read."""
        item = items.item_by_key(self.store.db, self.id, key)
        if item is None:
            raise NotFound(f"There is no item {quoted(key)} in this task.")
        if revision not in (None, item.revision):
            raise Conflict("This item's text has changed since you opened it. Reload the page and read it again.")
        return item


@dataclass(kw_only=True)
class Project:
    store: Store
    host: Task  # whose settings are the server's own
    key_folders: tuple[Path, ...]  # where the admin key is looked for; it is made in the last
    # Replaced whole when a task is added, since other threads may be going through it.
    tasks: Mapping[str, OpenTask] = field(default_factory=dict)
    changing_tasks: threading.Lock = field(default_factory=threading.Lock)
    # The task that the project was opened on. It needs no name, even once others are made in the browser.
    main_task: str | None = None
    # Wakes this process's worker, if it has one.
    job_queued: threading.Event = field(default_factory=threading.Event)
    stopping: threading.Event = field(default_factory=threading.Event)
    monitors_revision: int = 0  # as far as `tasks` follows them

    @property
    def configured_tasks(self) -> dict[str, OpenTask]:
        """Without those of online judges, evals and personas."""
        return {name: task for name, task in self.tasks.items() if task.config.monitor is None}

    def wait_until(self, is_done: Callable[[], bool]) -> None:
        """It looks less often as time goes on, since many may be waiting."""
        started = time.monotonic()
        while not is_done():
            if self.stopping.wait(min(0.01 + (time.monotonic() - started) / 50, 0.25)):
                raise Unavailable("The server is stopping. The work goes on when it starts again.")

    def serve_at(self, url: str) -> None:
        with self.store.write() as db:
            served_at.note_url(db, url)

    def link(self, path: str) -> str:
        """Only the path, where no server has run yet and there is no public_url."""
        return (self.host.online.public_url or served_at.last_url(self.store.db)) + path

    def task(self, name: str | None = None) -> OpenTask:
        if not self.tasks:
            raise NotFound("There is no task here yet. Make one from a data file with `annotator init FILE`.")
        name = name or self.main_task
        if not name and len(self.configured_tasks) == 1:
            (name,) = self.configured_tasks
        if not name and len(self.tasks) > 1:
            raise BadInput(f"Name the task, with --task or ?task=. There are: {listed(self.tasks)}.")
        if name and name not in self.tasks:
            raise NotFound(f"There is no task {quoted(name)}. Use one of: {listed(self.tasks)}.")
        return self.tasks[name or next(iter(self.tasks))]
