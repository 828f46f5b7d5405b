"""Audit a profile."""

from collections.abc import Mapping

from sqlite_utils import Database

from annotator.actions.judging.run import Run
from annotator.actions.judging.running import judge_side_by_side
from annotator.actions.notifying import raise_event
from annotator.actions.online.asking import judge_on_card, past_the_cache
from annotator.actions.project import OpenTask
from annotator.domain.assignment import AT_RANDOM
from annotator.domain.errors import WorkFailed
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


def stop_if_cancelled(run: Run) -> None:
    if run.is_cancelled:
        raise WorkFailed("It was cancelled.")


def audit_profile(run: Run, key: str, settings: PersonaSettings, *, force: bool = False) -> Audit:
    """Unless it is forced, a profile that these versions have rated before costs no call."""
    with run.task.store.write() as db:
        item = profile_item(db, run.task, key, settings)
    versions, problem = judge_on_card(run, [item.id], past_the_cache if force else judge_side_by_side)
    stop_if_cancelled(run)
    return audit_of(run.task, item, settings, versions, problem)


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
    # A forced audit that broke off would otherwise pass on the verdicts that it was to replace.
    errors = [problem] if problem else errors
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
