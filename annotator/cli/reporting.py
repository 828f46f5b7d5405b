"""`annotator report` and `annotator agreement`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, with_task
from annotator.domain.figures import decimal, interval, percent
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask
    from annotator.actions.report import CriterionReport
    from annotator.domain.agreement import Agreement
    from annotator.domain.human_agreement import HumanAgreement

_WIDEST_MATRIX = 12
_CAUSES_SHOWN = 3
_basis_option = click.option("--basis", type=click.Choice(["blind", "all"]), help="Default: blind labels, if any.")


@click.command()
@with_task
@click.option("--version", metavar="V", help="A version's id, or an imported judge's name. Default: the current one.")
@_basis_option
@json_option
def report(task: "OpenTask", version: str | None, basis: str | None, as_json: bool) -> None:
    """Show how far the judge agrees with the gold labels."""
    from annotator.actions.report import build_report
    from annotator.actions.report_document import report_json

    if as_json:
        sys.stdout.buffer.writelines(report_json(task, version, basis))
    else:
        say("\n\n".join("\n".join(_lines(task, part)) for part in build_report(task, version, basis).criteria))


@click.command()
@with_task
@_basis_option
@json_option
def agreement(task: "OpenTask", basis: str | None, as_json: bool) -> None:
    """Show how far people agree with each other."""
    from annotator.actions.team import progress

    parts = progress.peoples_agreement(task, basis)
    if as_json:
        print_json(progress.agreement_document(parts))
        return
    for part in parts:
        lines = [
            *(_people(part.overall) or ["Too few items have two labels, or every label is the same."]),
            *(f"{name} against the rest: {_kappa(each)}" for name, each in part.against_rest),
            *(f"{first} and {second}: {_kappa(each)}" for first, second, each in part.pairs),
        ]
        say("\n  ".join([f"{part.criterion.name}, on {part.basis} labels:", *lines]))


def _people(humans: "HumanAgreement") -> list[str]:
    figures = {
        f"People: {humans.metric} α": humans.alpha,
        f"One person against the rest: {humans.criterion.kappa_name}": humans.ceiling,
    }
    return [
        f"{name} {decimal(each.value)} (95%: {interval(each.interval)}), n = {each.n:,}"
        + (", too few labels" if each.too_few else "")
        for name, each in figures.items()
        if each
    ]


def _lines(task: "OpenTask", part: "CriterionReport") -> Iterator[str]:
    from annotator.actions import reviewing
    from annotator.domain.agreement import Selection

    agreement = part.agreement
    if part.version is None:
        yield f"{part.criterion.name}: {counted(part.labelled, 'labelled item')}, none judged. Run `annotator judge`."
        yield from (f"  {line}" for line in (*_people(part.humans), *part.remarks[1:]))
        return
    yield f"{part.criterion.name}: {part.version.judge} ({part.version.key})"
    yield f"  {_kappa(agreement)}"
    yield f"  Agreement {percent(agreement.rate)}, {part.failed:,} failed, {part.ties:,} tied"
    yield from (f"  {remark}" for remark in (*_people(part.humans), *part.remarks))
    if part.other_basis:
        yield f"  On {part.other_basis.basis} labels: {_kappa(part.other_basis)}"
    for row in reviewing.rows(task, None, part, Selection(failures=True), 0, _CAUSES_SHOWN):
        yield f"  Failed on {row.item.key}: {row.verdict.error}"
    if agreement.n and len(part.criterion.labels) <= _WIDEST_MATRIX:
        yield ""
        yield from _matrix(agreement)
    if len(part.history) > 1:
        yield ""
        yield from (f"  {each.version.key}  {_kappa(each.agreement)}  {each.version.judge}" for each in part.history)


def _kappa(agreement: "Agreement") -> str:
    figure = "" if agreement.lead is None else f" {decimal(agreement.lead)} (95%: {interval(agreement.interval)}),"
    return f"{agreement.name}{figure} {agreement.conclusion}, n = {agreement.n:,}"


def _matrix(agreement: "Agreement") -> Iterator[str]:
    labels = agreement.criterion.labels
    rows = [
        ("gold \\ judge", *labels),
        *((label, *map(str, row)) for label, row in zip(labels, agreement.table, strict=True)),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
