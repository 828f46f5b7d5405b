"""An event: something worth telling people."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, urlencode

EventType = Literal[
    "judge.score_low",
    "judge.drift",
    "judge.cohort_gap",
    "persona.audit_failed",
    "persona.test_suite_failed",
    "schedule.failed",
    "webhook.test",
]
Channel = Literal["app", "email"]
TITLES: dict[EventType, str] = {
    "judge.score_low": "Judge score low",
    "judge.drift": "Judge drift",
    "judge.cohort_gap": "Gap between cohorts",
    "persona.audit_failed": "Audit failed",
    "persona.test_suite_failed": "Test suite failed",
    "schedule.failed": "Schedule failed",
}


class Wording(NamedTuple):
    headline: str
    facts: dict[str, str]
    path: str  # of its page, from the server's root


def _score_low(data: dict[str, Any]) -> Wording:
    window = {"all": "all evaluations", 1: "the latest evaluation"}.get(data["window"], f"the last {data['window']}")
    facts = {
        "Judge": data["judge"],
        "Agent": data["agent"],
        "Average": f"{data['average']:.4g}%, over {window}",
        "Threshold": f"{data['threshold']:g}%",
        "Evaluations in all": f"{data['evaluations']:,}",
        "The run that took it below": data["run_id"],
    }
    headline = "{judge} has fallen to {average:.4g}%, below {threshold:g}%".format(**data)
    return Wording(headline, facts, f"/admin/judges/{quote(data['judge'], safe='')}")


def _of_calibration(headline: str) -> Callable[[dict[str, Any]], Wording]:
    return lambda data: Wording(
        headline.format(**data),
        {"Task": data["task"], "Gold set": data["snapshot"], "Finding": data["finding"]},
        f"/admin/calibration?{urlencode({'task': data['task']})}",
    )


def _of_persona(headline: str) -> Callable[[dict[str, Any]], Wording]:
    return lambda data: Wording(
        headline.format(**data), {"Finding": data["finding"]}, f"/admin/personas/{quote(data['persona_id'], safe='')}"
    )


_WORDINGS: dict[EventType, Callable[[dict[str, Any]], Wording]] = {
    "judge.score_low": _score_low,
    "judge.drift": _of_calibration("The judge of {scheme} has fallen from κ {kappa_before:.2f} to {kappa:.2f}"),
    "judge.cohort_gap": _of_calibration("The judge of {scheme} treats cohorts by {field} differently"),
    "persona.audit_failed": _of_persona("{persona_id} failed its audit, with {overall_score:.3g} of 5"),
    "persona.test_suite_failed": _of_persona("{persona_id} did not pass its test suite"),
    "schedule.failed": lambda data: Wording(
        f"The schedule {data['schedule']} failed", {"Cause": data["error"]}, "/admin/schedules"
    ),
    "webhook.test": lambda _: Wording("A webhook was tested", {}, "/admin/webhooks"),
}


@dataclass(frozen=True, kw_only=True)
class Event:
    id: int
    type: EventType
    created_at: str
    data: dict[str, Any]

    @property
    def wording(self) -> Wording:
        return _WORDINGS[self.type](self.data)
