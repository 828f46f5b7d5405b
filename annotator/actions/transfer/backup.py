"""Copy the database while it is in use."""

import os
from pathlib import Path

from annotator.actions.project import Project
from annotator.domain.errors import BadInput


def back_up(project: Project, target: Path) -> None:
    """The copy appears whole or not at all, and never takes another file's place."""
    if target.exists():
        raise BadInput(f"{target} exists. Choose another name.")
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        try:
            draft.touch(mode=0o600)
            with project.store.owners.importing():
                project.store.copy_to(draft)
            with draft.open("r+b") as file:
                os.fsync(file)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{target} cannot be written: {error.strerror}. Choose another place.") from error
