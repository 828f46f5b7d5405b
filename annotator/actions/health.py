"""Whether the server can work, and its state in numbers."""

import shutil

from annotator.actions.project import Project
from annotator.domain.errors import Unavailable
from annotator.store import census, verdicts

_LEAST_FREE_BYTES = 10_000_000


def check_health(project: Project) -> None:
    if project.stopping.is_set():
        raise Unavailable("The server is stopping.")
    if shutil.disk_usage(project.store.path.parent).free < _LEAST_FREE_BYTES:
        raise Unavailable("The server's disk is full.")
    with project.store.read() as db:
        verdicts.last_rating_id(db)


def figures(project: Project) -> dict[str, list[tuple[list[str], float]]]:
    with project.store.read() as db:
        return census.census(db)
