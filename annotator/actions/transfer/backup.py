"""Copy the database while it is in use."""

import os
from pathlib import Path

from annotator.actions.project import Project
from annotator.domain.errors import BadInput
from annotator.files.writing import replacing


def back_up(project: Project, target: Path) -> None:
    """The copy appears whole or not at all, and never takes another file's place."""
    if target.exists():
        raise BadInput(f"{target} exists. Choose another name.")
    with replacing(target) as draft, project.store.owners.importing():
        draft.touch(mode=0o600)
        project.store.copy_to(draft)
        with draft.open("r+b") as file:
            os.fsync(file)
