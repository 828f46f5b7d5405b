"""Bring the database into line with a task's settings."""

from collections.abc import Callable

from sqlite_utils import Database

from annotator.actions.judging.versions import follow_config
from annotator.actions.project import OpenTask, Project
from annotator.domain.task import Task
from annotator.store import holdout, queue, settling, tasks


def follow_task(
    db: Database, project: Project, config: Task, task_id: int, take_files: Callable[[OpenTask], None] = lambda _: None
) -> OpenTask:
    """`take_files` comes before the judge, whose examples are of the items."""
    ids = {each.name: tasks.find_or_add_criterion(db, task_id, each.name) for each in config.criteria}
    task = OpenTask(config=config, project=project, id=task_id, criterion_ids=ids)
    queue.follow_assignment(db, task_id, config.assignment)
    holdout.set_share(db, task_id, config.holdout)
    if task.gold_rules != tasks.gold_rules(db, task_id):
        tasks.set_gold_rules(db, task_id, task.gold_rules)
        settling.settle_task(db, task_id)
    take_files(task)
    follow_config(db, task)
    return task
