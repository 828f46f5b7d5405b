"""Cohen's κ of a confusion table, and its interval."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from annotator.domain.criterion import Weighting

# Rows are gold and columns the judge, both over the full declared scale.
Table = tuple[tuple[float, ...], ...]

DRAWS = 10_000
# A scale of many labels gets fewer draws, so that its interval costs what a ten-label one does.
_CELLS_AT_FULL_DRAWS = 100
_FEWEST_DRAWS = 400
_CELLS_IN_MEMORY = 20_000
_BANDS = (
    (0, "Worse than chance"),
    (0.21, "Slight"),
    (0.41, "Fair"),
    (0.61, "Moderate"),
    (0.81, "Substantial"),
)


def kappa(table: Table, weighting: Weighting = "unweighted") -> float | None:
    """None with fewer than two pairs, or when both sides give one and the same label throughout."""
    counts = np.array(table, dtype=float)
    total = counts.sum()
    if round(total) < 2 or counts.diagonal().max() == total:
        return None
    return float(_kappas(counts[np.newaxis], weighting)[0])


@lru_cache(maxsize=256)
def kappa_interval(table: Table, weighting: Weighting = "unweighted", draws: int = DRAWS) -> tuple[float, float] | None:
    """The central 95% of κ over tables drawn from Dirichlet(counts + prior)."""
    estimate = kappa(table, weighting)
    if estimate is None:
        return None
    shape = np.array(table) + prior_table(len(table))

    def draw(generator: "np.random.Generator", count: int) -> NDArray[np.float64]:
        # Gamma draws are Dirichlet draws up to scale, and κ does not depend on scale.
        return _kappas(generator.standard_gamma(shape, (count, *shape.shape)), weighting)

    return central_interval(estimate, draw, draws, shape.size)


def prior_table(size: int) -> NDArray[np.float64]:
    """One item's worth of agreement and one of disagreement, each spread evenly."""
    return np.where(np.eye(size, dtype=bool), 1 / size, 1 / (size * (size - 1)))


def central_interval(
    estimate: float, draw: Callable[["np.random.Generator", int], NDArray[np.float64]], draws: int, cells: int
) -> tuple[float, float]:
    """The middle 95% of seeded draws of `cells` numbers each, widened to hold the estimate."""
    draws = max(_FEWEST_DRAWS, min(draws, draws * _CELLS_AT_FULL_DRAWS // cells))
    batch = max(1, _CELLS_IN_MEMORY // cells)
    generator = np.random.default_rng(0)
    drawn = [draw(generator, min(batch, draws - start)) for start in range(0, draws, batch)]
    low, high = np.percentile(np.concatenate(drawn), [2.5, 97.5])
    return min(float(low), estimate), max(float(high), estimate)


def band(value: float) -> str:
    """Landis and Koch's name for a κ, taken as it is printed."""
    return next((name for limit, name in _BANDS if round(value, 3) < limit), "Almost perfect")


def _kappas(tables: NDArray[np.float64], weighting: Weighting) -> NDArray[np.float64]:
    steps = np.arange(tables.shape[-1], dtype=float)
    distance = np.abs(steps[:, np.newaxis] - steps)
    weights = {"unweighted": np.sign(distance), "linear": distance, "quadratic": distance**2}[weighting]
    rows, columns = np.einsum("nij->ni", tables), np.einsum("nij->nj", tables)
    observed = np.einsum("nij,ij->n", tables, weights)
    by_chance = np.einsum("ni,ij,nj->n", rows, weights, columns) / rows.sum(axis=1)
    kappas: NDArray[np.float64] = 1 - observed / by_chance
    return kappas
