"""A job: work that outlives the request that asked for it."""

from dataclasses import dataclass, field
from typing import Any, Literal

# A verdict job is one call that somebody is waiting for. An evaluate job is a batch of a monitor's queue.
JobKind = Literal["run", "verdict", "evaluate", "persona", "calibration"]
JobState = Literal["queued", "running", "completed", "failed", "cancelled"]


@dataclass(kw_only=True)
class Progress:
    total: int = 0
    judged: int = 0
    cached: int = 0
    failed: int = 0
    explained: int = 0  # reasons fetched for fast verdicts
    seconds: float = 0
    concurrency: int = 0
    stall: str | None = None  # in words, while a model has long been silent
    usage: dict[str, list[int]] = field(default_factory=dict)  # by model
    notes: list[str] = field(default_factory=list)
    evaluations: int = 0
    is_over_budget: bool = False
    outcomes: dict[str, dict[str, Any]] = field(default_factory=dict)  # of improving, by criterion

    @property
    def done(self) -> int:
        return self.judged + self.cached + self.failed + self.explained

    @property
    def rate(self) -> float | None:
        """Verdicts a second, without those that were known."""
        worked = self.done - self.cached
        return worked / self.seconds if worked and self.seconds else None

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.rate and not self.stall else None


@dataclass(frozen=True, kw_only=True)
class Job:
    id: int
    task_id: int
    kind: JobKind
    work: dict[str, Any]
    state: JobState
    progress: Progress
    error: str | None
    # Ratings with a higher id were made while this job existed.
    last_rating_id: int
    created_at: str

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")
