"""Open tasks: read their configs, and bring the database into line with them and their data files."""

import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from sqlite_utils import Database

from annotator.actions.judging.versions import follow_config
from annotator.actions.project import OpenTask, Project
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.task import Task
from annotator.domain.text import counted
from annotator.files.config.load import load_tasks
from annotator.files.items import fingerprint, read_items
from annotator.outbound.providers import find_connection
from annotator.store import item_intake, labels, tasks, verdicts
from annotator.store.database import Store

Notify = Callable[[str], None]


def open_project(
    path: Path, *, data_dir: Path | None = None, only: str | None = None, notify: Notify = lambda _: None
) -> Project:
    configs = _load(path, notify)
    folder = data_dir or _shared_output_folder(path, configs)
    store = Store(folder)
    job_queued = threading.Event()
    names = [config.name for config in configs]
    opened = {config.name: _open_task(store, config, names, job_queued, notify) for config in _picked(configs, only)}
    key_folders = (configs[0].folder, data_dir) if data_dir else (configs[0].folder,)
    return Project(store=store, tasks=opened, key_folders=key_folders, job_queued=job_queued)


def validate(path: Path, *, only: str | None = None, notify: Notify) -> list[tuple[Task, int]]:
    """Each task and its number of items. Writes nothing."""
    checked = []
    for config in _picked(_load(path, notify), only):
        # An unnamed database is a temporary one.
        with Database("") as db, db.atomic():
            checked.append((config, item_intake.stage_items(db, read_items(config, config.data_files))))
        if config.judge.asks_a_model:
            try:
                find_connection(config.judge.model, config.judge.endpoints)
            except BadInput as error:
                notify(f"{config.name}: labelling works, but the judge cannot run yet. {error}")
    return checked


def _load(path: Path, notify: Notify) -> list[Task]:
    warnings: list[str] = []
    try:
        return load_tasks(path, warnings)
    finally:
        # A misspelt key is often the cause of the error that follows.
        for warning in warnings:
            notify(warning)


def _picked(configs: Sequence[Task], name: str | None) -> list[Task]:
    picked = [config for config in configs if name in (None, config.name)]
    if not picked:
        raise NotFound(f"There is no task {quoted(name)}. Use one of: {listed(config.name for config in configs)}.")
    return picked


def _shared_output_folder(path: Path, configs: Sequence[Task]) -> Path:
    folders = {config.output_folder.resolve() for config in configs}
    if len(folders) > 1:
        raise BadInput(
            f"The tasks in {path} name different output folders. Say where to keep their state with --data-dir."
        )
    return folders.pop()


def _open_task(
    store: Store, config: Task, names: Collection[str], job_queued: threading.Event, notify: Notify
) -> OpenTask:
    files = fingerprint(config)
    known_id = tasks.find_task(store.db, config.name, config.title, names)
    files_changed = known_id is None or files is None or files != tasks.files_digest(store.db, known_id)
    if files_changed:
        with store.read() as db:
            item_intake.stage_items(db, read_items(config, config.data_files))
    with store.write() as db:
        task_id = tasks.save_task(db, config.name, config.title, names)
        ids = {
            criterion.name: tasks.find_or_add_criterion(db, task_id, criterion.name) for criterion in config.criteria
        }
        task = OpenTask(config=config, store=store, id=task_id, criterion_ids=ids, job_queued=job_queued)
        rules = {task.id_of(criterion): config.gold_rule(criterion) for criterion in config.criteria}
        if rules != tasks.gold_rules(db, task_id):
            tasks.set_gold_rules(db, task_id, rules)
            labels.settle_labels(db, task_id, labels.visited_item_ids(db, task_id))
        if files_changed:
            _take_items(db, task, notify)
            tasks.record_files(db, task_id, files, config.fields)
        follow_config(db, task)
    if known_id is None and (others := [name for name in tasks.task_names(store.db) if name not in names]):
        notify(
            f"{config.name} is a new task in {store.path}, which also holds {listed(others)}. "
            "If it is one of those renamed, give its file the earlier name again."
        )
    return task


def _take_items(db: Database, task: OpenTask, notify: Notify) -> None:
    intake = item_intake.take_staged_items(db, task.id, tasks.shown_fields(db, task.id))
    affected = sorted({*intake.changed, *intake.removed, *intake.returned})
    labels.settle_labels(db, task.id, affected)
    verdicts.settle_verdicts(db, affected)
    if intake.changed:
        notify(
            f"The text of {counted(len(intake.changed), 'item')} has changed. Ratings of the earlier text are kept, "
            "but count as stale. If the change is cosmetic, `annotator keep-labels` lets the labels stand."
        )
    if intake.removed:
        notify(
            f"The data files no longer hold {counted(len(intake.removed), 'item')}. "
            "Their ratings are kept, and count again if they come back."
        )
