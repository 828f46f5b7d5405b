"""Work out how far each judge version agrees with gold."""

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
from annotator.actions.alignment.results import VersionResult, read_results, sorted_by
from annotator.actions.project import OpenTask
from annotator.domain.assignment import sample_remark
from annotator.domain.criterion import NOT_APPLICABLE, Criterion
from annotator.domain.errors import listed, quoted
from annotator.domain.rating import GoldBasis
from annotator.domain.request import Request
from annotator.domain.stats.human_agreement import HumanAgreement
from annotator.domain.stats.position import PositionBias
from annotator.domain.text import counted
from annotator.domain.trust import Trust
from annotator.domain.version import NO_PROBABILITIES, Version
from annotator.store import comparisons, exemptions, gold, labels, rulings, stale, versions
from annotator.store.listing import count_corrected


class ReportRequest(Request):
    prompt_version: str | None = None
    scheme: str | None = None
    basis: GoldBasis | None = None
    epsilon: Annotated[float, Field(ge=0, le=1)] | None = None


@dataclass(frozen=True, kw_only=True)
class CriterionReport(Measured):
    is_current: bool
    trust: Trust
    humans: HumanAgreement
    picked: dict[str, int]  # the labelled items, by how they came to be labelled
    items: int
    failed: int
    ties: int
    median_ties: int  # that nobody has settled, and whose gold is the lower median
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
            self.median_ties
            and f"People's votes are tied on {counted(self.median_ties, 'item')}, where gold is the lower median. "
            "Adjudicate them, or leave them out with gold.ties: exclude.",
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
    picked = versions_called(task, name, numbered_in=[request.scheme] if request.scheme else ()) if name else {}
    parts = {}
    for criterion in config.criteria_named(request.scheme):
        part = _criterion_report(db, task, criterion, picked.get(criterion.name), request.basis)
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


def human_agreement(task: OpenTask, criterion: Criterion, counts: gold.GoldCounts) -> HumanAgreement:
    return HumanAgreement(criterion=criterion, rule=task.config.gold_rule(criterion), patterns=counts.by_pattern)


def _criterion_report(
    db: Database, task: OpenTask, criterion: Criterion, picked: Version | None, basis: GoldBasis | None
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
    humans, history = human_agreement(task, criterion, counts), read_results(db, task, criterion, basis)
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
                ((each.version, each.agreement) for each in sorted_by(history, "kappa") if not each.agreement.too_few),
                None,
            ),
            has_holdout=sealed is not None,
            is_baseline=version is not None and version.recipe.kind == "baseline",
            concerns=(position.sentence,) if position and position.favours else (),
        ),
        humans=humans,
        picked=dict(counts.by_pick),
        items=items,
        failed=comparisons.verdict_counts(db, version_id).failed,
        ties=counts.by_label[None],
        median_ties=rulings.dispute_counts(db, [criterion_id])["tie"] if humans.rule.median_breaks_ties else 0,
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
