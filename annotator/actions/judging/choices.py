"""The models that the workbench offers for a scheme."""

from dataclasses import dataclass

from annotator.actions.judging.versions import working_recipe
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import AnnotatorError
from annotator.domain.task import ANY_OLLAMA_MODEL, UNNAMED_MODELS
from annotator.domain.version import BASELINE
from annotator.outbound.providers import installed_models


@dataclass(frozen=True, kw_only=True)
class ModelChoices:
    models: list[str]  # the likeliest first
    advice: str | None


def model_choices(task: OpenTask, criterion: Criterion, drafted: str) -> ModelChoices:
    judge = task.config.judge
    known = [drafted, working_recipe(task.store.db, task, criterion).model, judge.model]
    installed: list[str] = []
    advice = None
    if "ollama" in judge.endpoints or any(model.startswith(ANY_OLLAMA_MODEL) for model in known):
        try:
            installed = installed_models(judge.endpoints)
        except AnnotatorError as error:
            advice = str(error)
    elif not any(known):
        advice = "No model is set. Name one under ai_support in the config, or as another model here."
    named = [model.removesuffix(":latest") for model in known if model not in UNNAMED_MODELS]
    absent = [model for model in named if model.startswith(ANY_OLLAMA_MODEL) and model not in installed]
    if absent and not advice:
        name = absent[0].removeprefix(ANY_OLLAMA_MODEL)
        advice = f"Ollama has no model {name}. To use it, run `ollama pull {name}`."
    # The one that was chosen stays so while it is out of reach, or a run would quietly be another judge's.
    chosen = [model for model in known if model not in UNNAMED_MODELS][:1]
    usable = [model for model in known if model.removesuffix(":latest") in set(named) - set(absent)]
    return ModelChoices(models=list(dict.fromkeys([*chosen, *usable, *installed, BASELINE])), advice=advice)
