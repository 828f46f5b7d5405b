"""Schedules, webhooks and probes that were made in the browser or by the API."""

import json

from sqlite_utils import Database

from annotator.domain.online.definition import Definition
from annotator.domain.personas.probe import Probe
from annotator.domain.schedule import Schedule
from annotator.domain.webhook import Webhook

KINDS: dict[type[Definition], str] = {Probe: "test", Schedule: "schedule", Webhook: "webhook"}


def all_of[Kind: Definition](db: Database, kind: type[Kind]) -> dict[str, Kind]:
    rows = db.execute("SELECT name, body FROM definitions WHERE kind = ? ORDER BY name", [KINDS[kind]])
    return {name: kind.model_validate(json.loads(body)) for name, body in rows}


def save(db: Database, name: str, defined: Definition) -> None:
    db.execute(
        "INSERT OR REPLACE INTO definitions VALUES (?, ?, ?)", [KINDS[type(defined)], name, defined.model_dump_json()]
    )


def delete(db: Database, kind: type[Definition], name: str) -> None:
    db.execute("DELETE FROM definitions WHERE kind = ? AND name = ?", [KINDS[kind], name])
