"""An evaluation: one scorecard applied to one run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from annotator.domain.cost import Usage
from annotator.domain.criterion import NOT_APPLICABLE
from annotator.domain.online.scorecard import CardCriterion, Score, Scorecard
from annotator.domain.rating import Verdict
from annotator.domain.text import digest

# Waiting is for a person. Superseded was completed, before the run was evaluated again.
Status = Literal["skipped", "queued", "running", "waiting", "completed", "failed", "superseded"]
LISTED: tuple[Status, ...] = ("queued", "running", "waiting", "completed", "failed")
_NOT_SCORED = Score(None, None, None, None, [])


def way_of_judging(card_id: int | None, versions: Iterable[str | None]) -> str:
    return digest([card_id, *versions])[:16]


class Rating(NamedTuple):
    label: str
    score: float | None  # in percent. None: not scored, or not applicable
    passed: bool | None
    reason: str | None
    by: Literal["ai", "human"]
    version: str | None  # of the judge that was asked, even where a person then decided


def rating_of(card: Scorecard, criterion: CardCriterion, label: str, reason: str | None, version: str | None) -> Rating:
    score = criterion.scores.get(label)
    return Rating(
        label, score and round(score, 6), None if score is None else card.passes(score), reason, "ai", version
    )


def ratings_from(
    card: Scorecard, given: Mapping[str, tuple[str, Verdict | None]], problem: str | None
) -> tuple[dict[str, Rating], list[str]]:
    """The judge's, and why any is missing. `given` has each criterion's version and verdict."""
    ratings, errors = {}, []
    for each in card.criteria:
        version, verdict = given.get(each.name, (None, None))
        if verdict and verdict.label in (*each.scores, NOT_APPLICABLE):
            reason = verdict.reasoning if each.reasons else None
            ratings[each.name] = rating_of(card, each, verdict.label or "", reason, version)
        elif each.rated_by == "ai":
            errors.append(problem or f"{each.name}: {(verdict and verdict.error) or 'The judge gave no rating.'}")
    return ratings, errors


@dataclass(frozen=True)
class Evaluation:
    id: int
    monitor_id: int
    run_id: int
    run_key: str
    status: Status
    item_id: int | None
    is_checked: bool
    awaits_label: bool  # drawn for people, and nobody has labelled it yet
    created_at: str
    finished_at: str | None
    error: str | None
    judged_by: str | None  # the same for all that have the same card and versions
    card_id: int | None
    card: Scorecard | None  # as it was then
    ratings: Mapping[str, Rating]
    usage: Usage  # of the calls on its item from its queueing to its end

    @property
    def is_pending(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def shows_in_lists(self) -> bool:
        """Its score does, unless a person is still to label the run blind."""
        return self.status == "completed" and not self.awaits_label

    @property
    def labels(self) -> dict[str, str]:
        return {name: rating.label for name, rating in self.ratings.items()}

    @cached_property
    def score(self) -> Score:
        return self.card.score(self.labels) if self.card and self.status in ("completed", "superseded") else _NOT_SCORED

    def score_on(self, criterion: str | None) -> float | None:
        """With no criterion, on the whole card."""
        if criterion is None:
            return self.score.percent
        return self.ratings[criterion].score if criterion in self.ratings else None

    @property
    def assessment(self) -> str | None:
        if not self.card or self.score is _NOT_SCORED:
            return None
        return self.card.assessment(self.labels, {name: rating.reason for name, rating in self.ratings.items()})

    def document(self) -> dict[str, Any]:
        score, usage = self.score, self.usage
        return {
            "run_id": self.run_key,
            "status": self.status,
            "score": score.percent,
            "points": score.points,
            "max_points": score.max_points,
            "passed": score.passed,
            "assessment": self.assessment,
            "error": self.error,
            "criteria": {name: rating._asdict() for name, rating in self.ratings.items()},
            "usage": {**usage._asdict(), "total_tokens": usage.input_tokens + usage.output_tokens},
            "created_at": self.created_at,
            "finished_at": self.finished_at,
        }
