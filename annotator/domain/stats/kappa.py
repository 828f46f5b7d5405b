"""Cohen's κ of a confusion table, and its interval."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from annotator.domain.criterion import Weighting

# Rows are gold and columns the judge, both over the full declared scale.
Table = tuple[tuple[float, ...], ...]
_Draw = Callable[["np.random.Generator", int], NDArray[np.float64]]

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
    return central_interval(estimate, partial(drawn_kappas, table, weighting), draws, len(table) ** 2)


def drawn_kappas(table: Table, weighting: Weighting, generator: np.random.Generator, count: int) -> NDArray[np.float64]:
    shape = np.array(table) + prior_table(len(table))
    # Gamma draws are Dirichlet draws up to scale, and κ does not depend on scale.
    return _kappas(generator.standard_gamma(shape, (count, *shape.shape)), weighting)


def prior_table(size: int) -> NDArray[np.float64]:
    """One item's worth of agreement and one of disagreement, each spread evenly."""
    return np.where(np.eye(size, dtype=bool), 1 / size, 1 / (size * (size - 1)))


def central_interval(estimate: float, draw: _Draw, draws: int, cells: int) -> tuple[float, float]:
    return middle(drawn_in_batches(draw, draws, cells), estimate)


def drawn_in_batches(draw: _Draw, draws: int, cells: int) -> NDArray[np.float64]:
    """Seeded draws that take `cells` numbers each."""
    draws = max(_FEWEST_DRAWS, min(draws, draws * _CELLS_AT_FULL_DRAWS // cells))
    batch = max(1, _CELLS_IN_MEMORY // cells)
    generator = np.random.default_rng(0)
    return np.concatenate([draw(generator, min(batch, draws - start)) for start in range(0, draws, batch)])


def middle(drawn: NDArray[np.float64], estimate: float, comparisons: int = 1) -> tuple[float, float]:
    """The middle 95%, with Bonferroni's correction for several comparisons, widened to hold the estimate."""
    low, high = np.percentile(drawn, [2.5 / comparisons, 100 - 2.5 / comparisons])
    return min(float(low), estimate), max(float(high), estimate)


def weights(size: int, weighting: Weighting) -> NDArray[np.float64]:
    """How much it counts to give one label where gold has another."""
    steps = np.arange(size, dtype=float)
    distance: NDArray[np.float64] = np.abs(steps[:, np.newaxis] - steps)
    return {"unweighted": np.sign(distance), "linear": distance, "quadratic": distance**2}[weighting]


def band(value: float) -> str:
    """Landis and Koch's name for a κ, taken as it is printed."""
    return next((name for limit, name in _BANDS if round(value, 3) < limit), "Almost perfect")


def _kappas(tables: NDArray[np.float64], weighting: Weighting) -> NDArray[np.float64]:
    distance = weights(tables.shape[-1], weighting)
    rows, columns = np.einsum("nij->ni", tables), np.einsum("nij->nj", tables)
    observed = np.einsum("nij,ij->n", tables, distance)
    by_chance = np.einsum("ni,ij,nj->n", rows, distance, columns) / rows.sum(axis=1)
    kappas: NDArray[np.float64] = 1 - observed / by_chance
    return kappas
