"""Draw past runs for people to label, once a monitor's check rate has been raised."""

from itertools import count

from annotator.actions.online.tasks import task_of
from annotator.actions.project import Project
from annotator.domain.assignment import AT_RANDOM
from annotator.domain.online.monitor import Monitor
from annotator.store import items, queue
from annotator.store.database import in_turns
from annotator.store.online import evaluations, monitors

_RUNS_AT_ONCE = 2_000


def draw_past_runs(project: Project, monitor: Monitor) -> None:
    """By the lot that each has always had, so the sample is the one that this rate would have drawn from the start."""
    store, before = project.store, None
    if (task := task_of(project, monitor)) is None:
        return
    after_item = monitors.last_unnoted_item(store.db, monitor.id)
    for _ in in_turns(count()):
        if not (found := evaluations.unchecked(store.db, monitor.id, after_item, _RUNS_AT_ONCE, before)):
            return
        before = found[-1][0]
        drawn = [(evaluation_id, item_id) for evaluation_id, item_id, key in found if monitor.is_checked(key)]
        with store.write() as db:
            for evaluation_id, item_id in drawn:
                if item := items.item_by_id(db, item_id):
                    evaluations.mark_checked(db, evaluation_id)
                    queue.offer(db, task.id, item, AT_RANDOM, first=False)
