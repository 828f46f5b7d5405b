"""A judge version: everything that can change the verdicts on one criterion, frozen."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from annotator.domain.rating import Verdict
from annotator.domain.text import digest, folded

BASELINE = "builtin/baseline"
NO_PROBABILITIES = "This model gives no log-probabilities, so its fast verdicts have no confidence."

MOST_EXAMPLES = 100
Mode = Literal["reasoned", "fast"]


@dataclass(frozen=True, kw_only=True)
class Example:
    item_key: str
    texts: dict[str, str]
    label: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    kind: Literal["model", "baseline", "imported", "derived"]
    criterion: str
    model: str = ""  # provider/model
    name: str = ""  # of an imported judge
    parameters: dict[str, Any] = field(default_factory=dict)
    template: str = ""
    question: str = ""
    rubric: str = ""
    options: dict[str, str] = field(default_factory=dict)  # each label, and what it means
    fields: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    training: str = ""  # the digest of a baseline's training set
    mode: Mode | None = None
    samples: int = 0  # calls for each verdict, where there are several
    pair: dict[str, str] = field(default_factory=dict)  # the field that each of two labels prefers
    weights: str = ""  # the model's digest, once other weights have been run under its name
    instructions: str = ""  # an online judge's own, for every criterion
    omits_empty: bool = False  # a run has only some of its fields
    members: tuple[str, ...] = ()  # the versions that a derived one rates a new item by, the weightiest first
    derivation: dict[str, Any] = field(default_factory=dict)

    @property
    def is_fast(self) -> bool:
        return self.mode == "fast"

    @property
    def calls_a_verdict(self) -> int:
        return self.samples or 1

    @property
    def judge(self) -> str:
        """Who gives the verdicts, for people to read."""
        # A derived version's stored title is part of its id, so it keeps the method's key.
        return self.name or self.model or re.sub(", calibrated$", ", rescaled", self.derivation["title"])

    @property
    def confidence_kind(self) -> str:
        if self.kind in ("imported", "derived"):
            return "as imported" if self.kind == "imported" else "fitted"
        return "measured" if self.is_fast or self.samples or self.kind == "baseline" else "self-reported"

    def owes_a_reason(self, verdict: Verdict) -> bool:
        return self.is_fast and verdict.label is not None and not verdict.reasoning

    @property
    def key(self) -> str:
        # Unset parts are left out, so that adding a part in a later release keeps today's ids.
        parts = {name: value for name, value in asdict(self).items() if value}
        return "v_" + digest([parts, list(self.options)])[:10]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = json.loads(text)
        parts["fields"] = tuple(parts["fields"])
        parts["members"] = tuple(parts.get("members", ()))
        parts["examples"] = tuple(Example(**example) for example in parts["examples"])
        return cls(**parts)


@dataclass(frozen=True, kw_only=True)
class Version:
    id: int
    key: str
    number: int  # in the order in which its criterion's were made, trials too, so that it never changes
    recipe: Recipe
    created_at: str
    title: str = ""
    is_trial: bool = False
    about: str = ""  # how an optimiser made it

    @property
    def given_name(self) -> str:
        """Empty unless somebody named it, or it was imported."""
        return self.title or self.recipe.name

    @property
    def short_name(self) -> str:
        """What people can ask for it by."""
        return self.given_name or f"v{self.number}"

    @property
    def name(self) -> str:
        """What pages and commands call it."""
        return self.given_name or f"{self.short_name} ({self.judge})"

    @property
    def judge(self) -> str:
        return self.recipe.judge

    @property
    def manner(self) -> str:
        """What sets it apart from a plain version of its model."""
        return "fast" if self.recipe.is_fast else f"{self.recipe.samples} samples" if self.recipe.samples else ""

    def is_called(self, name: str) -> bool:
        return folded(name) in (self.key, folded(self.recipe.name) or None)
