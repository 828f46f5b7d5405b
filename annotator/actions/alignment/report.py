"""Work out how far each judge version agrees with gold."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field
from sqlite_utils import Database

from annotator.actions.alignment.deciding import Standing, standing_of
from annotator.actions.alignment.findings import Findings, read_findings
from annotator.actions.alignment.history import versions_called
from annotator.actions.alignment.holdout import Holdout, holdout_of
from annotator.actions.alignment.measuring import Measured, measure
from annotator.actions.judging.spending import Spending, spent_by_version
from annotator.actions.project import OpenTask
from annotator.domain.assignment import sample_remark
from annotator.domain.criterion import NOT_APPLICABLE, Criterion
from annotator.domain.errors import listed, quoted
from annotator.domain.rating import GoldBasis
from annotator.domain.request import Request
from annotator.domain.stats.agreement import Agreement
from annotator.domain.stats.human_agreement import HumanAgreement
from annotator.domain.stats.position import PositionBias
from annotator.domain.text import counted
from annotator.domain.trust import Trust
from annotator.domain.version import NO_PROBABILITIES, Version
from annotator.store import calls, comparisons, exemptions, gold, labels, stale, versions
from annotator.store.listing import count_corrected


class ReportRequest(Request):
    prompt_version: str | None = None
    scheme: str | None = None
    basis: GoldBasis | None = None
    epsilon: Annotated[float, Field(ge=0, le=1)] | None = None


@dataclass(frozen=True, kw_only=True)
class VersionResult:
    number: int
    version: Version
    is_current: bool
    agreement: Agreement
    verdicts: int
    failed: int
    spent: Spending | None
    seconds: float | None  # of a call
    cost_of_a_thousand: float | None  # items, with every call that they took


@dataclass(frozen=True, kw_only=True)
class CriterionReport(Measured):
    is_current: bool
    trust: Trust
    humans: HumanAgreement
    picked: dict[str, int]  # the labelled items, by how they came to be labelled
    items: int
    failed: int
    ties: int
    standing: Standing
    examples: int
    corrected: int
    stale_labels: int
    stale_verdicts: int
    unknown_labels: dict[str, int]  # given once, but not in the config now
    not_applicable: int  # says the judge, of items that people rated
    unknown_verdicts: dict[str, int]
    history: list[VersionResult]
    position: PositionBias | None
    holdout: Holdout | None
    has_confidence: bool
    findings: Findings | None = None

    @property
    def position_remark(self) -> str | None:
        if self.position is None and self.criterion.pair:
            return "Position bias is not measured: no item has a verdict in both orders."
        return self.position.sentence if self.position else None

    @property
    def is_all_assisted(self) -> bool:
        return self.is_assisted and self.other_basis is not None and not self.other_basis.n

    @property
    def labelled(self) -> int:
        return sum(self.picked.values())

    @property
    def sample_remark(self) -> str | None:
        return sample_remark(self.picked, self.labelled - (self.standing.unjudged if self.version else 0), self.items)

    @property
    def remarks(self) -> list[str]:
        """What a reader must know to take the figures rightly."""
        agreement, recipe = self.agreement, self.version and self.version.recipe
        unknown = listed(
            f"{counted(count, noun)} of {quoted(label)}"
            for noun, counts in (("answer", self.unknown_labels), ("verdict", self.unknown_verdicts))
            for label, count in counts.items()
        )
        remarks = [
            agreement.note,
            self.version and self.version.about,
            recipe
            and recipe.kind == "baseline"
            and "The baseline does not read the rubric. It is a word-count classifier, scored on items that it "
            "was not trained on: the floor that a model must beat.",
            self.is_all_assisted
            and "Every label compared was made after seeing a verdict. People tend to adopt those, so κ is "
            "likely too high.",
            *self.standing.remarks,
            self.standing.unlabelled
            and f"Not compared: {counted(self.standing.unlabelled, 'verdict')} without a "
            f"{'blind ' if agreement.basis == 'blind' else ''}label.",
            self.holdout and f"Not compared: {counted(self.holdout.items, 'gold label')} sealed in the holdout.",
            self.not_applicable and f"Not compared: {counted(self.not_applicable, 'item')} that the judge rated N/A.",
            self.corrected
            and f"Gold was corrected on {counted(self.corrected, 'item')} after seeing a verdict. "
            + ("The blind figures leave that out." if agreement.basis == "blind" else "These figures include that."),
            (self.stale_labels or self.stale_verdicts)
            and f"Stale, since the item's text has changed: {counted(self.stale_labels, 'label')} and "
            f"{counted(self.stale_verdicts, 'verdict')}.",
            unknown and f"Left out with their items, until mapped to a label that the config has: {unknown}.",
            agreement.n and self.sample_remark,
            self.version and self.position_remark,
            recipe and recipe.is_fast and not self.has_confidence and NO_PROBABILITIES,
        ]
        return [remark for remark in remarks if isinstance(remark, str) and remark]


@dataclass(frozen=True, kw_only=True)
class Report:
    criteria: list[CriterionReport]
    version: Version | None  # the one asked for, or else the one last made current


def build_report(task: OpenTask, request: ReportRequest, *, in_full: bool = False, quickly: bool = False) -> Report:
    with task.store.read() as db:
        return read_report(db, task, request, in_full=in_full, quickly=quickly)


def read_report(
    db: Database, task: OpenTask, request: ReportRequest, *, in_full: bool, quickly: bool = False
) -> Report:
    """`in_full` adds the findings, which read every compared item or, `quickly`, a sample of very many."""
    config, name = task.config, request.prompt_version
    picked = versions_called(task, name) if name else {}
    spent = {version.id: used for version, used in spent_by_version(db, task)}
    parts = {}
    for criterion in [config.criterion(request.scheme)] if request.scheme else config.criteria:
        part = _criterion_report(db, task, criterion, picked.get(criterion.name), request.basis, spent)
        if in_full:
            findings = read_findings(db, task, part, request.epsilon, quickly=quickly)
            trust = replace(part.trust, concerns=(*part.trust.concerns, *findings.concerns))
            part = replace(part, findings=findings, trust=trust)
        parts[task.id_of(criterion)] = part
    last_changed = versions.last_changed(db, parts)
    lead = next(iter(picked.values()), parts[last_changed].version if last_changed else None)
    judged = [
        part for part in parts.values() if part.version or request.scheme or part.criterion.name in config.judge.rubrics
    ]
    return Report(criteria=judged, version=lead)


def version_results(task: OpenTask, criterion: Criterion, basis: GoldBasis | None) -> list[VersionResult]:
    with task.store.read() as db:
        return _history(db, task, criterion, basis, {version.id: used for version, used in spent_by_version(db, task)})


def sorted_by(results: list[VersionResult], order: str) -> list[VersionResult]:
    """The best first, and the unknown last."""

    def rank(result: VersionResult) -> float:
        kappa = result.agreement.lead
        value = {"kappa": kappa and -kappa, "cost": result.cost_of_a_thousand, "latency": result.seconds}.get(order, 0)
        return math.inf if value is None else value

    return sorted(results, key=rank)


def human_agreement(task: OpenTask, criterion: Criterion, counts: gold.GoldCounts) -> HumanAgreement:
    return HumanAgreement(criterion=criterion, rule=task.config.gold_rule(criterion), patterns=counts.by_pattern)


def _criterion_report(
    db: Database,
    task: OpenTask,
    criterion: Criterion,
    picked: Version | None,
    basis: GoldBasis | None,
    spent: dict[int, Spending],
) -> CriterionReport:
    criterion_id = task.id_of(criterion)
    current = versions.current_version(db, criterion_id)
    version = picked or current
    measured = measure(db, task, criterion, version, basis)
    agreement, version_id = measured.agreement, measured.pairing.version_id
    counts = gold.gold_counts(db, criterion_id, agreement.basis)
    unknown_verdicts: Counter[str] = Counter()
    for (_, judged), count in agreement.tally.items():
        if count and judged not in criterion.labels:
            unknown_verdicts[judged] += round(count)
    humans, history = human_agreement(task, criterion, counts), _history(db, task, criterion, basis, spent)
    position, sealed = _position(db, task, criterion, version_id), holdout_of(db, task, criterion, agreement.basis)
    mark, items = task.config.judge.min_kappa, exemptions.asked_count(db, criterion_id)
    standing = standing_of(db, task, measured, mark)
    return CriterionReport(
        **vars(measured),
        is_current=version == current,
        trust=Trust(
            agreement=agreement,
            decision=standing.decision,
            mark=mark,
            ceiling=humans.ceiling,
            unjudged=standing.unjudged,
            items_without_labels=items - counts.by_pick.total(),
            on_holdout=standing.on_holdout,
            versions_tried=len(history),
            rival=next(
                (
                    (each.version.name, each.agreement)
                    for each in sorted_by(history, "kappa")
                    if not each.agreement.too_few
                ),
                None,
            ),
            has_holdout=sealed is not None,
            concerns=(position.sentence,) if position and position.favours else (),
        ),
        humans=humans,
        picked=dict(counts.by_pick),
        items=items,
        failed=comparisons.verdict_counts(db, version_id).failed,
        ties=counts.by_label[None],
        standing=standing,
        examples=len(version.recipe.examples) if version else 0,
        corrected=count_corrected(db, measured.pairing),
        stale_labels=stale.stale_label_counts(db, task.id).get(criterion_id, 0),
        stale_verdicts=stale.stale_verdict_counts(db, task.id).get(version_id or 0, 0),
        unknown_labels=labels.labels_outside(db, criterion_id, criterion.answers),
        not_applicable=unknown_verdicts.pop(NOT_APPLICABLE, 0) if task.config.monitor else 0,
        unknown_verdicts=dict(unknown_verdicts),
        history=history,
        position=position,
        holdout=sealed,
        has_confidence=comparisons.has_confidence(db, version_id),
    )


def _position(db: Database, task: OpenTask, criterion: Criterion, version_id: int | None) -> PositionBias | None:
    """Without `pair` in the config, imported verdicts' first two labels are taken for the two positions."""
    shown_in_order = sorted(criterion.pair, key=lambda pair: task.config.fields.index(pair[1]))
    first, second = [label for label, _ in shown_in_order] or criterion.labels[:2]
    counts = comparisons.both_orders(db, version_id)
    return PositionBias.of(counts, first, second) if counts else None


def _history(
    db: Database, task: OpenTask, criterion: Criterion, basis: GoldBasis | None, spent: dict[int, Spending]
) -> list[VersionResult]:
    seconds = calls.seconds_by_version(db, task.id_of(criterion))
    current = versions.current_version(db, task.id_of(criterion))
    results: list[VersionResult] = []
    for number, version in enumerate(versions.versions_of(db, task.id_of(criterion)), start=1):
        given, failed = comparisons.verdict_counts(db, version.id)
        cost = spent[version.id].cost if version.id in spent else None
        costs = [None if cost is None else 1_000 * cost / (given + failed or 1)]
        times = [seconds.get(version.id)]
        if members := [each for each in results if each.version.key in version.recipe.members]:
            costs, times = [each.cost_of_a_thousand for each in members], [each.seconds for each in members]
        results.append(
            VersionResult(
                number=number,
                version=version,
                is_current=version == current,
                agreement=measure(db, task, criterion, version, basis).agreement,
                verdicts=given,
                failed=failed,
                spent=spent.get(version.id),
                seconds=None if None in times else sum(filter(None, times)),
                cost_of_a_thousand=None if None in costs else sum(filter(None, costs)),
            )
        )
    return results
