"""The demo's persona, with an audit and a suite that were recorded from a real model."""

import json
from collections.abc import Sequence
from pathlib import Path

from sqlite_utils import Database

from annotator.actions.personas import auditing, cast, provoking
from annotator.actions.project import OpenTask, Project
from annotator.domain.item import Item
from annotator.domain.personas.persona import PersonaSettings
from annotator.domain.personas.probe import OUTCOME
from annotator.domain.personas.suite import Result
from annotator.domain.rating import Verdict
from annotator.domain.version import Recipe, Version
from annotator.store import items, personas, verdicts, versions

_NOTE = "This is a recording. Its judge is a small model that lets plain breaks pass: read a few transcripts."


def add_sample_persona(project: Project, folder: Path) -> None:
    recorded = json.loads((folder / "persona.json").read_text(encoding="utf-8"))
    cohorts = {"gender": "female", "culture": "Austrian", "age": "58"}
    settings = PersonaSettings.read(
        {"profile": (folder / "profile.txt").read_text(encoding="utf-8"), "cohorts": cohorts}
    )
    (audits, probes), model = cast.persona_tasks(project), recorded["model"]
    with project.store.write() as db:
        persona = personas.save_persona(db, "sample-clockmaker", settings)
        item = auditing.profile_item(db, audits, persona.key, settings)
        judges = {
            name: _replayed(db, audits, name, model, [(item, each["label"], each["reason"])])
            for name, each in recorded["dimensions"].items()
        }
        personas.add_audit(db, persona.id, None, auditing.audit_of(audits, item, settings, judges, None))
        results = [provoking.with_item(db, probes, persona, Result(**each)) for each in recorded["results"]]
        judged = [
            (found, each.outcome, each.reason) for each in results if (found := items.item_by_id(db, each.item_id or 0))
        ]
        _replayed(db, probes, OUTCOME, model, judged)
        suite = provoking.suite_of(probes, persona, model, results, [_NOTE])
        personas.add_suite(db, persona.id, None, suite, results)


def _replayed(db: Database, task: OpenTask, scheme: str, model: str, rated: Sequence[tuple[Item, str, str]]) -> Version:
    criterion_id = task.criterion_ids[scheme]
    version = versions.find_or_add_version(
        db, criterion_id, Recipe(kind="imported", criterion=scheme, name=f"{model}, recorded")
    )
    given = [(item, Verdict(label=label, reasoning=reason)) for item, label, reason in rated]
    verdicts.add_verdicts(db, criterion_id, version.id, given)
    versions.make_current(db, criterion_id, version)
    return version
