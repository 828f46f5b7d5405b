"""Decide which version a run uses, from the config, the last run and what is asked now."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from annotator.actions.judging.examples import configured_examples, example_of, unsealed
from annotator.actions.project import OpenTask
from annotator.domain import baseline
from annotator.domain.criterion import NOT_APPLICABLE, Criterion
from annotator.domain.errors import BadInput
from annotator.domain.one_token import MOST_OPTIONS
from annotator.domain.prompt import TEMPLATES
from annotator.domain.task import ANY_OLLAMA_MODEL
from annotator.domain.text import digest
from annotator.domain.version import BASELINE, Recipe, Version
from annotator.store import gold, tasks, versions


def working_recipe(db: Database, task: OpenTask, criterion: Criterion) -> Recipe:
    """What a run uses unless told otherwise. Importing verdicts or running the baseline leaves it alone."""
    working = versions.working_version(db, task.id_of(criterion))
    return working.recipe if working else _configured_recipe(task, criterion)


def model_recipe(
    db: Database, task: OpenTask, criterion: Criterion, asked: Mapping[str, Any], *, refresh: bool
) -> Recipe:
    """The working recipe, with each part that is asked for and not None."""
    base = working_recipe(db, task, criterion)
    changes = {name: value for name, value in asked.items() if value is not None}
    example_keys = changes.pop("examples", None)
    if changes.get("mode") == "fast":
        changes.setdefault("samples", 1)
    recipe = _tidied(replace(base, **changes), base)
    if recipe.is_fast and recipe.samples:
        raise BadInput("Fast mode has its probabilities from one call. Use several samples only in reasoned mode.")
    if recipe.is_fast and len(recipe.options) > MOST_OPTIONS:
        raise BadInput(
            f"Fast mode takes up to {MOST_OPTIONS} labels, and {criterion.name} has more. Use reasoned mode."
        )
    is_new = recipe != base or versions.working_version(db, task.id_of(criterion)) is None
    if example_keys is not None:
        return replace(
            recipe, examples=tuple(example_of(db, task, criterion, key) for key in dict.fromkeys(example_keys))
        )
    if refresh or (is_new and not recipe.examples):
        return replace(recipe, examples=configured_examples(db, task, criterion))
    return replace(recipe, examples=unsealed(db, task, recipe.examples))


def unlike_the_config(task: OpenTask, criterion: Criterion, recipe: Recipe) -> list[str]:
    """The parts that were changed in a run or the workbench, and that the file does not have."""
    if recipe.kind != "model" or task.config.monitor:
        return []
    configured = _configured_recipe(task, criterion)
    configured = _tidied(configured, configured)
    parts = ["rubric", "mode", "samples", *(["model"] if configured.model != ANY_OLLAMA_MODEL else [])]
    unlike = [name for name in parts if getattr(recipe, name) != getattr(configured, name)]
    judge = task.config.judge
    has_own_examples = recipe.examples and not (judge.most_examples or judge.examples.get(criterion.name))
    return [*unlike, "examples"] if has_own_examples else unlike


def with_weights(db: Database, task: OpenTask, recipe: Recipe, weights: str | None) -> Recipe:
    """Other weights under a model's name make another version. Its id is otherwise known without asking a server."""
    if weights is None:
        return recipe
    plain = replace(recipe, weights="")
    first = versions.first_weights(db, task.criterion_ids[recipe.criterion], plain.key)
    return plain if first in (None, weights) else replace(recipe, weights=weights)


def _tidied(recipe: Recipe, base: Recipe) -> Recipe:
    return replace(
        recipe,
        # Browsers send line breaks as CRLF, and that is no new rubric.
        rubric=recipe.rubric.replace("\r\n", "\n").strip(),
        template=base.template if recipe.mode == base.mode else TEMPLATES[recipe.mode or "reasoned"],
        samples=recipe.samples if recipe.samples > 1 else 0,
        weights=base.weights if recipe.model == base.model else "",
    )


def baseline_version(db: Database, task: OpenTask, criterion: Criterion, *, refresh: bool = False) -> Version:
    criterion_id = task.id_of(criterion)
    untrained = Recipe(
        kind="baseline",
        criterion=criterion.name,
        model=BASELINE,
        template=baseline.METHOD,
        options=dict.fromkeys(criterion.labels, ""),
        fields=task.config.fields,
    )
    for earlier in reversed([] if refresh else versions.versions_of(db, criterion_id)):
        if replace(earlier.recipe, training="") == untrained:
            return earlier
    training = gold.sample_of_gold(db, criterion_id, baseline.MOST_TRAINING_ITEMS)
    baseline.check_trainable(criterion.name, [label for _, label in training])
    frozen = digest(sorted((item.key, item.revision, label) for item, label in training))
    version = versions.find_or_add_version(db, criterion_id, replace(untrained, training=frozen))
    versions.freeze_training(db, version.id, training)
    return version


def follow_config(db: Database, task: OpenTask) -> None:
    """What was edited in the file since it was last read becomes current. Edits made in runs stay."""
    for criterion in task.config.criteria:
        criterion_id = task.id_of(criterion)
        now = _file_settings(task, criterion)
        before = tasks.swap_file_settings(db, criterion_id, now) or now
        edited = {name for name in now if now[name] != before.get(name)}
        if edited and versions.current_version(db, criterion_id):
            _adopt(db, task, criterion, edited)


def _adopt(db: Database, task: OpenTask, criterion: Criterion, edited: set[str]) -> None:
    criterion_id = task.id_of(criterion)
    configured = _configured_recipe(task, criterion)
    changes = {name: getattr(configured, name) for name in edited - {"examples"}}
    if edited & {"mode", "samples", "options"}:
        changes |= {"mode": configured.mode, "samples": configured.samples}
    base = working_recipe(db, task, criterion)
    recipe = _tidied(replace(base, **changes), base)
    if recipe.model in ("", BASELINE, ANY_OLLAMA_MODEL):
        # Only a run can say what these come to.
        versions.forget_working_version(db, criterion_id)
        return
    if edited & {"examples", "fields", "options"} or not recipe.examples:
        recipe = replace(recipe, examples=configured_examples(db, task, criterion))
    recipe = replace(recipe, examples=unsealed(db, task, recipe.examples))
    versions.make_current(db, criterion_id, versions.find_or_add_version(db, criterion_id, recipe))


def _configured_recipe(task: OpenTask, criterion: Criterion) -> Recipe:
    judge, monitor = task.config.judge, task.config.monitor
    # One scheme with too many labels for it does not keep the others from being fast.
    mode = judge.mode if len(criterion.labels) <= MOST_OPTIONS else "reasoned"
    return Recipe(
        kind="model",
        criterion=criterion.name,
        model=judge.model,
        parameters=dict(judge.parameters),
        template=TEMPLATES[mode],
        mode=mode,
        samples=judge.samples if judge.samples > 1 else 0,
        pair=dict(criterion.pair),
        question=criterion.question,
        rubric=judge.rubrics.get(criterion.name, criterion.question),
        options=_meanings(criterion),
        fields=task.config.fields,
        instructions=monitor.settings.system_prompt if monitor else "",
        omits_empty=monitor is not None,
    )


def _meanings(criterion: Criterion) -> dict[str, str]:
    preferred: Mapping[str, str] = dict(criterion.pair)
    meanings = {}
    for option in criterion.options:
        parts = [
            option.shown if option.shown != option.label else "",
            option.hint,
            f"prefers {preferred[option.label]}" if option.label in preferred else "",
        ]
        meanings[option.label] = "; ".join(filter(None, parts))
    if criterion.escape and criterion.escape.label == NOT_APPLICABLE:
        meanings[NOT_APPLICABLE] = "only if the question does not apply to this item"
    return meanings


def _file_settings(task: OpenTask, criterion: Criterion) -> dict[str, Any]:
    """The parts of a recipe that the config sets, each as a digest."""
    recipe, judge = _configured_recipe(task, criterion), task.config.judge
    settings = {
        name: getattr(recipe, name)
        for name in ("model", "parameters", "question", "rubric", "fields", "mode", "samples", "pair")
    }
    if task.config.monitor:
        settings["instructions"] = recipe.instructions
    settings["options"] = list(recipe.options.items())
    picked = judge.most_examples and (judge.most_examples, judge.example_agreement)
    settings["examples"] = judge.examples.get(criterion.name) or picked
    return {name: digest(value) for name, value in settings.items()}
