"""The figures that read every compared item: the alternative annotator test, confidence, length and cohorts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlite_utils import Database

from annotator.actions.alignment.measuring import Measured
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.stats.alt_test import AltTest, alt_test
from annotator.domain.stats.cohorts import CohortGaps, cohort_gaps
from annotator.domain.stats.human_agreement import OUT_OF_STEP, Ballot, against_the_rest, out_of_step
from annotator.domain.stats.length import LengthBias, spearman
from annotator.domain.stats.reliability import Reliability
from annotator.domain.text import counted
from annotator.store import comparisons, people
from annotator.store.ballots import ballots_beside_verdicts
from annotator.store.sampling import sampled, sampling_remark

_NEEDS_A_DIRECTION = "is not measured: it needs two labels, or an ordered scale."


@dataclass(frozen=True, kw_only=True)
class Findings:
    """Text stands in for a figure that cannot be had, and says why."""

    alt_test: AltTest | str
    reliability: Reliability | str
    length: LengthBias | str
    cohorts: list[CohortGaps | str]
    lengths: list[tuple[int, str, str, int]]  # a length, gold, a verdict, and the number of items
    remark: str | None
    people_out_of_step: int

    @property
    def sentences(self) -> list[str]:
        parts = (self.alt_test, self.reliability, self.length, *self.cohorts)
        return [part if isinstance(part, str) else part.sentence for part in parts]

    @property
    def concerns(self) -> list[str]:
        leaning = (part for part in (self.length, self.reliability) if not isinstance(part, str) and part.leaning)
        missed = (part for part in self.cohorts if not isinstance(part, str) and part.outcome == "missed")
        concerns = [*(part.sentence for part in missed), *(part.sentence for part in leaning)]
        if self.people_out_of_step:
            # The report is passed around, so it names nobody.
            concerns.append(
                f"Gold holds the labels of {counted(self.people_out_of_step, 'annotator')} whose κ against the others "
                f"is {OUT_OF_STEP} The Team page, or `annotator agreement`, says who."
            )
        return concerns


def read_findings(
    db: Database, task: OpenTask, measured: Measured, epsilon: float | None, *, quickly: bool
) -> Findings:
    measured = replace(measured, pairing=sampled(db, measured.pairing, measured.agreement.n, quickly=quickly))
    criterion, pairing, config = measured.criterion, measured.pairing, task.config
    ballots = ballots_beside_verdicts(db, pairing)
    confidences = comparisons.by_confidence(db, pairing)
    lengths = comparisons.by_length(db, pairing, dict.fromkeys(config.fields, 1))
    return Findings(
        alt_test=_alt_test(db, task, criterion, ballots, epsilon),
        people_out_of_step=_people_out_of_step(task, measured, ballots),
        reliability=Reliability(confidences) if confidences else "No compared verdict has a confidence to check.",
        length=_pair_length(db, measured) if criterion.pair else _length(criterion, lengths),
        cohorts=[gaps_by(criterion, field, comparisons.by_cohort(db, pairing, field)) for field in config.cohorts],
        lengths=lengths,
        remark=sampling_remark(pairing, "The findings below", "report"),
    )


def read_alt_test(db: Database, task: OpenTask, measured: Measured) -> AltTest | str:
    return _alt_test(db, task, measured.criterion, ballots_beside_verdicts(db, measured.pairing), None)


def _alt_test(
    db: Database, task: OpenTask, criterion: Criterion, ballots: Counter[tuple[Ballot, int]], epsilon: float | None
) -> AltTest | str:
    return alt_test(
        ballots,
        {person.id: person.name for person in people.all_people(db)},
        ordered=criterion.ordered,
        epsilon=task.config.judge.epsilon if epsilon is None else epsilon,
    )


def _people_out_of_step(task: OpenTask, measured: Measured, ballots: Counter[tuple[Ballot, int]]) -> int:
    votes = ((ballot, count) for (ballot, _), count in ballots.items())
    criterion = measured.criterion
    found = against_the_rest(votes, criterion, task.config.gold_rule(criterion), measured.agreement.basis)
    return len(out_of_step(found))


def _has_direction(criterion: Criterion) -> bool:
    return criterion.ordered or len(criterion.labels) == 2


def _length(criterion: Criterion, lengths: list[tuple[int, str, str, int]]) -> LengthBias | str:
    if not _has_direction(criterion):
        return f"Length bias {_NEEDS_A_DIRECTION}"
    last, first = (f"gives longer items “{criterion.options[at].shown}” more often" for at in (-1, 0))
    ways = ("rates longer items higher", "rates longer items lower") if criterion.ordered else (last, first)
    return _correlated(lengths, {label: place for place, label in enumerate(criterion.labels)}, ways)


def _pair_length(db: Database, measured: Measured) -> LengthBias | str:
    (first, first_field), (second, second_field) = measured.criterion.pair
    differences = comparisons.by_length(db, measured.pairing, {first_field: 1, second_field: -1})
    preference = dict.fromkeys(measured.criterion.labels, 0) | {first: 1, second: -1}
    return _correlated(differences, preference, ("prefers the longer answer more", "prefers the shorter answer more"))


def _correlated(
    lengths: list[tuple[int, str, str, int]], value: dict[str, int], ways: tuple[str, str]
) -> LengthBias | str:
    """With the residual, since people may like length too."""
    counts: Counter[tuple[int, int]] = Counter()
    by_gold: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for length, gold, judged, count in lengths:
        counts[length, value[judged] - value[gold]] += count
        by_gold[gold][length, value[judged]] += count
    found = spearman(counts)
    return (
        LengthBias(found, spearman(*by_gold.values()), ways)
        if found
        else "Length bias is undefined: the lengths, or the errors, do not vary."
    )


def gaps_by(criterion: Criterion, field: str, tallies: Mapping[str, Counter[tuple[str, str]]]) -> CohortGaps | str:
    if not _has_direction(criterion):
        return f"The gap by {field} {_NEEDS_A_DIRECTION}"
    residuals: dict[str, Counter[int]] = {}
    for cohort, tally in tallies.items():
        residuals[cohort] = Counter()
        for (gold, judged), count in tally.items():
            residuals[cohort][criterion.labels.index(judged) - criterion.labels.index(gold)] += count
    if not residuals:
        return f"No compared item has a value for {field}. Check item_properties.cohorts in the config."
    return cohort_gaps(field, residuals, len(criterion.labels))
