"""Read the items behind the report's figures.

An admin who has read a verdict here cannot label that item blind any more, so that is noted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotator.actions.project import OpenTask
from annotator.actions.report import CriterionReport, versions_called
from annotator.domain.agreement import Selection
from annotator.domain.criterion import Criterion
from annotator.domain.gold import Gold, standing_labels
from annotator.domain.item import Item
from annotator.domain.person import Person
from annotator.domain.rating import Label, Verdict
from annotator.domain.version import Version
from annotator.store import calls, comparisons, gold, items, labels, people, verdicts, versions, visits


@dataclass(frozen=True)
class Row:
    item: Item
    gold: str | None
    verdict: Verdict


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


def rows(
    task: OpenTask,
    reader: Person | None,
    part: CriterionReport,
    selection: Selection,
    offset: int,
    limit: int,
) -> list[Row]:
    if part.version is None:
        return []
    with task.store.read() as db:
        found = comparisons.comparisons(db, part.version.id, part.agreement.basis, selection, offset, limit)
        listed = [Row(item, row.gold, row.verdict) for row in found if (item := items.item_by_id(db, row.item_id))]
    _note_seen(task, reader, [(row.item, task.id_of(part.criterion)) for row in listed if row.verdict.label])
    return listed


def count_rows(part: CriterionReport, selection: Selection) -> int:
    if selection.failures:
        return part.failed
    if selection.gold is not None:
        return round(part.agreement.tally.get((selection.gold, selection.judged or ""), 0))
    return part.agreement.n - round(part.agreement.agreed)


def ratings_of(task: OpenTask, reader: Person | None, item: Item) -> tuple[list[Ratings], list[visits.Remark]]:
    """Every rating of the item, and the comments and flags."""
    found = []
    with task.store.read() as db:
        names = {person.id: person.name for person in people.all_people(db)}
        history = labels.histories(db, [item.id])[item.id]
        for criterion in task.config.criteria:
            criterion_id = task.id_of(criterion)
            given = [
                (version, verdict)
                for version in versions.versions_of(db, criterion_id)
                if (verdict := verdicts.find_verdict(db, version.id, item.id))
            ]
            found.append(
                Ratings(
                    criterion,
                    votes_of(history[criterion_id], names),
                    given,
                    gold.gold_of(db, criterion_id, None, item.id),
                )
            )
        comments = visits.remarks_on(db, item.id)
    _note_seen(task, reader, [(item, task.id_of(each.criterion)) for each in found if each.verdicts])
    return found, comments


def calls_on(task: OpenTask, reader: Person | None, item: Item, version_key: str) -> tuple[Version, list[calls.Call]]:
    version = next(iter(versions_called(task, version_key).values()))
    found = calls.calls_on(task.store.db, version.id, item)
    _note_seen(task, reader, [(item, task.criterion_ids[version.recipe.criterion])] if found else [])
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


def _note_seen(task: OpenTask, reader: Person | None, shown: Sequence[tuple[Item, int]]) -> None:
    if reader and shown:
        with task.store.write() as db:
            labels.record_reveals(db, reader.id, shown)
