"""Settle the items on which people disagree. A ruling sets gold, and the votes stay."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any, get_args

from sqlite_utils import Database

from annotator.actions.alignment.reviewing import Vote, votes_of
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.gold import Dispute, Gold, Ruling, standing_labels, standing_ruling
from annotator.domain.item import Item
from annotator.domain.person import Person
from annotator.domain.request import Request
from annotator.store import gold, items, labels, people, rulings, settling, visits
from annotator.store.rulings import Place
from annotator.store.visits import Remark

OPEN_KINDS = get_args(Dispute)
KINDS = (*OPEN_KINDS, "settled")
LONGEST_NOTE = 10_000
# Rulings that a script sends are recorded under this name.
_SCRIPT = "API"


class RulingRequest(Request):
    item_id: str
    scheme: str
    label: str
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Case:
    item: Item
    criterion: Criterion
    gold: Gold | None
    votes: list[Vote]
    remarks: list[Remark]
    ruling: Ruling | None
    adjudicator: str | None
    would_be_blind: bool


@dataclass(frozen=True, kw_only=True)
class Docket:
    kind: str
    counts: Counter[str]
    case: Case | None  # None: there are no more of this kind


def docket(
    task: OpenTask, person: Person | None, kind: str | None, at: tuple[str, str] | None = None, move: str = "stay"
) -> Docket:
    """The case of this item and scheme, or the next or previous one, going round; with no `at`, the first."""
    with task.store.read() as db:
        counts = rulings.dispute_counts(db, task.criterion_ids.values())
        kind = _kind(kind) if kind else next((each for each in OPEN_KINDS if counts[each]), OPEN_KINDS[0])
        place: Place | None = (task.item(at[0]).id, task.id_of(task.config.criterion(at[1]))) if at else None
        if place is None or move != "stay":
            backwards = move == "previous"
            for start in (place, (2**62, 0) if backwards else (0, 0)):
                found = start and rulings.disputes(
                    db, task.criterion_ids.values(), kind, start, backwards=backwards, most=1
                )
                if place := next(found, None) if found else None:
                    break
        return Docket(kind=kind, counts=counts, case=_case(db, task, person, place) if place else None)


def cases_document(task: OpenTask, kind: str | None, limit: int) -> dict[str, Any]:
    with task.store.read() as db:
        ids = task.criterion_ids.values()
        places = (
            place
            for each in ([_kind(kind)] if kind else OPEN_KINDS)
            for place in rulings.disputes(db, ids, each, most=limit)
        )
        counts = rulings.dispute_counts(db, ids)
        cases = [case_document(_case(db, task, None, place)) for place in islice(places, limit)]
    return {"counts": {each: counts[each] for each in KINDS}, "cases": cases}


def case_document(case: Case) -> dict[str, Any]:
    return {
        "item_id": case.item.key,
        "scheme": case.criterion.name,
        "dispute": case.gold and case.gold.dispute,
        "gold": case.gold and case.gold.label,
        "adjudicator": case.adjudicator,
        "note": case.ruling and case.ruling.note,
        "votes": [{"annotator": vote.name, "blind": vote.blind, "assisted": vote.assisted} for vote in case.votes],
        "comments": {remark.name: remark.comment for remark in case.remarks if remark.comment},
    }


def rule(
    task: OpenTask,
    person: Person | None,
    at: tuple[str, str],
    label: str,
    note: str = "",
    revision: int | None = None,
    *,
    after_a_verdict: bool = False,
) -> Case:
    """An empty label takes the ruling back, but `after_a_verdict` leaves a blind one standing."""
    if len(note) > LONGEST_NOTE:
        raise BadInput(f"The note is longer than {LONGEST_NOTE:,} characters. Shorten it.")
    with task.store.write() as db:
        item = task.item(at[0], revision)
        criterion = task.asked(at[1], item)
        chosen = criterion.read_label(label, by_person=False) if label else None
        place = (item.id, task.id_of(criterion))
        case = _case(db, task, person, place)
        if not case.votes and not case.ruling:
            raise BadInput(
                f"Nobody has labelled {quoted(item.key)} on {criterion.name}, so there is nothing to settle."
            )
        person_id = person.id if person else people.find_or_add_person(db, _SCRIPT)
        blind = standing_ruling(rulings.rulings_of(db, [item.id])[item.id][place[1]], "blind")
        rulings.add_ruling(
            db, item, place[1], Ruling(person_id, chosen, case.would_be_blind and not after_a_verdict, note.strip())
        )
        if after_a_verdict and chosen is None and blind:
            rulings.add_ruling(db, item, place[1], blind)
        settling.settle_labels(db, task.id, [item.id])
        return _case(db, task, person, place)


def _kind(text: str) -> str:
    if text not in KINDS:
        raise BadInput(f"{quoted(text)} is not a kind of dispute. Use one of: {listed(KINDS)}.")
    return text


def _case(db: Database, task: OpenTask, person: Person | None, place: Place) -> Case:
    item_id, criterion_id = place
    item = items.item_by_id(db, item_id)
    assert item
    history = labels.histories(db, [item_id])[item_id][criterion_id]
    ruling = standing_ruling(rulings.rulings_of(db, [item_id])[item_id][criterion_id], "all")
    names = {each.id: each.name for each in people.all_people(db)}
    has_seen_a_verdict = person is not None and criterion_id in labels.revealed_criteria(db, person.id, item)
    return Case(
        item=item,
        criterion=next(each for each in task.config.criteria if task.id_of(each) == criterion_id),
        gold=gold.gold_of(db, criterion_id, None, item_id),
        votes=votes_of(history, names),
        remarks=visits.remarks_on(db, item_id),
        ruling=ruling,
        adjudicator=names[ruling.person_id] if ruling else None,
        # A vote made after a verdict passes that verdict on to whoever reads it.
        would_be_blind=not has_seen_a_verdict
        and all(vote.basis == "blind" for vote in standing_labels(history, "all").values()),
    )
