"""Fit a blend to people's votes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge

from annotator.domain.improving.blend import DECIMALS, Blend, Floats, Kind, Places
from annotator.domain.improving.readings import MISSING, Readings, Scale

# Weights on a scale are held back as if by this many items on which no judge tells anything.
_SHRINKAGE = 30
# Each judge of a panel must be asked about every new item.
_MOST_WEIGHTED = 8
_NEVER = -30.0
_FAR = 1e300


class Target(NamedTuple):
    """What people said of each item."""

    gold: Places  # MISSING where the vote is tied
    votes: Floats  # each label's share: more exact than gold, and there for ties too

    def of(self, items: NDArray[np.bool_]) -> Target:
        return Target(self.gold[items], self.votes[items])


def fit(kind: Kind, judges: Sequence[int], readings: Readings, target: Target, scale: Scale) -> Blend:
    if kind == "single":
        return Blend(kind=kind, judges=list(judges))
    values = readings.values[:, judges]
    centres = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centred = np.nan_to_num(values - centres)
    size, wanted = len(scale.labels), target.votes - target.votes.mean(axis=0)
    if scale.is_a_line:
        wanted = wanted @ np.arange(size)[:, np.newaxis]
    # On a line, judges may score on scales of their own. Shares are all on one.
    spreads = np.sqrt((centred**2).sum(axis=2).mean(axis=0))
    spreads[spreads < 10**-DECIMALS] = math.inf
    inputs = centred / spreads[:, np.newaxis] if scale.is_a_line else centred

    kept = np.arange(len(judges))
    if kind == "weighted":
        # A judge that points the wrong way is left out, not turned round.
        leanings = np.einsum("ijd,id->j", centred, wanted) / spreads
        kept = np.argsort(-leanings, kind="stable")[: max(min((leanings > 0).sum(), _MOST_WEIGHTED), 1)]
    inputs, intercepts = inputs[:, kept], None
    if kind == "mean" or (kind == "calibrated" and scale.is_a_line):
        weights = np.tile(np.eye(inputs.shape[2]) / len(kept), (len(kept), 1, 1))
        intercepts = None if scale.is_a_line else centres.mean(axis=0)
    elif scale.ordered:
        slopes = Ridge(alpha=_SHRINKAGE, positive=True).fit(inputs[:, :, 0], wanted[:, 0]).coef_
        weights = (slopes / (slopes.sum() or 1)).reshape(-1, 1, 1)
    else:
        weights, intercepts = _logits(inputs, target)

    effects = (
        np.einsum("ijd,jds->ijs", inputs, weights).std(axis=0).sum(axis=1) if kind == "weighted" else np.ones(len(kept))
    )
    order = [index for index in np.argsort(-effects, kind="stable") if effects[index] > 0] or [0]
    if scale.is_a_line:
        weights = weights / spreads[kept, np.newaxis, np.newaxis]
    blend = Blend(
        kind=kind,
        judges=[judges[index] for index in kept[order].tolist()],
        say=(effects[order] / effects.sum()).tolist() if effects.any() else [1],
        centres=centres[kept[order]].tolist(),
        weights=weights[order].tolist(),
    )
    known = (target.gold != MISSING) & ~np.isnan(readings.values[:, blend.judges, 0]).all(axis=1)
    if intercepts is None:
        return replace(blend, cuts=matching_cuts(blend.sums(readings)[known, 0], target.gold[known], size))
    blend = replace(blend, intercepts=intercepts.tolist(), handicaps=[0] * size)
    if kind == "mean" or not known.any():
        return blend
    return replace(blend, handicaps=_handicaps(blend.chances(readings)[known], target.gold[known]).tolist())


def matching_cuts(scores: Floats, gold: Places, size: int) -> list[float]:
    """Quantile matching: a score with L below it and E equal gets gold's label at rank L + E/2, rounded up."""
    ranked = np.sort(scores.round(DECIMALS))
    cuts = []
    for below in np.bincount(gold, minlength=size).cumsum()[:-1]:
        if below in (0, len(ranked)):
            cuts.append(_FAR if below else -_FAR)
            continue
        score = ranked[below]
        middle = (np.searchsorted(ranked, score) + np.searchsorted(ranked, score, side="right")) / 2
        cuts.append(float(score + (-0.5 if middle > below else 0.5) * 10**-DECIMALS))
    return cuts


def with_sureness(blend: Blend, readings: Readings, target: Target) -> Blend:
    """How likely each verdict is to match gold, from its label and its margin."""
    size, (places, margins) = target.votes.shape[1], blend.rate(readings)
    rated = (places != MISSING) & (target.gold != MISSING)
    # One right and one wrong item are added, so that a flawless sample does not make it certain.
    inputs = np.vstack([np.column_stack([np.eye(size)[places], 3 * margins])[rated], np.zeros((2, size + 1))])
    found = _regression().fit(inputs, [*(places == target.gold)[rated], True, False])
    return replace(
        blend, sureness=[*(found.coef_[0, :size] + found.intercept_).tolist(), 3 * float(found.coef_[0, size])]
    )


def _logits(inputs: Floats, target: Target) -> tuple[Floats, Floats]:
    """Weights and intercepts that learn what each judge's verdict says about each label."""
    items, judges, parts = inputs.shape
    size = target.votes.shape[1]
    # It is gold that is to be foretold, so only a tied item is shared among its votes.
    votes = np.where(target.gold[:, np.newaxis] == MISSING, target.votes, np.eye(size)[target.gold])
    rows, labels = votes.nonzero()
    weights, intercepts = np.zeros((size, judges * parts)), np.full(size, _NEVER)
    intercepts[labels] = 0
    if len(set(labels)) > 1:
        found = _regression().fit(inputs.reshape(items, -1)[rows], labels, votes[rows, labels])
        # For two labels there is one row: the second's against the first.
        fitted = found.classes_[-len(found.coef_) :]
        weights[fitted], intercepts[fitted] = found.coef_, found.intercept_
    return weights.T.reshape(judges, parts, size), intercepts


def _regression() -> Any:
    return LogisticRegression(max_iter=500)


def _handicaps(chances: Floats, gold: Places) -> Floats:
    """κ gains most from the label with the highest chance less (1 − κ) times its share of gold."""
    shares, likeliest = np.bincount(gold, minlength=chances.shape[1]) / len(gold), chances.argmax(axis=1)
    return np.asarray(shares * (likeliest != gold).mean() / max(1 - shares[likeliest].mean(), 10**-DECIMALS))
