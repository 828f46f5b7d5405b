"""Have judges rate items, as a job or within one."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

from annotator.actions.judging.asking import Asker, LooseAsker
from annotator.actions.judging.deriving import askable
from annotator.actions.judging.questions import ReasonAsker, VerdictAsker, keep_verdicts, unanswered
from annotator.actions.judging.run import Run
from annotator.actions.judging.scope import Scope, outstanding
from annotator.domain.baseline import Baseline
from annotator.domain.concurrency import MOST_CONCURRENCY
from annotator.domain.errors import WorkFailed, problem_of
from annotator.domain.rating import Verdict, item_of, slot_of
from annotator.domain.text import counted
from annotator.domain.version import Version
from annotator.store import comparisons, items, verdicts, versions

_BASELINE_ITEMS_AT_ONCE = 100


def judge_everything(run: Run) -> None:
    task, work, progress = run.task, run.job.work, run.progress
    scope = Scope(**work["scope"])
    with task.store.read() as db:
        planned = [versions.version_by_id(db, version_id) for version_id in work["versions"].values()]
        # A version that is made of imported ones has nobody to ask, and the verdicts that it can have.
        batches = [
            (each, outstanding(db, task, each.recipe, each.id, scope, run.job.last_rating_id))
            for version in planned
            for each in askable(db, task.criterion_ids[version.recipe.criterion], version) or [version]
        ]
    progress.cached, progress.failed = sum(left.cached for _, left in batches), sum(left.failed for _, left in batches)
    progress.total = progress.done + sum(len(left.slots) for _, left in batches)
    if not progress.total and not (scope.only_failed or scope.only_unsure):
        raise WorkFailed(
            "There is nothing to judge: no item has a label yet, apart from any few-shot examples. "
            "Label or import some, or judge all items."
        )
    for version, left in batches:
        if left.cached and not run.is_cancelled:
            with task.store.write() as db:
                run.make_current(db, version.recipe.criterion)
        if version.recipe.kind == "baseline":
            _rate_with_baseline(run, version, left.slots)
        elif version.recipe.kind == "model":
            ask(run, VerdictAsker(run, version), left.slots)
        elif left.slots:
            progress.total -= len(left.slots)
            run.note(f"{counted(len(left.slots), 'item')} cannot be rated until its judges' verdicts are imported.")
    if progress.failed and not (progress.judged or progress.cached):
        raise WorkFailed(f"Every call failed. {run.first_error or 'The report lists the causes.'}")
    for version in planned:
        if work.get("explain") and version.recipe.is_fast:
            item_ids = [scope.item_id] if scope.item_id else comparisons.disagreeing_item_ids(task.store.db, version.id)
            progress.total += len(item_ids)
            ask(run, ReasonAsker(run, version), [slot_of(item_id, "original") for item_id in item_ids])


def judge_items(run: Run, version: Version, item_ids: Sequence[int]) -> dict[int, Verdict]:
    """Within a run that has other ends. Those that are known cost nothing."""
    run.progress.total += len(item_ids)
    ask(run, VerdictAsker(run, version), [slot_of(item_id, "original") for item_id in item_ids])
    return verdicts.verdicts_on(run.task.store.db, version.id, item_ids)


def judge_side_by_side(run: Run, judges: Sequence[Version], item_ids: Sequence[int]) -> None:
    """For a few items, on which one criterion at a time would leave the model idle."""
    slots = [slot_of(item_id, "original") for item_id in item_ids]

    def judge(version: Version) -> None:
        try:
            ask(run, VerdictAsker(run, version), slots)
        finally:
            run.task.store.release()

    run.progress.total += len(judges) * len(slots)
    with ThreadPoolExecutor(len(judges) or 1) as threads:
        list(threads.map(judge, judges))


def ask_loosely(run: Run, asker: LooseAsker) -> str | None:
    """Returns what ended it early, if anything did."""
    run.progress.total += len(asker.slots)
    return problem_of(lambda: ask(run, asker, asker.slots))


def ask(run: Run, asker: Asker, slots: Sequence[int]) -> None:
    if not slots or run.is_cancelled:
        return
    # Loaded on use, so that a server that only takes labels does without an HTTP client.
    from annotator.actions.judging.dispatch import Dispatcher

    executor = ThreadPoolExecutor(MOST_CONCURRENCY, thread_name_prefix="judge")
    try:
        Dispatcher(run, asker, slots, executor).ask_everything()
    finally:
        executor.shutdown(wait=False)


def _rate_with_baseline(run: Run, version: Version, slots: Sequence[int]) -> None:
    store = run.task.store
    baseline = Baseline(versions.frozen_training(store.db, version.id), version.recipe.fields)
    for some in batched(slots, _BASELINE_ITEMS_AT_ONCE):
        if run.is_cancelled:
            return
        found = {slot: items.item_by_id(store.db, item_of(slot)) for slot in some}
        rated = {slot: (item, baseline.rate(item)) for slot, item in found.items() if item}
        with store.write() as db:
            keep_verdicts(db, run, version, [rated[slot] for slot in unanswered(db, run, version, list(rated))])
            run.report(db)
