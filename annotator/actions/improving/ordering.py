"""Order an attempt to improve the judge, and read its outcome."""

from importlib.util import find_spec
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from annotator.actions.judging.jobs import latest_runs, order_job
from annotator.actions.judging.request import ModelName
from annotator.actions.project import OpenTask
from annotator.domain.errors import BadInput, listed
from annotator.domain.job import Job
from annotator.domain.request import Request
from annotator.store import versions

NEEDS_GEPA = "It needs the gepa package, which is built for Python 3.14 only: `pip install 'judge-annotator[rewrite]'`."
Method = Literal["calibrate", "panel", "examples", "rewrite"]
METHODS: tuple[Method, ...] = get_args(Method)
# Enough for both methods that ask a model, on one scheme of 200 labels.
DEFAULT_CALLS = 600


class ImproveRequest(Request):
    schemas: list[str] | None = None
    methods: list[Method] = Field(default_factory=lambda: list(METHODS), min_length=1)
    max_calls: Annotated[int, Field(ge=0, le=10**9)] = DEFAULT_CALLS
    max_examples: Annotated[int, Field(ge=1, le=20)] = 5
    max_per_schema: Annotated[int, Field(ge=0, le=10**9)] | None = None
    rewriter: ModelName | None = None


class AutocalibrateRequest(Request):
    max_corrections: Annotated[int, Field(ge=1, le=20)] = 5
    max_per_schema: Annotated[int, Field(ge=0, le=10**9)] | None = None

    @property
    def improving(self) -> ImproveRequest:
        """Potato's route has no budget but the number of items."""
        return ImproveRequest(
            methods=["examples"], max_calls=10**9, max_examples=self.max_corrections, max_per_schema=self.max_per_schema
        )


def has_gepa() -> bool:
    return find_spec("gepa") is not None


def order_improvement(task: OpenTask, request: ImproveRequest, *, own: bool = False) -> Job:
    """It is not taken up again after a kill, since calls that were in flight could not be counted."""
    named = [task.config.criterion(name) for name in request.schemas or ()]
    with task.store.read() as db:
        current = {each.name: versions.current_version(db, task.id_of(each)) for each in named or task.config.criteria}
    bases = {name: version.id for name, version in current.items() if version}
    if not bases or (named and len(bases) < len(current)):
        missing = listed(name for name in current if name not in bases)
        raise BadInput(f"There is no judge to improve on {missing}. Run one, or import verdicts, first.")
    return order_job(task, "run", {"versions": bases, "improve": request.model_dump()}, own=own, resumable=False)


def latest_improvement(task: OpenTask, scheme: str) -> Job | None:
    return next((job for job in latest_runs(task) if "improve" in job.work and scheme in job.work["versions"]), None)


def autocalibration_document(task: OpenTask, outcome: dict[str, Any]) -> dict[str, Any]:
    """In Potato's shape. Both κ are of the same items, none of which taught the new version."""
    schemas: dict[str, Any] = {}
    for name in dict.fromkeys([*task.config.judge.rubrics, *outcome["per_schema"]]):
        found = outcome["per_schema"].get(name, {})
        attempt: dict[str, Any] = next(iter(found.get("attempts", ())), {})
        if not attempt.get("version"):
            reason = attempt.get("note", "no corrections")
            schemas[name] = {
                "status": "skipped",
                "reason": reason,
                "base_kappa": found.get("base_kappa"),
                "n_corrections": 0,
            }
            continue
        schemas[name] = {
            "status": "calibrated",
            "base_version": found["base_version"],
            "new_version": attempt["version"],
            **{key: attempt[key] for key in ("base_kappa", "delta", "n", "n_corrections", "judged", "p_value")},
            "new_kappa": attempt["kappa"],
            "improved": found["improved"],
        }
    return {
        "improved_count": sum(each.get("improved", False) for each in schemas.values()),
        "total": len(schemas),
        "schemas": schemas,
    }
