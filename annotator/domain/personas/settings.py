"""What a config says under `consistency`."""

from collections.abc import Mapping
from dataclasses import dataclass

from annotator.domain.personas.probe import Probe

DEFAULT_MODEL = "anthropic/claude-opus-4-7"


@dataclass(frozen=True, kw_only=True)
class Consistency:
    is_set: bool  # the config has the section
    audits: bool
    model: str | None  # None: the task's own or, without one, the default
    scorecard: str
    min_overall_score: float
    cohorts: tuple[str, ...]
    fail_threshold: float
    repeats: int
    max_tokens: int | None
    skipped: frozenset[str]  # tests and categories
    probes: Mapping[str, Probe]
