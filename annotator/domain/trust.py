"""Say in words whether a judge can be relied on, for what, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

from annotator.domain.figures import decimal, interval, proportion
from annotator.domain.stats.agreement import Agreement, Estimate
from annotator.domain.stats.gate import Decision
from annotator.domain.stats.proportion import Proportion
from annotator.domain.text import counted
from annotator.domain.version import Version

# A verdict can be taken as it is where it is known to be right this often.
_DEPENDABLE = 0.8
_MOST_LABELS_NAMED = 4
_NOTABLE_LEAN = 0.25
_MOSTLY_MISSED = 0.5
_HEADLINES = {
    "pass": "Yes: this judge can be relied on",
    "fail": "No: this judge cannot stand in for people yet",
    "undecided": "Not known yet",
}


class Step(NamedTuple):
    words: str
    place: Literal["workbench", "failures", "label", "team", "holdout", "versions", "improve"] | None = None


@dataclass(frozen=True, kw_only=True)
class Trust:
    agreement: Agreement
    decision: Decision
    mark: float
    ceiling: Estimate | None
    unjudged: int
    items_without_labels: int
    on_holdout: Estimate | None
    versions_tried: int
    rival: tuple[Version, Agreement] | None  # the version with the highest κ
    has_holdout: bool
    is_baseline: bool
    concerns: tuple[str, ...] = ()  # biases that have been found

    @property
    def headline(self) -> str:
        if self.decision.outcome == "fail" and self.agreement.is_below_chance:
            return "No: this judge is worse than chance"
        with_care = self.decision.outcome == "pass" and self.concerns
        return _HEADLINES[self.decision.outcome] + (", with care" if with_care else "")

    @property
    def uses(self) -> list[str]:
        if self.agreement.too_few or self.decision.obstacle in ("assisted", "failures", "examples"):
            return []
        if self.decision.outcome == "fail" and self.on_holdout and (self.agreement.lead or 0) >= self.mark:
            # These figures are of the items that it was tuned on, and the holdout has belied them.
            return []
        is_a_scale = self.agreement.criterion.ordered and len(self.agreement.table) > 2
        return list(self._on_a_scale() if is_a_scale else self._by_label())

    @property
    def steps(self) -> list[Step]:
        obstacle, more = self.decision.obstacle, self.decision.more_labels
        if obstacle == "failures":
            return [Step("Read why calls failed, and ask again.", "failures")]
        if obstacle in ("nothing compared", "too few labels", "too wide", "unjudged") and self.unjudged:
            return [Step(f"Run the judge on the {counted(self.unjudged, 'labelled item')} that it lacks.", "workbench")]
        if obstacle == "assisted":
            return [Step("Collect blind labels, with judge_alignment.inline.reveal set to after.", "label")]
        if obstacle == "examples":
            return [Step("Label new items, or use a holdout: no example comes from those.", "label")]
        if obstacle == "undefined":
            return [Step("Label items that deserve the other labels too.", "label")]
        if self.decision.outcome == "pass":
            return [*self._outdone(), self._confirming()]
        labelling = Step(f"Label {f'about {more:,} more' if more else 'some'} items, picked at random.", "label")
        if more and more > self.items_without_labels:
            labelling = Step(f"Settling it would take about {more:,} more labelled items, so add items to the task.")
            if obstacle == "too wide":
                return [*self._mending(), labelling]
        if obstacle in ("nothing compared", "too few labels") or (more and (self.agreement.lead or 0) > self.mark):
            return [labelling]
        return [*self._mending(), *([labelling] if more else [])]

    def _by_label(self) -> Iterator[str]:
        agreement, shown = self.agreement, self.agreement.criterion.shown
        commonest = sorted(agreement.by_label, key=lambda each: -each.precision.n - each.recall.n)
        for label, precision, recall in commonest[:_MOST_LABELS_NAMED]:
            low, high = precision.interval or (0, 1)
            # Always giving the commonest label is often right, and tells nothing.
            advice = (
                "can be taken as it is"
                if low >= max(_DEPENDABLE, recall.n / agreement.n)
                else "needs checking"
                if high < _DEPENDABLE
                else "is not proven"
            )
            found = f"it finds {proportion(recall)} of them" if recall.n else "gold never has it"
            if precision.n:
                yield f"A verdict of “{shown(label)}” {advice}: {proportion(precision)} are right, and {found}."
            elif recall.n:
                yield f"It never says “{shown(label)}”, which gold gives {counted(round(recall.n), 'item')}."

    def _on_a_scale(self) -> Iterator[str]:
        n = self.agreement.n
        steps = [
            (judged - gold, count) for gold, row in enumerate(self.agreement.table) for judged, count in enumerate(row)
        ]
        exact, near = (Proportion(sum(count for step, count in steps if abs(step) <= most), n) for most in (0, 1))
        yield f"Its rating equals gold on {proportion(exact)} of items, and is within one point on {proportion(near)}."
        if abs(lean := sum(step * count for step, count in steps) / n) >= _NOTABLE_LEAN:
            yield f"Its ratings are {decimal(abs(lean))} points {'above' if lean > 0 else 'below'} gold on average."
        for label, _, recall in self.agreement.by_label:
            if recall.interval and recall.interval[1] < _MOSTLY_MISSED:
                shown = self.agreement.criterion.shown(label)
                yield f"Where gold is “{shown}”, it says so on only {proportion(recall)} of items."

    def _outdone(self) -> Iterator[Step]:
        version, best = self.rival or (None, self.agreement)
        if version and best.interval and best.interval[0] > (self.agreement.lead or 0):
            yield Step(
                f"{version.name} reaches {decimal(best.lead)}. Compare the two, and consider making it current.",
                "versions",
            )

    def _unswapping(self) -> Step:
        agreement, criterion = self.agreement, self.agreement.criterion
        if criterion.ordered:
            swap, how = dict(zip(criterion.labels, reversed(criterion.labels), strict=True)), "its scale reversed"
        else:
            first, second = max(
                combinations(criterion.labels, 2),
                key=lambda pair: agreement.tally.get(pair, 0) + agreement.tally.get((pair[1], pair[0]), 0),
            )
            swap = {first: second, second: first}
            how = f"its “{criterion.shown(first)}” and “{criterion.shown(second)}” exchanged"
        tally = {(gold, swap.get(judged, judged)): count for (gold, judged), count in agreement.tally.items()}
        return Step(
            f"With {how}, {agreement.name} would be {decimal(replace(agreement, tally=tally).lead)}. Check that the "
            "rubric, any imported file and the annotators mean the same by each label.",
            "workbench",
        )

    def _mending(self) -> Iterator[Step]:
        # The baseline learns what the labels mean from gold, so it cannot have them the wrong way round.
        if self.agreement.is_below_chance and not self.is_baseline:
            yield self._unswapping()
        yield from self._outdone()
        ceiling = self.ceiling
        if ceiling and ceiling.interval and not ceiling.too_few and ceiling.interval[1] < self.mark:
            yield Step(
                f"People themselves reach only {decimal(ceiling.value)} ({interval(ceiling.interval)}). Sharpen the "
                "instructions and settle their disputes, or lower the mark.",
                "team",
            )
        shown = self.agreement.criterion.shown
        confusions = ((count, gold, judged) for (gold, judged), count in self.agreement.tally.items() if gold != judged)
        count, gold, judged = max(confusions, default=(0, "", ""))
        if count:
            yield Step(
                f"Read the commonest error, “{shown(judged)}” where gold is “{shown(gold)}” "
                f"({counted(round(count), 'item')}), and edit the rubric.",
                "workbench",
            )
            yield Step("Or have it rescaled, combined or rewritten from these labels.", "improve")

    def _confirming(self) -> Step:
        if (found := self.on_holdout) and found.interval and (found.too_few or found.interval[0] < self.mark):
            figure = f"{decimal(found.value)} ({interval(found.interval)}) on {counted(found.n, 'item')}"
            return Step(f"The holdout gave {figure}, which does not confirm it yet. Label more items.", "label")
        if self.has_holdout and not self.on_holdout:
            return Step("Confirm it on the holdout.", "holdout")
        if self.versions_tried > 1 and not self.on_holdout:
            return Step(
                f"{self.versions_tried} versions were measured on these items, which flatters the best. "
                "Confirm it on new labels.",
                "label",
            )
        return Step("Put it to work, and keep it checked with `annotator gate` in CI.")
