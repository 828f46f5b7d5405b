"""Open the sample task, agent and persona, with their labels and recorded verdicts."""

import json
from collections.abc import Callable
from pathlib import Path

from annotator.actions.online import defining
from annotator.actions.online.evaluating import end_batch, take_batch
from annotator.actions.online.ingesting import take_runs
from annotator.actions.online.tasks import current_versions, task_of
from annotator.actions.opening import Notify, open_project
from annotator.actions.personas.cast import PROBES
from annotator.actions.personas.sample import add_sample_persona
from annotator.actions.project import OpenTask, Project
from annotator.actions.transfer.importing import import_file
from annotator.actions.transfer.rating_intake import Judge, take_ratings
from annotator.domain.online.monitor import OnlineJudge
from annotator.domain.online.run import AgentRun
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.task import DataFile
from annotator.domain.version import Recipe
from annotator.files.bundled import BUNDLED
from annotator.files.layout import Wishes, find_layout
from annotator.files.ratings import read_ratings
from annotator.store import items
from annotator.store.online import runs

ADMIN = "demo"
_SAMPLE = BUNDLED / "data" / "demo"
_LABELS, _VERDICTS = DataFile(path=_SAMPLE / "labels.csv"), DataFile(path=_SAMPLE / "verdicts.jsonl")
_AGENT, _CARD, _JUDGE = "sample-support", "Support quality", "Sample judge (model-labelled)"


def open_demo(data_dir: Path, notify: Notify) -> Project:
    project = open_project(BUNDLED / "task_configs" / "support_replies.yaml", data_dir=data_dir, notify=notify)
    task = project.task()
    rubrics = json.loads((_SAMPLE / "rubrics.json").read_text(encoding="utf-8"))

    def describe(name: str, scheme: str) -> Judge:
        return Judge(Recipe(kind="imported", criterion=scheme, name=name, rubric=rubrics[name][scheme]))

    import_file(task, "labels", _LABELS)
    import_file(task, "verdicts", _VERDICTS, describe=describe)
    if _AGENT not in runs.agents(project.store.db):
        _add_agent(project, task, describe)
    if PROBES not in project.tasks:
        add_sample_persona(project, _SAMPLE)
    return project


def _add_agent(project: Project, source: OpenTask, describe: Callable[[str, str], Judge]) -> None:
    """Its runs are the task's items, scored with the recorded verdicts, so no model is needed."""
    options = {"correctness": {"correct": 100, "incorrect": 0}, "tone": {str(n): 25 * (n - 1) for n in range(1, 6)}}
    criteria = [
        {
            "name": each.name,
            "description": each.question,
            "rubric": source.config.judge.rubrics[each.name],
            "options": [{"label": label, "score": score} for label, score in options[each.name].items()],
            **({"weight": 2, "critical": True} if each.name == "correctness" else {}),
        }
        for each in source.config.criteria
    ]
    defining.save_scorecard(project, _CARD, Scorecard.read({"criteria": criteria}))
    settings = OnlineJudge.read({"agent": _AGENT, "scorecard": _CARD, "check_rate": 50})
    monitor = defining.save_monitor(project, "judge", _JUDGE, settings)
    task = task_of(project, monitor)
    assert task
    with project.store.write() as db:
        given = [
            AgentRun(
                id=item.key,
                agent=_AGENT,
                input=item.fields["customer"],
                output=item.fields["reply"],
                context={name: item.fields[name] for name in ("topic", "policy")},
            )
            for item in items.all_items(db, source.id)
        ]
        take_runs(db, given)
        batch = take_batch(db, task, len(given))
    import_file(task, "verdicts", _VERDICTS, describe=describe)
    layout = find_layout(task.config, "labels", _LABELS, Wishes(), [])
    assert layout
    # The first ten that were drawn are left for the visitor to label.
    labelled = [item.key for _, item in batch if monitor.is_checked(item.key)]
    labels = (
        each for each in read_ratings(task.config, "labels", _LABELS, layout, []) if each.item_key in labelled[10:]
    )
    take_ratings(task, str(_LABELS), labels, describe)
    with project.store.write() as db:
        end_batch(db, task, batch, current_versions(db, task), None)
