"""Evals: named sets of conversations, each run of which is scored and can be compared with another."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from annotator.actions.project import Project
from annotator.domain.errors import BadInput, NotFound, quoted
from annotator.domain.figures import p_value, points, rounded, rounded_ends, signed_points
from annotator.domain.online.evaluation import Evaluation
from annotator.domain.online.monitor import Monitor
from annotator.domain.online.run import COMPLETED, Conversation, check_distinct
from annotator.domain.request import Request
from annotator.domain.stats.paired import Change, paired_change
from annotator.domain.stats.proportion import SIGNIFICANT, Proportion
from annotator.domain.task import DataFile
from annotator.domain.text import counted, storable
from annotator.files.runs import read_conversations
from annotator.store.online import evaluations, runs
from annotator.store.online.runs import EvalRun, StoredRun

MOST_CONVERSATIONS = 10_000
# With fewer, even a move of every one the same way has p over 0.05.
_FEWEST_TO_TELL = 6


class EvalRunRequest(Request):
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=80)] = ""
    # None: those of the last run again, as after a change to the scorecard.
    conversations: Annotated[list[Conversation], Field(min_length=1, max_length=MOST_CONVERSATIONS)] | None = None


@dataclass(frozen=True, kw_only=True)
class Results:
    run: EvalRun
    checks: dict[str, dict[str, bool]]  # by conversation
    evaluations: dict[str, Evaluation]

    @property
    def pending(self) -> int:
        return sum(each.is_pending for each in self.evaluations.values())

    @property
    def failed(self) -> int:
        return sum(each.status == "failed" for each in self.evaluations.values())

    @property
    def checks_passed(self) -> Proportion:
        """Of the conversations that have checks, those that pass them all."""
        outcomes = [all(checks.values()) for checks in self.checks.values() if checks]
        return Proportion(sum(outcomes), len(outcomes))

    @cached_property
    def criteria(self) -> list[str]:
        return list({name: None for each in self.evaluations.values() for name in each.ratings})

    def scores(self, criterion: str | None = None) -> dict[str, float]:
        """By conversation, on the whole card or on one criterion."""
        found = {key: each.score_on(criterion) for key, each in self.evaluations.items() if each.status == "completed"}
        return {key: score for key, score in found.items() if score is not None}

    def average(self, criterion: str | None = None) -> float | None:
        return rounded(fmean(scores.values()), 6) if (scores := self.scores(criterion)) else None

    def shortfalls(self, min_score: float | None, min_checks: float | None) -> list[str]:
        """A figure that is missing reaches no mark."""
        passed, checked = self.checks_passed
        figures = (
            ("The score", self.average(), min_score),
            ("The share that passes its checks", 100 * passed / checked if checked else None, min_checks),
        )
        return [
            f"{name} is {'unknown' if value is None else f'{value:g}%'}, and must reach {mark:g}%."
            for name, value, mark in figures
            if mark is not None and not (value is not None and value >= mark)
        ]

    def document(self) -> dict[str, Any]:
        return {
            "run": self.run.number,
            "title": self.run.title,
            "created_at": self.run.created_at,
            "score": self.average(),
            "criteria": {name: self.average(name) for name in self.criteria},
            "checks": {"passed": self.checks_passed.hits, "n": self.checks_passed.n},
            "pending": self.pending,
            "failed": self.failed,
            "conversations": [
                {
                    "id": key,
                    "checks": checks,
                    "evaluation": self.evaluations[key].document() if key in self.evaluations else None,
                }
                for key, checks in self.checks.items()
            ],
        }


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    old: Results
    new: Results

    def moves(self, criterion: str | None = None) -> dict[str, float]:
        before, after = self.old.scores(criterion), self.new.scores(criterion)
        return {key: round(after[key] - before[key], 6) for key in after if key in before}

    @cached_property
    def change(self) -> Change | None:
        return paired_change(list(self.moves().values()))

    @cached_property
    def by_criterion(self) -> dict[str, Change]:
        found = {name: paired_change(list(self.moves(name).values())) for name in self.new.criteria}
        return {name: change for name, change in found.items() if change}

    def flipped(self, *, to: bool) -> list[tuple[str, str]]:
        """Each conversation and check that now has this outcome, and had the other."""
        return [
            (key, name)
            for key, checks in self.new.checks.items()
            for name, passed in checks.items()
            if passed == to and self.old.checks.get(key, {}).get(name) == (not to)
        ]

    @property
    def has_compared(self) -> bool:
        shares_a_check = any(checks.keys() & self.old.checks.get(key, {}) for key, checks in self.new.checks.items())
        return self.change is not None or shares_a_check

    @property
    def is_worse(self) -> bool:
        change = self.change
        return bool(self.flipped(to=False) or (change and change.p_value < SIGNIFICANT and change.mean < 0))

    @property
    def sentence(self) -> str:
        old, new, change = self.old.run.number, self.new.run.number, self.change
        checks = f" Checks: {len(self.flipped(to=True)):,} fixed and {len(self.flipped(to=False)):,} broken."
        checks = checks if self.new.checks_passed.n else ""
        if change is None:
            return f"No conversation has a score in both runs.{checks}"
        lead = f"No detectable difference between runs {old} and {new}"
        if change.n < _FEWEST_TO_TELL:
            lead = f"Too few conversations to tell run {new} from run {old}"
        elif change.p_value < SIGNIFICANT:
            lead = f"Run {new} scores {'higher' if change.mean > 0 else 'lower'} than run {old}"
        ends = f"95%: {' to '.join(map(points, change.interval))}; " if change.interval else ""
        figure = f"{signed_points(change.mean)} points ({ends}{p_value(change.p_value)})"
        return f"{lead}: {figure} on {counted(change.n, 'conversation')}.{checks}"

    @property
    def remarks(self) -> list[str]:
        def judged_by(results: Results) -> set[str]:
            return {each.judged_by for each in results.evaluations.values() if each.judged_by}

        unscored = sum(each.pending + each.failed for each in (self.old, self.new))
        dropped = len(self.old.checks.keys() - self.new.checks.keys())
        remarks = [
            dropped and f"Left out: {counted(dropped, 'conversation')} that run {self.new.run.number} no longer has.",
            self.change
            and judged_by(self.old) != judged_by(self.new)
            and "The scorecard or the judge changed between these runs, which may explain the difference.",
            unscored and f"Left out: {counted(unscored, 'evaluation')} that failed or had not finished.",
        ]
        return [remark for remark in remarks if isinstance(remark, str)]

    def document(self) -> dict[str, Any]:
        def figures(change: Change | None) -> dict[str, Any]:
            mean, ends, p, n = change or (None, None, None, 0)
            return {"n": n, "delta": rounded(mean), "delta_interval": rounded_ends(ends), "p_value": p}

        return {
            "sentence": self.sentence,
            **figures(self.change),
            "criteria": {name: figures(change) for name, change in self.by_criterion.items()},
            "changed": {key: move for key, move in sorted(self.moves().items(), key=lambda pair: pair[1]) if move},
            "checks_fixed": self.flipped(to=True),
            "checks_broken": self.flipped(to=False),
            "remarks": self.remarks,
        }


def start_run(project: Project, monitor: Monitor, title: str, conversations: Sequence[Conversation] | None) -> EvalRun:
    if conversations is not None and not 0 < len(conversations) <= MOST_CONVERSATIONS:
        raise BadInput(f"An eval has 1 to {MOST_CONVERSATIONS:,} conversations.")
    check_distinct(conversations or ())
    bodies = {each.id: storable(json.dumps(each.model_dump(), ensure_ascii=False)) for each in conversations or ()}
    with project.store.write() as db:
        if conversations is None:
            bodies = {each.key: each.body for each in runs.conversations(db, find_eval_run(project, monitor, None).id)}
        run = runs.add_eval_run(db, monitor.id, " ".join(title.split())[:80])
        runs.save_runs(db, [(key, "", COMPLETED, True, body) for key, body in bodies.items()], run.id)
        evaluations.offer(db, [(monitor.id, key, None) for key in bodies if monitor.card], run.id)
    project.job_queued.set()
    return run


def start_run_from(project: Project, monitor: Monitor, title: str, file: DataFile) -> EvalRun:
    return start_run(project, monitor, title, list(islice(read_conversations(file), MOST_CONVERSATIONS + 1)))


def eval_runs(project: Project, monitor: Monitor) -> list[EvalRun]:
    return runs.eval_runs(project.store.db, monitor.id)


def find_eval_run(project: Project, monitor: Monitor, number: int | None) -> EvalRun:
    """With no number, the latest."""
    known = eval_runs(project, monitor)
    if not known or not 0 < (number or 1) <= len(known):
        raise NotFound(f"{monitor.name} has {counted(len(known), 'run')}. Run it with some conversations first.")
    return known[(number or len(known)) - 1]


def results(project: Project, run: EvalRun) -> Results:
    with project.store.read() as db:
        found = {each.run_key: each for each in evaluations.of_eval_run(db, run.id)}
        return Results(run=run, checks=runs.checks_of(db, run.id), evaluations=found)


def is_finished(project: Project, monitor: Monitor) -> bool:
    has_work = monitor.id in evaluations.monitors_with_work(project.store.db)
    return not (has_work and monitor.task_name in project.tasks)


def compare_runs(project: Project, monitor: Monitor, old: int, new: int) -> RunComparison:
    before, after = (results(project, find_eval_run(project, monitor, number)) for number in (old, new))
    return RunComparison(old=before, new=after)


def conversation(project: Project, run: EvalRun, key: str) -> tuple[StoredRun, Evaluation | None]:
    if not (found := runs.runs_by_key(project.store.db, [key], run.id).get(key)):
        raise NotFound(f"Run {run.number} has no conversation {quoted(key)}.")
    return found, next(iter(evaluations.of_runs(project.store.db, [found.id])), None)
