"""Whoever reads a monitor's rating of an item cannot label that item blind any more, so each reading is noted."""

from collections.abc import Iterable

from annotator.actions.alignment.reviewing import note_seen
from annotator.actions.online.tasks import sync_monitors
from annotator.actions.project import Project
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import Monitor
from annotator.domain.person import Person
from annotator.store import items


def note_read(project: Project, reader: Person | None, task_name: str, item_ids: Iterable[int | None]) -> None:
    sync_monitors(project)
    if reader and (task := project.tasks.get(task_name)):
        shown = filter(None, (items.item_by_id(task.store.db, key) for key in set(item_ids) if key))
        note_seen(task, reader, [(item, key) for item in shown for key in task.criterion_ids.values()])


def note_evaluations_read(
    project: Project, reader: Person | None, monitor: Monitor, shown: Iterable[Evaluation]
) -> None:
    note_read(project, reader, monitor.task_name, (each.item_id for each in shown if each.ratings))
