"""The models that a judge or an eval can be given, and a test of one, before it has a task to try them on."""

from dataclasses import replace

from annotator.actions.judging.choices import ModelChoices, model_choices
from annotator.actions.judging.connection_test import Findings, try_model
from annotator.actions.online.defining import model_for
from annotator.actions.project import OpenTask, Project
from annotator.domain.errors import BadInput
from annotator.domain.task import ANY_OLLAMA_MODEL, model_name
from annotator.domain.version import BASELINE


def offered_models(project: Project, typed: str) -> ModelChoices:
    task = _without_versions(project)
    likeliest = model_name(typed) or project.host.judge.model or ANY_OLLAMA_MODEL
    choices = model_choices(task, task.config.criteria[0], likeliest)
    return replace(choices, models=[model for model in choices.models if model != BASELINE])


def try_connection(project: Project, typed: str) -> Findings:
    task = _without_versions(project)
    try:
        model = model_for(project, typed)
    except BadInput as error:
        return Findings(model=None, ok=False, message=str(error))
    return try_model(task, model, task.config.criteria[0].name)


def _without_versions(project: Project) -> OpenTask:
    """The server's config as a task that is not stored. There may be no other, and its workbench has no say here."""
    unstored = {each.name: 0 for each in project.host.criteria}
    return OpenTask(config=project.host, project=project, id=0, criterion_ids=unstored)
