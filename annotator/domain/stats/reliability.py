"""Whether a judge's confidence means what it says."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annotator.domain.figures import decimal, percent
from annotator.domain.stats.agreement import ENOUGH_ITEMS
from annotator.domain.stats.proportion import Proportion

# Mean confidence must miss the interval of the share agreed by this much to be worth a warning.
_NOTABLE = 0.05


class Bin(NamedTuple):
    low: float
    high: float
    confidence: float  # the mean
    agreed: Proportion


@dataclass(frozen=True)
class Reliability:
    counts: Mapping[tuple[float, bool], int]  # of verdicts, by their confidence and whether they match gold
    bin_count: int = 10

    @cached_property
    def n(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def bins(self) -> list[Bin]:
        sums: dict[int, list[float]] = defaultdict(lambda: [0, 0, 0])
        for (confidence, agrees), count in self.counts.items():
            found = sums[min(math.floor(confidence * self.bin_count), self.bin_count - 1)]
            found[0] += confidence * count
            found[1] += agrees * count
            found[2] += count
        return [
            Bin(place / self.bin_count, (place + 1) / self.bin_count, confidence / n, Proportion(agreed, n))
            for place, (confidence, agreed, n) in sorted(sums.items())
        ]

    @property
    def ece(self) -> float:
        return sum(abs(each.agreed.hits - each.confidence * each.agreed.n) for each in self.bins) / self.n

    @property
    def brier(self) -> float:
        return sum((confidence - agrees) ** 2 * count for (confidence, agrees), count in self.counts.items()) / self.n

    @property
    def confidence(self) -> float:
        return sum(each.confidence * each.agreed.n for each in self.bins) / self.n

    @property
    def agreed(self) -> Proportion:
        return Proportion(sum(each.agreed.hits for each in self.bins), self.n)

    @property
    def leaning(self) -> str | None:
        """Not from the ECE, which is above 0 even for a perfect judge on a small sample."""
        low, high = self.agreed.interval or (0, 1)
        if self.n < ENOUGH_ITEMS or low - _NOTABLE <= self.confidence <= high + _NOTABLE:
            return None
        return "overconfident" if self.confidence > high else "underconfident"

    @property
    def sentence(self) -> str:
        lead = f"The judge is {self.leaning}: it" if self.leaning else "The judge"
        return (
            f"{lead} is {percent(self.confidence)} confident on average, and matches gold on "
            f"{percent(self.agreed.share)} of {self.n:,} (ECE {decimal(self.ece)}, Brier score {decimal(self.brier)}; "
            "0 is best for both)." + (" Too few labels to conclude anything." if self.n < ENOUGH_ITEMS else "")
        )
