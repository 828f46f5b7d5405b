"""How an online judge's runs are doing, and how far its scores can be trusted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field

from annotator.actions.online.alerts import AlertState, alert_state, behind_alert
from annotator.actions.online.checking import Check, checks_of
from annotator.actions.online.reading import PAGE_SIZE
from annotator.actions.online.tasks import task_of
from annotator.actions.project import Project
from annotator.domain.figures import rounded
from annotator.domain.online.evaluation import LISTED, Evaluation, Status
from annotator.domain.online.monitor import Monitor
from annotator.domain.request import Request
from annotator.store.online import evaluations, scores
from annotator.store.online.scores import WHOLE_CARD, Scores

_DAYS, _LATEST = 30, 100
_FEWEST_FOR_A_TREND = 10

_Number = Annotated[int, Field(ge=1, le=10**15)]


class EvaluationsView(Request):
    status: Status | None = None
    before: _Number | None = None
    lowest: _Number | None = None  # a page of the lowest scores
    alert: _Number | None = None  # a page of those behind the alert that is firing

    @property
    def is_by_score(self) -> bool:
        return bool(self.lowest or self.alert)


@dataclass(frozen=True, kw_only=True)
class Overview:
    monitor: Monitor
    counts: Counter[str]
    totals: Mapping[str, Scores]  # by criterion, and for the whole card
    daily: Sequence[tuple[str, Scores]]
    latest: Sequence[float]
    checks: Mapping[str, Check]  # as the totals
    alert: AlertState | None

    @property
    def whole(self) -> Scores:
        return self.totals.get(WHOLE_CARD, Scores())

    @property
    def criteria(self) -> dict[str, Scores]:
        """Today's card's, and then any that only earlier cards had."""
        names = [each.name for each in self.monitor.card.criteria] if self.monitor.card else []
        earlier = [name for name, found in self.totals.items() if name != WHOLE_CARD and found.scored]
        return {name: self.totals.get(name, Scores()) for name in [*names, *earlier]}

    @property
    def trend(self) -> tuple[float, int] | None:
        """How far the latest scores are above as many before them, and how many that is."""
        half = len(self.latest) // 2
        return (
            (fmean(self.latest[-half:]) - fmean(self.latest[-2 * half : -half]), half)
            if 2 * half >= _FEWEST_FOR_A_TREND
            else None
        )

    def document(self) -> dict[str, Any]:
        return {
            "name": self.monitor.name,
            **self.monitor.settings.model_dump(),
            "task": self.monitor.task_name,
            "stats": {
                "average": self.whole.average,
                "trend": rounded(self.trend[0]) if self.trend else None,
                "alert": self.alert._asdict() if self.alert else None,
                **{status: self.counts[status] for status in (*LISTED, "skipped")},
                "criteria": {name: found.average for name, found in self.criteria.items()},
                "daily": [{"day": day, "average": found.average, "scored": found.scored} for day, found in self.daily],
            },
            "trust": {
                **self.checks[WHOLE_CARD].document(),
                "criteria": {name: check.document() for name, check in self.checks.items() if name != WHOLE_CARD},
            },
        }


def overview(project: Project, monitor: Monitor) -> Overview:
    task = task_of(project, monitor)
    assert task
    with project.store.read() as db:
        totals = scores.totals(db, monitor.id)
        return Overview(
            monitor=monitor,
            counts=scores.counts(db, monitor.id),
            totals=totals,
            daily=scores.daily(db, monitor.id, _DAYS),
            latest=scores.latest_scores(db, monitor.id, _LATEST),
            checks=checks_of(db, task),
            alert=alert_state(db, monitor),
        )


def count_failed(project: Project, monitor: Monitor) -> int:
    return scores.counts(project.store.db, monitor.id)["failed"]


def list_evaluations(project: Project, monitor: Monitor, view: EvaluationsView) -> list[Evaluation]:
    db = project.store.db
    if view.alert:
        return behind_alert(db, monitor, PAGE_SIZE, (view.alert - 1) * PAGE_SIZE)
    if view.lowest:
        return evaluations.lowest(db, monitor.id, PAGE_SIZE, (view.lowest - 1) * PAGE_SIZE)
    return evaluations.latest(db, monitor.id, view.status, PAGE_SIZE, view.before)
