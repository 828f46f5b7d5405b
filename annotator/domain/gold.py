"""Turn people's labels on one item, and any ruling on them, into its gold label."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, NamedTuple

from annotator.domain.criterion import OnlyFor
from annotator.domain.rating import GoldBasis, Label

# Why an item is offered for adjudication: no plurality, a change of mind after a verdict, or any dissent.
Dispute = Literal["tie", "changed", "split"]
# How many votes each label got, by its place on the scale. Labels without a vote are left out.
Pattern = tuple[tuple[int, int], ...]


@dataclass(frozen=True, kw_only=True)
class GoldRule:
    labels: tuple[str, ...]
    answers: tuple[str, ...]  # the labels, and any way out
    median_breaks_ties: bool
    required: bool
    only_for: OnlyFor = ()

    def winner(self, pattern: Pattern) -> int | None:
        """The place of the label that these votes make gold."""
        if not is_tied(pattern):
            return max(pattern, key=lambda pair: pair[1])[0]
        return median_low(Counter(dict(pattern)).elements()) if self.median_breaks_ties else None


class Ruling(NamedTuple):
    person_id: int
    label: str | None  # None takes earlier rulings back
    is_blind: bool
    note: str = ""


class Gold(NamedTuple):
    basis: GoldBasis
    label: str | None  # None: the vote is tied
    votes: int
    agreement: float  # the share of the votes that the label got
    pattern: Pattern
    picked: str  # how the item came to be labelled
    ruled: bool
    preferred: bool = False  # of an item's two, the one that is exported
    dispute: Dispute | None = None  # only on the preferred one


def is_tied(pattern: Pattern) -> bool:
    counts = [count for _, count in pattern]
    return counts.count(max(counts)) > 1


def standing_labels(history: Iterable[Label], basis: GoldBasis) -> dict[int, Label]:
    """Each person's latest label on this basis. `history` is oldest first."""
    latest = {label.person_id: label for label in history if basis == "all" or label.basis == "blind"}
    return {person_id: label for person_id, label in latest.items() if label.label is not None}


def standing_ruling(rulings: Sequence[Ruling], basis: GoldBasis) -> Ruling | None:
    counting = (ruling for ruling in reversed(rulings) if basis == "all" or ruling.is_blind or ruling.label is None)
    latest = next(counting, None)
    return latest if latest and latest.label is not None else None


def decide_gold(history: Sequence[Label], rulings: Sequence[Ruling], rule: GoldRule) -> list[Gold]:
    """The item's gold on each basis on which it has any."""
    blind, latest = (_on_basis(history, rulings, rule, basis) for basis in ("blind", "all"))
    overruled = latest and latest.ruled and not (blind and blind.ruled and blind.label == latest.label)
    preferred = latest if overruled else blind or latest
    if preferred is None:
        return []
    # A ruling settles the dispute that the blind votes have, whichever basis it counts on.
    dispute = _dispute((blind or preferred).pattern, history)
    return [
        gold._replace(preferred=True, dispute=dispute) if gold is preferred else gold
        for gold in (blind, latest)
        if gold
    ]


def is_done(answers: Mapping[int, str | None], rules: Mapping[int, GoldRule]) -> bool:
    """Whether one person's answers, by criterion, finish an item: every required one, and at least one."""
    given = {key for key, rule in rules.items() if answers.get(key) in rule.answers}
    return bool(given) and all(key in given for key, rule in rules.items() if rule.required)


def _on_basis(history: Sequence[Label], rulings: Sequence[Ruling], rule: GoldRule, basis: GoldBasis) -> Gold | None:
    standing = list(standing_labels(history, basis).values())
    ruling = standing_ruling(rulings, basis)
    # Without the votes for a label that the config has lost, a minority could win.
    if any(given.label not in rule.answers for given in ([ruling] if ruling else standing)):
        return None
    counts = Counter(rule.labels.index(vote.label) for vote in standing if vote.label in rule.labels)
    if not counts and not ruling:
        return None
    pattern = tuple(sorted(counts.items()))
    place = rule.labels.index(ruling.label) if ruling else rule.winner(pattern)
    return Gold(
        basis=basis,
        label=None if place is None else rule.labels[place],
        votes=counts.total(),
        agreement=(max(counts.values()) if place is None else counts[place]) / (counts.total() or 1),
        pattern=pattern,
        picked=history[0].picked if history else "by link",
        ruled=ruling is not None,
    )


def _dispute(pattern: Pattern, history: Sequence[Label]) -> Dispute | None:
    if pattern and is_tied(pattern):
        return "tie"
    latest = standing_labels(history, "all")
    for person_id, blind in standing_labels(history, "blind").items():
        if person_id not in latest or latest[person_id].label != blind.label:
            return "changed"
    return "split" if len(pattern) > 1 else None
