"""Compare two versions on the items that both have judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.history import versions_called
from annotator.actions.alignment.holdout import Holdout, check_has_holdout, note_opening
from annotator.actions.alignment.measuring import Measured, measure
from annotator.actions.alignment.report_document import agreement_figures
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.diff import Piece, differences, marked
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.figures import interval, rounded, rounded_ends, signed
from annotator.domain.job import Job
from annotator.domain.rating import GoldBasis
from annotator.domain.request import Request
from annotator.domain.selection import Selection, Show
from annotator.domain.stats.comparison import Comparison
from annotator.domain.stats.drift import unpaired_change
from annotator.domain.stats.gate import MOST_FAILED
from annotator.domain.text import counted
from annotator.domain.version import Version
from annotator.files.writing import write_json
from annotator.store import comparisons, versions
from annotator.store.comparisons import Pairing
from annotator.store.listing import Listing
from annotator.store.sampling import sampled, sampling_remark


class CompareRequest(Request):
    old: str
    new: str
    scheme: str | None = None
    basis: GoldBasis | None = None


@dataclass(frozen=True, kw_only=True)
class Compared:
    old: Version
    new: Version
    current: Version | None
    whole: tuple[Measured, Measured]  # each on all of its own items
    pairing: Pairing  # that the comparison has read
    comparison: Comparison
    failed: tuple[int, int]
    holdout: Holdout | None = None

    @property
    def sentence(self) -> str:
        comparison = self.comparison
        if self.outcome == "trial":
            return (
                f"Tried on {counted(comparison.n, 'item')}: {comparison.fixed:,} fixed and {comparison.broken:,} "
                "broken. With errors picked on purpose, only a run on all items can say whether the edit helps."
            )
        if self.outcome == "too many failures":
            side = comparison.outcome == "better"
            return (
                f"{(self.old, self.new)[side].name} does better on {counted(comparison.n, 'item')}, but failed on "
                f"{self.failed[side]:,} more, so no conclusion can be drawn. Mend the failures first."
            )
        return comparison.sentence(self.old.name, self.new.name)

    @property
    def outcome(self) -> str:
        outcome = self.comparison.outcome
        if self.new.is_trial or self.old.is_trial:
            return "trial"
        winner = outcome == "better"
        lost = self.failed[winner] - self.failed[not winner]
        is_spoilt = outcome in ("better", "worse") and lost > MOST_FAILED * (
            (self.pairing.sampled_from or self.comparison.n) + self.failed[winner]
        )
        return "too many failures" if is_spoilt else outcome

    @property
    def better_than_current(self) -> Version | None:
        """The winner, where the loser is the one in use."""
        winner, loser = (self.new, self.old) if self.outcome == "better" else (self.old, self.new)
        return winner if self.outcome in ("better", "worse") and loser == self.current else None

    @property
    def differences(self) -> dict[str, list[Piece]]:
        return differences(self.old.recipe, self.new.recipe)

    @property
    def remarks(self) -> list[str]:
        new = self.whole[1]
        is_open = not new.pairing.sealed
        is_tuned = self.new.recipe.kind == "model" and self.differences.keys() & {"rubric", "examples"}
        comparison = self.comparison
        low, high = (self.outcome == "no detectable difference" and comparison.interval) or (0, 0)
        remarks = [
            sampling_remark(self.pairing, "These figures", "compare"),
            self.outcome != "trial" and comparison.n > 1 and comparison.new.note
            and f"For {self.new.name}, {comparison.new.note}",
            low * high > 0
            and "This is a borderline case: the interval leaves out 0, but the exact test, which decides, does not.",
            is_open and is_tuned and self.new.id > self.old.id and self.outcome == "better"
            and "If the new version was written from these items' disagreements, the gain is overstated and the "
            "p-value does not hold. Confirm it on a holdout, or on new labels.",
            any(self.failed) and self.outcome != "trial"
            and f"Left out are the items that either failed on: {self.failed[0]:,} for {self.old.name}, and "
            f"{self.failed[1]:,} for {self.new.name}.",
            new.is_assisted and "These labels include some made after seeing a verdict, which favour that judge.",
            self._apart() if not self.comparison.n else None,
            *(self.holdout.remarks if self.holdout else ()),
        ]  # fmt: skip
        return [remark for remark in remarks if isinstance(remark, str)]

    def _apart(self) -> str | None:
        old, new = (each.agreement for each in self.whole)
        change = unpaired_change(old, new)
        if change is None or change.too_few:
            return None
        return (
            f"Each on its own items, {new.name} differs by {signed(change.value)} (95%: {interval(change.interval)}). "
            f"The mix of labels alone moves κ: gold has {old.gold_mix} for the one, {new.gold_mix} for the other."
        )


def compare_versions(
    db: Database,
    task: OpenTask,
    criterion: Criterion,
    old: Version,
    new: Version,
    basis: GoldBasis | None,
    *,
    sealed: bool = False,
    quickly: bool = False,
) -> Compared:
    after = measure(db, task, criterion, new, basis, sealed=sealed)
    before = measure(db, task, criterion, old, after.agreement.basis, sealed=sealed)
    pairing = sampled(db, after.pairing, min(before.agreement.n, after.agreement.n), quickly=quickly)
    triples = comparisons.triples(db, pairing, old.id)
    return Compared(
        old=old,
        new=new,
        current=versions.current_version(db, task.id_of(criterion)),
        whole=(before, after),
        pairing=pairing,
        comparison=Comparison(criterion=criterion, basis=after.agreement.basis, triples=triples),
        failed=(comparisons.failures_with_gold(db, before.pairing), comparisons.failures_with_gold(db, after.pairing)),
    )


def compare(
    task: OpenTask, request: CompareRequest, *, holdout_opened_by: str | None = None, quickly: bool = False
) -> list[Compared]:
    """On every scheme that has both: on the open items or, given who asks for it, on the holdout."""
    if holdout_opened_by:
        check_has_holdout(task)
    with task.store.read() as db:
        olds, news = (versions_called(task, name, request.scheme) for name in (request.old, request.new))
        if olds.keys().isdisjoint(news):
            raise BadInput(
                f"{quoted(request.old)} judges {listed(olds)}, and {quoted(request.new)} judges {listed(news)}. "
                "Compare two versions of one scheme."
            )
        parts = [
            compare_versions(
                db,
                task,
                task.config.criterion(name),
                old,
                news[name],
                request.basis,
                sealed=bool(holdout_opened_by),
                quickly=quickly,
            )
            for name, old in olds.items()
            if name in news
        ]
    return [_opened(task, part, holdout_opened_by) for part in parts] if holdout_opened_by else parts


def setbacks(task: OpenTask, run: Job) -> list[Compared]:
    """Where the run has made a version current that is clearly worse than the one before it."""
    found = []
    with task.store.read() as db:
        for scheme, key in run.work["before"].items():
            criterion = task.config.criterion(scheme)
            old = versions.version_by_key(db, task.id_of(criterion), key)
            new = versions.version_by_id(db, run.work["versions"][scheme])
            if old and old.id != new.id:
                found.append(compare_versions(db, task, criterion, old, new, None, quickly=True))
    return [each for each in found if each.better_than_current == each.old]


def changed_ids(db: Database, part: Compared, show: Show) -> Iterator[str]:
    """None of the holdout's."""
    pairing = part.whole[1].pairing
    rows = () if pairing.sealed else Listing(db, pairing, Selection(show=show), part.old.id).rows()
    return (row.item_key for row in rows)


def comparison_json(task: OpenTask, parts: list[Compared]) -> Iterator[bytes]:
    return task.store.stream(
        lambda db: write_json({"per_schema": {part.new.recipe.criterion: _document(db, part) for part in parts}})
    )


def _opened(task: OpenTask, part: Compared, opened_by: str) -> Compared:
    return replace(part, holdout=note_opening(task, part.whole[1], opened_by, part.sentence))


def _document(db: Database, part: Compared) -> dict[str, Any]:
    comparison = part.comparison
    return {
        "sentence": part.sentence,
        "outcome": part.outcome,
        "n": comparison.n,
        "delta": rounded(comparison.delta),
        "delta_of": comparison.criterion.kappa_key,
        "delta_interval": rounded_ends(comparison.interval),
        "p_value": comparison.p_value,
        "old": {"prompt_version": part.old.key, **agreement_figures(comparison.old), "failed": part.failed[0]},
        "new": {"prompt_version": part.new.key, **agreement_figures(comparison.new), "failed": part.failed[1]},
        "remarks": part.remarks,
        "differences": {name: marked(pieces) for name, pieces in part.differences.items()},
        "holdout": part.holdout and part.holdout.document(),
        "n_fixed": comparison.fixed,
        "n_broken": comparison.broken,
        "fixed": changed_ids(db, part, "fixed"),
        "broken": changed_ids(db, part, "broken"),
    }
