"""Take in ratings from any source, all or nothing."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from filelock import Timeout
from sqlite_utils import Database

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.judging.deriving import follow_members
from annotator.actions.project import OpenTask
from annotator.domain.text import counted, folded
from annotator.domain.version import Recipe, Version
from annotator.files.ratings import Answer, RatingRow
from annotator.store import derived, items, people, queue, rating_intake, settling, verdicts, versions
from annotator.store.database import Store, in_turns


@dataclass(frozen=True, kw_only=True)
class Imported:
    read: int
    added: int
    raters: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Judge(NamedTuple):
    """What is known of an imported judge on one scheme."""

    recipe: Recipe
    key: str | None = None  # its id in the tool that it comes from


@dataclass(frozen=True, kw_only=True)
class _Rater:
    name: str
    criterion_id: int | None = None  # None: a person
    recipe: str = ""
    key: str | None = None


def named_judge(name: str, scheme: str) -> Judge:
    return Judge(Recipe(kind="imported", criterion=scheme, name=name))


def take_ratings(
    task: OpenTask, source: str, rows: Iterable[RatingRow], describe: Callable[[str, str], Judge] = named_judge
) -> Imported:
    """Of the judges that bring new verdicts on a scheme, the last becomes current."""
    store = task.store
    raters: list[_Rater] = []
    numbers: dict[tuple[str, str], int] = {}

    def number(name: str, scheme: str) -> int:
        """Spellings that differ in case or spacing are one rater. A person has no scheme."""
        if (name, scheme) not in numbers:
            numbers[name, scheme] = numbers.setdefault((folded(name), scheme), len(raters))
            if numbers[name, scheme] == len(raters):
                raters.append(_judge(task, name, scheme, describe(name, scheme)) if scheme else _Rater(name=name))
        return numbers[name, scheme]

    def staged(row: RatingRow) -> tuple[Any, ...]:
        line, key, scheme, name, rating = row
        start = (line, key, task.criterion_ids[scheme])
        if isinstance(rating, Answer):
            return (*start, number(name, ""), rating.comment, rating.basis, rating.label, *rating_intake.NO_VERDICT)
        return (*start, number(name, scheme), "", None, *verdicts.to_row(rating))

    with store.owners.importing():
        if rating_intake.is_pending(store):
            _finish(store, was_interrupted=True)
        with rating_intake.drafting(store), store.read() as db:
            read = rating_intake.stage_ratings(db, task.id, source, map(staged, rows))
            exempt = rating_intake.count_exempt(db)
            rating_intake.stage_plan(db, {"task": task.id, "raters": list(map(asdict, raters))})
        added = _finish(store, was_interrupted=False)
    note = f"Kept, but not counted: {counted(exempt, 'rating')} of items that the scheme's only_for leaves out."
    names = list(dict.fromkeys(rater.name for rater in raters))
    return Imported(read=read, added=added, raters=names, notes=[note] if exempt else [])


def finish_interrupted_import(store: Store) -> None:
    """If the lock is taken, the import is still alive."""
    if rating_intake.is_pending(store):
        with suppress(Timeout), store.owners.importing().acquire(timeout=0):
            if rating_intake.is_pending(store):
                _finish(store, was_interrupted=True)


def _judge(task: OpenTask, name: str, scheme: str, judge: Judge) -> _Rater:
    return _Rater(name=name, criterion_id=task.criterion_ids[scheme], recipe=judge.recipe.to_json(), key=judge.key)


def _finish(store: Store, *, was_interrupted: bool) -> int:
    new_labels = new_verdicts = 0
    with rating_intake.taking(store) as plan:
        task_id, raters = plan["task"], [_Rater(**rater) for rater in plan["raters"]]
        with store.write() as db:
            judges = {rater: _version(db, task_id, rater, rater.criterion_id) for rater in raters if rater.criterion_id}
            rating_intake.name_raters(db, [_rater_id(db, rater, judges) for rater in raters])
        for stretch in in_turns(rating_intake.stretches(store.db)):
            with store.write() as db:
                labelled = rating_intake.take_ratings(db, stretch, labels=True)
                settling.settle_labels(db, task_id, sorted(set(labelled)))
                rating_intake.take_comments(db, stretch)
                before = verdicts.last_rating_id(db)
                judged = rating_intake.take_ratings(db, stretch, labels=False)
                verdicts.settle_new_verdicts(db, before)
                for criterion_id in {rater.criterion_id for rater in judges if judged and rater.criterion_id}:
                    members = [version.id for rater, version in judges.items() if rater.criterion_id == criterion_id]
                    follow_members(db, criterion_id, members, judged)
            new_labels, new_verdicts = new_labels + len(labelled), new_verdicts + len(judged)
        with store.write() as db:
            for rater, version in judges.items():
                if rater.criterion_id and (new_verdicts or was_interrupted):
                    current = versions.current_version(db, rater.criterion_id)
                    # More verdicts for a panel's judges are meant for the panel.
                    if current not in derived.dependents(db, [version.id]):
                        versions.make_current(db, rater.criterion_id, version)
                    queue.note_new_verdicts(db, task_id)
    order_queue(store, task_id)
    return new_labels + new_verdicts


def _rater_id(db: Database, rater: _Rater, judges: Mapping[_Rater, Version]) -> int:
    return judges[rater].id if rater in judges else people.find_or_add_person(db, rater.name)


def _version(db: Database, task_id: int, rater: _Rater, criterion_id: int) -> Version:
    for known in versions.versions_of(db, criterion_id):
        if known.is_called(rater.name):
            return known
    recipe = Recipe.from_json(rater.recipe)
    version = versions.find_or_add_version(db, criterion_id, recipe, rater.key)
    examples = (items.item_by_key(db, task_id, example.item_key) for example in recipe.examples)
    versions.freeze_training(db, version.id, [(item, None) for item in examples if item])
    return version
