"""Import labels and verdicts from files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from annotator.actions.project import OpenTask
from annotator.domain.task import DataFile
from annotator.domain.text import folded
from annotator.domain.version import Recipe
from annotator.files.ratings import read_labels, read_verdicts
from annotator.store import labels, people, rating_intake, verdicts, versions


@dataclass(frozen=True, kw_only=True)
class Imported:
    read: int
    added: int
    raters: list[str]


class _Raters:
    """Numbers the raters of a file as they appear. Spellings that differ in case or spacing are one."""

    def __init__(self) -> None:
        self.found: list[tuple[str, str]] = []
        self._by_form: dict[tuple[str, str], int] = {}
        self._by_spelling: dict[tuple[str, str], int] = {}

    def number(self, name: str, criterion: str = "") -> int:
        if (name, criterion) not in self._by_spelling:
            number = self._by_form.setdefault((folded(name), criterion), len(self.found))
            if number == len(self.found):
                self.found.append((name, criterion))
            self._by_spelling[name, criterion] = number
        return self._by_spelling[name, criterion]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.found))


def import_labels(task: OpenTask, file: DataFile, only: Collection[str] = ()) -> Imported:
    raters = _Raters()
    rows = (
        (
            row.line,
            row.item_key,
            task.criterion_ids[row.criterion],
            raters.number(row.rater),
            *rating_intake.label_values(row.label, row.basis),
        )
        for row in read_labels(task.config, file, _known(task, only))
    )
    with task.store.read() as db:
        read = rating_intake.stage_ratings(db, task.id, str(file.path), rows)
    with task.store.write() as db:
        before = verdicts.last_rating_id(db)
        person_ids = [people.find_or_add_person(db, name) for name in raters.names]
        added = rating_intake.take_staged_ratings(db, person_ids, labels=True)
        labels.settle_labels(db, task.id, rating_intake.visit_imported(db, task.id, before))
    return Imported(read=read, added=added, raters=raters.names)


def import_verdicts(
    task: OpenTask,
    file: DataFile,
    only: Collection[str] = (),
    rubrics: Mapping[str, Mapping[str, str]] | None = None,
) -> Imported:
    """The last judge in the file becomes current. `rubrics` gives, by judge and scheme, what it was told."""
    raters = _Raters()
    rows = (
        (
            row.line,
            row.item_key,
            task.criterion_ids[row.criterion],
            raters.number(row.rater, row.criterion),
            None,
            *verdicts.to_row(row.verdict),
        )
        for row in read_verdicts(task.config, file, _known(task, only))
    )
    with task.store.read() as db:
        read = rating_intake.stage_ratings(db, task.id, str(file.path), rows)
    with task.store.write() as db:
        before = verdicts.last_rating_id(db)
        made = []
        for name, criterion in raters.found:
            criterion_id = task.criterion_ids[criterion]
            rubric = (rubrics or {}).get(name, {}).get(criterion, "")
            recipe = Recipe(kind="imported", criterion=criterion, name=name, rubric=rubric)
            known = (version for version in versions.versions_of(db, criterion_id) if version.is_called(name))
            made.append((criterion_id, next(known, None) or versions.find_or_add_version(db, criterion_id, recipe)))
        added = rating_intake.take_staged_ratings(db, [version.id for _, version in made], labels=False)
        verdicts.settle_new_verdicts(db, before)
        for criterion_id, version in made if added else ():
            versions.make_current(db, criterion_id, version)
    return Imported(read=read, added=added, raters=raters.names)


def _known(task: OpenTask, names: Collection[str]) -> set[str]:
    return {task.config.criterion(name).name for name in names}
