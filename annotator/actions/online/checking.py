"""Set an online judge's scores beside the blind labels that people gave to a random share of its runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.measuring import measure
from annotator.actions.alignment.report_document import agreement_figures
from annotator.actions.online.tasks import current_versions, ways_of_judging
from annotator.actions.project import OpenTask
from annotator.domain.criterion import NOT_APPLICABLE, Criterion, Option
from annotator.domain.figures import rounded, rounded_ends
from annotator.domain.gold import standing_labels
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.scorecard import CardCriterion, Scorecard
from annotator.domain.stats.agreement import Agreement
from annotator.domain.stats.alpha import DRAWS
from annotator.domain.stats.pass_rate import PassRate, from_a_random_sample, from_error_rates, from_people
from annotator.domain.stats.proportion import Proportion
from annotator.domain.text import counted
from annotator.store import gold, labels, visits
from annotator.store.online import evaluations, scores
from annotator.store.online.scores import WHOLE_CARD

NOT_CHECKED = "not checked against people"
_MOST_LABELLED = 1_000
# People look at the low scores, so the runs that are left to be labelled blind are no fair sample.
_MOST_SPOILT = 0.05
_PASSING = Criterion(
    name="the card",
    question="",
    kind="radio",
    options=tuple(Option(label=str(each), shown=str(each)) for each in (False, True)),
)

# By whether people passed a run, and whether the judge did. None: it gave no score.
_Outcomes = Counter[tuple[bool, bool | None]]


@dataclass(frozen=True, kw_only=True)
class Check:
    agreement: Agreement | None  # None: people rate it, or nobody has checked it
    by_people: bool = False
    judged: Proportion  # the share of the runs that pass as they were scored
    pass_rate: PassRate | None  # the share that people would pass
    passed_over: int = 0  # runs that people scored, and on which the judge said N/A
    spoilt: int = 0  # so many drawn runs were labelled only after their scores were seen, that the rest may mislead

    @property
    def summary(self) -> str:
        if self.by_people:
            return "rated by people"
        parts = [self.agreement.summary] if self.agreement else []
        parts += [f"N/A on {counted(self.passed_over, 'run')} that people scored"] if self.passed_over else []
        if self.spoilt:
            parts.append(f"no fair sample: {counted(self.spoilt, 'drawn run')} had a known score when labelled")
        return "; ".join(parts) or NOT_CHECKED

    def document(self) -> dict[str, Any]:
        figures = agreement_figures(self.agreement) if self.agreement else {"kappa": None, "n": 0}
        corrected = self.pass_rate and {
            **self.pass_rate._asdict(),
            "value": rounded(self.pass_rate.value, 4),
            "interval": rounded_ends(self.pass_rate.interval),
        }
        return {
            "summary": self.summary,
            **figures,
            "pass_rate": rounded(self.judged.share, 4),
            "corrected_pass_rate": corrected,
        }


def checks_of(db: Database, task: OpenTask) -> dict[str, Check]:
    """By criterion, and for the whole card's passing or failing. Only what was judged as it would be now counts."""
    monitor = task.config.monitor
    assert monitor and monitor.card
    card = monitor.card
    current = current_versions(db, task)
    judged_by = ways_of_judging(task, current)
    opened = evaluations.checked_and_labelled(db, monitor.id, task.id, _MOST_LABELLED)
    outcomes, checks = _sampled_outcomes(db, task, opened, judged_by), {}
    spoilt = visits.count_spoilt(db, [each.item_id or 0 for each in opened])
    spoilt = spoilt if spoilt > _MOST_SPOILT * len(opened) else 0
    for name, criterion in {WHOLE_CARD: None, **{each.name: each for each in card.criteria}}.items():
        sampled = outcomes.get(name, Counter())
        judged = scores.passes(db, monitor.id, name, judged_by.get(name))
        sample = _agreement(Counter({pair: count for pair, count in sampled.items() if pair[1] is not None}))
        by_people = name in card.by_people or len(card.by_people) == len(card.criteria)
        others = Proportion(judged.hits - sample.by_label[1].precision.n, judged.n - sample.n)
        agreement, pass_rate = sample, from_a_random_sample(sample.table, others)
        if passed_over := sampled.total() - sample.n:
            # The judge's scores say nothing of the runs that it would not score.
            passes = sum(count for (passed, _), count in sampled.items() if passed)
            pass_rate = from_people(Proportion(passes, sampled.total()))
        if criterion:
            agreement = measure(
                db, task, task.config.criterion(name), current.get(name), "blind", draws=DRAWS
            ).agreement
            if pass_rate is None and criterion.is_scored and not agreement.too_few:
                pass_rate = from_error_rates(_agreement(_as_passes(card, criterion, agreement)).table, judged)
        checks[name] = Check(
            agreement=agreement if agreement.n and not by_people else None,
            by_people=by_people,
            judged=judged,
            pass_rate=None if by_people or spoilt else pass_rate,
            spoilt=spoilt,
            passed_over=passed_over,
        )
    return checks


def _agreement(outcomes: _Outcomes) -> Agreement:
    tally = {(str(by_people), str(judged)): count for (by_people, judged), count in outcomes.items()}
    return Agreement(criterion=_PASSING, basis="blind", tally=tally, draws=DRAWS)


def _as_passes(card: Scorecard, criterion: CardCriterion, agreement: Agreement) -> _Outcomes:
    passes = {label: card.passes(score or 0) for label, score in criterion.scores.items()}
    outcomes: _Outcomes = Counter()
    for (by_people, judged), count in agreement.tally.items():
        if by_people in passes and judged in passes:
            outcomes[passes[by_people], passes[judged]] += round(count)
    return outcomes


def _sampled_outcomes(
    db: Database, task: OpenTask, sample: Sequence[Evaluation], judged_by: Mapping[str, str | None]
) -> dict[str, _Outcomes]:
    """Each run's labels are scored on the card that it was evaluated on."""
    item_ids = [each.item_id or 0 for each in sample]
    blind = {
        name: gold.labels_on(db, criterion_id, "blind", item_ids) for name, criterion_id in task.criterion_ids.items()
    }
    # N/A is never gold, so an item that lacks some gold may still have been answered.
    lacking = labels.histories(db, [key for key in item_ids if any(key not in each for each in blind.values())])
    outcomes: dict[str, _Outcomes] = {name: Counter() for name in (WHOLE_CARD, *blind)}
    for evaluation, item_id in zip(sample, item_ids, strict=True):
        card, given = evaluation.card, {}
        assert card
        for each in (each for each in card.criteria if each.name in blind):
            label, rating = blind[each.name].get(item_id), evaluation.ratings[each.name]
            votes = (
                standing_labels(lacking[item_id][task.criterion_ids[each.name]], "blind").values()
                if label is None
                else ()
            )
            if rating.by == "human" or any(vote.label == NOT_APPLICABLE for vote in votes):
                given[each.name] = rating.label if rating.by == "human" else NOT_APPLICABLE
            elif label in each.scores:
                given[each.name] = label
                if (score := each.scores[label]) is not None and rating.version == judged_by.get(each.name):
                    outcomes[each.name][card.passes(score), rating.passed] += 1
        is_whole = len(given) == len(card.criteria) and evaluation.judged_by == judged_by.get(WHOLE_CARD)
        if is_whole and (passed := card.score(given).passed) is not None:
            outcomes[WHOLE_CARD][passed, None if evaluation.score.percent is None else evaluation.score.passed] += 1
    return outcomes
