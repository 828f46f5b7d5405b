"""Make a task from a data file."""

import re
import shutil
import threading
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from annotator.actions.opening import ADDED_TASKS, Notify, open_task, validate
from annotator.actions.project import OpenTask, Project
from annotator.actions.team.accounts import needs_password
from annotator.actions.transfer.importing import import_file
from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile, Task
from annotator.files.config.draft import Draft, check_labels
from annotator.files.config.template import config_text
from annotator.files.layout import Wishes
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
    check_labels(draft, upload)
    folder = project.store.path.with_name(ADDED_TASKS)
    with _adding:
        taken = {*tasks.digests_by_name(project.store.db), *(file.stem for file in folder.glob("*"))}
        stem = re.sub(r"\W+", "_", draft.title.lower())[:50].strip("_") or "task"
        name = next(each for each in chain([stem], (f"{stem}_{number}" for number in count(2))) if each not in taken)
        file = replace(upload, path=folder / f"{name}{upload.suffix}")
        folder.mkdir(mode=0o700, exist_ok=True)
        shutil.copyfile(upload.path, file.path)
        try:
            passwords = needs_password(project)
            config, _ = write_config(draft, file, folder / f"{name}.yaml", lambda _: None, passwords=passwords)
        except BadInput as error:
            file.path.unlink()
            raise BadInput(str(error).replace(str(file.path.resolve()), str(upload))) from error
        task = open_task(project, config, [name, *taken], lambda _: None)
    if draft.raters:
        import_file(task, "labels", file, Wishes(roles=dict.fromkeys(draft.raters, "rater")))
    return task
