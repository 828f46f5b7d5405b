"""Make a task from a data file."""

import re
import shutil
import threading
from collections import deque
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from annotator.actions.opening import ADDED_TASKS, Notify, open_task, validate
from annotator.actions.project import OpenTask, Project
from annotator.actions.team.accounts import needs_password
from annotator.actions.transfer.importing import import_file
from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile, Task
from annotator.files.config.draft import Draft
from annotator.files.config.template import config_text
from annotator.files.layout import Wishes, find_layout
from annotator.files.ratings import read_ratings
from annotator.store import tasks

_adding = threading.Lock()


def write_config(
    draft: Draft, file: DataFile, target: Path, notify: Notify, *, passwords: bool = True
) -> tuple[Task, int]:
    """The new task and its number of items. Leaves no config behind unless it works."""
    try:
        with target.open("x", encoding="utf-8") as config:
            config.write(config_text(draft, file, target.parent, passwords=passwords))
    except FileExistsError as error:
        raise BadInput(f"{target} exists. Name another file with -o.") from error
    except OSError as error:
        raise BadInput(f"{target} cannot be written: {error.strerror}. Name another file with -o.") from error
    try:
        return validate(target, notify=notify)[0]
    except BaseException:
        target.unlink()
        raise


def add_task(project: Project, draft: Draft, upload: DataFile) -> OpenTask:
    """Serve a new task at once, with any labels that its file holds. Its files are kept beside the database."""
    folder, wishes = project.store.path.with_name(ADDED_TASKS), Wishes(roles=draft.label_roles)
    with _adding:
        taken = {*tasks.identities(project.store.db), *(file.stem for file in folder.glob("*"))}
        stem = re.sub(r"\W+", "_", draft.title.lower())[:50].strip("_") or "task"
        name = next(each for each in chain([stem], (f"{stem}_{number}" for number in count(2))) if each not in taken)
        file, target = replace(upload, path=folder / f"{name}{upload.suffix}"), folder / f"{name}.yaml"
        folder.mkdir(mode=0o700, exist_ok=True)
        shutil.copyfile(upload.path, file.path)
        try:
            config, _ = write_config(draft, file, target, lambda _: None, passwords=needs_password(project))
            # Read once beforehand, so that a wrong cell does not leave a task without its labels.
            if draft.raters and (layout := find_layout(config, "labels", file, wishes, ())):
                deque(read_ratings(config, "labels", file, layout, ()), maxlen=0)
        except BadInput as error:
            file.path.unlink()
            target.unlink(missing_ok=True)
            raise BadInput(str(error).replace(str(file.path.resolve()), str(upload))) from error
        task = open_task(project, config, [name, *taken], lambda _: None)
    try:
        if draft.raters:
            import_file(task, "labels", file, wishes)
    except BadInput as error:
        raise BadInput(
            f"The task is made, but without its labels. Import them once this is put right: {error}"
        ) from error
    return task
