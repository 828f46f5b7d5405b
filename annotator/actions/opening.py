"""Open tasks: read their configs, and bring the database into line with them and their data files."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from sqlite_utils import Database

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.online.defining import follow_configured
from annotator.actions.project import OpenTask, Project
from annotator.actions.task_state import follow_task
from annotator.actions.transfer.item_intake import take_items
from annotator.actions.transfer.rating_intake import finish_interrupted_import
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.online.monitor import Kind
from annotator.domain.online.settings import OnlineSettings
from annotator.domain.task import Task, model_name
from annotator.domain.text import counted, digest
from annotator.files.config.load import blank_task, load_tasks, neighbours
from annotator.files.items import fingerprint, read_items
from annotator.files.text_file import encoding_note
from annotator.outbound.providers import find_connection
from annotator.store import exemptions, item_intake, labels, tasks
from annotator.store.database import FILE_NAME, Store

Notify = Callable[[str], None]
# In the state's folder: the tasks made in the browser, with their data files.
ADDED_TASKS = "tasks"
_reopening = threading.Lock()


def open_project(
    path: Path,
    *,
    data_dir: Path | None = None,
    only: str | None = None,
    notify: Notify = lambda _: None,
    may_be_empty: bool = False,
) -> Project:
    own = _load(path, notify)
    folder = data_dir or _shared_output_folder(path, own)
    added = folder / ADDED_TASKS
    configs = [*own, *(_load(added, notify) if added.is_dir() and added.resolve() != path.resolve() else ())]
    names = [config.name for config in configs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"{path} and {added} both have a task called {twice[0]}. Rename the file of the newer one.")
    of_a_monitor = bool(only and only.startswith(tuple(f"{kind}:" for kind in get_args(Kind))) and only not in names)
    # A folder with state but no task is that of a server for agents or personas alone.
    may_be_empty = may_be_empty or (folder / FILE_NAME).exists()
    is_empty = of_a_monitor or (may_be_empty and not configs and not only)
    picked = [] if is_empty else _picked(path, configs, only)
    task_folder = own[0].folder if own else path
    project = Project(
        store=Store(folder),
        host=_host(own) if own else blank_task(path),
        key_folders=(task_folder, data_dir) if data_dir else (task_folder,),
        main_task=only or (own[0].name if len(own) == 1 else None),
    )
    finish_interrupted_import(project.store)
    for config in picked:
        open_task(project, config, names, notify)
    follow_configured(project)
    return project


def validate(path: Path, *, only: str | None = None, notify: Notify) -> list[tuple[Task, int]]:
    """Each task and its number of items. Writes nothing."""
    checked = []
    for config in _picked(path, _load(path, notify), only):
        # An unnamed database is a temporary one.
        with Database("") as db, db.atomic():
            checked.append((config, _stage_files(db, config, notify)))
        if config.judge.asks_a_model:
            try:
                find_connection(config.judge.model, config.judge.endpoints)
            except BadInput as error:
                notify(f"{config.name}: labelling works, but the judge cannot run yet. {error}")
        for name, judge in config.online.judges.items():
            try:
                find_connection(model_name(judge.model or "") or config.judge.model, config.judge.endpoints)
            except BadInput as error:
                notify(f"The online judge {name} cannot run yet. {error}")
        for webhook in config.online.webhooks:
            if problem := webhook.problem:
                notify(problem)
    return checked


def open_task(project: Project, config: Task, names: Collection[str], notify: Notify) -> OpenTask:
    """`names` are those of all the project's tasks."""
    store = project.store
    files = fingerprint(config)
    stored, beside = tasks.identities(store.db), neighbours(config)
    # A copy of a config, with its title, its data and its questions, is the same task.
    identity = digest([files, [(criterion.name, criterion.question) for criterion in config.criteria]])
    names = {*names, *(name for name in beside if stored.get(name) != identity)}
    known_id = tasks.find_task(store.db, config.name, config.title, names)
    files_changed = known_id is None or files is None or files != tasks.files_digest(store.db, known_id)
    if files_changed:
        with store.read() as db:
            _stage_files(db, config, notify)
    with store.write() as db:
        task_id = tasks.save_task(db, config.name, config.title, identity, names)

        def take_files(task: OpenTask) -> None:
            if files_changed:
                for note in take_items(db, task, are_the_files=True).notes:
                    notify(note)
                tasks.record_files(db, task_id, files, config.fields)

        task = follow_task(db, project, config, task_id, take_files)
    order_queue(store, task_id)
    if known_id is None and (others := [name for name in stored if name not in names | beside and ":" not in name]):
        notify(
            f"{config.name} is a new task in {store.path}, which also holds {listed(others)}. "
            "If it is one of those renamed, give its file the earlier name again."
        )
    _tell_what_does_not_count(task, notify)
    with project.changing_tasks:
        project.tasks = {**project.tasks, config.name: task}
    return task


def up_to_date(project: Project, task: OpenTask) -> OpenTask:
    """For a server. A command may have worked out gold afresh by a newer config, which it must then read too."""
    if task.config.monitor or task.gold_rules == tasks.gold_rules(project.store.db, task.id):
        return task
    with _reopening:
        if project.tasks[task.config.name] is not task:
            return project.tasks[task.config.name]
        (config,) = load_tasks(task.config.path, [])
        return open_task(project, config, project.tasks, lambda _: None)


def _host(configs: Sequence[Task]) -> Task:
    """The first, with the providers, definitions and notifications of all. Where two differ, the earlier counts."""
    host = configs[0]
    for config in configs[1:]:
        judge, online, more = host.judge, host.online, config.online
        host = replace(
            host,
            judge=replace(
                judge, model=judge.model or config.judge.model, endpoints={**config.judge.endpoints, **judge.endpoints}
            ),
            online=OnlineSettings(
                scorecards={**more.scorecards, **online.scorecards},
                judges={**more.judges, **online.judges},
                schedules={**more.schedules, **online.schedules},
                webhooks=tuple({each.url: each for each in (*more.webhooks, *online.webhooks)}.values()),
                keep_runs_days=online.keep_runs_days or more.keep_runs_days,
                smtp=online.smtp or more.smtp,
                public_url=online.public_url or more.public_url,
            ),
            consistency=host.consistency if host.consistency.is_set else config.consistency,
        )
    return host


def _load(path: Path, notify: Notify) -> list[Task]:
    warnings: list[str] = []
    try:
        return load_tasks(path, warnings)
    finally:
        # A misspelt key is often the cause of the error that follows.
        for warning in warnings:
            notify(warning)


def _picked(path: Path, configs: Sequence[Task], name: str | None) -> list[Task]:
    if not configs:
        raise BadInput(
            f"{path} holds no task. Give a task's .yaml file, or make one with `annotator init FILE`. "
            "For agents or personas alone, run `annotator start` on it first."
        )
    picked = [config for config in configs if name in (None, config.name)]
    if not picked:
        raise NotFound(f"There is no task {quoted(name)}. Use one of: {listed(config.name for config in configs)}.")
    return picked


def _shared_output_folder(path: Path, configs: Sequence[Task]) -> Path:
    folders = {config.output_folder.resolve() for config in configs} or {(path / "annotation_output").resolve()}
    if len(folders) > 1:
        raise BadInput(
            f"The tasks in {path} name different output folders. Say where to keep their state with --data-dir."
        )
    return folders.pop()


def _stage_files(db: Database, config: Task, notify: Notify) -> int:
    count = item_intake.stage_items(
        db, read_items(config, config.data_files), config.fields if config.merges_repeats else ()
    )
    for note in filter(None, map(encoding_note, config.data_files)):
        notify(note)
    return count


def _tell_what_does_not_count(task: OpenTask, notify: Notify) -> None:
    db = task.store.db
    for criterion in task.config.criteria:
        if criterion.only_for and not exemptions.asked_count(db, task.id_of(criterion)):
            notify(f"{criterion.name} is asked of no item. Check the fields and values in its only_for.")
        for label, count in labels.labels_outside(db, task.id_of(criterion), criterion.answers).items():
            notify(
                f"{criterion.name} has {counted(count, 'answer')} of {quoted(label)}, which is not among its labels "
                "now. They are kept, and count again once `annotator rename-label` has mapped them to one that is."
            )
    if schemes := labels.labelled_criteria_outside(db, task.id):
        notify(f"The config no longer has {listed(schemes)}. Its labels are kept, and come back with its name.")
