"""Whether a judge rewards length more than people do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotator.domain.figures import decimal, interval
from annotator.domain.stats.agreement import Estimate
from annotator.domain.stats.proportion import Z

# Many items make any correlation significant, and one below this changes hardly a verdict.
_NOTABLE = 0.1
# Fieller, Hartley and Pearson's variance of Fisher's z for a rank correlation, over n - 3.
_RANK_VARIANCE = 1.06


@dataclass(frozen=True)
class LengthBias:
    correlation: Estimate
    # Among items with the same gold. Where gold goes with length, any error at all moves the plain one.
    within_gold: Estimate | None
    # What the judge does on longer items if the correlation is positive, and if it is negative.
    ways: tuple[str, str]

    @property
    def leaning(self) -> str | None:
        signs = {_sign(self.correlation), _sign(self.within_gold)}
        return self.ways[-1 in signs] if signs in ({1}, {-1}) else None

    @property
    def sentence(self) -> str:
        value, ends, n = self.correlation
        lead = f"Length bias: the judge {self.leaning} than people do" if self.leaning else "No notable length bias"
        if not self.leaning and _sign(self.correlation):
            lead += ", since the correlation does not hold among items with the same gold"
        lead = "Too few labels to tell a length bias" if self.correlation.too_few else lead
        within = f"; among items with the same gold, {decimal(self.within_gold.value)}" if self.within_gold else ""
        return f"{lead} (ρ {decimal(value)}, 95%: {interval(ends)}, n = {n:,}{within})."


def _sign(found: Estimate | None) -> int:
    if not found or found.too_few or not found.interval or abs(found.value) < _NOTABLE:
        return 0
    return (found.interval[0] > 0) - (found.interval[1] < 0)


def spearman(*groups: Mapping[tuple[int, int], int]) -> Estimate | None:
    """Each group counts items by their length and residual, and is ranked by itself. None if either is constant."""
    ranked = []
    for counts in filter(None, groups):
        sizes = np.array(list(counts.values()), dtype=float)
        ranked.append([sizes, *(_centred_ranks(values, sizes) for values in np.array(list(counts)).T)])
    if not ranked:
        return None
    items, lengths, residuals = np.hstack(ranked)
    spread = math.sqrt((items @ lengths**2) * (items @ residuals**2))
    if not spread:
        return None
    value, n = min(max(float(items @ (lengths * residuals)) / spread, -1), 1), int(items.sum())
    if n <= 3:
        return Estimate(value, None, n)
    middle, reach = math.atanh(value * (1 - 1e-12)), Z * math.sqrt(_RANK_VARIANCE / (n - 3))
    return Estimate(value, (math.tanh(middle - reach), math.tanh(middle + reach)), n)


def _centred_ranks(values: NDArray[np.int64], items: NDArray[np.float64]) -> NDArray[np.float64]:
    places = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(places, items)
    return np.asarray((sizes.cumsum() - sizes / 2 - items.sum() / 2)[places] / items.sum())
