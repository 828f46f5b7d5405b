"""Raise an alert when a judge's average crosses below its threshold, and at no other time. Say how it stands."""

from statistics import fmean
from typing import NamedTuple

from sqlite_utils import Database

from annotator.actions.notifying import raise_event
from annotator.actions.project import OpenTask
from annotator.domain.event import Event
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import Alert, Monitor, OnlineJudge
from annotator.domain.online.scorecard import Score
from annotator.store import events
from annotator.store.online import evaluations, monitors, runs, scores


class AlertState(NamedTuple):
    average: float | None  # over its window, now
    firing_since: str | None


def watch_average(db: Database, task: OpenTask, evaluation: Evaluation, score: Score | None) -> None:
    """Call in the transaction that completes the evaluation."""
    monitor = task.config.monitor
    if not (monitor and isinstance(monitor.settings, OnlineJudge) and score and score.percent is not None):
        return
    if (alert := monitor.settings.alert) is None:
        return
    average = _average(db, monitor, alert) or 0
    is_low = average < alert.threshold
    if monitors.swap_low(db, monitor.id, is_low=is_low) and is_low:
        data = {
            "judge": monitor.name,
            "agent": monitor.settings.agent,
            "average": average,
            "threshold": alert.threshold,
            "window": alert.window,
            "evaluations": scores.counts(db, monitor.id)["completed"],
            "run_id": evaluation.run_key,
        }
        raise_event(db, task.project, "judge.score_low", data)


def alert_state(db: Database, monitor: Monitor) -> AlertState | None:
    """None if it has no alert."""
    if not (isinstance(monitor.settings, OnlineJudge) and (alert := monitor.settings.alert)):
        return None
    raised = _raised(db, monitor)
    return AlertState(_average(db, monitor, alert), raised.created_at if raised else None)


def behind_alert(db: Database, monitor: Monitor, most: int, offset: int) -> list[Evaluation]:
    """Those below the threshold, oldest first: in the window that raised the alert which is firing, and since."""
    if not ((alert := monitor.judge.alert) and (raised := _raised(db, monitor))):
        return []
    first = 0
    if alert.window != "all":
        crossing = runs.runs_by_key(db, [key := raised.data["run_id"]]).get(key)
        first = scores.start_of_window(db, monitor.id, alert.window, crossing.id if crossing else None)
    return evaluations.below(db, monitor.id, alert.threshold, first, most, offset)


def _raised(db: Database, monitor: Monitor) -> Event | None:
    return events.latest_alert(db, monitor.name) if monitors.is_low(db, monitor.id) else None


def _average(db: Database, monitor: Monitor, alert: Alert) -> float | None:
    if alert.window == "all":
        return scores.totals(db, monitor.id).get(scores.WHOLE_CARD, scores.Scores()).average
    latest = scores.latest_scores(db, monitor.id, alert.window)
    return round(fmean(latest), 6) if latest else None
