"""Order a judge run: check the request, settle its versions, estimate its cost and make its job."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlite_utils import Database

from annotator.actions.alignment.history import versions_called
from annotator.actions.judging import spending
from annotator.actions.judging.deriving import askable, members_of
from annotator.actions.judging.examples import example_of
from annotator.actions.judging.request import RunRequest
from annotator.actions.judging.scope import Scope, outstanding
from annotator.actions.judging.spending import Spending
from annotator.actions.judging.trial import trial_items
from annotator.actions.judging.versions import baseline_version, model_recipe, with_weights, working_recipe
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, listed
from annotator.domain.item import Item
from annotator.domain.job import Job
from annotator.domain.task import ANY_OLLAMA_MODEL, model_name
from annotator.domain.version import BASELINE, Recipe, Version
from annotator.outbound.ollama import weights_digest
from annotator.outbound.providers import find_connection, installed_models
from annotator.store import jobs, routing, verdicts, versions


class Choice(NamedTuple):
    criterion: Criterion
    recipe: Recipe | None  # None: the baseline
    weights: str | None = None


def estimate_run(task: OpenTask, request: RunRequest) -> dict[str, Any]:
    """Makes no call and stores nothing, so it needs no key."""
    choices = choices_of(task, request, needs_key=False)
    return _estimate(task, choices, _scope(task, request, choices))[1]


def order_run(task: OpenTask, request: RunRequest, *, own: bool = False) -> Job:
    """Queue the run for a server's worker or, with `own`, keep it for this process to carry out."""
    choices = choices_of(task, request, needs_key=True)
    scope = _scope(task, request, choices)
    estimate, document = _estimate(task, choices, scope)
    spending.check_cap(task.store.db, task, estimate, document)
    owner = task.store.owners.join() if own else None
    with task.store.write() as db:
        planned = {
            choice.criterion.name: _version(db, task, choice, refresh=request.refresh, for_trial=scope.is_a_look)
            for choice in choices
        }
        for name, version in planned.items() if request.only_unsure else ():
            if not (routed := routing.routing_of(db, task.criterion_ids[name])):
                raise BadInput(f"{name} has no threshold in use. Apply one with `annotator selective` first.")
            routing.set_routing(db, task.criterion_ids[name], routed._replace(stronger_id=version.id))
        current = {name: versions.current_version(db, task.criterion_ids[name]) for name in planned}
        changed = [name for name in planned if planned[name] != current[name]]
        last_changed = versions.last_changed(db, [task.criterion_ids[name] for name in planned])
        work = {
            "versions": {name: version.id for name, version in planned.items()},
            "headline": changed[-1]
            if changed
            else next(name for name in planned if task.criterion_ids[name] == last_changed),
            "before": {name: version.key for name, version in current.items() if version},
            "scope": asdict(scope),
            "concurrency": request.concurrency,
            "explain": request.explain,
            "estimate": document,
        }
        job = jobs.add_job(db, task.id, "run", work, owner)
    task.project.job_queued.set()
    return job


def versions_in_use(task: OpenTask) -> dict[str, Version]:
    """By scheme, what a run without arguments would use. It becomes current."""
    choices = choices_of(task, RunRequest(), needs_key=True) if task.config.judge.rubrics else []
    with task.store.write() as db:
        found = {choice.criterion.name: _version(db, task, choice, refresh=False) for choice in choices}
        for name, version in found.items():
            versions.make_current(db, task.criterion_ids[name], version)
    return found


def order_verdict(task: OpenTask, criterion: Criterion, item: Item) -> Job:
    """Queue one call by the current version, or return the job that is already making it."""
    version = versions.current_version(task.store.db, task.id_of(criterion))
    if version is None:
        (choice,) = choices_of(task, RunRequest(schemas=[criterion.name]), needs_key=True)
        with task.store.write() as db:
            version = _version(db, task, choice, refresh=False)
    return order_call(task, version, item, explain=False)


def order_call(task: OpenTask, version: Version, item: Item, *, explain: bool) -> Job:
    work = {
        "versions": {version.recipe.criterion: version.id},
        "model": version.recipe.model,
        "scope": {"item_id": item.id},
        "explain": explain,
    }
    with task.store.write() as db:
        same = (job for job in jobs.unfinished_jobs(db, "verdict") if job.work == work)
        job = next(same, None) or jobs.add_job(db, task.id, "verdict", work)
    task.project.job_queued.set()
    return job


def usable_model(task: OpenTask, criterion: Criterion, asked: str | None) -> str:
    """Settles a model that the config leaves to Ollama."""
    db = task.store.db
    current = versions.current_version(db, task.id_of(criterion))
    last_resort = BASELINE if current and current.recipe.kind == "baseline" else ""
    model = model_name(asked or "") or working_recipe(db, task, criterion).model or last_resort
    if not model:
        raise BadInput(
            "No model is set. Name one as provider/model, such as ollama/llama3.2, or under ai_support in the "
            f"config. {BASELINE} needs no model server."
        )
    return installed_models(task.config.judge.endpoints)[0] if model == ANY_OLLAMA_MODEL else model


def choices_of(task: OpenTask, request: RunRequest, *, needs_key: bool, as_drafted: bool = False) -> list[Choice]:
    """A derived version stays in use until its prompt is edited. `as_drafted` gives that prompt instead."""
    if not task.config.judge.enabled:
        raise BadInput("The judge is turned off. Set judge_alignment.enabled to true in the config.")
    choices = []
    named = versions_called(task, request.version, numbered_in=request.schemas or ()) if request.version else {}
    if named and (request.edits_anything or any(each.recipe.kind == "imported" for each in named.values())):
        raise BadInput("A version that is named is run as it is, and must not be an imported one.")
    for criterion in _criteria(task, request, named):
        current = named.get(criterion.name) or versions.current_version(task.store.db, task.id_of(criterion))
        derived = current if current and current.recipe.members and not (as_drafted or request.trial) else None
        if current and (named or (derived and not request.edits_anything)):
            choices.append(_as_it_is(task, criterion, current, needs_key=needs_key))
            continue
        model, rubric = usable_model(task, criterion, request.model), (request.rubrics or {}).get(criterion.name)
        if model == BASELINE and rubric:
            raise BadInput(f"{BASELINE} does not read a rubric. Run it without one, or name a model that does.")
        if model == BASELINE:
            choices.append(Choice(criterion, None))
            continue
        connection = find_connection(model, task.config.judge.endpoints, needs_key=needs_key)
        weights = weights_digest(connection) if connection.api == "ollama" and not connection.remote else None
        with task.store.read() as db:
            examples = (request.examples or {}).get(criterion.name)
            changes = {
                "model": model,
                "rubric": rubric,
                "mode": request.mode,
                "samples": request.samples,
                "examples": examples,
            }
            recipe = model_recipe(db, task, criterion, changes, refresh=request.refresh)
            if examples is None and not recipe.examples:
                # Says why the examples that the config names are missing.
                for key in task.config.judge.examples.get(criterion.name, ()):
                    example_of(db, task, criterion, key)
            recipe = with_weights(db, task, recipe, weights)
        if derived and recipe.key in derived.recipe.members and not request.only_unsure:
            choices.append(_as_it_is(task, criterion, derived, needs_key=needs_key))
        else:
            choices.append(Choice(criterion, recipe, weights))
    return choices


def _as_it_is(task: OpenTask, criterion: Criterion, version: Version, *, needs_key: bool) -> Choice:
    for each in askable(task.store.db, task.id_of(criterion), version):
        if each.recipe.kind == "model":
            find_connection(each.recipe.model, task.config.judge.endpoints, needs_key=needs_key)
    return Choice(criterion, version.recipe)


def _scope(task: OpenTask, request: RunRequest, choices: list[Choice]) -> Scope:
    if not request.trial:
        if request.items:
            raise BadInput("items names those to try an edit on. Give trial too.")
        return Scope(
            limit=request.max_per_schema,
            all=request.all,
            only_failed=request.only_failed,
            only_unsure=request.only_unsure,
        )
    with task.store.read() as db:
        size = max(request.trial, len(request.items or ()))
        return Scope(
            trial={
                criterion.name: trial_items(db, task, criterion, recipe, size, request.items or ())
                for criterion, recipe, _ in choices
            }
        )


def _estimate(task: OpenTask, choices: list[Choice], scope: Scope) -> tuple[Spending, dict[str, Any]]:
    usages, count = [], 0
    with task.store.read() as db:
        for criterion, chosen, _ in choices:
            members = members_of(db, task.id_of(criterion), chosen.members if chosen else ())
            for recipe in [*(member.recipe for member in members), chosen]:
                if recipe and recipe.kind == "model":
                    known = versions.version_by_key(db, task.id_of(criterion), recipe.key)
                    slots = outstanding(
                        db, task, recipe, known.id if known else None, scope, verdicts.last_rating_id(db)
                    ).slots
                    usages.append((recipe.model, spending.likely_usage(db, task, recipe, slots)))
                    count += len(slots)
    estimate = spending.spending_of(task, usages)
    return estimate, spending.estimate_document(estimate, count)


def _version(db: Database, task: OpenTask, choice: Choice, *, refresh: bool, for_trial: bool = False) -> Version:
    if choice.recipe is None:
        if for_trial:
            raise BadInput(f"{BASELINE} costs nothing, so run it on all items.")
        return baseline_version(db, task, choice.criterion, refresh=refresh)
    version = versions.find_or_add_version(db, task.id_of(choice.criterion), choice.recipe, for_trial=for_trial)
    versions.note_weights(db, version.id, choice.weights)
    return version


def _criteria(task: OpenTask, request: RunRequest, named: Collection[str]) -> list[Criterion]:
    config = task.config
    with_rubric = {config.criterion(name).name for name in (*(request.rubrics or ()), *(request.examples or ()))}
    picked = {config.criterion(name).name for name in request.schemas or ()}
    if picked and (left_out := with_rubric - picked):
        raise BadInput(f"There is an edit for {listed(sorted(left_out))}, which this run leaves out. Add the scheme.")
    if named and picked - set(named):
        raise BadInput(f"That version judges only {listed(named)}.")
    names = picked or set(named) or with_rubric | config.judge.rubrics.keys()
    return [criterion for criterion in config.criteria if criterion.name in names]
