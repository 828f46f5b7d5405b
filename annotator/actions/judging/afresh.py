"""Ask a version again, past its cache, and keep none of its verdicts."""

from collections.abc import Mapping
from typing import Any

from annotator.actions.judging.asking import LooseAsker
from annotator.actions.judging.deriving import members_of
from annotator.actions.judging.questions import VerdictAsker
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import ask_loosely
from annotator.domain.errors import WorkFailed
from annotator.domain.improving.derivation import FINAL, Derivation
from annotator.domain.item import field_texts
from annotator.domain.prompt import Prompter
from annotator.domain.rating import Verdict
from annotator.domain.sampling import vote
from annotator.domain.version import Version
from annotator.store import derived, items


def judge_afresh(run: Run, version: Version, fields_by_key: Mapping[str, Mapping[str, Any]]) -> list[Verdict]:
    recipe = version.recipe
    if recipe.kind == "derived":
        return _derived(run, version, fields_by_key)
    if recipe.kind != "model":
        raise WorkFailed(f"{version.judge} asks no model, so it cannot be asked again. Run a model's version first.")
    prompter = Prompter(recipe)
    prompts = [(prompter.for_verdict(field_texts(fields, recipe.fields)), ()) for fields in fields_by_key.values()]
    asker = LooseAsker(run, version, "calibration", prompts, VerdictAsker(run, version).read)
    if (problem := ask_loosely(run, asker)) or run.is_cancelled:
        raise WorkFailed(problem or "It was cancelled.")
    return list(map(vote, asker.answers))


def _derived(run: Run, version: Version, fields_by_key: Mapping[str, Mapping[str, Any]]) -> list[Verdict]:
    """An item that the version was fitted on is rated by the blend that was fitted without it."""
    task, derivation = run.task, Derivation.of_recipe(version.recipe)
    db, criterion_id = task.store.db, task.criterion_ids[version.recipe.criterion]
    members = members_of(db, criterion_id, [reader.version for reader in derivation.readers])
    given = [judge_afresh(run, member, fields_by_key) for member in members]
    item_ids = [item.id if (item := items.item_by_key(db, task.id, key)) else 0 for key in fields_by_key]
    folds = derived.folds_of(db, version.id, item_ids)
    return [
        derivation.rate(folds.get(item_id, FINAL), [[each[place]] for each in given])[0]
        for place, item_id in enumerate(item_ids)
    ]
