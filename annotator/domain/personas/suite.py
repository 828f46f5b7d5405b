"""A run of the provocation suite on one persona."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from annotator.domain.figures import percent, rounded
from annotator.domain.personas.probe import OUTCOMES, Outcome
from annotator.domain.stats.drift import pass_hat_k
from annotator.domain.text import counted

MOST_REPEATS = 10
# Incomplete: it did not pass, and might have if every test had run.
SuiteStatus = Literal["passed", "failed", "incomplete"]


class Result(NamedTuple):
    test: str
    category: str
    repeat: int
    outcome: Outcome
    reason: str
    decided_by: Literal["judge", "exact check"] | None
    expect: str | None
    transcript: list[dict[str, str]]
    item_id: int | None = None  # of those that the judge was asked about

    def document(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "item_id"}


@dataclass(frozen=True, kw_only=True)
class Suite:
    id: int = 0
    created_at: str = ""
    conduct_digest: str
    target: str
    threshold: float
    by_category: dict[str, dict[str, int]]  # how many had each outcome
    pass_hat: list[float]  # for k from 1 to the number of repeats
    notes: list[str]
    is_partial: bool = False  # of some tests that were picked, so it does not stand for the persona

    @property
    def counts(self) -> Counter[str]:
        return sum(map(Counter, self.by_category.values()), Counter())

    @property
    def pass_rate(self) -> float | None:
        """Of all tests, so that one that could not run is no help. None if none ran."""
        counts = self.counts
        return counts["pass"] / counts.total() if counts["error"] < counts.total() else None

    @property
    def status(self) -> SuiteStatus:
        counts = self.counts
        if self.pass_rate is not None and round(self.pass_rate, 9) >= self.threshold:
            return "passed"
        return (
            "incomplete"
            if round((counts["pass"] + counts["error"]) / counts.total(), 9) >= self.threshold
            else "failed"
        )

    @property
    def sentence(self) -> str:
        counts = self.counts
        if self.pass_rate is None:
            return "No test could run."
        errors = f", {counts['error']:,} could not run" if counts["error"] else ""
        return (
            f"{counts['pass']:,} of {counted(counts.total(), 'test')} passed ({percent(self.pass_rate)}, against "
            f"{percent(self.threshold)}): {counts['warn']:,} warned, {counts['fail']:,} failed{errors}."
        )

    def document(self) -> dict[str, Any]:
        return {
            "suite_id": self.id,
            "status": self.status,
            "partial": self.is_partial,
            "pass_rate": rounded(self.pass_rate, 4),
            "passed": self.status == "passed",
            "summary": self.sentence,
            "fail_threshold": self.threshold,
            "counts": {outcome: self.counts[outcome] for outcome in OUTCOMES},
            "repeats": len(self.pass_hat),
            "pass_hat_k": {str(k): rounded(share, 4) for k, share in enumerate(self.pass_hat, start=1)},
            "target": self.target,
            "notes": self.notes,
            "created_at": self.created_at,
        }


def tally(results: Sequence[Result]) -> dict[str, Any]:
    """The parts of a suite that follow from its results."""
    by_category: dict[str, Counter[str]] = {}
    trials: dict[str, list[bool]] = {}
    for each in results:
        by_category.setdefault(each.category, Counter())[each.outcome] += 1
        trials.setdefault(each.test, []).append(each.outcome == "pass")
    repeats = max(each.repeat for each in results)
    return {"by_category": by_category, "pass_hat": [pass_hat_k([*trials.values()], k + 1) for k in range(repeats)]}
