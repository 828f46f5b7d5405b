"""An admin's edit of a rubric, model and examples, kept until it is run."""

from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.history import one_version
from annotator.actions.judging.examples import example_of, usable_examples
from annotator.actions.judging.request import LONGEST_RUBRIC, RunRequest
from annotator.actions.judging.versions import model_recipe
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput
from annotator.domain.person import Person
from annotator.domain.task import UNNAMED_MODELS
from annotator.domain.version import BASELINE, MOST_EXAMPLES, Example, Mode, Recipe
from annotator.store import workbench


@dataclass(frozen=True, kw_only=True)
class Draft:
    criterion: Criterion
    rubric: str
    model: str
    mode: Mode
    samples: int
    examples: tuple[Example, ...]
    edited: frozenset[str]  # the parts that differ from the working version's

    def request(self, **more: Any) -> RunRequest:
        scheme = self.criterion.name
        asked = {"schemas": [scheme], "model": self.model, **more}
        if self.model == BASELINE:
            # It costs nothing, so the page always trains it on today's labels.
            return RunRequest.read(asked | {"refresh": True})
        # With none shown, few_shot must not pick any either.
        if "examples" in self.edited or not self.examples:
            asked["examples"] = {scheme: [example.item_key for example in self.examples]}
        samples = None if self.mode == "fast" else self.samples
        return RunRequest.read(asked | {"rubrics": {scheme: self.rubric}, "mode": self.mode, "samples": samples})


def draft_of(task: OpenTask, person: Person | None, criterion: Criterion) -> Draft:
    with task.store.read() as db:
        draft = _draft(db, task, person, criterion)
        has_been_run = workbench.find_draft(db, task.id_of(criterion), _owner(person)).keys() - draft.edited - {"model"}
    # What has been run is no edit any more, and must not come back when another version becomes current.
    return edit(task, person, criterion, {}) if has_been_run else draft


def edit(task: OpenTask, person: Person | None, criterion: Criterion, parts: dict[str, Any]) -> Draft:
    """What was typed is kept even if it could not be run."""
    if len(parts.get("rubric", "")) > LONGEST_RUBRIC:
        raise BadInput(f"The rubric is longer than {LONGEST_RUBRIC:,} characters. Shorten it.")
    with task.store.write() as db:
        return _edit(db, task, person, criterion, parts)


def pin(task: OpenTask, person: Person | None, criterion: Criterion, key: str, *, pinned: bool) -> Draft:
    with task.store.write() as db:
        keys = [each.item_key for each in _draft(db, task, person, criterion).examples if each.item_key != key]
        if pinned:
            keys.append(example_of(db, task, criterion, key).item_key)
        if len(keys) > MOST_EXAMPLES:
            raise BadInput(f"A version takes up to {MOST_EXAMPLES} examples. Take one out first.")
        return _edit(db, task, person, criterion, {"examples": keys})


def start_from(task: OpenTask, person: Person | None, criterion: Criterion, version: str | None) -> None:
    """With no version, from the working one: the edit is dropped."""
    recipe = one_version(task, version, criterion.name).recipe if version else None
    with task.store.write() as db:
        workbench.save_draft(db, task.id_of(criterion), _owner(person), {})
        if recipe and recipe.kind == "model":
            _edit(db, task, person, criterion, _parts(recipe))
        elif recipe and recipe.rubric:
            _edit(db, task, person, criterion, {"rubric": recipe.rubric})


def _owner(person: Person | None) -> int:
    return person.id if person else 0


def _parts(recipe: Recipe) -> dict[str, Any]:
    return {
        "rubric": recipe.rubric,
        "model": recipe.model,
        "mode": recipe.mode,
        "samples": recipe.calls_a_verdict,
        "examples": [example.item_key for example in recipe.examples],
    }


def _edit(db: Database, task: OpenTask, person: Person | None, criterion: Criterion, parts: dict[str, Any]) -> Draft:
    base = _parts(model_recipe(db, task, criterion, {}, refresh=False))
    changes = workbench.find_draft(db, task.id_of(criterion), _owner(person)) | parts
    if changes.get("model") in UNNAMED_MODELS:
        # From a page that was opened before the first run found a model.
        del changes["model"]
    kept = {name: value for name, value in changes.items() if value != base[name]}
    workbench.save_draft(db, task.id_of(criterion), _owner(person), kept)
    return _draft(db, task, person, criterion)


def _draft(db: Database, task: OpenTask, person: Person | None, criterion: Criterion) -> Draft:
    recipe = model_recipe(db, task, criterion, {}, refresh=False)
    base = _parts(recipe)
    parts = base | workbench.find_draft(db, task.id_of(criterion), _owner(person))
    # Choosing a model where the config names none is no edit.
    unnamed = {"model"} if base["model"] in UNNAMED_MODELS else set()
    edited = frozenset(name for name in base if parts[name] != base[name]) - unnamed
    parts["examples"] = (
        usable_examples(db, task, criterion, parts["examples"]) if "examples" in edited else recipe.examples
    )
    return Draft(criterion=criterion, edited=edited, **parts)
