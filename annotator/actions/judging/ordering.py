"""Order a judge run: check the request, settle its versions and make its job."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from sqlite_utils import Database

from annotator.actions.judging.versions import baseline_version, model_version, working_recipe
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, listed
from annotator.domain.item import Item
from annotator.domain.job import Job
from annotator.domain.task import ANY_OLLAMA_MODEL
from annotator.domain.version import BASELINE, Version
from annotator.outbound.providers import find_connection, installed_models
from annotator.store import jobs, versions

LONGEST_RUBRIC = 100_000
MOST_CONCURRENCY = 256

_Rubric = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_RUBRIC)]


class RunRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    rubrics: dict[str, _Rubric] | None = None
    max_per_schema: Annotated[int, Field(ge=0, le=10**9)] | None = None
    schemas: list[str] | None = None
    model: Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)] | None = None
    all: bool = False
    refresh: bool = False
    concurrency: Annotated[int, Field(ge=1, le=MOST_CONCURRENCY)] | None = None

    @classmethod
    def read(cls, given: bytes | dict[str, Any]) -> Self:
        try:
            return cls.model_validate_json(given) if isinstance(given, bytes) else cls.model_validate(given)
        except ValidationError as error:
            detail = error.errors()[0]
            where = ".".join(map(str, detail["loc"]))[:100] or "The request"
            known = f" It takes: {listed(cls.model_fields)}." if detail["type"] == "extra_forbidden" else ""
            raise BadInput(f"{where}: {detail['msg']}.{known}") from error


def order_run(task: OpenTask, request: RunRequest, *, own: bool = False) -> Job:
    """Queue the run for a server's worker or, with `own`, keep it for this process to carry out."""
    if not task.config.judge.enabled:
        raise BadInput("The judge is turned off. Set judge_alignment.enabled to true in the config.")
    models = {criterion: _model(task, criterion, request.model) for criterion in _criteria(task, request)}
    if any(models[task.config.criterion(name)] == BASELINE for name in request.rubrics or ()):
        raise BadInput(f"{BASELINE} does not read a rubric. Run it without one, or name a model that does.")
    owner = task.store.owners.join() if own else None
    with task.store.write() as db:
        planned = {criterion.name: _version(db, task, criterion, model, request) for criterion, model in models.items()}
        current = {name: versions.current_version(db, task.criterion_ids[name]) for name in planned}
        changed = [name for name in planned if planned[name] != current[name]]
        last_changed = versions.last_changed(db, [task.criterion_ids[name] for name in planned])
        headline = (
            changed[-1] if changed else next(name for name in planned if task.criterion_ids[name] == last_changed)
        )
        work = {
            "versions": {name: version.id for name, version in planned.items()},
            "headline": headline,
            "limit": request.max_per_schema,
            "all": request.all,
            "concurrency": request.concurrency,
        }
        job = jobs.add_job(db, task.id, "run", work, owner)
    task.job_queued.set()
    return job


def order_verdict(task: OpenTask, criterion: Criterion, item: Item) -> Job:
    """Queue one call, or return the job that is already making it."""
    version = versions.current_version(task.store.db, task.id_of(criterion))
    model = version.recipe.model if version else _model(task, criterion, None)
    with task.store.write() as db:
        version = version or _version(db, task, criterion, model, RunRequest())
        work = {"versions": {criterion.name: version.id}, "item_id": item.id}
        same = (job for job in jobs.unfinished_jobs(db, "verdict") if job.work == work)
        job = next(same, None) or jobs.add_job(db, task.id, "verdict", work)
    task.job_queued.set()
    return job


def _version(db: Database, task: OpenTask, criterion: Criterion, model: str, request: RunRequest) -> Version:
    if model == BASELINE:
        return baseline_version(db, task, criterion, refresh=request.refresh)
    rubric = (request.rubrics or {}).get(criterion.name)
    return model_version(db, task, criterion, model=model, rubric=rubric, refresh=request.refresh)


def _usable_model(task: OpenTask, model: str) -> str:
    """Check that the model can be asked, and settle one that the config leaves to Ollama."""
    endpoints = task.config.judge.endpoints
    if not model:
        raise BadInput(
            "No model is set. Name one as provider/model, such as ollama/llama3.2, or under ai_support in the "
            f"config. {BASELINE} needs no model server."
        )
    if model == ANY_OLLAMA_MODEL:
        return installed_models(endpoints)[0]
    if model != BASELINE:
        find_connection(model, endpoints)
    return model


def _criteria(task: OpenTask, request: RunRequest) -> list[Criterion]:
    config = task.config
    with_rubric = {config.criterion(name).name for name in request.rubrics or ()}
    picked = {config.criterion(name).name for name in request.schemas or ()}
    if picked and (left_out := with_rubric - picked):
        raise BadInput(f"There is a rubric for {listed(sorted(left_out))}, which this run leaves out. Add the scheme.")
    names = picked or with_rubric | config.judge.rubrics.keys()
    return [criterion for criterion in config.criteria if criterion.name in names]


def _model(task: OpenTask, criterion: Criterion, asked: str | None) -> str:
    db = task.store.db
    current = versions.current_version(db, task.id_of(criterion))
    last_resort = BASELINE if current and current.recipe.kind == "baseline" else ""
    return _usable_model(task, asked or working_recipe(db, task, criterion).model or last_resort)
