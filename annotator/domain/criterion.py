"""A criterion: one question, and the options that answer it."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property, lru_cache
from typing import Any, Literal

from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.item import as_text
from annotator.domain.text import folded

# The way out of a scorecard's criterion, which judges may take too.
NOT_APPLICABLE = "N/A"
Weighting = Literal["unweighted", "linear", "quadratic"]
# Fields, each with the values that it may have.
type OnlyFor = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True, kw_only=True)
class Option:
    label: str
    shown: str
    hint: str = ""
    key: str = ""


@dataclass(frozen=True, kw_only=True)
class Criterion:
    name: str
    question: str
    kind: Literal["radio", "select", "likert"]
    options: tuple[Option, ...]
    ordered: bool = False
    required: bool = True
    # A way out for people ("cannot be rated"). It is never gold.
    escape: Option | None = None
    # On a pairwise criterion, the field that each label prefers.
    pair: tuple[tuple[str, str], ...] = ()
    only_for: OnlyFor = ()  # the items that it is asked of

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.options)

    @cached_property
    def choices(self) -> tuple[Option, ...]:
        """What a person can pick."""
        return (*self.options, self.escape) if self.escape else self.options

    @cached_property
    def answers(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.choices)

    @property
    def weighting(self) -> Weighting:
        """On an ordered scale a near miss counts for less than a far one."""
        return "quadratic" if self.ordered else "unweighted"

    @property
    def kappa_name(self) -> str:
        return "quadratic κ" if self.ordered else "κ"

    @property
    def kappa_key(self) -> str:
        return "kappa_quadratic" if self.ordered else "kappa"

    def applies_to(self, fields: Mapping[str, Any]) -> bool:
        return all(_is_among(as_text(fields.get(name)), values) for name, values in self.only_for)

    def shown(self, label: str) -> str:
        return next((option.shown for option in self.choices if option.label == label), label)

    def read_label(self, text: str, *, by_person: bool) -> str:
        labels = self.answers if by_person else self.labels
        label = match_label(text, labels)
        if label is None:
            raise BadInput(f"{quoted(text)} is not a label of {self.name}. Change it to one of: {listed(labels)}.")
        return label


def match_label(text: str, labels: tuple[str, ...]) -> str | None:
    """The one label that `text` spells, allowing for letter case, spaces and `4.0` for 4."""
    if text in labels:
        return text
    for form in (folded, _number):
        wanted = form(text)
        found = [label for label in labels if wanted is not None and form(label) == wanted]
        if len(found) == 1:
            return found[0]
    return None


@lru_cache(1_024)
def _is_among(text: str, values: tuple[str, ...]) -> bool:
    return any(match_label(text, (value,)) for value in values)


def _number(text: str) -> Decimal | None:
    whole, comma, fraction = text.strip().partition(",")
    # "4,0" is four in much of the world, while "1,000" could be one or a thousand.
    if comma and len(fraction) == 3:
        return None
    try:
        number = Decimal(f"{whole}.{fraction}" if comma else whole)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
