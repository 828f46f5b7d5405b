"""Take over the labels, verdicts and accounts of a Potato project."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from annotator.actions.project import OpenTask
from annotator.actions.transfer.rating_intake import Imported, Judge, take_ratings
from annotator.domain.criterion import Criterion, match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.person import clean_name
from annotator.domain.rating import Basis, Verdict, failure
from annotator.domain.text import counted, folded
from annotator.domain.version import Example, Recipe
from annotator.files import potato
from annotator.files.formats.record import cell_text
from annotator.files.ratings import Answer, RatingRow
from annotator.store import items, people, tasks


def awaits_import(task: OpenTask) -> bool:
    return potato.has_potato_output(task.config.output_folder) and not tasks.has_imported_potato(task.store.db, task.id)


def import_potato(task: OpenTask) -> Imported:
    """Potato's own files are only read."""
    folder = task.config.output_folder
    if not potato.has_potato_output(folder):
        raise BadInput(f"{folder} holds no labels or verdicts of Potato's. Check output_annotation_dir.")
    accounts = {
        clean_name(name): hashed for name, hashed in potato.password_hashes(task.config.access.accounts_file).items()
    }
    reader = _Reader(task)
    imported = take_ratings(task, str(folder), chain(reader.labels(), reader.verdicts()), reader.describe)
    with task.store.write() as db:
        for name, password_hash in accounts.items():
            known = people.person_by_name(db, name)
            if not known or not (known.role or known.is_removed):
                people.set_account(db, name, "annotator", "invited", password_hash)
        tasks.note_potato_imported(db, task.id)
    return replace(imported, notes=list(reader.notes()))


class _Reader:
    def __init__(self, task: OpenTask) -> None:
        self._task = task
        self._criteria = {criterion.name: criterion for criterion in task.config.criteria}
        self._predictions = potato.predictions(task.config.output_folder)
        self._left_out: dict[str, Counter[str]] = {"scheme": Counter(), "item": Counter()}
        self._unknown_labels: Counter[str] = Counter()
        self._assisted = 0

    def labels(self) -> Iterator[RatingRow]:
        folder = self._task.config.output_folder
        beside_a_verdict = potato.labels_beside_a_verdict(folder)
        names: dict[str, str] = {}
        for state in potato.user_states(folder):
            name = clean_name(state.user_id)
            if (other := names.setdefault(folded(name), state.user_id)) != state.user_id:
                raise BadInput(f"{folder}: {quoted(other)} and {quoted(name)} would be one person. Change one user_id.")
            for key, entries in state.instance_id_to_label_to_value.items():
                given = [(choice, cell_text(value)) for choice, value in entries if value is not False]
                comment = "\n".join(text for choice, text in given if choice.name == "free_response" and text)
                # Where Potato has kept an earlier answer too, the last is the one that stands.
                answers = {choice.scheme: text for choice, text in given if choice.name != "free_response" and text}
                for scheme, text in answers.items():
                    if criterion := self._criterion(key, scheme):
                        basis: Basis = "assisted" if (state.user_id, key, scheme) in beside_a_verdict else "blind"
                        self._assisted += basis == "assisted"
                        yield RatingRow(0, key, scheme, name, Answer(self._label(criterion, text), basis, comment))

    def verdicts(self) -> Iterator[RatingRow]:
        for version, predictions in self._predictions.items():
            for each in predictions:
                if criterion := self._criterion(each.instance_id, each.schema_name):
                    yield RatingRow(0, each.instance_id, criterion.name, version, self._verdict(criterion, each))

    def describe(self, version: str, scheme: str) -> Judge:
        predictions = [each for each in self._predictions[version] if each.schema_name == scheme]
        rubric = self._task.config.judge.rubrics.get(scheme, "")
        examples = dict.fromkeys(key for each in predictions for key in each.examples_used)
        recipe = Recipe(
            kind="imported",
            criterion=scheme,
            model=listed(dict.fromkeys(each.model_name or "unknown" for each in predictions)),
            rubric=rubric if potato.is_version_of(version, scheme, rubric) else "",
            examples=tuple(Example(item_key=key, texts={}, label="") for key in examples),
        )
        return Judge(recipe, key=version)

    def notes(self) -> Iterator[str]:
        if self._assisted:
            yield f"Made beside a verdict, and so marked as assisted: {counted(self._assisted, 'label')}."
        for what, counts in self._left_out.items():
            if counts:
                ratings = counted(counts.total(), "rating")
                yield f"Left out, since the task has no such {what}: {ratings} of {listed(map(quoted, counts))}."
        for label, count in self._unknown_labels.items():
            yield f"Kept, but not a label in the config: {quoted(label)} ({count:,}). `annotator rename-label` maps it."

    def _criterion(self, key: str, scheme: str) -> Criterion | None:
        if scheme not in self._criteria:
            self._left_out["scheme"][scheme] += 1
        elif not items.has_item(self._task.store.db, self._task.id, key):
            self._left_out["item"][key] += 1
        else:
            return self._criteria[scheme]
        return None

    def _label(self, criterion: Criterion, text: str) -> str:
        if not (label := match_label(text, criterion.answers)):
            self._unknown_labels[text] += 1
        return label or text

    def _verdict(self, criterion: Criterion, prediction: potato.Prediction) -> Verdict:
        if not prediction.predicted_label:
            return failure("The judge gave no label.")
        confidence = prediction.confidence
        return Verdict(
            label=self._label(criterion, prediction.predicted_label),
            confidence=confidence if confidence is not None and 0 <= confidence <= 1 else None,
            reasoning=prediction.reasoning or "",
        )
