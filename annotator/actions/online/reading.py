"""Read runs with their evaluations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotator.actions.judging.spending import spent
from annotator.actions.online.blindness import note_evaluations_read
from annotator.actions.online.tasks import sync_monitors, task_of
from annotator.actions.project import Project
from annotator.domain.errors import NotFound, quoted
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import Monitor
from annotator.domain.online.run import COMPLETED, AgentRun
from annotator.domain.person import Person
from annotator.store import items
from annotator.store.online import evaluations, monitors, pruning, runs, scores
from annotator.store.online.runs import StoredRun

PAGE_SIZE = 50
_AGENTS_LISTED = 200


@dataclass(frozen=True, kw_only=True)
class RunReport:
    stored: StoredRun
    evaluations: list[tuple[Monitor, Evaluation]]
    skipped: list[tuple[Monitor, str]]

    def document(self) -> dict[str, Any]:
        return {
            **dict.fromkeys(AgentRun.model_fields),
            **self.stored.values,
            "created_at": self.stored.created_at,
            "evaluations": [
                {"judge": monitor.name, **evaluation.document()} for monitor, evaluation in self.evaluations
            ],
            "skipped": [{"judge": monitor.name, "why": why} for monitor, why in self.skipped],
        }


def find_run(project: Project, key: str) -> StoredRun:
    if found := runs.runs_by_key(project.store.db, [key]).get(key):
        return found
    raise NotFound(f"There is no run {quoted(key)}.")


def agents(project: Project) -> dict[str, int]:
    return runs.agents(project.store.db, _AGENTS_LISTED)


def read_run(project: Project, reader: Person | None, key: str) -> RunReport:
    (report,) = _reports(project, [find_run(project, key)])
    for monitor, evaluation in report.evaluations:
        note_evaluations_read(project, reader, monitor, [evaluation])
    return report


def list_runs(project: Project, reader: Person | None, agent: str, before: int | None) -> list[RunReport]:
    reports = _reports(project, runs.latest_runs(project.store.db, agent, PAGE_SIZE, before))
    shown = [each for report in reports for _, each in report.evaluations if each.shows_in_lists]
    for monitor in monitors.all_monitors(project.store.db, "judge"):
        note_evaluations_read(project, reader, monitor, (each for each in shown if each.monitor_id == monitor.id))
    return reports


def completed_runs(project: Project, agent: str) -> list[StoredRun]:
    latest = runs.latest_runs(project.store.db, agent, 4 * PAGE_SIZE)
    return [each for each in latest if each.status == COMPLETED][:PAGE_SIZE]


def spending_of(project: Project, monitor: Monitor) -> dict[str, Any] | None:
    task = task_of(project, monitor)
    return spent(project.store.db, task).document() if task else None


def earlier_evaluations(project: Project, report: RunReport) -> list[tuple[Monitor, Evaluation]]:
    known = {monitor.id: monitor for monitor, _ in report.evaluations}
    found = evaluations.superseded_of(project.store.db, report.stored.id)
    return [(known[each.monitor_id], each) for each in found if each.monitor_id in known]


def has_changed(project: Project, stored: StoredRun, evaluation: Evaluation) -> bool:
    item = items.item_by_id(project.store.db, evaluation.item_id or 0)
    return item is not None and bool(evaluation.ratings) and not stored.run.reads_as(item.fields)


def usage_document(project: Project) -> dict[str, Any]:
    """An evaluation that failed is no unit. Its calls still cost what they cost."""
    sync_monitors(project)
    with project.store.read() as db:
        counts, run_units = scores.counts(db), sum(runs.agents(db).values())
        gone_runs, gone_units = pruning.pruned(db)
        by_task = {name: spent(db, task).document() for name, task in project.tasks.items() if task.config.monitor}
    units, run_units = counts["completed"] + counts["superseded"] + gone_units, run_units + gone_runs
    return {
        "evaluation_units": units,
        "run_units": run_units,
        "total_units": units + run_units,
        "failed_evaluations": counts["failed"],
        "calls": by_task,
    }


def _reports(project: Project, stored: Sequence[StoredRun]) -> list[RunReport]:
    with project.store.read() as db:
        judges = monitors.all_monitors(db, "judge")
        found = {(each.run_id, each.monitor_id): each for each in evaluations.of_runs(db, [run.id for run in stored])}
    reports = []
    for run in stored:
        own = [(judge, found.get((run.id, judge.id))) for judge in judges]
        reports.append(
            RunReport(
                stored=run,
                evaluations=[(judge, each) for judge, each in own if each and each.status != "skipped"],
                skipped=[
                    (judge, each.error or "" if each else _why_not_offered(judge, run))
                    for judge, each in own
                    if (each.status == "skipped" if each else judge.judge.agent == run.agent)
                ],
            )
        )
    return reports


def _why_not_offered(monitor: Monitor, run: StoredRun) -> str:
    if monitor.judge.trigger == "manual":
        return "This judge is manual: it evaluates only the runs that it is asked to."
    if not monitor.judge.active:
        return "This judge is paused."
    if not run.was_offered:
        return f"The run's status is {quoted(run.status)}, and only completed runs are evaluated automatically."
    return "This judge was not watching when the run was completed."
