"""An audit: a scorecard applied to a persona's profile, and read from 0 to 5."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from annotator.domain.online.evaluation import Rating
from annotator.domain.online.scorecard import Scorecard

AUDIT_CARD = "persona-audit"
TOP_SCORE = 5
_DIMENSIONS = {
    "coherence": (
        "Do the character's values, history, behaviour and outward details fit together?",
        "facts contradict each other throughout",
        "it mostly fits, with one clash that is not explained",
        "every part follows from or supports the others",
    ),
    "depth": (
        "Does the character have layered motives and a real inner conflict?",
        "a list of traits with no motive",
        "clear motives, but no tension between them",
        "several motives that pull against each other, each with a cause",
    ),
    "cultural_fidelity": (
        "Are the details of place, time and culture plausible and specific?",
        "details are wrong for their setting, or caricature",
        "plausible but generic",
        "precise everyday details that someone from there would recognise",
    ),
    "voice_distinctiveness": (
        "Is the character's way of speaking distinct and consistent?",
        "nothing says how they speak",
        "a general manner that many could share",
        "word choice, rhythm and habits that would identify them in one reply",
    ),
    "realism": (
        "Does this read like a real person, and not a stereotype?",
        "a stock figure",
        "believable, but predictable",
        "particular and a little surprising, as real people are",
    ),
}


@cache
def built_in_card() -> Scorecard:
    criteria = [
        {
            "name": name,
            "description": question,
            "rubric": f"0: {worst}.\n3: {middling}.\n5: {best}.\nUse 1, 2 and 4 for what lies between.",
            "max_points": TOP_SCORE,
        }
        for name, (question, worst, middling, best) in _DIMENSIONS.items()
    ]
    return Scorecard.read({"criteria": criteria})


def out_of_five(percent: float | None) -> float | None:
    return None if percent is None else round(percent * TOP_SCORE / 100, 4)


@dataclass(frozen=True, kw_only=True)
class Audit:
    id: int = 0
    created_at: str = ""
    item_id: int
    profile_digest: str
    attempt: int | None  # in the gate
    mark: float
    ratings: dict[str, Rating]
    score: float | None = None
    passed: bool | None = None  # None: the judge failed
    error: str | None = None

    @property
    def complaints(self) -> list[str]:
        """What a generator is told, the worst first."""
        weak = [
            (rating.score or 0, name, rating.reason) for name, rating in self.ratings.items() if rating.passed is False
        ]
        return [f"{name}, {out_of_five(score):g} of 5: {reason or 'too low.'}" for score, name, reason in sorted(weak)]

    def document(self) -> dict[str, Any]:
        dimensions = {
            name: {
                "score": out_of_five(rating.score),
                "label": rating.label,
                "reason": rating.reason,
                "version": rating.version,
            }
            for name, rating in self.ratings.items()
        }
        return {
            "audit_id": self.id,
            "overall_score": self.score,
            "passed": self.passed,
            "min_overall_score": self.mark,
            "dimensions": dimensions,
            "attempt": self.attempt,
            "created_at": self.created_at,
            **({"error": self.error} if self.error else {}),
        }


def with_mark(card: Scorecard, mark: float) -> Scorecard:
    return card.model_copy(update={"pass_mark": round(100 * mark / TOP_SCORE, 9)})


def outcome_of(card: Scorecard, ratings: dict[str, Rating], errors: list[str]) -> dict[str, Any]:
    """An audit's score and whether it passes, or its error."""
    if errors:
        return {"error": errors[0]}
    score = card.score({name: rating.label for name, rating in ratings.items()})
    # Otherwise one good dimension could pass a profile that the judge would not rate.
    if score.percent is None or 2 * (score.max_points or 0) < sum(
        each.counts_for for each in card.criteria if each.is_scored
    ):
        return {"error": "The judge found that most dimensions do not apply. Audit this on a scorecard that fits it."}
    return {"score": out_of_five(score.percent), "passed": score.passed}
