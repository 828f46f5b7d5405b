"""Work through a monitor's queue, a batch to a job, with the same engine as any other run of a judge."""

from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from annotator.actions.judging.run import Run
from annotator.actions.online.alerts import watch_average
from annotator.actions.online.asking import judge_on_card, one_by_one
from annotator.actions.online.tasks import sync_monitors
from annotator.actions.project import OpenTask, Project
from annotator.domain.assignment import AT_RANDOM, TRIAGE
from annotator.domain.errors import Unavailable
from annotator.domain.gold import standing_labels
from annotator.domain.item import Item
from annotator.domain.job import Job
from annotator.domain.online.evaluation import Evaluation, rating_of, ratings_from, way_of_judging
from annotator.domain.online.monitor import Monitor
from annotator.domain.online.run import without_events
from annotator.domain.version import Version
from annotator.store import gold, items, jobs, labels, queue, verdicts
from annotator.store.online import evaluations, monitors, runs

# A batch's scores show when it ends, so it is sized to take about this long.
_BATCH_SECONDS = 5
_FIRST_BATCH, _LARGEST_BATCH = 8, 500


def order_batches(project: Project, *, own: bool = False) -> list[tuple[OpenTask, Job]]:
    """A job for each monitor that has evaluations queued, and none under way."""
    sync_monitors(project)
    store, ordered = project.store, []
    waiting = evaluations.monitors_with_work(store.db)
    busy = {job.task_id for job in jobs.unfinished_jobs(store.db, "evaluate")}
    for task in project.tasks.values():
        if task.config.monitor and task.config.monitor.id in waiting and task.id not in busy:
            owner = store.owners.join() if own else None
            with store.write() as db:
                if all(job.task_id != task.id for job in jobs.unfinished_jobs(db, "evaluate")):
                    work = {"size": _size_after(jobs.pop_finished(db, task.id, "evaluate"))}
                    ordered.append((task, jobs.add_job(db, task.id, "evaluate", work, owner)))
    return ordered


def evaluate_batch(run: Run) -> None:
    task, monitor = run.task, run.task.config.monitor
    assert monitor and monitor.card
    with task.store.write() as db:
        batch = take_batch(db, task, run.job.work["size"])
    run.progress.evaluations = len(batch)
    fresh = list({item.id: None for evaluation, item in batch if not _is_reviewed(evaluation, monitor)})
    try:
        versions, problem = judge_on_card(run, fresh, one_by_one)
    except Unavailable:
        raise
    except Exception:
        # Left running, the batch would be taken again for ever.
        with task.store.write() as db:
            evaluations.fail_all(
                db, monitor.id, "running", "It met an internal error. The server's log has the details."
            )
        raise
    if not run.is_cancelled:
        with task.store.write() as db:
            end_batch(db, task, batch, versions, problem)


def take_batch(db: Database, task: OpenTask, size: int) -> list[tuple[Evaluation, Item]]:
    monitor, batch = task.config.monitor, []
    assert monitor
    for evaluation in evaluations.take(db, monitor.id, size):
        item = _item_for(db, task, monitor, evaluation)
        evaluations.begin(db, evaluation.id, monitor.card_id, item.id, is_checked=monitor.is_checked(item.key))
        batch.append((evaluation, item))
    return batch


def end_batch(
    db: Database,
    task: OpenTask,
    batch: Sequence[tuple[Evaluation, Item]],
    versions: Mapping[str, Version],
    problem: str | None,
) -> None:
    monitor = task.config.monitor
    assert monitor and monitor.card
    card, item_ids = monitor.card, [item.id for _, item in batch]
    given = {name: verdicts.verdicts_on(db, version.id, item_ids) for name, version in versions.items()}
    # Its check rate may have been raised while the batch was judged.
    as_it_is_now = monitors.find_monitor(db, monitor.kind, monitor.name) or monitor
    for evaluation, item in batch:
        ratings, errors = dict(evaluation.ratings), list[str]()
        if not _is_reviewed(evaluation, monitor):
            own = {name: (versions[name].key, found.get(item.id)) for name, found in given.items()}
            ratings, errors = ratings_from(card, own, problem)
        by_people = _peoples_labels(db, task, item, card.by_people)
        for each in card.criteria:
            if each.name in by_people:
                asked = ratings[each.name].version if each.name in ratings else None
                ratings[each.name] = rating_of(card, each, by_people[each.name], None, asked)._replace(by="human")
        if errors:
            if not evaluations.fall_back(db, evaluation, f"Evaluating it again failed, so this stands. {errors[0]}"):
                evaluations.end(db, evaluation.id, "failed", {}, error=errors[0])
            continue
        is_waiting = len(by_people) < len(card.by_people)
        is_checked = monitor.is_checked(item.key)
        if not is_checked and as_it_is_now.is_checked(item.key):
            is_checked = True
            evaluations.mark_checked(db, evaluation.id)
        if is_waiting or is_checked:
            queue.offer(db, task.id, item, AT_RANDOM if is_checked else f"{TRIAGE}for review", first=is_waiting)
        in_order = {each.name: ratings[each.name] for each in card.criteria if each.name in ratings}
        score = None if is_waiting else card.score({name: rating.label for name, rating in in_order.items()})
        judged_by = way_of_judging(monitor.card_id, (rating.version for rating in in_order.values()))
        if evaluations.end(
            db, evaluation.id, "waiting" if is_waiting else "completed", in_order, score, None, judged_by
        ):
            watch_average(db, task, evaluation, score)


def _is_reviewed(evaluation: Evaluation, monitor: Monitor) -> bool:
    """Whether it is back from a person, with the judge's ratings on today's card."""
    return bool(evaluation.ratings) and evaluation.card_id == monitor.card_id


def _peoples_labels(db: Database, task: OpenTask, item: Item, names: Sequence[str]) -> dict[str, str]:
    """Gold or, where it is tied or N/A, the latest answer."""
    history, found = labels.histories(db, [item.id])[item.id] if names else {}, {}
    for name in names:
        criterion_id = task.criterion_ids[name]
        decided = gold.gold_of(db, criterion_id, None, item.id)
        answers = [vote.label for vote in standing_labels(history[criterion_id], "all").values()]
        label = (decided and decided.label) or next(reversed(answers), None)
        if label and label in task.config.criterion(name).answers:
            found[name] = label
    return found


def _item_for(db: Database, task: OpenTask, monitor: Monitor, evaluation: Evaluation) -> Item:
    """One that the run already has keeps its labels and verdicts."""
    if evaluation.ratings and (reviewed := items.item_by_id(db, evaluation.item_id or 0)):
        return reviewed
    stored = runs.run_by_id(db, evaluation.run_id)
    if monitor.kind == "eval":
        return items.item_with(db, task.id, stored.key, {"messages": without_events(stored.values["messages"])})
    run, earlier = stored.run, evaluations.superseded_of(db, stored.id)
    for each in (evaluation, *earlier):
        item = items.item_by_id(db, each.item_id) if each.item_id and each.monitor_id == monitor.id else None
        if item and run.reads_as(item.fields):
            return item
    return items.item_with(db, task.id, stored.key, run.shown())


def _size_after(last: Job | None) -> int:
    if last is None or not last.progress.evaluations:
        return _FIRST_BATCH
    fitting = _BATCH_SECONDS * last.progress.evaluations / max(last.progress.seconds, 0.001)
    return round(min(max(fitting, 2), 4 * last.progress.evaluations + _FIRST_BATCH, _LARGEST_BATCH))
