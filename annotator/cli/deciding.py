"""`annotator compare`, `annotator gate` and `annotator calibration`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import basis_option, json_option, print_json, say, scheme_option, version_option, with_task
from annotator.cli.versions import way_back
from annotator.cli.working import carry_out_here, deliver_here, end_with
from annotator.domain.errors import listed

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask

_EXIT_STATUS = {"pass": 0, "fail": 1, "undecided": 3}
_holdout_option = click.option(
    "--holdout", "opener", flag_value="command line", help="Measure on the holdout. Each opening is counted."
)


@click.command()
@with_task
@click.argument("old")
@click.argument("new")
@scheme_option
@basis_option
@_holdout_option
@json_option
def compare(task: OpenTask, opener: str | None, as_json: bool, **options: Any) -> None:
    """Say whether NEW agrees with gold better than OLD. Each is a version's id, name or number, or `current`."""
    from annotator.actions.alignment import comparing
    from annotator.domain.diff import marked

    parts = comparing.compare(task, comparing.CompareRequest.read(options), holdout_opened_by=opener)
    if as_json:
        sys.stdout.buffer.writelines(comparing.comparison_json(task, parts))
        return
    for part in parts:
        fixed, broken = (listed(comparing.changed_ids(task.store.db, part, show)) for show in ("fixed", "broken"))
        lines = [
            f"{part.new.recipe.criterion}: {part.sentence}",
            *part.remarks,
            way_back(part),
            fixed and f"Fixed: {fixed}",
            broken and f"Broken: {broken}",
            *(f"Changed {name}: {marked(pieces)}" for name, pieces in part.differences.items()),
        ]
        say("\n  ".join(filter(None, lines)))


@click.command()
@with_task
@version_option
@scheme_option
@click.option("--min-kappa", type=float, metavar="K", help="The mark. Default: the config's, or 0.7.")
@_holdout_option
@json_option
def gate(task: OpenTask, opener: str | None, as_json: bool, **options: Any) -> None:
    """For CI: exit with 0 if every scheme's κ is known to reach the mark, 1 if one is known not to, else 3."""
    from annotator.actions.alignment import gating

    found = gating.gate(task, gating.GateRequest.read(options), holdout_opened_by=opener)
    if as_json:
        print_json(found.document())
    else:
        for part in found.parts:
            line = f"{part.measured.criterion.name}: {part.decision.outcome}. {part.decision.reason}"
            say("\n  ".join([line, *part.remarks]))
    sys.exit(_EXIT_STATUS[found.outcome])


@click.command()
@with_task
@click.option("--snapshot", metavar="NAME", help="Default: the latest or, if there is none, gold as it is now, frozen.")
@json_option
def calibration(task: OpenTask, snapshot: str | None, as_json: bool) -> None:
    """Judge a frozen gold set afresh. Exits as the gate does, and with 1 on drift."""
    from annotator.actions.alignment import calibrating

    job = calibrating.order_calibration(task, calibrating.CalibrationRequest(snapshot=snapshot), own=True)
    found = calibrating.calibration_document(task, carry_out_here(task, job))
    deliver_here(task.project)
    if as_json:
        print_json(found)
    for name, each in {} if as_json else found["per_schema"].items():
        lines = [f"{name}: {each['outcome']}{', and it has drifted' * each['drift']}. {each['reason']}", each["change"]]
        say("\n  ".join([*lines, *(gaps["sentence"] for gaps in each["cohorts"].values())]))
    outcomes = {"fail" if each["drift"] else each["outcome"] for each in found["per_schema"].values()}
    end_with(found, 1 if "fail" in outcomes else 3 if "undecided" in outcomes else 0)
