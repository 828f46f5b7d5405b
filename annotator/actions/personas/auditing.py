"""Audit a profile."""

from collections.abc import Mapping
from dataclasses import replace

from sqlite_utils import Database

from annotator.actions.judging.deriving import askable
from annotator.actions.judging.ordering import versions_in_use
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import judge_side_by_side
from annotator.actions.notifying import raise_event
from annotator.actions.project import OpenTask
from annotator.domain.assignment import AT_RANDOM
from annotator.domain.errors import WorkFailed, problem_of
from annotator.domain.item import Item
from annotator.domain.online.evaluation import ratings_from
from annotator.domain.personas.audit import Audit, outcome_of, with_mark
from annotator.domain.personas.persona import PersonaSettings
from annotator.domain.version import Version
from annotator.store import items, queue, verdicts


def profile_item(db: Database, task: OpenTask, key: str, settings: PersonaSettings) -> Item:
    item = items.item_with(db, task.id, key, settings.fields, task.config.fields)
    queue.offer(db, task.id, item, AT_RANDOM, first=False)
    return item


def judge_all(run: Run, item_ids: list[int]) -> tuple[dict[str, Version], str | None]:
    """On each criterion of the run's task. Returns their versions, and what ended it early, if anything did."""
    task, found = run.task, dict[str, Version]()

    def judge() -> None:
        found.update(versions_in_use(task))
        judges = [each for name in found for each in askable(task.store.db, task.criterion_ids[name], found[name])]
        judge_side_by_side(run, judges, item_ids)

    problem = problem_of(judge)
    stop_if_cancelled(run)
    return found, problem


def stop_if_cancelled(run: Run) -> None:
    if run.is_cancelled:
        raise WorkFailed("It was cancelled.")


def audit_profile(run: Run, key: str, settings: PersonaSettings, attempt: int | None = None) -> Audit:
    """A profile that these versions have rated before costs no call."""
    with run.task.store.write() as db:
        item = profile_item(db, run.task, key, settings)
    return replace(audit_of(run.task, item, settings, *judge_all(run, [item.id])), attempt=attempt)


def audit_of(
    task: OpenTask, item: Item, settings: PersonaSettings, versions: Mapping[str, Version], problem: str | None
) -> Audit:
    monitor, mark = task.config.monitor, task.config.consistency.min_overall_score
    assert monitor and monitor.card
    card = with_mark(monitor.card, mark)
    given = {
        name: (each.key, verdicts.find_verdict(task.store.db, each.id, item.id)) for name, each in versions.items()
    }
    ratings, errors = ratings_from(card, given, problem)
    return Audit(
        item_id=item.id,
        profile_digest=settings.profile_digest,
        attempt=None,
        mark=mark,
        ratings=ratings,
        **outcome_of(card, ratings, errors),
    )


def tell_if_failed(db: Database, task: OpenTask, key: str, audit: Audit) -> None:
    if audit.passed is False:
        data = {"persona_id": key, **audit.document(), "finding": " ".join(audit.complaints)}
        raise_event(db, task.project, "persona.audit_failed", data)
