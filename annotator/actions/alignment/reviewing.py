"""Read the items behind the report's figures.

An admin who has read a verdict here cannot label that item blind any more, so that is noted.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.history import one_version
from annotator.actions.alignment.measuring import Measured
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import Forbidden, quoted
from annotator.domain.gold import Gold, standing_labels, standing_ruling
from annotator.domain.item import Item
from annotator.domain.person import Person
from annotator.domain.rating import Label, Verdict
from annotator.domain.selection import Selection, Show
from annotator.domain.version import Version
from annotator.store import (
    calls,
    gold,
    holdout,
    items,
    labels,
    people,
    rulings,
    verdicts,
    versions,
    visits,
)
from annotator.store.listing import Listed, Listing


@dataclass(frozen=True)
class Vote:
    name: str
    blind: str | None
    assisted: str | None


@dataclass(frozen=True)
class Ratings:
    criterion: Criterion
    votes: list[Vote]
    verdicts: list[tuple[Version, Verdict]]
    gold: Gold | None
    is_sealed: bool


@dataclass(frozen=True, kw_only=True)
class Row:
    item: Item
    gold: str | None
    correction: str | None
    tag: str | None
    verdict: Verdict
    other: Verdict | None  # of the version that it is set against
    votes: list[Vote]
    comments: list[tuple[str, str]]  # each with its writer's name

    @property
    def shows_a_label(self) -> bool:
        return self.verdict.label is not None or (self.other is not None and self.other.label is not None)

    def document(self) -> dict[str, Any]:
        return {
            "instance_id": self.item.key,
            "human_label": self.gold,
            "corrected_label": self.correction,
            "judge_label": self.verdict.label,
            "judge_confidence": self.verdict.confidence,
            "reasoning": self.verdict.reasoning,
            "error": self.verdict.error,
            "against": self.other and {"judge_label": self.other.label, "reasoning": self.other.reasoning},
            "tag": self.tag,
            "comments": [{"annotator": name, "comment": text} for name, text in self.comments],
        }


def first_rows(
    task: OpenTask, reader: Person | None, measured: Measured, show: Show, most: int, other: Version | None = None
) -> list[Row]:
    with task.store.read() as db:
        listing = Listing(db, measured.pairing, Selection(show=show), other.id if other else None)
        rows = read_rows(db, measured, listing.rows(0, most), other)
    note_seen(task, reader, [(row.item, measured.pairing.criterion_id) for row in rows if row.shows_a_label])
    return rows


def read_rows(db: Database, measured: Measured, listing: Iterable[Listed], other: Version | None) -> list[Row]:
    listed, criterion_id = list(listing), measured.pairing.criterion_id
    item_ids = [each.item_id for each in listed]
    histories, ruled = labels.histories(db, item_ids), rulings.rulings_of(db, item_ids)
    names = {person.id: person.name for person in people.all_people(db)}
    rows = []
    for each in listed:
        comments = [(remark.name, remark.comment) for remark in visits.remarks_on(db, each.item_id)]
        if ruling := standing_ruling(ruled[each.item_id][criterion_id], "all"):
            comments.append((names[ruling.person_id], ruling.note))
        item = items.item_by_id(db, each.item_id)
        assert item
        rows.append(
            Row(
                item=item,
                gold=each.gold,
                correction=each.correction,
                tag=each.tag,
                verdict=each.verdict,
                other=verdicts.find_verdict(db, other.id, item.id) if other else None,
                votes=votes_of(histories[item.id][criterion_id], names),
                comments=[(name, text) for name, text in comments if text],
            )
        )
    return rows


def check_unsealed(db: Database, item: Item) -> Item:
    if holdout.is_sealed(db, item.id):
        raise Forbidden(f"{quoted(item.key)} is in the holdout, so its verdicts are not shown.")
    return item


def ratings_of(task: OpenTask, reader: Person | None, item: Item) -> tuple[list[Ratings], list[visits.Remark]]:
    """Every rating of the item, and the comments and flags."""
    found = []
    with task.store.read() as db:
        names = {person.id: person.name for person in people.all_people(db)}
        history, is_sealed = labels.histories(db, [item.id])[item.id], holdout.is_sealed(db, item.id)
        for criterion in task.criteria_of(item):
            criterion_id = task.id_of(criterion)
            given = [
                (version, verdict)
                for version in versions.versions_of(db, criterion_id)
                if not is_sealed and (verdict := verdicts.find_verdict(db, version.id, item.id))
            ]
            found.append(
                Ratings(
                    criterion,
                    votes_of(history[criterion_id], names),
                    given,
                    gold.gold_of(db, criterion_id, None, item.id),
                    is_sealed,
                )
            )
        comments = visits.remarks_on(db, item.id)
    note_seen(task, reader, [(item, task.id_of(each.criterion)) for each in found if each.verdicts])
    return found, comments


def calls_on(task: OpenTask, reader: Person | None, item: Item, version_key: str) -> tuple[Version, list[calls.Call]]:
    version = one_version(task, version_key)
    found = calls.calls_on(task.store.db, version.id, check_unsealed(task.store.db, item))
    note_seen(task, reader, [(item, task.criterion_ids[version.recipe.criterion])] if found else [])
    return version, found


def votes_of(history: Sequence[Label], names: Mapping[int, str]) -> list[Vote]:
    blind, latest = standing_labels(history, "blind"), standing_labels(history, "all")
    return [
        Vote(
            names[person_id],
            blind[person_id].label if person_id in blind else None,
            latest[person_id].label if person_id in latest and latest[person_id].basis != "blind" else None,
        )
        for person_id in {**blind, **latest}
    ]


def note_download(task: OpenTask, reader: Person | None) -> None:
    """Whoever has the verdicts in a file, or the report as JSON, may have read any of them."""
    if reader:
        with task.store.write() as db:
            labels.record_all_reveals(db, reader.id, task.criterion_ids.values())


def note_seen(task: OpenTask, reader: Person | None, shown: Sequence[tuple[Item, int]]) -> None:
    if reader and shown:
        with task.store.write() as db:
            labels.record_reveals(db, reader.id, shown)
