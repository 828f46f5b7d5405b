"""Open the sample task, with its labels and recorded verdicts."""

import json
from pathlib import Path

from annotator.actions.importing import import_labels, import_verdicts
from annotator.actions.opening import Notify, open_project
from annotator.actions.project import Project
from annotator.domain.task import DataFile
from annotator.files.bundled import BUNDLED

ADMIN = "demo"
_SAMPLE = BUNDLED / "data" / "demo"


def open_demo(data_dir: Path, notify: Notify) -> Project:
    project = open_project(BUNDLED / "task_configs" / "support_replies.yaml", data_dir=data_dir, notify=notify)
    task = project.task()
    rubrics = json.loads((_SAMPLE / "rubrics.json").read_text(encoding="utf-8"))
    import_labels(task, DataFile(path=_SAMPLE / "labels.csv"))
    import_verdicts(task, DataFile(path=_SAMPLE / "verdicts.jsonl"), rubrics=rubrics)
    return project
