"""Open the sealed items' figures, and count each time."""

from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.measuring import Measured
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput
from annotator.domain.rating import GoldBasis
from annotator.domain.text import counted
from annotator.store import holdout, totals
from annotator.store.holdout import Opening

_OPENINGS_LISTED = 20


@dataclass(frozen=True, kw_only=True)
class Holdout:
    share: float
    items: int  # that have gold
    is_late: bool
    times_opened: int
    openings: list[Opening]

    @property
    def remarks(self) -> list[str]:
        remarks = [
            self.is_late and "It was sealed after verdicts had been compared, so earlier rubrics may owe it something.",
            self.times_opened > 1
            and f"It has been opened {counted(self.times_opened, 'time')}. Each choice made by it wears it out.",
        ]
        return [remark for remark in remarks if remark]

    def document(self) -> dict[str, Any]:
        return {**vars(self), "openings": [each._asdict() for each in self.openings], "remarks": self.remarks}


def holdout_of(db: Database, task: OpenTask, criterion: Criterion, basis: GoldBasis) -> Holdout | None:
    seal = holdout.seal_of(db, task.id)
    if not seal.share:
        return None
    times, openings = holdout.openings(db, task.id_of(criterion), _OPENINGS_LISTED)
    count = totals.total(db, task.id_of(criterion), f"gold {basis}", sealed=True)
    return Holdout(share=seal.share, items=count, is_late=seal.is_late, times_opened=times, openings=openings)


def check_has_holdout(task: OpenTask) -> None:
    if not holdout.seal_of(task.store.db, task.id).share:
        raise BadInput("This task has no holdout. Seal one with `gold: {holdout: 0.3}` in its config.")


def note_opening(task: OpenTask, measured: Measured, opened_by: str, finding: str) -> Holdout:
    """Call before the finding is shown. Where nothing was there to see, nothing is counted."""
    agreement, version = measured.agreement, measured.version
    with task.store.write() as db:
        if version and agreement.n:
            holdout.add_opening(db, measured.pairing.criterion_id, opened_by, finding, version.id, agreement.estimate)
        found = holdout_of(db, task, measured.criterion, agreement.basis)
    assert found
    return found
