"""Judge a frozen gold set afresh, past the cache, and say whether the judge has drifted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from annotator.actions.alignment.findings import gaps_by
from annotator.actions.alignment.frozen_gold import GoldRow, grading_rows
from annotator.actions.judging.afresh import judge_afresh
from annotator.actions.judging.jobs import job_document, order_job
from annotator.actions.judging.ordering import versions_in_use
from annotator.actions.judging.run import Run
from annotator.actions.notifying import raise_event
from annotator.actions.online.tasks import current_versions
from annotator.actions.project import OpenTask
from annotator.actions.transfer.exporting import ExportOptions, freeze, snapshot_called
from annotator.domain.calibration import Calibration, Move, Pairs, agreement_of, move_between
from annotator.domain.criterion import Criterion
from annotator.domain.errors import WorkFailed
from annotator.domain.figures import rounded, rounded_ends
from annotator.domain.item import as_text
from annotator.domain.job import Job
from annotator.domain.request import Request
from annotator.domain.stats.agreement import ENOUGH_ITEMS
from annotator.domain.stats.gate import MOST_FAILED, decide
from annotator.domain.version import Version
from annotator.store import calibrations, gold, jobs, snapshots
from annotator.store.snapshots import Snapshot

_HISTORY = 104


class CalibrationRequest(Request):
    snapshot: str | None = None  # None: the latest


def order_calibration(task: OpenTask, request: CalibrationRequest, *, own: bool = False) -> Job:
    find_snapshot(task, request.snapshot)
    return order_job(task, "calibration", request.model_dump(), own=own)


def find_snapshot(task: OpenTask, name: str | None) -> Snapshot | None:
    db = task.store.db
    return (
        snapshot_called(db, task, name) if name else next(reversed(snapshots.all_snapshots(db, task.id).values()), None)
    )


def history(task: OpenTask) -> dict[str, list[Calibration]]:
    """By scheme, newest first."""
    found = {name: calibrations.latest(task.store.db, key, _HISTORY) for name, key in task.criterion_ids.items()}
    return {name: each for name, each in found.items() if each}


def last_job(task: OpenTask) -> Job | None:
    return jobs.last_job(task.store.db, task.id, "calibration")


def calibration_document(task: OpenTask, job: Job) -> dict[str, Any]:
    found = (calibrations.of_job(task.store.db, key, job.id) for key in task.criterion_ids.values())
    return job_document(task, job) | {"per_schema": {each.scheme: each.document() for each in found if each}}


def calibrate(run: Run) -> None:
    task, db = run.task, run.task.store.db
    snapshot = find_snapshot(task, run.job.work["snapshot"]) or _first_snapshot(task)
    judges = current_versions(db, task) or versions_in_use(task)
    graded = {
        name: grading_rows(db, task, snapshot, task.config.criterion(name), each) for name, each in judges.items()
    }
    if not any(graded.values()):
        raise WorkFailed(
            f"{snapshot.name} has no gold on a scheme that is judged. Label some items, and freeze gold anew."
        )
    problems = []
    for name, rows in graded.items():
        if rows and not calibrations.of_job(db, task.criterion_ids[name], run.job.id):
            try:
                _calibrate(run, task.config.criterion(name), judges[name], snapshot, rows)
            except WorkFailed as error:
                problems.append(f"{name}: {error}")
    if problems:
        raise WorkFailed(problems[0])


def _first_snapshot(task: OpenTask) -> Snapshot:
    if not any(gold.labelled_item_ids(task.store.db, key, 1) for key in task.criterion_ids.values()):
        raise WorkFailed("There is no gold to check the judge against. Label some items first.")
    return freeze(task, f"calibration-{datetime.now(UTC):%Y-%m-%d}", ExportOptions())


def _calibrate(run: Run, criterion: Criterion, version: Version, snapshot: Snapshot, rows: Sequence[GoldRow]) -> None:
    task, criterion_id = run.task, run.task.id_of(criterion)
    reference = calibrations.reference(task.store.db, criterion_id)
    pairs = _judged(run, criterion, version, rows)
    failed = len(rows) - len(pairs)
    move, is_reference = Move(None, "It is the first, so later ones are compared with it."), True
    if reference and reference.labels != list(criterion.labels):
        move = Move(None, "The scale has changed, so it is not comparable with earlier ones.")
    elif reference:
        move = move_between(criterion, reference.pairs, pairs)
        if move.direction:
            # One check in twenty would find a change in noise alone, so it has to be found twice.
            again = move_between(criterion, reference.pairs, _judged(run, criterion, version, rows))
            if again.direction != move.direction:
                move = move._replace(direction=None, sentence=f"{move.sentence} A second pass did not confirm that.")
        is_reference = bool(move.direction) or not move.is_on_same_gold
    if not move.direction and (len(pairs) < ENOUGH_ITEMS or failed > MOST_FAILED * len(rows)):
        is_reference = False
        move = move if reference else Move(None, "It has too few verdicts for later ones to be compared with it.")
    agreement, mark = agreement_of(criterion, pairs), task.config.judge.min_kappa
    decision = decide(agreement, mark, failed=failed, is_assisted=not rows[0].is_blind)
    finding = {
        "prompt_version": version.key,
        "model": version.judge,
        "labels": criterion.labels,
        "n": agreement.n,
        "failed": failed,
        "kappa": rounded(agreement.lead),
        "kappa_interval": rounded_ends(agreement.interval),
        "weighting": criterion.weighting,
        "min_kappa": mark,
        "outcome": decision.outcome,
        "reason": decision.reason,
        "drift": move.direction == "fell",
        "change": move.sentence,
        "compared_with": reference and reference.id,
        "cohorts": _cohorts(task, criterion, rows, pairs),
    }
    with task.store.write() as db:
        _tell(db, task, criterion, snapshot, finding, move)
        calibrations.add_calibration(
            db, (criterion_id, snapshot.id, run.job.id), finding, pairs, is_reference=is_reference
        )
    if failed > MOST_FAILED * len(rows):
        raise WorkFailed(
            f"The judge gave no verdict on {failed:,} of {len(rows):,} items. {run.first_error or ''}".strip()
        )


def _judged(run: Run, criterion: Criterion, version: Version, rows: Sequence[GoldRow]) -> Pairs:
    given = judge_afresh(run, version, {row.key: row.fields for row in rows})
    pairs = {
        row.key: (row.label, each.label)
        for row, each in zip(rows, given, strict=True)
        if each.label and each.label in criterion.labels
    }
    if not pairs:
        raise WorkFailed(f"Every call failed. {given[0].error or ''}".strip())
    return pairs


def _cohorts(task: OpenTask, criterion: Criterion, rows: Sequence[GoldRow], pairs: Pairs) -> dict[str, Any]:
    found = {}
    for field in task.config.cohorts:
        tallies: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for row in rows:
            if row.key in pairs and (cohort := as_text(row.fields.get(field)).strip()):
                tallies[cohort][row.label, pairs[row.key][1]] += 1
        gaps = gaps_by(criterion, field, tallies) if tallies else f"No item of this gold set has a value for {field}."
        found[field] = (
            {"outcome": "not measured", "gap": None, "sentence": gaps}
            if isinstance(gaps, str)
            else {
                "outcome": gaps.outcome,
                "gap": rounded(gaps.gaps[0].points) if gaps.gaps else None,
                "sentence": gaps.sentence,
            }
        )
    return found


def _tell(
    db: Database, task: OpenTask, criterion: Criterion, snapshot: Snapshot, finding: dict[str, Any], move: Move
) -> None:
    about = {"task": task.config.name, "scheme": criterion.name, "snapshot": snapshot.name}
    about |= {name: finding[name] for name in ("prompt_version", "model", "n")}
    if move.direction == "fell":
        figures = {
            "kappa_before": rounded(move.kappa_before),
            "kappa": rounded(move.kappa),
            "delta_interval": rounded_ends(move.interval),
            "p_value": move.p_value,
        }
        raise_event(db, task.project, "judge.drift", about | figures | {"finding": move.sentence})
    earlier = calibrations.latest(db, task.id_of(criterion), _HISTORY)
    for field, gaps in finding["cohorts"].items():
        outcomes = (each.finding["cohorts"].get(field, {}).get("outcome") for each in earlier)
        # Once told, it is told again only after the target has been met in between.
        if (
            gaps["outcome"] == "missed"
            and next((each for each in outcomes if each in ("met", "missed")), "met") == "met"
        ):
            data = about | {"field": field, "gap": gaps["gap"], "finding": gaps["sentence"]}
            raise_event(db, task.project, "judge.cohort_gap", data)
