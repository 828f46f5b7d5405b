"""Have a judge evaluate one run now, or past runs in bulk."""

import time
from itertools import batched
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from annotator.actions.carrying_out import carry_out
from annotator.actions.judging.jobs import recover_jobs, take_queued
from annotator.actions.online import defining
from annotator.actions.online.evaluating import order_batches
from annotator.actions.online.ingesting import close_quiet_traces
from annotator.actions.online.reading import find_run, has_changed
from annotator.actions.online.tasks import current_versions, task_of, ways_of_judging
from annotator.actions.project import Project
from annotator.domain.errors import BadInput, NotFound
from annotator.domain.online.definition import Definition
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.filter import Filter
from annotator.domain.online.monitor import FilterText, Monitor, SampleRate, why_passed_over
from annotator.domain.online.run import COMPLETED, AgentName, Key
from annotator.domain.request import Request
from annotator.store.database import in_turns
from annotator.store.online import evaluations, runs
from annotator.store.online.scores import WHOLE_CARD

_RUNS_AT_ONCE, _RUNS_PREVIEWED = 500, 50
_POLL_SECONDS = 0.02


class Trigger(Request):
    run_id: Key


class Triggered(NamedTuple):
    run_id: int
    is_queued: bool


class Backfill(Request):
    limit: Annotated[int, Field(ge=0, le=10**9)] = 100
    sample: bool = True  # False: every run that the filter takes
    failed: bool = False  # also every evaluation that failed


class FilterTrial(Definition):
    agent: AgentName
    filter: FilterText = ""
    sample_rate: SampleRate = 100
    name: str = ""  # of the judge, whose sample it is


def trigger(project: Project, monitor: Monitor, run_key: str) -> Triggered:
    """Whatever its filter, sample or mode. An evaluation that nothing would change stays."""
    task = task_of(project, monitor)
    with project.store.write() as db:
        stored = find_run(project, run_key)
        if stored.agent != monitor.judge.agent:
            raise BadInput(f"That run is {stored.agent}'s, and this judge is for {monitor.judge.agent}.")
        earlier = _standing(project, monitor, stored.id)
        if earlier and earlier.status == "completed" and task:
            way = ways_of_judging(task, current_versions(db, task))[WHOLE_CARD]
            if earlier.judged_by != way or has_changed(project, stored, earlier):
                evaluations.supersede(db, earlier.id)
            elif earlier.error or (monitor.card and monitor.card.by_people):
                evaluations.queue_for_rescoring(db, earlier.item_id or 0, monitor.card_id)
        evaluations.queue(db, monitor.id, stored.id, is_awaited=True)
        now = _standing(project, monitor, stored.id)
    project.job_queued.set()
    return Triggered(stored.id, bool(now and now.is_pending))


def outcome(project: Project, monitor: Monitor, run_id: int, *, wait: bool) -> Evaluation:
    def is_over() -> bool:
        # It would never end if the judge were deleted meanwhile.
        defining.monitor(project, "judge", monitor.name)
        return not (wait and (now := _standing(project, monitor, run_id)) and now.is_pending)

    project.wait_until(is_over)
    if (found := _standing(project, monitor, run_id)) is None:
        raise NotFound("The run was deleted meanwhile.")
    return found


def _standing(project: Project, monitor: Monitor, run_id: int) -> Evaluation | None:
    return next(
        (each for each in evaluations.of_runs(project.store.db, [run_id]) if each.monitor_id == monitor.id), None
    )


def backfill(project: Project, monitor: Monitor, request: Backfill) -> int:
    """Of the agent's latest `limit` runs, queue those that the judge takes and has not evaluated. Returns how many."""
    store, judge, queued, before = project.store, monitor.judge, 0, None
    rate = judge.sample_rate if request.sample else 100
    chosen = []
    for start in range(0, request.limit, _RUNS_AT_ONCE):
        if not (found := runs.latest_runs(store.db, judge.agent, min(_RUNS_AT_ONCE, request.limit - start), before)):
            break
        before = found[-1].id
        completed = (each for each in found if each.status == COMPLETED)
        chosen += [
            each.id for each in completed if not why_passed_over(monitor.filter, monitor.name, rate, each.key, each.run)
        ]
    # Oldest first, as if they had been judged when they came.
    chosen.reverse()
    for keys in in_turns(batched(chosen, _RUNS_AT_ONCE)):
        with store.write() as db:
            queued += sum(evaluations.queue(db, monitor.id, key, is_awaited=False) for key in keys)
    if request.failed:
        with store.write() as db:
            queued += evaluations.queue_failed(db, monitor.id)
    project.job_queued.set()
    return queued


def try_filter(project: Project, trial: FilterTrial) -> dict[str, Any]:
    condition = Filter(trial.filter)
    found = [
        {
            "id": each.key,
            "why": why_passed_over(condition, " ".join(trial.name.split()), trial.sample_rate, each.key, each.run),
        }
        for each in runs.latest_runs(project.store.db, trial.agent, _RUNS_PREVIEWED)
    ]
    return {"tried": len(found), "taken": sum(each["why"] is None for each in found), "runs": found}


def work_off(project: Project) -> None:
    """For a command: evaluate all that is queued, here, unless a server gets to it first."""
    while True:
        recover_jobs(project.store)
        close_quiet_traces(project)
        ordered = order_batches(project, own=True) or take_queued(project, "evaluate", 1)
        for task, job in ordered:
            carry_out(task, job)
        open_ids = {task.config.monitor.id for task in project.tasks.values() if task.config.monitor}
        if not evaluations.monitors_with_work(project.store.db) & open_ids:
            return
        time.sleep(0 if ordered else _POLL_SECONDS)
