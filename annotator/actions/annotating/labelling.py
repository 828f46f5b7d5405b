"""Show a person an item, save their answers, and move on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from sqlite_utils import Database

from annotator.actions.annotating.inline import InlineVerdict, inline_verdicts
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, Conflict
from annotator.domain.item import Item
from annotator.domain.person import Person
from annotator.domain.rating import Basis, Label
from annotator.store import items, labels, tasks, verdicts, versions, visits
from annotator.store.visits import Visit, Walker

LONGEST_COMMENT = 10_000

Move = Literal["stay", "previous", "next", "unlabelled"]


@dataclass(frozen=True, kw_only=True)
class Submission:
    item_key: str
    revision: int
    answers: Mapping[str, str] = field(default_factory=dict)  # by scheme; "" takes an answer back
    accepted: Collection[str] = ()  # the schemes whose answer came from Accept
    comment: str | None = None
    move: Move = "stay"


@dataclass(frozen=True, kw_only=True)
class Desk:
    """What is before a person: an item, or none when they have come to the end."""

    item: Item | None
    done: int
    total: int
    previous: Item | None = None  # only at the end
    has_previous: bool = False
    is_done: bool = False
    answers: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""
    inline: Mapping[str, InlineVerdict] = field(default_factory=dict)


def open_desk(task: OpenTask, person: Person, item_key: str | None = None) -> Desk:
    """The named item, or else where the person left off."""
    walker = Walker(task.id, person.id)
    with task.store.write() as db:
        if item_key:
            return _desk(db, task, walker, task.item(item_key))
        left_off = visits.progress(db, walker)[1]
        item = items.item_by_id(db, left_off) if left_off else None
        return _desk(db, task, walker, item or _destination(db, walker, None, "unlabelled"))


def submit(task: OpenTask, person: Person, submission: Submission) -> Desk:
    """Sending the same submission again stores nothing more."""
    if submission.comment and len(submission.comment) > LONGEST_COMMENT:
        raise BadInput(f"The comment is longer than {LONGEST_COMMENT:,} characters. Shorten it.")
    walker = Walker(task.id, person.id)
    with task.store.write() as db:
        item = task.item(submission.item_key)
        if item.revision != submission.revision:
            raise Conflict("This item's text has changed since you opened it. Reload the page and read it again.")
        visit = visits.arrive(db, walker, item.id, "by link")
        _save_answers(db, task, person, item, visit, submission)
        if submission.comment is not None:
            visits.set_comment(db, visit, submission.comment.replace("\r\n", "\n").strip())
        return _desk(db, task, walker, _destination(db, walker, visit, submission.move))


def look_again(task: OpenTask, person: Person, item: Item, criterion: Criterion) -> InlineVerdict:
    """One verdict as it stands now, without moving the person to the item."""
    with task.store.write() as db:
        answers = _answers(db, task, person.id, item)
        return inline_verdicts(db, task, person.id, item, answers, only=criterion)[criterion.name]


def progress(task: OpenTask, person: Person) -> tuple[int, int]:
    db = task.store.db
    return visits.progress(db, Walker(task.id, person.id))[0], tasks.item_count(db, task.id)


def _save_answers(
    db: Database, task: OpenTask, person: Person, item: Item, visit: Visit, submission: Submission
) -> None:
    before = labels.own_answers(db, item, person.id)
    seen = labels.revealed_criteria(db, person.id, item)
    changed = False
    for name, text in submission.answers.items():
        criterion = task.config.criterion(name)
        criterion_id = task.id_of(criterion)
        label = criterion.read_label(text, by_person=True) if text else None
        if label == before.get(criterion_id):
            continue
        basis: Basis = "assisted" if criterion_id in seen else "blind"
        if basis == "assisted" and name in submission.accepted and _is_verdict(db, task, criterion, item, label):
            basis = "accepted"
        labels.add_label(db, item, criterion_id, Label(person.id, label, basis), visit.picked)
        changed = True
    if changed:
        labels.settle_labels(db, task.id, [item.id])


def _is_verdict(db: Database, task: OpenTask, criterion: Criterion, item: Item, label: str | None) -> bool:
    version = versions.current_version(db, task.id_of(criterion))
    verdict = verdicts.find_verdict(db, version.id, item.id) if version else None
    return verdict is not None and label is not None and verdict.label == label


def _destination(db: Database, walker: Walker, visit: Visit | None, move: Move) -> Item | None:
    item_id: int | None
    if visit and move in ("stay", "previous"):
        item_id = (move == "previous" and visits.item_before(db, walker, visit)) or visit.item_id
    elif visit and move == "next":
        item_id = visits.item_after(db, walker, visit) or visits.take_unmet_item(db, walker)
    else:
        item_id = (
            visits.open_item_after(db, walker, visit)
            or visits.take_unmet_item(db, walker)
            or visits.open_item_after(db, walker, None)
        )
    return items.item_by_id(db, item_id) if item_id else None


def _answers(db: Database, task: OpenTask, person_id: int, item: Item) -> dict[str, str]:
    own = labels.own_answers(db, item, person_id)
    given = ((criterion, own.get(task.id_of(criterion))) for criterion in task.config.criteria)
    return {criterion.name: label for criterion, label in given if label and label in criterion.answers}


def _desk(db: Database, task: OpenTask, walker: Walker, item: Item | None) -> Desk:
    done, total = visits.progress(db, walker)[0], tasks.item_count(db, task.id)
    if item is None:
        visits.leave(db, walker)
        last = visits.item_before(db, walker, None)
        return Desk(item=None, done=done, total=total, previous=items.item_by_id(db, last) if last else None)
    visit = visits.arrive(db, walker, item.id, "by link")
    answers = _answers(db, task, walker.person_id, item)
    return Desk(
        item=item,
        done=done,
        total=total,
        has_previous=visits.item_before(db, walker, visit) is not None,
        is_done=visit.done,
        answers=answers,
        comment=visit.comment,
        inline=inline_verdicts(db, task, walker.person_id, item, answers),
    )
