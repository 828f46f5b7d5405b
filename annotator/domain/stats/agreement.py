"""How far a judge agrees with gold on one criterion, and what can be said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annotator.domain.criterion import Criterion, Weighting
from annotator.domain.errors import listed
from annotator.domain.figures import decimal, interval, percent
from annotator.domain.rating import GoldBasis
from annotator.domain.stats.kappa import DRAWS, Table, band, kappa, kappa_interval
from annotator.domain.stats.proportion import Proportion

ENOUGH_ITEMS = 30
# Labels are skewed where one has this share of gold.
_SKEWED = 0.75
SWAPPED_LABELS = "That is worse than chance, which often means that labels are swapped."

# How many items have each (gold label, rater's label). An item whose gold is shared counts in parts.
Tally = Mapping[tuple[str, str], float]


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None
    n: int

    @property
    def too_few(self) -> bool:
        return self.n < ENOUGH_ITEMS


class LabelScore(NamedTuple):
    label: str
    precision: Proportion  # of the items that the judge gives this label, those that have it in gold
    recall: Proportion


@dataclass(frozen=True, kw_only=True)
class Agreement:
    criterion: Criterion
    basis: GoldBasis
    tally: Tally
    draws: int = DRAWS

    @cached_property
    def table(self) -> Table:
        labels = self.criterion.labels
        return tuple(tuple(self.tally.get((gold, judged), 0) for judged in labels) for gold in labels)

    @cached_property
    def n(self) -> int:
        return round(sum(map(sum, self.table)))

    @property
    def agreed(self) -> float:
        return sum(row[index] for index, row in enumerate(self.table))

    @property
    def rate(self) -> float | None:
        return self.agreed / self.n if self.n else None

    @property
    def name(self) -> str:
        return self.criterion.kappa_name

    def kappa(self, weighting: Weighting = "unweighted") -> float | None:
        return kappa(self.table, weighting) if weighting == "unweighted" or self.criterion.ordered else None

    @cached_property
    def lead(self) -> float | None:
        """The κ that pages lead with."""
        return self.kappa(self.criterion.weighting)

    @property
    def interval(self) -> tuple[float, float] | None:
        return kappa_interval(self.table, self.criterion.weighting, self.draws)

    @property
    def estimate(self) -> Estimate | None:
        return None if self.lead is None else Estimate(self.lead, self.interval, self.n)

    @property
    def by_label(self) -> list[LabelScore]:
        sides = zip(self.criterion.labels, self.table, zip(*self.table, strict=True), strict=True)
        return [
            LabelScore(label, Proportion(row[place], sum(column)), Proportion(row[place], sum(row)))
            for place, (label, row, column) in enumerate(sides)
        ]

    @property
    def ac1(self) -> float | None:
        """Gwet's. It flatters a judge that always gives the common label, so nothing is decided by it."""
        if self.rate is None:
            return None
        shares = [(each.precision.n + each.recall.n) / (2 * self.n) for each in self.by_label]
        by_chance = sum(share * (1 - share) for share in shares) / (len(shares) - 1)
        return (self.rate - by_chance) / (1 - by_chance)

    @property
    def is_skewed(self) -> bool:
        return self.n > 0 and max(map(sum, self.table)) >= _SKEWED * self.n

    @property
    def too_few(self) -> bool:
        return self.n < ENOUGH_ITEMS

    @property
    def is_below_chance(self) -> bool:
        """Beyond doubt."""
        return not self.too_few and (self.lead or 0) < 0 and self.interval is not None and self.interval[1] < 0

    @property
    def conclusion(self) -> str:
        if self.lead is None:
            return "undefined" if self.n else "nothing compared"
        return "too few labels" if self.too_few else band(self.lead)

    @property
    def summary(self) -> str:
        figure = "" if self.lead is None else f" {decimal(self.lead)} (95%: {interval(self.interval)}),"
        return f"{self.name}{figure} {self.conclusion}, n = {self.n:,}"

    @property
    def gold_mix(self) -> str:
        return listed(f"{percent(each.recall.n / self.n)} {each.label}" for each in self.by_label if each.recall.n)

    @property
    def note(self) -> str | None:
        """Why κ is undefined, or 0 by construction."""
        if not self.n:
            return "No item has both a gold label and a verdict."
        if self.n == 1:
            return "κ is undefined: it needs at least two items."
        labels = self.criterion.labels
        gold = [label for label, row in zip(labels, self.table, strict=True) if any(row)]
        judged = [label for index, label in enumerate(labels) if any(row[index] for row in self.table)]
        if self.lead is None:
            return f"κ is undefined: gold and judge both say “{gold[0]}” on every item, as chance would."
        for side, used in (("the judge says", judged), ("gold is", gold)):
            if len(used) == 1:
                return f"κ is 0 because {side} “{used[0]}” on every item."
        return None


def headline(by_basis: Mapping[GoldBasis, Agreement]) -> Agreement:
    """People adopt verdicts that they see, so blind labels lead wherever there are any."""
    return by_basis["all"] if by_basis["all"].n and not by_basis["blind"].n else by_basis["blind"]
