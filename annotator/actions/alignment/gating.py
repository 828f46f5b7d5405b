"""Decide whether the judge passes, for a team's CI."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from annotator.actions.alignment.deciding import Standing, standing_of
from annotator.actions.alignment.history import versions_called
from annotator.actions.alignment.holdout import Holdout, check_has_holdout, note_opening
from annotator.actions.alignment.measuring import Measured, measure
from annotator.actions.alignment.report_document import agreement_figures
from annotator.actions.judging.versions import unlike_the_config
from annotator.actions.project import OpenTask
from annotator.domain.errors import listed
from annotator.domain.request import Request
from annotator.domain.stats.gate import Decision, Outcome
from annotator.store import versions


class GateRequest(Request):
    version: str | None = None
    scheme: str | None = None
    min_kappa: Annotated[float, Field(ge=-1, le=1)] | None = None


@dataclass(frozen=True, kw_only=True)
class Gated:
    measured: Measured
    standing: Standing
    holdout: Holdout | None = None
    unlike_the_config: Sequence[str] = ()

    @property
    def decision(self) -> Decision:
        return self.standing.decision

    @property
    def remarks(self) -> list[str]:
        remarks = [*self.standing.remarks, *(self.holdout.remarks if self.holdout else ())]
        if self.unlike_the_config:
            remarks.append(
                f"This version differs from the config in its {listed(self.unlike_the_config)}, so a fresh checkout "
                "would run another judge. `annotator version yaml` prints the lines to put there."
            )
        return remarks


@dataclass(frozen=True)
class Gate:
    mark: float
    parts: list[Gated]

    @property
    def outcome(self) -> Outcome:
        outcomes = {part.decision.outcome for part in self.parts}
        return "fail" if "fail" in outcomes else "pass" if outcomes == {"pass"} else "undecided"

    def document(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "min_kappa": self.mark,
            "per_schema": {
                part.measured.criterion.name: {
                    **vars(part.decision),
                    "prompt_version": part.measured.version and part.measured.version.key,
                    **agreement_figures(part.measured.agreement),
                    "remarks": part.remarks,
                    "holdout": part.holdout and part.holdout.document(),
                }
                for part in self.parts
            },
        }


def gate(task: OpenTask, request: GateRequest, *, holdout_opened_by: str | None = None) -> Gate:
    """On the open items or, given who asks for it, on the holdout."""
    config = task.config
    mark = config.judge.min_kappa if request.min_kappa is None else request.min_kappa
    if holdout_opened_by:
        check_has_holdout(task)
    parts = []
    with task.store.read() as db:
        picked = versions_called(task, request.version, request.scheme) if request.version else {}
        for criterion in config.criteria_named(request.scheme):
            version = picked.get(criterion.name) or versions.current_version(db, task.id_of(criterion))
            if version or request.scheme or criterion.name in config.judge.rubrics:
                measured = measure(db, task, criterion, version, sealed=bool(holdout_opened_by))
                standing = standing_of(db, task, measured, mark)
                unlike = unlike_the_config(task, criterion, version.recipe) if version else ()
                parts.append(Gated(measured=measured, standing=standing, unlike_the_config=unlike))
    return Gate(mark, [_opened(task, part, holdout_opened_by) for part in parts] if holdout_opened_by else parts)


def _opened(task: OpenTask, part: Gated, opened_by: str) -> Gated:
    measured = part.measured
    finding = f"{measured.version and measured.version.name}: {measured.agreement.summary}; {part.decision.outcome}."
    return replace(part, holdout=note_opening(task, measured, opened_by, finding))
