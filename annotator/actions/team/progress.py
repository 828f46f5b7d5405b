"""How far each person has got, and how they agree with the others."""

from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.measuring import read_basis
from annotator.actions.alignment.report import human_agreement
from annotator.actions.alignment.report_document import agreement_figures, human_figures
from annotator.actions.project import OpenTask
from annotator.domain.assignment import Assignment
from annotator.domain.criterion import Criterion
from annotator.domain.person import Person
from annotator.domain.rating import GoldBasis
from annotator.domain.stats.agreement import Agreement
from annotator.domain.stats.human_agreement import HumanAgreement, against_the_rest, out_of_step, pair_by_pair
from annotator.store import gold, people, queue, visits
from annotator.store.ballots import ballots
from annotator.store.comparisons import Pairing
from annotator.store.sampling import sampled, sampling_remark
from annotator.store.visits import Remark, Work

MOST_PAIRS = 100
MOST_FLAGS = 200


@dataclass(frozen=True, kw_only=True)
class TeamProgress:
    items: int
    assignment: Assignment
    filled: int  # of the labels wanted under an overlap
    people: list[tuple[Person, Work]]
    flags: list[Remark]


@dataclass(frozen=True, kw_only=True)
class PeoplesAgreement:
    criterion: Criterion
    basis: GoldBasis
    overall: HumanAgreement
    against_rest: list[tuple[str, Agreement]]
    pairs: list[tuple[str, str, Agreement]]  # those with the most items in common
    pair_count: int
    remark: str | None

    @property
    def out_of_step(self) -> list[str]:
        return out_of_step(dict(self.against_rest))


def team_progress(task: OpenTask) -> TeamProgress:
    with task.store.read() as db:
        work = {each.person_id: each for each in visits.everyones_work(db, task.id)}
        return TeamProgress(
            items=queue.size(db, task.id),
            assignment=queue.stored_assignment(db, task.id),
            filled=queue.filled(db, task.id),
            people=[
                (person, work.get(person.id, Work(person.id, 0, 0, 0, None)))
                for person in people.all_people(db)
                if person.id in work
                or (person.role == "annotator" and task.config.access.admits(person.name, person.joined))
            ],
            flags=visits.flags(db, task.id, MOST_FLAGS),
        )


def lower_flags(task: OpenTask, item_key: str) -> None:
    with task.store.write() as db:
        visits.lower_flags(db, task.item(item_key).id)


def peoples_agreement(task: OpenTask, basis: str | None = None, *, quickly: bool = False) -> list[PeoplesAgreement]:
    """`quickly` reads a sample of very many items for the tables."""
    with task.store.read() as db:
        names = {person.id: person.name for person in people.all_people(db)}
        return [
            _agreement(db, task, criterion, read_basis(basis), names, quickly) for criterion in task.config.criteria
        ]


def progress_document(progress: TeamProgress) -> dict[str, Any]:
    overlap = progress.assignment.overlap
    return {
        "items": progress.items,
        "overlap": overlap,
        "labels_wanted": overlap and overlap * progress.items,
        "labels_given": overlap and progress.filled,
        "people": [
            {"name": person.name, "role": person.role, **dict(zip(Work._fields[1:], work[1:], strict=True))}
            for person, work in progress.people
        ],
        "flags": [
            {"item_id": flag.item_key, "annotator": flag.name, "comment": flag.comment} for flag in progress.flags
        ],
    }


def agreement_document(parts: list[PeoplesAgreement]) -> dict[str, Any]:
    return {
        "per_schema": {
            part.criterion.name: {
                "basis": part.basis,
                **human_figures(part.overall),
                "against_rest": [{"annotator": name, **agreement_figures(each)} for name, each in part.against_rest],
                "pairs": [{"annotators": names, **agreement_figures(each)} for *names, each in part.pairs],
                "pair_count": part.pair_count,
            }
            for part in parts
        }
    }


def _agreement(
    db: Database, task: OpenTask, criterion: Criterion, basis: GoldBasis | None, names: dict[int, str], quickly: bool
) -> PeoplesAgreement:
    criterion_id = task.id_of(criterion)
    if basis is None:
        has_blind_pairs = human_agreement(task, criterion, gold.gold_counts(db, criterion_id, "blind")).coincidences.n
        basis = "blind" if has_blind_pairs else "all"
    overall = human_agreement(task, criterion, gold.gold_counts(db, criterion_id, basis))
    pairing = sampled(db, Pairing(None, criterion_id, basis, criterion.labels), overall.coincidences.n, quickly=quickly)
    votes = ballots(db, pairing)
    rest = against_the_rest(votes.items(), criterion, overall.rule, basis)
    pairs = pair_by_pair(votes, criterion, basis)
    largest = nlargest(MOST_PAIRS, pairs, key=lambda pair: sum(pairs[pair].tally.values()))
    return PeoplesAgreement(
        criterion=criterion,
        basis=basis,
        overall=overall,
        against_rest=[(name, rest[person_id]) for person_id, name in names.items() if person_id in rest],
        pairs=[(names[first], names[second], pairs[first, second]) for first, second in sorted(largest)],
        pair_count=len(pairs),
        remark=sampling_remark(pairing, "The tables", "agreement"),
    )
