"""`annotator import`, `export` and `keep-labels`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, with_task
from annotator.domain.errors import BadInput, listed
from annotator.domain.task import DataFile
from annotator.domain.text import counted
from annotator.files.writing import save_file

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask


@click.command("import")
@click.argument("kind", type=click.Choice(["labels", "verdicts"]))
@with_task
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--scheme", "schemes", multiple=True, metavar="S", help="Take only this scheme's rows.")
@click.option("--encoding", help="The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.")
@json_option
def import_(
    task: "OpenTask", kind: str, file: Path, schemes: Sequence[str], encoding: str | None, as_json: bool
) -> None:
    """Take in labels or verdicts, all or nothing. Importing a file twice changes nothing.

    \b
    Labels:   item_id, annotator, scheme, label; optionally basis.
    Verdicts: item_id, judge, scheme, label; optionally confidence,
              reasoning, probabilities, score, order.
    """
    from annotator.actions.importing import import_labels, import_verdicts

    source = DataFile(path=file, encoding=encoding)
    imported = import_labels(task, source, schemes) if kind == "labels" else import_verdicts(task, source, schemes)
    if as_json:
        print_json(asdict(imported))
    else:
        by = f" by {listed(imported.raters)}" if imported.raters else ""
        say(f"Read {counted(imported.read, kind[:-1])}{by}; {imported.added:,} new.")


@click.command()
@click.argument("kind", type=click.Choice(["gold", "labels", "verdicts", "items"]))
@with_task
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .jsonl, .json, .csv or .tsv file.",
)
@click.option("--version", metavar="V", help="Only this version's verdicts: its id, or an imported judge's name.")
def export(task: "OpenTask", kind: str, output: Path | None, version: str | None) -> None:
    """Write gold, labels, verdicts or items. Without -o, JSON Lines go to standard output."""
    from annotator.actions import exporting

    if output is None:
        sys.stdout.buffer.writelines(exporting.export(task, kind, "jsonl", version))
        return
    if any(output.resolve() == file.path.resolve() for file in task.config.data_files):
        raise BadInput(f"{output} is one of the task's data files. Choose another name.")
    save_file(output, exporting.export(task, kind, output.suffix.lower().lstrip("."), version))
    click.echo(f"Wrote {output}.", err=True)


@click.command("keep-labels")
@with_task
@click.argument("item_ids", nargs=-1)
def keep_labels(task: "OpenTask", item_ids: Sequence[str]) -> None:
    """Let labels stand after a cosmetic change to the text of these items, or of all."""
    from annotator.actions import stale_labels

    say(f"Kept the labels of {counted(stale_labels.keep_labels(task, item_ids), 'item')}.")
