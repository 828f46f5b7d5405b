"""What each version of a scheme has come to: its agreement, its cost and its speed."""

import math
from dataclasses import dataclass

from sqlite_utils import Database

from annotator.actions.alignment.measuring import measure
from annotator.actions.judging.deriving import makers_of
from annotator.actions.judging.spending import Spending, cost_of_an_item, spent_by_version
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.rating import GoldBasis
from annotator.domain.stats.agreement import Agreement
from annotator.domain.version import Version
from annotator.store import calls, comparisons, versions


@dataclass(frozen=True, kw_only=True)
class VersionResult:
    version: Version
    is_current: bool
    agreement: Agreement
    verdicts: int
    failed: int
    spent: Spending | None
    seconds: float | None  # of a call
    cost_of_a_thousand: float | None  # items, with every call that they took


def version_results(task: OpenTask, criterion: Criterion, basis: GoldBasis | None) -> list[VersionResult]:
    with task.store.read() as db:
        return read_results(db, task, criterion, basis)


def read_results(db: Database, task: OpenTask, criterion: Criterion, basis: GoldBasis | None) -> list[VersionResult]:
    """Oldest first."""
    criterion_id = task.id_of(criterion)
    history, current = versions.versions_of(db, criterion_id), versions.current_version(db, criterion_id)
    spent = {version.id: used for version, used in spent_by_version(db, task)}
    seconds = calls.seconds_by_version(db, criterion_id)

    def result(version: Version) -> VersionResult:
        counts, cost = comparisons.verdict_counts(db, version.id), cost_of_an_item(db, task, version)
        times = [seconds.get(each.id) for each in makers_of(db, criterion_id, version)]
        return VersionResult(
            version=version,
            is_current=version == current,
            agreement=measure(db, task, criterion, version, basis).agreement,
            verdicts=counts.given,
            failed=counts.failed,
            spent=spent.get(version.id),
            seconds=None if None in times else sum(filter(None, times)),
            cost_of_a_thousand=None if cost is None else 1_000 * cost,
        )

    return list(map(result, history))


def sorted_by(results: list[VersionResult], order: str) -> list[VersionResult]:
    """The best first, and the unknown last."""

    def rank(result: VersionResult) -> float:
        kappa = result.agreement.lead
        value = {"kappa": kappa and -kappa, "cost": result.cost_of_a_thousand, "latency": result.seconds}.get(order, 0)
        return math.inf if value is None else value

    return sorted(results, key=rank)
