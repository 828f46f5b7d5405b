"""Decide what an annotator sees of the judge, and note what they have seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database

from annotator.actions.alignment.measuring import measure
from annotator.actions.judging.deriving import askable
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.item import Item
from annotator.domain.rating import Verdict
from annotator.domain.stats.agreement import Agreement
from annotator.domain.version import Version
from annotator.store import derived, holdout, labels, verdicts, versions

# Enough for an interval printed to two decimals, and quick enough to draw at every save.
RUNNING_DRAWS = 2_000

State = Literal["shown", "held", "failed", "missing", "example", "sealed"]


@dataclass(frozen=True, kw_only=True)
class InlineVerdict:
    state: State
    verdict: Verdict | None  # only if shown, so that a hidden one cannot reach the browser
    version: Version | None
    running: Agreement
    can_be_asked: bool


def inline_verdicts(
    db: Database,
    task: OpenTask,
    person_id: int,
    item: Item,
    asked: Sequence[Criterion],
    answers: Mapping[str, str],
    only: Criterion | None = None,
) -> dict[str, InlineVerdict]:
    """Call in a write transaction: whatever is returned counts as seen."""
    config = task.config
    criteria = [criterion for criterion in asked if criterion.name in config.inline.criteria]
    if not criteria:
        return {}
    seen = labels.revealed_criteria(db, person_id, item)
    # One scheme's verdict hints at another's, so a blind item shows none until it is answered.
    answered = all(criterion.name in answers for criterion in criteria if criterion.required)
    asks_blind = config.inline.asks_blind(item.key)
    found = {
        criterion.name: _inline_verdict(
            db,
            task,
            criterion,
            item,
            held=asks_blind and task.id_of(criterion) not in seen and not (answered and criterion.name in answers),
        )
        for criterion in ([only] if only else criteria)
    }
    shown = {task.criterion_ids[name] for name, inline in found.items() if inline.verdict}
    labels.record_reveals(db, person_id, [(item, criterion_id) for criterion_id in shown - seen])
    return found


def _inline_verdict(db: Database, task: OpenTask, criterion: Criterion, item: Item, *, held: bool) -> InlineVerdict:
    version = versions.current_version(db, task.id_of(criterion))
    verdict = verdicts.find_verdict(db, version.id, item.id) if version else None
    state: State = "missing"
    if holdout.is_sealed(db, item.id):
        state, verdict = "sealed", None
    elif version and not verdict and item.id in derived.taught_ids(db, version):
        state = "example"
    elif verdict:
        state = "shown" if verdict.label in criterion.labels else "failed"
    has_a_judge = bool(askable(db, task.id_of(criterion), version)) if version else bool(task.config.judge.model)
    can_be_asked = state == "missing" and task.config.inline.on_demand and has_a_judge
    if held and (verdict or can_be_asked):
        state = "held"
    return InlineVerdict(
        state=state,
        verdict=verdict if state == "shown" else None,
        version=version,
        running=measure(db, task, criterion, version, draws=RUNNING_DRAWS).agreement,
        can_be_asked=can_be_asked,
    )
