"""Schedules, webhooks and custom tests: those of the config, and those made in the browser or by the API."""

from collections.abc import Mapping
from typing import Any

from annotator.actions.project import Project
from annotator.domain.errors import Conflict, NotFound, quoted
from annotator.domain.online.definition import checked_name
from annotator.domain.personas.probe import Probe
from annotator.domain.schedule import Schedule
from annotator.domain.task import Task
from annotator.domain.webhook import Webhook
from annotator.store import definitions
from annotator.store.definitions import KINDS

type Defined = Probe | Schedule | Webhook


def configured[Kind: Defined](host: Task, kind: type[Kind]) -> Mapping[str, Kind]:
    by_kind: dict[type, Mapping[str, Any]] = {
        Probe: host.consistency.probes,
        Schedule: host.online.schedules,
        Webhook: {each.id: each for each in host.online.webhooks},
    }
    return by_kind[kind]


def all_of[Kind: Defined](project: Project, kind: type[Kind]) -> dict[str, Kind]:
    return definitions.all_of(project.store.db, kind) | dict(configured(project.host, kind))


def find[Kind: Defined](project: Project, kind: type[Kind], name: str) -> Kind:
    if (found := all_of(project, kind).get(name)) is None:
        raise NotFound(f"There is no {KINDS[kind]} {quoted(name)}.")
    return found


def save(project: Project, name: str, defined: Defined, *, must_be_new: bool = False) -> str:
    """Returns the name as it is stored."""
    name, kind = checked_name(name), type(defined)
    _check_own(project, kind, name)
    with project.store.write() as db:
        if must_be_new and name in definitions.all_of(db, kind):
            raise Conflict(f"There is such a {KINDS[kind]} already. Change or delete that one.")
        definitions.save(db, name, defined)
    project.job_queued.set()
    return name


def delete[Kind: Defined](project: Project, kind: type[Kind], name: str) -> Kind:
    _check_own(project, kind, name)
    with project.store.write() as db:
        found = find(project, kind, name)
        definitions.delete(db, kind, name)
    return found


def _check_own[Kind: Defined](project: Project, kind: type[Kind], name: str) -> None:
    if name in configured(project.host, kind):
        raise Conflict(f"This {KINDS[kind]} is in the config. Change it there.")
