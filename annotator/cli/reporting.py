"""`annotator report` and `annotator agreement`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import basis_option, json_option, print_json, say, scheme_option, version_option, with_task
from annotator.domain.errors import BadInput
from annotator.domain.figures import decimal, interval, percent, proportion
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.alignment.report import CriterionReport
    from annotator.actions.project import OpenTask
    from annotator.domain.stats.agreement import Agreement
    from annotator.domain.stats.human_agreement import HumanAgreement

_WIDEST_MATRIX = 12
_CAUSES_SHOWN = 3


@click.command()
@with_task
@version_option
@scheme_option
@basis_option
@click.option("--epsilon", type=float, metavar="E", help="The judge's allowance against an annotator. Default: 0.1.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write it as one HTML file.")
@json_option
def report(task: OpenTask, version: str | None, html: Path | None, as_json: bool, **options: Any) -> None:
    """Say whether the judge can be relied on, with the figures behind that."""
    from annotator.actions.alignment.report import ReportRequest, build_report
    from annotator.actions.alignment.report_document import report_json

    request = ReportRequest.read({"prompt_version": version, **options})
    if html:
        from annotator.files.writing import save_file
        from annotator.web.report_file import report_file

        if html.resolve() in [
            each.resolve()
            for each in (task.config.path, task.store.path, *(file.path for file in task.config.data_files))
        ]:
            raise BadInput(f"{html} is one of the task's own files. Choose another name.")
        save_file(html, [report_file(task, None, request).encode()])
        click.echo(f"Wrote {html}.", err=True)
    if as_json:
        sys.stdout.buffer.writelines(report_json(task, request))
    else:
        say("\n\n".join("\n".join(_lines(task, part)) for part in build_report(task, request, in_full=True).criteria))


@click.command()
@with_task
@basis_option
@json_option
def agreement(task: OpenTask, basis: str | None, as_json: bool) -> None:
    """Show how far people agree with each other."""
    from annotator.actions.team import progress
    from annotator.domain.stats.human_agreement import OUT_OF_STEP

    parts = progress.peoples_agreement(task, basis)
    if as_json:
        print_json(progress.agreement_document(parts))
        return
    for part in parts:
        lines = [
            *(_people(part.overall) or ["Too few items have two labels, or every label is the same."]),
            *(f"{name} against the rest: {each.summary}" for name, each in part.against_rest),
            *(f"{name} is {OUT_OF_STEP}" for name in part.out_of_step),
            *(f"{first} and {second}: {each.summary}" for first, second, each in part.pairs),
        ]
        say("\n  ".join([f"{part.criterion.name}, on {part.basis} labels:", *lines]))


def _people(humans: HumanAgreement) -> list[str]:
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


def _lines(task: OpenTask, part: CriterionReport) -> Iterator[str]:
    from annotator.actions.alignment.reviewing import first_rows

    agreement, trust = part.agreement, part.trust
    if part.version is None:
        yield f"{part.criterion.name}: {counted(part.labelled, 'labelled item')}, none judged. Run `annotator judge`."
        yield from (f"  {line}" for line in (*_people(part.humans), *part.remarks[1:]))
        return
    yield f"{part.criterion.name}: {part.version.name}, {part.version.key}"
    steps = (f"Next: {step.words}" for step in trust.steps)
    yield from (
        f"  {line}" for line in (f"{trust.headline}. {trust.decision.reason}", *trust.uses, *trust.concerns, *steps)
    )
    yield ""
    yield f"  {agreement.summary}"
    skew = f", AC1 {decimal(agreement.ac1)} (the labels are skewed)" if agreement.is_skewed else ""
    yield f"  Agreement {percent(agreement.rate)}{skew}, {part.failed:,} failed, {part.ties:,} tied"
    findings = part.findings.sentences if part.findings and agreement.n else ()
    yield from (f"  {line}" for line in (*_people(part.humans), *findings, *part.remarks) if line not in trust.concerns)
    if part.other_basis and part.other_basis.n:
        yield f"  On {part.other_basis.basis} labels: {part.other_basis.summary}"
    for row in first_rows(task, None, part, "failures", _CAUSES_SHOWN):
        yield f"  Failed on {row.item.key}: {row.verdict.error}"
    if agreement.n and len(part.criterion.labels) <= _WIDEST_MATRIX:
        yield ""
        yield from _matrix(agreement)
    if len(part.history) > 1:
        yield ""
        yield from (f"  {each.version.key}  {each.agreement.summary}  {each.version.name}" for each in part.history)


def _matrix(agreement: Agreement) -> Iterator[str]:
    rows = [
        ("gold \\ judge", *agreement.criterion.labels, "precision", "recall"),
        *(
            (label, *map(str, row), proportion(precision), proportion(recall))
            for (label, precision, recall), row in zip(agreement.by_label, agreement.table, strict=True)
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
