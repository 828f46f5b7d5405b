"""Keep personas, and find their tasks and tests."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from annotator.actions import defined
from annotator.actions.judging.ordering import usable_model
from annotator.actions.online.defining import PERSONAS, open_persona_monitors
from annotator.actions.project import OpenTask, Project
from annotator.domain.errors import BadInput, Conflict, NotFound, quoted
from annotator.domain.item import unpacked
from annotator.domain.job import Job
from annotator.domain.online.definition import checked_name
from annotator.domain.personas.persona import LONGEST_PROFILE, PROFILE, Persona, PersonaSettings
from annotator.domain.personas.probe import Probe
from annotator.domain.task import DataFile, model_name, provider_name
from annotator.files.config.consistency import built_in_probes
from annotator.files.text_file import encoding_note, read_text
from annotator.outbound.providers import find_connection
from annotator.store import personas, queue

AUDITS, PROBES = f"audit:{PERSONAS}", f"probe:{PERSONAS}"


class Listed(NamedTuple):
    probe: Probe
    source: str  # built in, config or custom
    is_active: bool


def persona_tasks(project: Project) -> tuple[OpenTask, OpenTask]:
    """Of the audits, and of the probes. Not within a transaction."""
    open_persona_monitors(project)
    return project.tasks[AUDITS], project.tasks[PROBES]


def task_of_job(project: Project, job: Job) -> OpenTask:
    return next(task for task in persona_tasks(project) if task.id == job.task_id)


def find(project: Project, key: str) -> Persona:
    if found := personas.find_persona(project.store.db, key):
        return found
    raise NotFound(f"There is no persona {quoted(key)}.")


def check_free(project: Project, key: str) -> None:
    if personas.find_persona(project.store.db, key):
        raise Conflict(f"There is a persona {quoted(key)} already. Choose another id.")


def save(project: Project, key: str, settings: PersonaSettings, *, must_be_new: bool = False) -> Persona:
    key = checked_name(key)
    if settings.target:
        find_connection(_spelt(settings.target), project.host.judge.endpoints, needs_key=False)
    persona_tasks(project)
    with project.store.write() as db:
        if must_be_new:
            check_free(project, key)
        return personas.save_persona(db, key, settings)


def amend(project: Project, key: str, given: Mapping[str, Any], notify: Callable[[str], None]) -> str:
    """With what is given and not None, where a path stands for its file's text. Returns the id as it is stored."""
    changes = {name: value for name, value in given.items() if value is not None}
    for name, path in changes.items():
        if isinstance(path, Path):
            text = read_text(file := DataFile(path=path), 2 * LONGEST_PROFILE)
            changes[name] = unpacked(text) if name == PROFILE else text
            if not text.strip():
                raise BadInput(f"{file} is empty.")
            if note := encoding_note(file):
                notify(note.replace("name its encoding", "save it as UTF-8"))
    known = personas.find_persona(project.store.db, key := checked_name(key))
    if not (known or changes):
        raise NotFound(f"There is no persona {quoted(key)}. Give its --profile or --system-prompt.")
    if changes:
        save(project, key, PersonaSettings.read((known.settings.model_dump() if known else {}) | changes))
    return key


def delete(project: Project, key: str) -> None:
    """Its audits and suites go with it. Its items and their labels stay, but are handed out no more."""
    with project.store.write() as db:
        persona = find(project, key)
        audits, suites = personas.audits_of(db, persona.id, -1), personas.suites_of(db, persona.id, -1)
        queue.withdraw(
            db, [each.item_id for each in audits] + personas.item_ids_of(db, "suites", [each.id for each in suites])
        )
        personas.delete_persona(db, persona.id)


def speaker(task: OpenTask, named: str | None) -> str:
    """The model or endpoint that a target or a generator stands for, once it is known to be callable."""
    model = _spelt(named) if named else usable_model(task, task.config.criteria[0], None)
    find_connection(model, task.config.judge.endpoints)
    return model


def catalogue(project: Project) -> dict[str, Listed]:
    """A custom test takes the place of a built-in one with its id."""
    settings, custom = project.host.consistency, defined.all_of(project, Probe)
    return {
        name: Listed(
            probe,
            "config" if name in settings.probes else "custom" if name in custom else "built in",
            not settings.skipped & {name, probe.category},
        )
        for name, probe in (built_in_probes() | custom).items()
    }


def _spelt(name: str) -> str:
    return model_name(name) if "/" in name else provider_name(name)
