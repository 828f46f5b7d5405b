"""Read a verdict, and each label's probability, from a model's first token."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotator.domain.answer import parse_answer
from annotator.domain.errors import quoted
from annotator.domain.rating import Verdict, failure

# As many alternatives as servers give.
MOST_OPTIONS = 20
# Below this the model was about to say something else, and the labels' shares of the rest mean little.
_LEAST_MASS = 0.1

# Likely first tokens, each with its log-probability.
Alternatives = Sequence[tuple[str, float]]


def read_one_token(text: str, alternatives: Alternatives, keys: Mapping[str, str]) -> Verdict:
    """`keys` maps each label to what stands for it. Without alternatives the verdict has no confidence."""
    if not alternatives:
        label = _label_of(text.partition(")")[0], keys)
        return Verdict(label=label, raw=text) if label else replace(parse_answer(text, tuple(keys)), confidence=None)
    listed = [math.exp(min(logprob, 0)) for _, logprob in alternatives]
    masses: dict[str, float] = defaultdict(float)
    for (token, _), mass in zip(alternatives, listed, strict=True):
        if label := _label_of(token, keys):
            masses[label] += mass
    if sum(masses.values()) < _LEAST_MASS:
        return failure(f"The model began with {quoted(text)} and not with a label. Use reasoned mode.", text)
    # A label that is not listed is unknown, not impossible: it may have nearly as much as the least that is.
    unlisted = min(max(1 - sum(listed), 0), min(listed) * (len(keys) - len(masses)))
    total = sum(masses.values()) + unlisted
    probabilities = {label: round(masses[label] / total, 6) for label in keys if label in masses}
    label = max(probabilities, key=probabilities.__getitem__)
    return Verdict(label=label, confidence=probabilities[label], probabilities=probabilities, raw=text)


def _label_of(token: str, keys: Mapping[str, str]) -> str | None:
    bare = token.strip(" \t\r\n*_`\"'().:▁Ġ")
    exact = [label for label, key in keys.items() if bare in (key, label)]
    found = exact or [label for label, key in keys.items() if bare.casefold() in (key.casefold(), label.casefold())]
    # A long label takes several tokens. "I" and "A" start sentences far more often than they start one.
    if not found and bare.lower() not in ("", "i", "a"):
        found = [label for label, key in keys.items() if key.casefold().startswith(bare.casefold())]
    return found[0] if len(found) == 1 else None
