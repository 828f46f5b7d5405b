"""`annotator improve` and `annotator selective`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import json_option, print_json, say, scheme_option, version_option, with_task
from annotator.cli.working import carry_out_here, end_with
from annotator.domain.figures import decimal, outlay

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask


@click.command()
@with_task
@click.option("--scheme", "schemes", multiple=True, metavar="S", help="Only this scheme. Can be repeated.")
@click.option("--methods", metavar="M,...", help="Of calibrate, panel, examples and rewrite. Default: all.")
@click.option("--max-calls", type=int, metavar="N", help="Never make more calls than this. Default: 600.")
@click.option("--rewriter", metavar="P/M", help="The model that revises the rubric. Default: the judge's.")
@json_option
def improve(task: OpenTask, schemes: Sequence[str], methods: str | None, as_json: bool, **options: Any) -> None:
    """Try to make the current judge agree better. A gain becomes a version, and nothing becomes current."""
    from annotator.actions.improving.ordering import ImproveRequest, order_improvement
    from annotator.actions.judging.jobs import job_document

    options |= {"schemas": list(schemes), "methods": methods and [name.strip() for name in methods.split(",")]}
    request = ImproveRequest.read({name: value for name, value in options.items() if value is not None})
    run = job_document(task, carry_out_here(task, order_improvement(task, request, own=True)))
    if as_json:
        print_json(run)
    else:
        for scheme, outcome in run["per_schema"].items():
            say("\n  ".join(_lines(scheme, outcome)))
        if run["usage"]["calls"]:
            say(f"Used {outlay(run['usage'])}.")
    end_with(run, 0)


@click.command()
@with_task
@version_option
@scheme_option
@click.option("--target", type=float, metavar="A", help="The agreement that accepted verdicts must have. Default: 0.9.")
@click.option("--risk", type=float, metavar="R", help="The chance of missing that target. Default: 0.1.")
@click.option("--review-cost", type=float, metavar="USD", help="What one review costs, to work out the saving.")
@click.option(
    "--rest", metavar="TO", help="Apply it, and send the rest to: people, a P/M, a version or nowhere. Or: off."
)
@json_option
def selective(task: OpenTask, rest: str | None, as_json: bool, **options: Any) -> None:
    """Find the confidence above which verdicts need no review."""
    from annotator.actions.improving import selecting
    from annotator.actions.judging.jobs import job_document

    request = selecting.SelectiveRequest.read(options)
    job = rest is not None and selecting.send_rest(
        task, selecting.RoutingRequest.read(options | {"rest": rest}), own=True
    )
    run = job_document(task, carry_out_here(task, job)) if job else None
    parts = selecting.selective(task, request)
    if as_json:
        print_json(selecting.selective_document(parts) | {"run": run})
    else:
        for part in parts:
            say("\n  ".join([f"{part.criterion.name}: {part.sentence}", *part.remarks]))
    if run:
        end_with(run, 0)


def _lines(scheme: str, outcome: dict[str, Any]) -> Iterator[str]:
    yield f"{scheme}: {outcome['sentence']}"
    if outcome["improved"]:
        yield outcome["about"]
        yield f"To use it: annotator version use PATH {outcome['version']}"
    yield from outcome["remarks"]
    for each in outcome["attempts"]:
        result = f"{decimal(each['base_kappa'])} to {decimal(each['kappa'])}" if "kappa" in each else each["status"]
        yield f"{each['method']:<10} {result:<15} {each['note']}" + (f" ({each['version']})" if each["version"] else "")
