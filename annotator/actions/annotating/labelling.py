"""Show a person an item, save their answers, and move on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlite_utils import Database

from annotator.actions.annotating.inline import InlineVerdict, inline_verdicts
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, Conflict, Forbidden
from annotator.domain.item import Item
from annotator.domain.person import Person
from annotator.domain.rating import Basis, Label
from annotator.store import items, labels, queue, settling, verdicts, versions, visits
from annotator.store.handout import Handout
from annotator.store.online import evaluations
from annotator.store.visits import Visit, Walker

LONGEST_COMMENT = 10_000
# A page that is closed may only be reloading.
_GRACE_SECONDS = 5

Move = Literal["stay", "previous", "next", "unlabelled", "skip"]


@dataclass(frozen=True, kw_only=True)
class Submission:
    item_key: str
    revision: int
    answers: Mapping[str, str] = field(default_factory=dict)  # by scheme; "" takes an answer back
    accepted: Collection[str] = ()  # the schemes whose answer came from Accept
    # By scheme, the answers that the page has shown. Any other was given elsewhere, and is not overwritten.
    replaces: Mapping[str, Collection[str]] = field(default_factory=dict)
    comment: str | None = None
    flagged: bool | None = None
    move: Move = "stay"


@dataclass(frozen=True, kw_only=True)
class Standing:
    done: int
    total: int | None  # None: the items are shared out as they come
    # Under an overlap, the labels that everyone has given, and that are wanted.
    team: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Desk:
    """An item that is before a person."""

    standing: Standing
    item: Item
    criteria: Sequence[Criterion]  # those that are asked of it
    visit: Visit
    has_previous: bool
    is_taken: bool  # by others, since the person opened it
    knows_verdict: bool  # from another page, so that a label here is not blind
    lease_seconds: float | None
    answers: Mapping[str, str]
    inline: Mapping[str, InlineVerdict]


@dataclass(frozen=True, kw_only=True)
class End:
    """There is no item to go on to."""

    standing: Standing
    previous: Item | None
    has_open_items: bool
    is_at_quota: bool
    is_waiting: bool  # for items that others hold
    skipped: int
    first_skipped: Item | None


def open_desk(task: OpenTask, person: Person, item_key: str | None = None) -> Desk | End:
    """The named item, or else where the person left off."""
    walker = Walker(task.id, person.id)
    with task.store.write() as db:
        handout = Handout(db, walker)
        if item_key:
            return _desk(db, task, walker, _visit(db, task, person, task.item(item_key)).item_id)
        left_off = visits.progress(db, walker).item_id
        visit = visits.find_visit(db, walker, left_off) if left_off else None
        if visit and (visit.state == "done" or (visit.state == "open" and handout.has_room(visit.item_id))):
            return _desk(db, task, walker, visit.item_id)
        return _move(db, task, walker, None, "unlabelled")


def submit(task: OpenTask, person: Person, submission: Submission) -> Desk | End:
    """Sending the same submission again stores nothing more. An answer is stored even if its lease has run out."""
    if submission.comment and len(submission.comment) > LONGEST_COMMENT:
        raise BadInput(f"The comment is longer than {LONGEST_COMMENT:,} characters. Shorten it.")
    with task.store.write() as db:
        item = task.item(submission.item_key, submission.revision)
        visit = _visit(db, task, person, item)
        if visit.state == "skipped" and submission.answers and Handout(db, Walker(task.id, person.id)).is_at_quota():
            raise Conflict("You have done your share since you skipped this item, so it needs no label from you.")
        _save_answers(db, task, person, item, visit, submission)
        if (monitor := task.config.monitor) and monitor.card and monitor.card.by_people:
            evaluations.queue_for_rescoring(db, item.id, monitor.card_id)
        if submission.comment is not None:
            visits.set_comment(db, visit, submission.comment.replace("\r\n", "\n").strip())
        if submission.flagged is not None:
            visits.set_flag(db, visit, flagged=submission.flagged)
        if submission.move == "skip":
            visits.skip(db, visit)
        return _move(db, task, Walker(task.id, person.id), visit, submission.move)


def note_presence(task: OpenTask, person: Person, item_key: str, *, is_here: bool) -> None:
    """Keep the item for a person who is still reading it, or free it when their page closes."""
    walker = Walker(task.id, person.id)
    with task.store.write() as db:
        item_id = task.item(item_key).id
        visit = visits.find_visit(db, walker, item_id)
        if visit and visits.progress(db, walker).item_id == item_id:
            Handout(db, walker).hold(visit, None if is_here else _GRACE_SECONDS)


def standing(task: OpenTask, person_id: int) -> Standing:
    db = task.store.db
    assignment, item_count = queue.stored_assignment(db, task.id), queue.size(db, task.id)
    done = visits.progress(db, Walker(task.id, person_id)).done
    most = max(done, min(assignment.quota or item_count, item_count))
    return Standing(
        done=done,
        total=None if assignment.overlap and not assignment.quota else most,
        team=(queue.filled(db, task.id), assignment.overlap * item_count) if assignment.overlap else None,
    )


def look_again(task: OpenTask, person: Person, item: Item, criterion: Criterion) -> InlineVerdict:
    """One verdict as it stands now, without moving the person to the item."""
    with task.store.write() as db:
        answers = _answers(db, task, person.id, item)
        return inline_verdicts(db, task, person.id, item, task.criteria_of(item), answers, only=criterion)[
            criterion.name
        ]


def _visit(db: Database, task: OpenTask, person: Person, item: Item) -> Visit:
    walker = Walker(task.id, person.id)
    if not (visits.find_visit(db, walker, item.id) or person.is_admin or Handout(db, walker).would_give(item.id)):
        raise Forbidden("This item has its annotators already, or you have had your share. Go on from the start.")
    return visits.arrive(db, walker, item.id, "by link")


def _save_answers(
    db: Database, task: OpenTask, person: Person, item: Item, visit: Visit, submission: Submission
) -> None:
    before = labels.own_answers(db, item, person.id)
    seen = labels.revealed_criteria(db, person.id, item)
    changed = False
    for name, text in submission.answers.items():
        criterion = task.asked(name, item)
        criterion_id = task.id_of(criterion)
        label = criterion.read_label(text, by_person=True) if text else None
        if label == before.get(criterion_id):
            continue
        stored = before.get(criterion_id, "")
        if stored in criterion.answers and stored not in submission.replaces.get(name, [stored]):
            raise Conflict(
                f"You have answered “{criterion.shown(stored)}” for {name} in another window.",
                {"answered_elsewhere": name},
            )
        basis: Basis = "assisted" if criterion_id in seen else "blind"
        if basis == "assisted" and name in submission.accepted and _is_verdict(db, task, criterion, item, label):
            basis = "accepted"
        labels.add_label(db, item, criterion_id, Label(person.id, label, basis, visit.picked))
        changed = True
    if changed:
        settling.settle_labels(db, task.id, [item.id])


def _is_verdict(db: Database, task: OpenTask, criterion: Criterion, item: Item, label: str | None) -> bool:
    version = versions.current_version(db, task.id_of(criterion))
    verdict = verdicts.find_verdict(db, version.id, item.id) if version else None
    return verdict is not None and label is not None and verdict.label == label


def _answers(db: Database, task: OpenTask, person_id: int, item: Item) -> dict[str, str]:
    own = labels.own_answers(db, item, person_id)
    given = ((criterion, own.get(task.id_of(criterion))) for criterion in task.config.criteria)
    return {criterion.name: label for criterion, label in given if label and label in criterion.answers}


def _move(db: Database, task: OpenTask, walker: Walker, visit: Visit | None, move: Move) -> Desk | End:
    handout = Handout(db, walker)
    item_id: int | None
    if visit and move in ("stay", "previous"):
        item_id = (move == "previous" and visits.item_before(db, walker, visit)) or visit.item_id
    elif visit and move == "next":
        item_id = visits.item_after(db, walker, visit) or handout.take_new_item()
    else:
        item_id = handout.open_item_after(visit) or handout.take_new_item() or handout.open_item_after(None)
    return _desk(db, task, walker, item_id) if item_id else _end(db, task, walker, handout)


def _desk(db: Database, task: OpenTask, walker: Walker, item_id: int) -> Desk:
    item = items.item_by_id(db, item_id)
    assert item
    visit = visits.arrive(db, walker, item_id, "by link")
    handout = Handout(db, walker)
    handout.hold(visit)
    answers, criteria = _answers(db, task, walker.person_id, item), task.criteria_of(item)
    is_shown_none = not (answers or task.config.inline.criteria)
    return Desk(
        standing=standing(task, walker.person_id),
        item=item,
        criteria=criteria,
        visit=visit,
        has_previous=visits.item_before(db, walker, visit) is not None,
        is_taken=visit.state != "done" and not handout.has_room(item_id),
        knows_verdict=is_shown_none and bool(labels.revealed_criteria(db, walker.person_id, item)),
        lease_seconds=handout.assignment.lease_seconds if handout.assignment.shares_work else None,
        answers=answers,
        inline=inline_verdicts(db, task, walker.person_id, item, criteria, answers),
    )


def _end(db: Database, task: OpenTask, walker: Walker, handout: Handout) -> End:
    visits.leave(db, walker)
    last = visits.item_before(db, walker, None)
    skipped, first_skipped = visits.skipped(db, walker)
    return End(
        standing=standing(task, walker.person_id),
        previous=items.item_by_id(db, last) if last else None,
        has_open_items=handout.open_item_after(None) is not None,
        is_at_quota=handout.is_at_quota(),
        is_waiting=handout.met_a_lease,
        skipped=skipped,
        first_skipped=items.item_by_id(db, first_skipped) if first_skipped else None,
    )
