"""Whoever reads a monitor's rating of an item cannot label that item blind any more, so each reading is noted."""

from collections.abc import Iterable

from annotator.actions.alignment.reviewing import note_seen
from annotator.actions.online.tasks import task_named
from annotator.actions.project import Project
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import Monitor
from annotator.domain.person import Person
from annotator.store import items
from annotator.store.online import evaluations, monitors, runs


def note_read(project: Project, reader: Person | None, task_name: str, item_ids: Iterable[int | None]) -> None:
    if reader and (task := task_named(project, task_name)):
        shown = filter(None, (items.item_by_id(task.store.db, key) for key in set(item_ids) if key))
        note_seen(task, reader, [(item, key) for item in shown for key in task.criterion_ids.values()])


def note_evaluations_read(
    project: Project, reader: Person | None, monitor: Monitor, shown: Iterable[Evaluation]
) -> None:
    note_read(project, reader, monitor.task_name, (each.item_id for each in shown if each.ratings))


def note_run_read(project: Project, reader: Person | None, judge: str, run_key: str) -> None:
    """Either may have been deleted since."""
    db = project.store.db
    if (monitor := monitors.find_monitor(db, "judge", judge)) and (run := runs.runs_by_key(db, [run_key]).get(run_key)):
        own = (each for each in evaluations.of_runs(db, [run.id]) if each.monitor_id == monitor.id)
        note_evaluations_read(project, reader, monitor, own)
