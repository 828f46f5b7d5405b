"""Selective judging: find the verdicts that need no review, and send the rest on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from sqlite_utils import Database

from annotator.actions.alignment.history import one_version, versions_called
from annotator.actions.alignment.measuring import measure
from annotator.actions.alignment.report import version_results
from annotator.actions.annotating.queueing import order_queue
from annotator.actions.judging.ordering import order_run
from annotator.actions.judging.request import ModelName, RunRequest
from annotator.actions.judging.spending import spent_by_version
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, NotFound
from annotator.domain.figures import dollars, percent, proportion, rounded
from annotator.domain.job import Job
from annotator.domain.request import Request
from annotator.domain.stats.proportion import Proportion
from annotator.domain.stats.selective import Threshold, fewest_labels, safe_threshold
from annotator.domain.text import counted
from annotator.domain.version import Version
from annotator.store import comparisons, derived, exemptions, queue, routing, versions
from annotator.store.routing import Routing
from annotator.store.sampling import sample_remark, sampled

PEOPLE, NOWHERE, OFF = "people", "nowhere", "off"


class SelectiveRequest(Request):
    """What is unset is as it was last applied, or the default."""

    scheme: str | None = None
    version: str | None = None
    target: Annotated[float, Field(ge=0.5, le=0.999)] | None = None
    risk: Annotated[float, Field(ge=0.001, le=0.5)] | None = None
    review_cost: Annotated[float, Field(ge=0, le=10**6)] | None = None


class RoutingRequest(SelectiveRequest):
    rest: Annotated[ModelName, Field(min_length=1)]  # people, nowhere, off, a model or a version


@dataclass(frozen=True, kw_only=True)
class Selective:
    criterion: Criterion
    version: Version
    target: float
    risk: float
    threshold: Threshold | None
    labelled: int  # blind, not picked by triage, and with a confidence
    automated: int
    asked: int
    unjudged: int
    applied: Routing | None
    stronger: Version | None
    stronger_agrees: Proportion | None  # on the labelled items that were sent to it
    dollars_saved: float | None
    sampled_from: int | None  # this many labelled items

    @property
    def sentence(self) -> str:
        goal = f"{self.target:.1%}".replace(".0%", "%")
        if found := self.threshold:
            share = percent(self.automated / self.asked)
            return (
                f"Verdicts with a confidence of {found.confidence:.4g} or more need no review: they agree with gold "
                f"at least {goal} of the time, with {percent(1 - self.risk)} certainty. That automates "
                f"{self.automated:,} of {counted(self.asked, 'item')} ({share})."
            )
        if not self.labelled:
            return "No safe threshold: no verdict has both a confidence and a blind label. Fast mode gives confidences."
        if self.labelled < (fewest := fewest_labels(self.target, self.risk)):
            return f"No safe threshold: {goal} takes at least {fewest} blind labels, and there are {self.labelled:,}."
        return f"No safe threshold: not even the most confident verdicts are known to agree {goal} of the time."

    @property
    def remarks(self) -> Iterator[str]:
        if found := self.threshold:
            yield (
                f"It accepts {found.accepted:,} of {self.labelled:,} labelled items, with "
                f"{counted(found.errors, 'error')}. It holds if those are a random sample that no rubric was tuned "
                "on, and while the items stay alike."
            )
        if self.sampled_from:
            yield sample_remark("These figures", self.sampled_from, "selective") + " So does Apply."
        if self.unjudged > 0:
            yield f"Not judged yet: {counted(self.unjudged, 'item')}. Run the judge on unlabelled items too."
        if (saved := self.dollars_saved) is not None:
            amount = f"{'saves' if saved >= 0 else 'loses'} {dollars(abs(saved))}"
            yield f"Against reviewing every item it {amount}, after the judge's own cost."
        if applied := self.applied:
            threshold = "no threshold" if applied.threshold is None else f"a threshold of {applied.threshold:.4g}"
            onward = ["the annotators, who get them first"] if applied.to_people else []
            onward += [self.stronger.judge] if self.stronger else []
            yield f"In use: {threshold}. The rest {f'go to {onward[0]}' if onward else 'are marked for review'}."
        if (agrees := self.stronger_agrees) and agrees.n:
            yield f"On those it matches gold on {proportion(agrees)} of {agrees.n:,}."

    def document(self) -> dict[str, Any]:
        found, applied = self.threshold, self.applied
        return {
            "sentence": self.sentence,
            "prompt_version": self.version.key,
            "target": self.target,
            "risk": self.risk,
            "threshold": found and found.confidence,
            "n": self.labelled,
            "accepted": found.accepted if found else 0,
            "errors": found and found.errors,
            "items": self.asked,
            "automated": self.automated,
            "share_automated": rounded(self.automated / self.asked) if self.asked else None,
            "saved_usd": rounded(self.dollars_saved, 6),
            "applied": applied and {"threshold": applied.threshold, "target": applied.target, "rest": self.rest},
            "remarks": list(self.remarks),
        }

    @property
    def rest(self) -> str:
        return self.stronger.key if self.stronger else PEOPLE if self.applied and self.applied.to_people else NOWHERE


def selective(task: OpenTask, request: SelectiveRequest, *, quickly: bool = False) -> list[Selective]:
    """On every scheme that has verdicts. Changes nothing."""
    named = versions_called(task, request.version or "current", request.scheme)
    return [
        _selective(task, task.config.criterion(scheme), version, request, quickly) for scheme, version in named.items()
    ]


def selective_document(parts: list[Selective]) -> dict[str, Any]:
    return {"per_schema": {part.criterion.name: part.document() for part in parts}}


def send_rest(task: OpenTask, request: RoutingRequest, *, own: bool = False) -> Job | None:
    """Fix today's thresholds. Returns the run that asks a stronger model about the rest, if one is named."""
    parts, rest = selective(task, request), request.rest
    stronger = {} if rest in (PEOPLE, NOWHERE, OFF) else _known(task, rest, parts)
    before = {
        task.id_of(part.criterion): routing.routing_of(task.store.db, task.id_of(part.criterion)) for part in parts
    }
    _route(
        task,
        {
            task.id_of(part.criterion): None
            if rest == OFF
            else Routing(
                part.version.id,
                part.target,
                part.risk,
                part.threshold.confidence if part.threshold else None,
                rest == PEOPLE,
                stronger[part.criterion.name].id if stronger else None,
            )
            for part in parts
        },
    )
    if rest in (PEOPLE, NOWHERE, OFF) or any(each.recipe.kind == "imported" for each in stronger.values()):
        return None
    asked = {
        "schemas": [part.criterion.name for part in parts],
        "only_unsure": True,
        "version" if stronger else "model": rest,
    }
    try:
        return order_run(task, RunRequest.read(asked), own=own)
    except BaseException:
        _route(task, before)
        raise


def _known(task: OpenTask, name: str, parts: list[Selective]) -> dict[str, Version]:
    """Empty if the name is a model's."""
    try:
        return {part.criterion.name: one_version(task, name, part.criterion.name) for part in parts}
    except NotFound as error:
        if "/" not in name:
            raise BadInput(f"Send the rest to {PEOPLE}, {NOWHERE}, a provider/model or a version. {error}") from error
        return {}


def _route(task: OpenTask, routings: dict[int, Routing | None]) -> None:
    with task.store.write() as db:
        for criterion_id, each in routings.items():
            routing.set_routing(db, criterion_id, each)
        queue.follow_assignment(db, task.id, queue.stored_assignment(db, task.id))
        queue.note_new_verdicts(db, task.id)
    order_queue(task.store, task.id)


def _selective(
    task: OpenTask, criterion: Criterion, version: Version, request: SelectiveRequest, quickly: bool
) -> Selective:
    own_cost = next(
        (each.cost_of_a_thousand for each in version_results(task, criterion, None) if each.version == version), None
    )
    with task.store.read() as db:
        stored = routing.routing_of(db, task.id_of(criterion))
        applied = stored if stored and stored.version_id == version.id else None
        target, risk = (
            request.target or (stored.target if stored else 0.9),
            request.risk or (stored.risk if stored else 0.1),
        )
        measured = measure(db, task, criterion, version, "blind")
        pairing = sampled(db, measured.pairing, measured.agreement.n) if quickly else measured.pairing
        counts = comparisons.by_confidence(db, pairing, fairly_picked=True)
        threshold = None if version.is_trial else safe_threshold(counts, target, risk)
        asked = routing.count_asked(db, version.id)
        sure, read = routing.count_sure(db, pairing, threshold.confidence) if threshold else (0, 1)
        automated = round(asked * sure / read)
        stronger = versions.version_by_id(db, applied.stronger_id) if applied and applied.stronger_id else None
        review_cost = request.review_cost
        if review_cost is None and stronger:
            review_cost = _cost_of_an_item(db, task, stronger)
        return Selective(
            criterion=criterion,
            version=version,
            target=target,
            risk=risk,
            threshold=threshold,
            labelled=sum(counts.values()),
            automated=automated,
            asked=asked,
            unjudged=exemptions.asked_count(db, task.id_of(criterion)) - asked - len(derived.taught_ids(db, version)),
            applied=applied,
            stronger=stronger,
            stronger_agrees=Proportion(*routing.stronger_agreement(db, task.id_of(criterion))) if stronger else None,
            sampled_from=measured.agreement.n if pairing.sample else None,
            dollars_saved=None if review_cost is None else automated * review_cost - asked * (own_cost or 0) / 1_000,
        )


def _cost_of_an_item(db: Database, task: OpenTask, version: Version) -> float | None:
    cost = next((spent.cost for each, spent in spent_by_version(db, task) if each.id == version.id), None)
    asked = routing.count_asked(db, version.id)
    return cost / asked if cost is not None and asked else None
