"""A judge version: everything that can change the verdicts on one criterion, frozen."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from annotator.domain.text import digest, folded

BASELINE = "builtin/baseline"


@dataclass(frozen=True, kw_only=True)
class Example:
    item_key: str
    texts: dict[str, str]
    label: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    kind: Literal["model", "baseline", "imported"]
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
        parts["examples"] = tuple(Example(**example) for example in parts["examples"])
        return cls(**parts)


@dataclass(frozen=True, kw_only=True)
class Version:
    id: int
    key: str
    recipe: Recipe
    created_at: str

    @property
    def judge(self) -> str:
        """Who gave the verdicts, for people to read."""
        return self.recipe.name or self.recipe.model

    def is_called(self, name: str) -> bool:
        return folded(name) in (self.key, folded(self.recipe.name) or None)

    def is_taught_by(self, item_key: str) -> bool:
        return any(example.item_key == item_key for example in self.recipe.examples)
