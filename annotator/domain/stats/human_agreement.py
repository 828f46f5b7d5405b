"""How far people agree with each other on one criterion."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import median

from annotator.domain.criterion import Criterion
from annotator.domain.gold import GoldRule, Pattern
from annotator.domain.rating import GoldBasis
from annotator.domain.stats.agreement import Agreement, Estimate
from annotator.domain.stats.alpha import DRAWS, Coincidences, Metric
from annotator.domain.stats.kappa import kappa, kappa_interval

# One item's votes: each person, and the place of their label on the scale.
Ballot = tuple[tuple[int, int], ...]
_Pairs = dict[tuple[str, str], float]
_SLIGHT, _MODERATE = 0.2, 0.4
OUT_OF_STEP = "no better than chance, or hardly. That often means swapped labels, or careless ones."


@dataclass(frozen=True, kw_only=True)
class HumanAgreement:
    criterion: Criterion
    rule: GoldRule
    patterns: Mapping[Pattern, int]  # how many items have each

    @property
    def metric(self) -> Metric:
        return "ordinal" if self.criterion.ordered else "nominal"

    @cached_property
    def coincidences(self) -> Coincidences:
        return Coincidences(self.patterns, len(self.rule.labels))

    @cached_property
    def alpha(self) -> Estimate | None:
        value = self.coincidences.alpha(self.metric)
        return None if value is None else Estimate(value, self.coincidences.interval(self.metric), self.coincidences.n)

    @cached_property
    def ceiling(self) -> Estimate | None:
        """One person against the gold of the others: a person graded just as a judge is."""
        table = [[0.0] * len(self.rule.labels) for _ in self.rule.labels]
        for pattern, items in self.patterns.items():
            total = sum(votes for _, votes in pattern)
            for place, votes in pattern:
                # An item's votes share one item's weight, since they are not independent.
                for gold, share in _gold_of_rest(pattern, place, self.rule).items():
                    table[gold][place] += share * items * votes / total
        frozen, n = tuple(map(tuple, table)), self.coincidences.n
        value = kappa(frozen, self.criterion.weighting)
        return None if value is None else Estimate(value, kappa_interval(frozen, self.criterion.weighting, DRAWS), n)


def _gold_of_rest(pattern: Pattern, own_place: int, rule: GoldRule) -> dict[int, float]:
    """Labels that are tied share it. Leaving ties out would grade people on the easy items alone."""
    rest = tuple((place, left) for place, votes in pattern if (left := votes - (place == own_place)))
    if not rest:
        return {}
    winner, most = rule.winner(rest), max(votes for _, votes in rest)
    places = [place for place, votes in rest if votes == most] if winner is None else [winner]
    return dict.fromkeys(places, 1 / len(places))


def against_the_rest(
    ballots: Iterable[tuple[Ballot, int]], criterion: Criterion, rule: GoldRule, basis: GoldBasis
) -> dict[int, Agreement]:
    tallies: dict[int, _Pairs] = defaultdict(lambda: defaultdict(int))
    for ballot, items in ballots:
        pattern = tuple(Counter(place for _, place in ballot).items())
        golds = {place: _gold_of_rest(pattern, place, rule) for place, _ in pattern}
        for person_id, place in ballot:
            for gold, share in golds[place].items():
                tallies[person_id][rule.labels[gold], rule.labels[place]] += share * items
    return {
        key: Agreement(criterion=criterion, basis=basis, tally=tally, draws=DRAWS) for key, tally in tallies.items()
    }


def out_of_step[Who](against_rest: Mapping[Who, Agreement]) -> list[Who]:
    """Those who are, beyond doubt, worse than chance, or hardly better on a task on which most people agree."""
    measured = {who: each for who, each in against_rest.items() if not each.too_few and each.lead is not None}
    most_agree = bool(measured) and median(each.lead or 0 for each in measured.values()) >= _MODERATE
    return [
        who
        for who, each in measured.items()
        if each.is_below_chance
        or (most_agree and (each.lead or 0) < _SLIGHT and each.interval is not None and each.interval[1] < _SLIGHT)
    ]


def pair_by_pair(
    ballots: Mapping[Ballot, int], criterion: Criterion, basis: GoldBasis
) -> dict[tuple[int, int], Agreement]:
    tallies: dict[tuple[int, int], _Pairs] = defaultdict(lambda: defaultdict(int))
    for ballot, items in ballots.items():
        for (first, place), (second, other_place) in combinations(sorted(ballot), 2):
            tallies[first, second][criterion.labels[place], criterion.labels[other_place]] += items
    return {
        key: Agreement(criterion=criterion, basis=basis, tally=tally, draws=DRAWS) for key, tally in tallies.items()
    }
