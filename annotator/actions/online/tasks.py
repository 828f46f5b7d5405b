"""Each monitor with a scorecard has a task: its items are the runs, and its schemes the card's criteria."""

from collections.abc import Mapping
from dataclasses import replace

from sqlite_utils import Database

from annotator.actions.project import OpenTask, Project
from annotator.actions.task_state import follow_task
from annotator.domain.assignment import Assignment
from annotator.domain.online.evaluation import way_of_judging
from annotator.domain.online.monitor import Monitor, OnlineJudge
from annotator.domain.online.run import AGENT_PROMPT, RUN_FIELDS
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.personas.persona import PROFILE
from annotator.domain.personas.settings import DEFAULT_MODEL
from annotator.domain.shortcuts import assign_keys
from annotator.domain.task import Task, model_name
from annotator.domain.version import Version
from annotator.store import tasks, versions
from annotator.store.online import monitors
from annotator.store.online.scores import WHOLE_CARD


def sync_monitors(project: Project) -> None:
    """Open the tasks of those that any process has made or changed since."""
    if monitors.revision(project.store.db) == project.monitors_revision:
        return
    with project.changing_tasks, project.store.write() as db:
        opened = project.configured_tasks
        for monitor in monitors.all_monitors(db):
            known = project.tasks.get(monitor.task_name)
            if known and known.config.monitor == monitor:
                opened[monitor.task_name] = known
            elif monitor.card:
                config = _config(project.host, monitor, monitor.card)
                task_id = tasks.save_task(db, config.name, config.title, "", list(tasks.identities(db)))
                opened[monitor.task_name] = follow_task(db, project, config, task_id)
        project.tasks, project.monitors_revision = opened, monitors.revision(db)


def task_of(project: Project, monitor: Monitor) -> OpenTask | None:
    return task_named(project, monitor.task_name)


def task_named(project: Project, name: str) -> OpenTask | None:
    sync_monitors(project)
    return project.tasks.get(name)


def current_versions(db: Database, task: OpenTask) -> dict[str, Version]:
    """By criterion, of those that have one."""
    return {name: found for name, key in task.criterion_ids.items() if (found := versions.current_version(db, key))}


def ways_of_judging(task: OpenTask, current: Mapping[str, Version]) -> dict[str, str | None]:
    """What an evaluation made now would carry: each criterion's version, and the whole card's digest."""
    monitor = task.config.monitor
    assert monitor and monitor.card
    ways = {
        each.name: current[each.name].key if each.rated_by == "ai" and each.name in current else None
        for each in monitor.card.criteria
    }
    return {**ways, WHOLE_CARD: way_of_judging(monitor.card_id, ways.values())}


def _config(host: Task, monitor: Monitor, card: Scorecard) -> Task:
    """The providers, prices and passwords are those of the config that the server was started on."""
    config = _of_runs(host, monitor, card)
    return _of_personas(config) if monitor.kind in ("audit", "probe") else config


def _of_personas(config: Task) -> Task:
    settings, judge = config.consistency, config.judge
    model = settings.model or (judge.model if judge.asks_a_model else DEFAULT_MODEL)
    config = replace(
        config,
        title="Persona audits",
        description="People rate profiles without seeing the judge's ratings.",
        fields=(PROFILE,),
        cohorts=settings.cohorts,
        judge=replace(judge, enabled=True, model=model),
    )
    if config.monitor and config.monitor.kind == "audit":
        return config
    return replace(
        config,
        title="Persona tests",
        description="People rate transcripts without seeing the judge's verdicts.",
        fields=(PROFILE, "expectation", "transcript"),
        # Every transcript has an outcome.
        criteria=tuple(replace(each, escape=None) for each in config.criteria),
    )


def _of_runs(host: Task, monitor: Monitor, card: Scorecard) -> Task:
    settings, by_people = monitor.settings, card.by_people
    fields: tuple[str, ...] = ("messages",)
    if isinstance(settings, OnlineJudge):
        fields = (AGENT_PROMPT, *RUN_FIELDS) if settings.include_agent_prompt else RUN_FIELDS
    return replace(
        host,
        name=monitor.task_name,
        monitor=monitor,
        title=f"{monitor.name}, {'an online judge' if monitor.kind == 'judge' else 'an eval'}",
        description=f"Scored on {settings.scorecard}. People label a random share without seeing the judge's ratings.",
        instructions=settings.system_prompt,
        codebook_url=None,
        data_files=(),
        id_field="id",
        fields=fields,
        cohorts=(),
        displays={},
        criteria=assign_keys(
            [each.criterion(required=each.name in by_people or not by_people) for each in card.criteria]
        ),
        assignment=Assignment(strategy="given", overlap=1),
        ties="median",
        holdout=0,
        judge=replace(
            host.judge,
            model=model_name(settings.model or "") or host.judge.model,
            rubrics={each.name: each.whole_rubric for each in card.criteria if each.rated_by == "ai"},
            mode="reasoned",
            samples=1,
            examples={},
            most_examples=0,
        ),
        inline=replace(host.inline, criteria=()),
        # Live traffic is not for a crowd, even where the config's own task is.
        access=replace(
            host.access, allow_all_users=False if host.access.allow_all_users is False else None, name_argument=None
        ),
    )
