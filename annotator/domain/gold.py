"""Turn people's labels on one item into its gold label."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

from annotator.domain.rating import GoldBasis, Label


@dataclass(frozen=True, kw_only=True)
class GoldRule:
    labels: tuple[str, ...]
    answers: tuple[str, ...]  # the labels, and any way out
    median_breaks_ties: bool
    required: bool


class Gold(NamedTuple):
    label: str | None  # None: the vote is tied
    votes: int
    agreement: float  # the share of the votes that the label got


def standing_labels(history: Iterable[Label], basis: GoldBasis) -> dict[int, Label]:
    """Each person's latest label on this basis. `history` is oldest first."""
    latest = {label.person_id: label for label in history if basis == "all" or label.basis == "blind"}
    return {person_id: label for person_id, label in latest.items() if label.label is not None}


def decide_gold(history: Iterable[Label], rule: GoldRule, basis: GoldBasis) -> Gold | None:
    """The plurality, or None where nobody gave a label on the scale."""
    votes = [vote.label for vote in standing_labels(history, basis).values() if vote.label in rule.labels]
    if not votes:
        return None
    counts = Counter(votes)
    (winner, most), *rest = counts.most_common(2)
    if rest and rest[0][1] == most:
        if not rule.median_breaks_ties:
            return Gold(None, len(votes), most / len(votes))
        winner = rule.labels[median_low(map(rule.labels.index, votes))]
    return Gold(winner, len(votes), counts[winner] / len(votes))


def is_done(answers: Mapping[int, str | None], rules: Mapping[int, GoldRule]) -> bool:
    """Whether one person's answers, by criterion, finish an item: every required one, and at least one."""
    given = {key for key, rule in rules.items() if answers.get(key) in rule.answers}
    return bool(given) and all(key in given for key, rule in rules.items() if rule.required)
