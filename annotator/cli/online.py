"""`annotator online`, `annotator eval` and `annotator prune`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import json_option, print_json, say, with_project
from annotator.cli.working import deliver_here
from annotator.domain.figures import score
from annotator.domain.task import DataFile
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import Project

_PERCENT = click.FloatRange(0, 100)


@click.command()
@with_project
@click.option("--judge", "name", metavar="NAME", help="Only this judge.")
@click.option("--past", type=click.IntRange(min=0), default=0, metavar="N", help="First queue the agent's last N runs.")
@click.option("--failed", is_flag=True, help="First queue the evaluations that failed.")
@click.option("--evaluate", is_flag=True, help="Work off the queue here, as a server would.")
@json_option
def online(project: Project, name: str | None, past: int, failed: bool, evaluate: bool, as_json: bool) -> None:
    """Show how the online judges score their agents' runs, and how far that can be trusted."""
    from annotator.actions.online import defining, triggering
    from annotator.actions.online.overview import count_failed, overview

    judges = [defining.monitor(project, "judge", name)] if name else defining.all_monitors(project, "judge")
    for judge in judges if past or failed else ():
        triggering.backfill(project, judge, triggering.Backfill.read({"limit": past, "failed": failed}))
    failed_before = sum(count_failed(project, judge) for judge in judges)
    if evaluate:
        triggering.work_off(project)
        deliver_here(project)
    found = [overview(project, judge) for judge in judges]
    if as_json:
        print_json({"judges": [each.document() for each in found]})
    for each in () if as_json else found:
        counts = ", ".join(f"{count:,} {status}" for status, count in each.counts.items() if count) or "no runs yet"
        lines = [f"{each.monitor.name}: {score(each.whole.average)}; {counts}; {each.checks[''].summary}"]
        if each.alert and each.alert.firing_since:
            lines.append(f"Its alert has been firing since {each.alert.firing_since}.")
        lines += [
            f"{key}: {score(scores.average)}; {each.checks[key].summary}"
            for key, scores in each.criteria.items()
            if key in each.checks
        ]
        say("\n  ".join(lines))
    if not found and not as_json:
        say("There is no online judge yet. Make one under Agents, or under online_judges in the config.")
    sys.exit(sum(each.counts["failed"] for each in found) > failed_before)


@click.group("eval")
def eval_() -> None:
    """Named sets of conversations, scored on a scorecard."""


@eval_.command()
@with_project
@click.argument("name")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
@click.option("--scorecard", metavar="NAME", help="Score this eval on it from now on.")
@click.option("--title", default="", help="What sets this run apart, such as the agent's version.")
@click.option("--min-score", type=_PERCENT, metavar="PERCENT", help="For CI: exit with 1 under this average.")
@click.option(
    "--min-checks", type=_PERCENT, metavar="PERCENT", help="The same, for conversations that pass their checks."
)
@json_option
def run(
    project: Project,
    name: str,
    file: Path | None,
    scorecard: str | None,
    title: str,
    as_json: bool,
    **marks: float | None,
) -> None:
    """Score FILE's conversations as the eval's next run, making the eval if need be. Without FILE, the last run's."""
    from annotator.actions.online import defining, evals, triggering

    if file is None:
        defining.monitor(project, "eval", name)
    monitor = defining.eval_on(project, name, scorecard)
    started = (
        evals.start_run_from(project, monitor, title, DataFile(path=file))
        if file
        else evals.start_run(project, monitor, title, None)
    )
    triggering.work_off(project)
    found = evals.results(project, started)
    if as_json:
        print_json(found.document())
    else:
        passed, checked = found.checks_passed
        lines = [
            f"{monitor.name}, run {started.number}: {score(found.average())}",
            *(f"{criterion}: {score(found.average(criterion))}" for criterion in found.criteria),
            *([f"Checks: {passed:,} of {checked:,} conversations pass."] if checked else ()),
            *(f"Failed on {key}: {each.error}" for key, each in found.evaluations.items() if each.error),
        ]
        say("\n  ".join(lines))
    shortfalls = found.shortfalls(**marks)
    for each in shortfalls:
        click.echo(each, err=True)
    sys.exit(bool(found.failed or shortfalls))


@eval_.command()
@with_project
@click.argument("name")
@click.argument("old", type=click.IntRange(min=1))
@click.argument("new", type=click.IntRange(min=1))
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="For CI: exit with 1 if NEW is shown to score lower or breaks a check, 3 if nothing compares.",
)
@json_option
def compare(project: Project, name: str, old: int, new: int, fail_if_worse: bool, as_json: bool) -> None:
    """Compare two runs of an eval, by their numbers."""
    from annotator.actions.online import defining, evals

    found = evals.compare_runs(project, defining.monitor(project, "eval", name), old, new)
    if as_json:
        print_json(found.document())
    else:
        say("\n".join([found.sentence, *found.remarks]))
    if fail_if_worse:
        sys.exit(found.is_worse if found.has_compared else 3)


@click.command()
@with_project
@click.option("--older-than", "older_than_days", type=float, required=True, metavar="DAYS", help="By their arrival.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
@json_option
def prune(project: Project, as_json: bool, **options: Any) -> None:
    """Delete agents' old runs, with their traces, evaluations and calls. Those that people have labelled stay."""
    from annotator.actions.online import pruning

    found = pruning.prune(project, pruning.PruneRequest.read(options))
    if as_json:
        print_json(found)
    else:
        verb = "Would delete" if options["dry_run"] else "Deleted"
        say(f"{verb} {counted(found['deleted'], 'run')}. Kept for their labels or pending scores: {found['kept']:,}.")
