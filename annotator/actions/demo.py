"""Open the sample task, with its labels and recorded verdicts."""

import json
from pathlib import Path

from annotator.actions.opening import Notify, open_project
from annotator.actions.project import Project
from annotator.actions.transfer.importing import import_file
from annotator.actions.transfer.rating_intake import Judge
from annotator.domain.task import DataFile
from annotator.domain.version import Recipe
from annotator.files.bundled import BUNDLED

ADMIN = "demo"
_SAMPLE = BUNDLED / "data" / "demo"


def open_demo(data_dir: Path, notify: Notify) -> Project:
    project = open_project(BUNDLED / "task_configs" / "support_replies.yaml", data_dir=data_dir, notify=notify)
    task = project.task()
    rubrics = json.loads((_SAMPLE / "rubrics.json").read_text(encoding="utf-8"))

    def describe(name: str, scheme: str) -> Judge:
        return Judge(Recipe(kind="imported", criterion=scheme, name=name, rubric=rubrics[name][scheme]))

    import_file(task, "labels", DataFile(path=_SAMPLE / "labels.csv"))
    import_file(task, "verdicts", DataFile(path=_SAMPLE / "verdicts.jsonl"), describe=describe)
    return project
