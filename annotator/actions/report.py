"""Work out how far each judge version agrees with gold."""

from collections import Counter
from dataclasses import dataclass
from typing import cast, get_args

from sqlite_utils import Database

from annotator.actions.judging.spending import Spending, spent_by_version
from annotator.actions.project import OpenTask
from annotator.domain.agreement import Agreement, headline
from annotator.domain.assignment import sample_remark
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.figures import p_value, percent
from annotator.domain.human_agreement import HumanAgreement
from annotator.domain.kappa import DRAWS
from annotator.domain.pairs import PositionBias
from annotator.domain.rating import GoldBasis
from annotator.domain.text import counted
from annotator.domain.version import NO_PROBABILITIES, Version
from annotator.store import comparisons, gold, items, labels, stale, tasks, versions


@dataclass(frozen=True, kw_only=True)
class VersionResult:
    version: Version
    agreement: Agreement
    verdicts: int
    failed: int
    spent: Spending | None


@dataclass(frozen=True, kw_only=True)
class CriterionReport:
    criterion: Criterion
    version: Version | None
    is_current: bool
    agreement: Agreement
    other_basis: Agreement | None  # where blind and assisted labels tell different stories
    is_all_assisted: bool
    humans: HumanAgreement
    picked: dict[str, int]  # the labelled items, by how they came to be labelled
    items: int
    failed: int
    ties: int
    unjudged: int  # gold labels without a verdict
    unlabelled: int  # verdicts without a label
    examples: int
    stale_labels: int
    stale_verdicts: int
    unknown_labels: dict[str, int]  # given once, but not in the config now
    unknown_verdicts: dict[str, int]
    history: list[VersionResult]
    position: PositionBias | None
    has_confidence: bool

    @property
    def position_remark(self) -> str | None:
        if (position := self.position) is None:
            return (
                "Position bias is not measured: no item has a verdict in both orders." if self.criterion.pair else None
            )
        low, high = map(percent, position.interval)
        lead = (
            f"Position bias: the judge favours the {position.favours} answer."
            if position.favours
            else "No detectable position bias."
        )
        return (
            f"{lead} {position.consistent:,} of {position.n:,} verdicts ({percent(position.consistency)}, {low} to "
            f"{high}) are the same in both orders; {position.always_first:,} go to the first both times, "
            f"and {position.always_second:,} to the second ({p_value(position.p_value)})."
        )

    @property
    def labelled(self) -> int:
        return sum(self.picked.values())

    @property
    def sample_remark(self) -> str | None:
        return sample_remark(self.picked, self.labelled - (self.unjudged if self.version else 0), self.items)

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
            recipe
            and recipe.kind == "baseline"
            and "The baseline does not read the rubric. It is a word-count classifier, scored on items that it "
            "was not trained on: the floor that a model must beat.",
            self.is_all_assisted
            and "Every label compared was made after seeing a verdict. People tend to adopt those, so κ is "
            "likely too high.",
            self.unjudged and f"Not compared: {counted(self.unjudged, 'gold label')} without a verdict.",
            self.unlabelled
            and f"Not compared: {counted(self.unlabelled, 'verdict')} without a "
            f"{'blind ' if agreement.basis == 'blind' else ''}label.",
            self.examples and f"Not compared: {counted(self.examples, 'item')} shown to the judge as examples.",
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


def build_report(task: OpenTask, version: str | None = None, basis: str | None = None) -> Report:
    with task.store.read() as db:
        return read_report(db, task, version, basis)


def read_report(db: Database, task: OpenTask, version: str | None, basis: str | None) -> Report:
    picked = versions_called(task, version) if version else {}
    parts = {
        task.id_of(criterion): _criterion_report(db, task, criterion, picked.get(criterion.name), read_basis(basis))
        for criterion in task.config.criteria
    }
    last_changed = versions.last_changed(db, parts)
    lead = next(iter(picked.values()), parts[last_changed].version if last_changed else None)
    judged = [part for part in parts.values() if part.version or part.criterion.name in task.config.judge.rubrics]
    return Report(criteria=judged, version=lead)


def criterion_report(task: OpenTask, criterion: Criterion, version: str | None, basis: str | None) -> CriterionReport:
    with task.store.read() as db:
        picked = versions_called(task, version) if version else {}
        return _criterion_report(db, task, criterion, picked.get(criterion.name), read_basis(basis))


def versions_called(task: OpenTask, name: str) -> dict[str, Version]:
    """By scheme, the version with this id, or the versions of the imported judge with this name."""
    known = [
        version
        for criterion_id in task.criterion_ids.values()
        for version in versions.versions_of(task.store.db, criterion_id)
    ]
    found = {version.recipe.criterion: version for version in known if version.is_called(name)}
    if not found:
        names = dict.fromkeys(version.recipe.name or version.key for version in known)
        remedy = f"Use one of: {listed(names)}." if names else "Run the judge or import verdicts first."
        raise NotFound(f"There is no version {quoted(name)}. {remedy}")
    return found


def agreements(
    db: Database, criterion: Criterion, version: Version | None, draws: int = DRAWS
) -> dict[GoldBasis, Agreement]:
    tallies = comparisons.tallies(db, version.id if version else None)
    return {
        basis: Agreement(criterion=criterion, basis=basis, tally=tally, draws=draws) for basis, tally in tallies.items()
    }


def human_agreement(task: OpenTask, criterion: Criterion, counts: gold.GoldCounts) -> HumanAgreement:
    return HumanAgreement(criterion=criterion, rule=task.config.gold_rule(criterion), patterns=counts.by_pattern)


def read_basis(text: str | None) -> GoldBasis | None:
    if text and text not in get_args(GoldBasis):
        raise BadInput(f"{quoted(text)} is not a basis. Use blind or all.")
    return cast(GoldBasis | None, text or None)


def _criterion_report(
    db: Database, task: OpenTask, criterion: Criterion, picked: Version | None, basis: GoldBasis | None
) -> CriterionReport:
    criterion_id = task.id_of(criterion)
    current = versions.current_version(db, criterion_id)
    version = picked or current
    version_id = version.id if version else None
    by_basis = agreements(db, criterion, version)
    agreement = by_basis[basis] if basis else headline(by_basis)
    other = by_basis["all" if agreement.basis == "blind" else "blind"]
    counts = gold.gold_counts(db, criterion_id, agreement.basis)
    unjudged, unlabelled = comparisons.unpaired_counts(db, criterion_id, version_id, agreement.basis)
    examples = len(version.recipe.examples) if version else 0
    spent = {each.id: used for each, used in spent_by_version(db, task)}
    unknown_verdicts: Counter[str] = Counter()
    for (_, judged), count in agreement.tally.items():
        if count and judged not in criterion.labels:
            unknown_verdicts[judged] += round(count)
    return CriterionReport(
        criterion=criterion,
        version=version,
        is_current=version == current,
        agreement=agreement,
        other_basis=other if other.n and other.table != agreement.table else None,
        is_all_assisted=agreement.basis == "all" and agreement.n > 0 and not other.n,
        humans=human_agreement(task, criterion, counts),
        picked=dict(counts.by_pick),
        items=tasks.item_count(db, task.id),
        failed=comparisons.verdict_counts(db, version_id).failed,
        ties=counts.by_label[None],
        unjudged=unjudged - _examples_with_gold(db, task, version, agreement.basis),
        unlabelled=unlabelled,
        examples=examples,
        stale_labels=stale.stale_label_counts(db, task.id).get(criterion_id, 0),
        stale_verdicts=stale.stale_verdict_counts(db, task.id).get(version_id or 0, 0),
        unknown_labels=labels.labels_outside(db, criterion_id, criterion.answers),
        unknown_verdicts=dict(unknown_verdicts),
        history=[
            _result(db, criterion, each, basis, spent.get(each.id)) for each in versions.versions_of(db, criterion_id)
        ],
        position=_position(db, task, criterion, version_id),
        has_confidence=comparisons.has_confidence(db, version_id),
    )


def _position(db: Database, task: OpenTask, criterion: Criterion, version_id: int | None) -> PositionBias | None:
    """Without `pair` in the config, imported verdicts' first two labels are taken for the two positions."""
    shown_in_order = sorted(criterion.pair, key=lambda pair: task.config.fields.index(pair[1]))
    first, second = [label for label, _ in shown_in_order] or criterion.labels[:2]
    counts = comparisons.both_orders(db, version_id)
    return PositionBias.of(counts, first, second) if counts else None


def _examples_with_gold(db: Database, task: OpenTask, version: Version | None, basis: GoldBasis) -> int:
    if version is None:
        return 0
    found = (items.item_by_key(db, task.id, example.item_key) for example in version.recipe.examples)
    decided = (gold.gold_of(db, task.criterion_ids[version.recipe.criterion], basis, item.id) for item in found if item)
    return sum(1 for each in decided if each and each.label is not None)


def _result(
    db: Database, criterion: Criterion, version: Version, basis: GoldBasis | None, spent: Spending | None
) -> VersionResult:
    by_basis = agreements(db, criterion, version)
    given, failed = comparisons.verdict_counts(db, version.id)
    return VersionResult(
        version=version,
        agreement=by_basis[basis] if basis else headline(by_basis),
        verdicts=given,
        failed=failed,
        spent=spent,
    )
