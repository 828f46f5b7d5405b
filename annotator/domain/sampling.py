"""Make one verdict of several samples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotator.domain.rating import Verdict, failure

MOST_SAMPLES = 25
# Colder than this, every sample would be the same.
_COLDEST, _WARM = 0.3, 0.7


def sample_parameters(parameters: Mapping[str, Any], samples: int, number: int) -> Mapping[str, Any]:
    if samples < 2:
        return parameters
    varied = dict(parameters)
    if varied.get("temperature", 0) < _COLDEST:
        varied["temperature"] = _WARM
    if "seed" in varied:
        varied["seed"] += number
    return varied


def vote(samples: Sequence[Verdict]) -> Verdict:
    """The commonest label, with its share as the confidence. Of tied ones, the first drawn, which is a fair lot."""
    if len(samples) == 1:
        return samples[0]
    counts = Counter(sample.label for sample in samples if sample.label is not None)
    if 2 * counts.total() <= len(samples):
        failed = next(sample for sample in samples if sample.label is None)
        return failure(f"Only {counts.total()} of {len(samples)} samples gave a label. {failed.error}", failed.raw)
    ((label, most),) = counts.most_common(1)
    return replace(
        next(sample for sample in samples if sample.label == label),
        confidence=most / counts.total(),
        probabilities={each: count / counts.total() for each, count in counts.items()},
    )
