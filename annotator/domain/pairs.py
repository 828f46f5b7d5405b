"""Judge a pair in the other order, and measure how much the order matters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from annotator.domain.rating import Verdict

_Z = 1.959964
_SIGNIFICANT = 0.05


def swapped_texts(texts: Mapping[str, str], pair: Mapping[str, str]) -> dict[str, str]:
    """`pair` gives the field that each of two labels prefers."""
    first, second = pair.values()
    return {**texts, first: texts[second], second: texts[first]}


def swapped_back(verdict: Verdict, pair: Mapping[str, str]) -> Verdict:
    """A verdict on the swapped texts, with its labels meaning the original ones."""
    other = dict(zip(pair, reversed(list(pair)), strict=True))
    return replace(
        verdict,
        order="swapped",
        label=verdict.label and other.get(verdict.label, verdict.label),
        probabilities=verdict.probabilities
        and {other.get(label, label): share for label, share in verdict.probabilities.items()},
    )


@dataclass(frozen=True, kw_only=True)
class PositionBias:
    n: int
    consistent: int
    always_first: int
    always_second: int

    @classmethod
    def of(cls, counts: Mapping[tuple[str, str], int], first: str, second: str) -> Self:
        """`counts` is by a verdict's label in the original order and in the swapped one."""
        return cls(
            n=sum(counts.values()),
            consistent=sum(count for (original, swapped), count in counts.items() if original == swapped),
            always_first=counts.get((first, second), 0),
            always_second=counts.get((second, first), 0),
        )

    @property
    def consistency(self) -> float:
        return self.consistent / self.n

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's."""
        middle = self.consistent + _Z**2 / 2
        spread = _Z * math.sqrt(self.consistent * (1 - self.consistency) + _Z**2 / 4)
        return max((middle - spread) / (self.n + _Z**2), 0), min((middle + spread) / (self.n + _Z**2), 1)

    @property
    def p_value(self) -> float:
        """Two-sided and exact: that a judge with no favourite position would be this lopsided."""
        trials = self.always_first + self.always_second
        shared = math.lgamma(trials + 1) - trials * math.log(2)
        fewer = range(min(self.always_first, self.always_second) + 1)
        return min(2 * sum(math.exp(shared - math.lgamma(k + 1) - math.lgamma(trials - k + 1)) for k in fewer), 1)

    @property
    def favours(self) -> str | None:
        if self.p_value >= _SIGNIFICANT:
            return None
        return "first" if self.always_first > self.always_second else "second"
