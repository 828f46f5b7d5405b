"""A job: work that outlives the request that asked for it."""

from dataclasses import dataclass
from typing import Any, Literal

JobKind = Literal["run", "verdict"]
JobState = Literal["queued", "running", "completed", "failed", "cancelled"]


@dataclass(frozen=True, kw_only=True)
class Job:
    id: int
    task_id: int
    kind: JobKind
    work: dict[str, Any]
    state: JobState
    total: int
    judged: int
    cached: int
    failed: int
    error: str | None
    # Ratings with a higher id were made while this job existed.
    last_rating_id: int

    @property
    def done(self) -> int:
        return self.judged + self.cached + self.failed

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")
