"""Raise an alert when a judge's average crosses below its threshold, and at no other time."""

from statistics import fmean

from sqlite_utils import Database

from annotator.actions.notifying import raise_event
from annotator.actions.project import OpenTask
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import OnlineJudge
from annotator.domain.online.scorecard import Score
from annotator.store.online import monitors, scores


def watch_average(db: Database, task: OpenTask, evaluation: Evaluation, score: Score | None) -> None:
    """Call in the transaction that completes the evaluation."""
    monitor = task.config.monitor
    if not (monitor and isinstance(monitor.settings, OnlineJudge) and score and score.percent is not None):
        return
    if (alert := monitor.settings.alert) is None:
        return
    if alert.window == "all":
        average = scores.totals(db, monitor.id)[scores.WHOLE_CARD].average or 0
    else:
        average = round(fmean(scores.latest_scores(db, monitor.id, alert.window)), 6)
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
