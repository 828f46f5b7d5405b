"""`annotator export`, `snapshot` and `backup`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.shared import Command, json_option, print_json, say, with_project, with_task
from annotator.domain.errors import BadInput
from annotator.domain.text import counted
from annotator.files.writing import save_file

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask, Project

_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _gold_options(command: Command) -> Command:
    for option in (
        click.option("--pseudonymous", is_flag=True, help="Hide raters' names, comments and unshown fields."),
        click.option("--min-votes", type=int, metavar="N", help="Only gold with this many votes."),
        click.option(
            "--min-agreement", type=float, metavar="A", help="Only gold with this share of the votes, 0 to 1."
        ),
        click.option("--basis", type=click.Choice(["blind", "all"]), help="Default: an item's blind labels, if any."),
        click.option("--scheme", multiple=True, metavar="S", help="Only this scheme. Can be repeated."),
    ):
        command = option(command)
    return command


@click.command()
@click.argument(
    "kind", type=click.Choice(["gold", "labels", "verdicts", "items", "everything", "versions", "datasheet"])
)
@with_task
@click.option("-o", "--output", type=_NEW_FILE, help="A .jsonl, .json, .csv, .tsv or .xlsx file.")
@click.option("--version", metavar="V", help="Only this version's verdicts: its id, or an imported judge's name.")
@click.option("--snapshot", metavar="NAME", help="Gold as it was frozen under this name.")
@_gold_options
def export(task: OpenTask, kind: str, output: Path | None, **options: Any) -> None:
    """Write gold, labels, verdicts or items. Without -o, JSON Lines go to standard output.

    `everything` gives each item its best label, and `versions` each judge its figures.
    A file of gold gets its datasheet beside it.
    """
    from annotator.actions.transfer import exporting

    if output and any(output.resolve() == file.path.resolve() for file in task.config.data_files):
        raise BadInput(f"{output} is one of the task's data files. Choose another name.")
    file_format = output.suffix.lower().lstrip(".") if output else "md" if kind == "datasheet" else "jsonl"
    download = exporting.export(task, kind, file_format, exporting.ExportOptions.read(options))
    if output is None:
        sys.stdout.buffer.writelines(download.pieces)
        return
    save_file(output, download.pieces)
    click.echo(f"Wrote {output}.", err=True)
    if download.datasheet:
        save_file(beside := output.with_name(f"{output.name}.datasheet.md"), [download.datasheet().encode()])
        click.echo(f"Wrote {beside}.", err=True)


@click.group()
def snapshot() -> None:
    """Gold sets frozen under a name. `export gold --snapshot NAME` writes one."""


@snapshot.command()
@with_task
@click.argument("name")
@_gold_options
@json_option
def create(task: OpenTask, name: str, as_json: bool, **options: Any) -> None:
    """Freeze today's gold. A snapshot can never be changed."""
    from annotator.actions.transfer import exporting

    datasheet = exporting.freeze(task, name, exporting.ExportOptions.read(options)).datasheet
    if as_json:
        print_json(datasheet)
    else:
        say(_summary(datasheet))


@snapshot.command("list")
@with_task
@json_option
def list_snapshots(task: OpenTask, as_json: bool) -> None:
    """Every snapshot, oldest first."""
    from annotator.actions.transfer import exporting

    datasheets = [each.datasheet for each in exporting.all_snapshots(task)]
    if as_json:
        print_json({"snapshots": datasheets})
    else:
        say("\n".join(map(_summary, datasheets)) or "None yet.")


@click.command()
@with_project
@click.argument("file", type=_NEW_FILE, required=False)
@click.option("-o", "--output", type=_NEW_FILE, help="The same as FILE.")
@json_option
def backup(project: Project, file: Path | None, output: Path | None, as_json: bool) -> None:
    """Copy the database, even while it is in use. Default FILE: annotator-DATE-TIME.db."""
    from datetime import UTC, datetime

    from annotator.actions.transfer.backup import back_up

    target = file or output or Path(datetime.now(UTC).strftime("annotator-%Y%m%d-%H%M%S.db"))
    back_up(project, target)
    if as_json:
        print_json({"backup": str(target)})
    else:
        say(f"Wrote {target}. To restore it, put it in an empty folder as annotator.db and name that with --data-dir.")


def _summary(datasheet: dict[str, Any]) -> str:
    return "{snapshot}: {count}, {made_at}, sha256 {sha256}".format(
        count=counted(datasheet["rows"], "row"), **datasheet
    )
