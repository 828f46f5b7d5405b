"""Judges' verdicts as numbers, in as much detail as each gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.domain.rating import Verdict

Source = Literal["score", "probabilities", "confidence", "label"]

# A judge is read by a source that this share of its verdicts have.
_MOSTLY = 0.9
# So that its square is still a number.
_LARGEST_SCORE = 1e100
MISSING = -1


class Scale(NamedTuple):
    labels: tuple[str, ...]
    ordered: bool

    @property
    def is_a_line(self) -> bool:
        """Whether a verdict is one number. Otherwise it is a share for each label."""
        return self.ordered or len(self.labels) == 2


class Reader(NamedTuple):
    """How one judge is read."""

    version: str
    source: Source
    sign: int = 1  # -1: its scores fall along the scale

    def value(self, verdict: Verdict, scale: Scale) -> list[float] | None:
        if getattr(verdict, self.source) is None:
            return None
        if self.source == "score":
            return [self.sign * _score(verdict)]
        if self.source == "probabilities":
            shares = [(verdict.probabilities or {}).get(label, 0) for label in scale.labels]
        else:
            own = (verdict.confidence or 0) if self.source == "confidence" else 1
            # A judge that gives a label with 40% confidence does not thereby prefer another.
            own = max(own, 1 / len(scale.labels) + 1e-6)
            shares = [own if label == verdict.label else (1 - own) / (len(scale.labels) - 1) for label in scale.labels]
        if not (total := sum(shares)):
            return None
        shares = [share / total for share in shares]
        return [sum(place * share for place, share in enumerate(shares))] if scale.is_a_line else shares


def _score(verdict: Verdict) -> float:
    return min(max(verdict.score or 0, -_LARGEST_SCORE), _LARGEST_SCORE)


def reader_for(version: str, verdicts: Sequence[Verdict | None], scale: Scale) -> Reader:
    """Gold plays no part in this."""
    given = [verdict for verdict in verdicts if verdict and verdict.label in scale.labels]
    sources: list[Source] = ["score"] if scale.is_a_line else []
    # Confidence does not say on which side of a point on a longer scale the doubt lies.
    sources += ["probabilities"] if scale.ordered and len(scale.labels) > 2 else ["probabilities", "confidence"]
    for source in sources:
        having = [verdict for verdict in given if getattr(verdict, source) is not None]
        if having and len(having) >= _MOSTLY * len(given):
            pairs = [(_score(verdict), scale.labels.index(verdict.label or "")) for verdict in having]
            scores, places = np.array(pairs).T
            falls = source == "score" and (scores - scores.mean()) @ (places - places.mean()) < -1e-9
            return Reader(version, source, -1 if falls else 1)
    return Reader(version, "label")


@dataclass(frozen=True)
class Readings:
    """By item and judge."""

    places: NDArray[np.int64]  # of its label, or MISSING
    confidences: NDArray[np.float64]  # NaN: none
    values: NDArray[np.float64]  # one number or a share for each label. NaN: none

    def of(self, items: NDArray[np.bool_]) -> Readings:
        return Readings(self.places[items], self.confidences[items], self.values[items])


def read(readers: Sequence[Reader], verdicts: Sequence[Sequence[Verdict | None]], scale: Scale) -> Readings:
    """`verdicts` has each judge's, on the same items."""
    shape = (len(verdicts[0]), len(readers))
    found = Readings(
        np.full(shape, MISSING),
        np.full(shape, math.nan),
        np.full((*shape, 1 if scale.is_a_line else len(scale.labels)), math.nan),
    )
    place_of: dict[str | None, int] = {label: place for place, label in enumerate(scale.labels)}
    for judge, (reader, column) in enumerate(zip(readers, verdicts, strict=True)):
        for item, verdict in enumerate(column):
            if verdict and verdict.label in place_of:
                found.places[item, judge] = place_of[verdict.label]
                if verdict.confidence is not None:
                    found.confidences[item, judge] = verdict.confidence
                if value := reader.value(verdict, scale):
                    found.values[item, judge] = value
    return found
