"""`annotator init` and `annotator import`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import json_option, print_json, say, warn, with_project
from annotator.domain.errors import listed
from annotator.domain.task import DataFile
from annotator.domain.text import counted

if TYPE_CHECKING:
    from annotator.actions.project import Project

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_encoding_option = click.option("--encoding", help="The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.")
_sheet_option = click.option("--sheet", help="The sheet of a workbook that has several.")


@click.command()
@click.argument("file", type=_FILE)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: FILE with .yaml.")
@click.option("--id", "id_field", default="", metavar="COLUMN", help="The column that identifies an item.")
@click.option("--field", "fields", multiple=True, metavar="COLUMN", help="A column to show. Can be repeated.")
@click.option("--question", default="", help="What to ask about each item.")
@click.option("--labels", default="", metavar="A,B", help="The answers to choose from.")
@click.option("--schemes-from", type=_FILE, help="A file of labels, whose schemes the task is to have.")
@_encoding_option
@_sheet_option
@json_option
def init(
    file: Path,
    output: Path | None,
    id_field: str,
    fields: Sequence[str],
    question: str,
    labels: str,
    schemes_from: Path | None,
    encoding: str | None,
    sheet: str | None,
    as_json: bool,
) -> None:
    """Write a commented task config for a data file. What is not given is guessed from its columns."""
    from annotator.actions.new_task import write_config
    from annotator.files.config.draft import amend, draft_task
    from annotator.files.config.draft_schemes import with_schemes_of

    source, target = DataFile(path=file, encoding=encoding, sheet=sheet), output or file.with_suffix(".yaml")
    title = target.stem.replace("_", " ").capitalize()
    draft = amend(*draft_task(source), id_field=id_field, fields=fields, labels=labels, question=question, title=title)
    if schemes_from:
        if question or labels:
            raise click.UsageError("--schemes-from takes the place of --question and --labels. Give one or the other.")
        draft = with_schemes_of(DataFile(path=schemes_from), source, draft)
    _, count = write_config(draft, source, target, warn)
    if as_json:
        print_json({"config": str(target), "items": count, **asdict(draft)})
        return
    say(f"Wrote {target}: {counted(count, 'item')}, shown by {listed(draft.fields)}.")
    for scheme in draft.schemes:
        where = "".join(f", only where {name} is {' or '.join(values)}" for name, values in scheme.only_for.items())
        say(f"  {scheme.name}: {listed(scheme.labels)}{where}")
    if schemes_from:
        say(
            "Bring the labels in with:\n  "
            + shlex.join(["annotator", "import", "labels", str(target), str(schemes_from)])
        )
    if draft.raters:
        columns = [part for name, role in draft.label_roles.items() for part in ("--column", f"{name}={role}")]
        say(f"If {listed(draft.raters)} hold people's labels, bring them in with:")
        say("  " + shlex.join(["annotator", "import", "labels", str(target), str(file), *columns]))
    own = "questions" if schemes_from else "question and labels"
    lead = "Serve" if question and labels else f"Put your own {own} in it, then serve"
    say(f"{lead} it with:\n  annotator start {shlex.quote(str(target))}")


@click.command("import")
@click.argument("kind", type=click.Choice(["items", "labels", "verdicts", "runs", "potato"]))
@with_project
@click.argument("file", type=_FILE, required=False)
@click.option("--scheme", "schemes", multiple=True, metavar="S", help="The file's scheme, or the only one to take.")
@click.option("--column", "columns", multiple=True, metavar="NAME=ROLE", help="What a column holds. Can be repeated.")
@click.option("--as", "rater", metavar="NAME", help="The annotator, judge or agent, where the file names none.")
@_encoding_option
@_sheet_option
@json_option
def import_(
    project: Project,
    kind: str,
    file: Path | None,
    schemes: Sequence[str],
    columns: list[str],
    rater: str | None,
    encoding: str | None,
    sheet: str | None,
    as_json: bool,
) -> None:
    """Take in a file, or a Potato project's output, all or nothing. Doing it twice changes nothing.

    \b
    Labels:   item_id, annotator, scheme, label; optionally basis, comment.
    Verdicts: item_id, judge, scheme, label; optionally confidence,
              reasoning, probabilities, score, order.
    Or wide:  item_id, and a column of labels for each rater.
    Runs:     agent; optionally id, input, output, messages and others.

    A ROLE is one of those names, or `rater`, `rater:SCHEME`, `label:SCHEME` or `ignore`.
    """
    from annotator.actions.online.ingesting import import_runs
    from annotator.actions.transfer.importing import column_roles, import_file
    from annotator.actions.transfer.potato import import_potato
    from annotator.files.layout import Wishes

    if (kind == "potato") == bool(file):
        raise click.UsageError("Potato's files are found through the config." if file else "Missing argument 'FILE'.")
    if file and kind == "runs":
        imported = import_runs(project, DataFile(path=file, encoding=encoding, sheet=sheet), rater)
    elif file:
        wishes = Wishes(roles=column_roles(columns), schemes=schemes, rater=rater)
        imported = import_file(project.task(), kind, DataFile(path=file, encoding=encoding, sheet=sheet), wishes)
    else:
        imported = import_potato(project.task())
    for note in imported.notes:
        warn(note)
    if as_json:
        print_json(asdict(imported))
    else:
        by = f" by {listed(imported.raters)}" if imported.raters else ""
        say(f"Read {counted(imported.read, kind[:-1] if file else 'rating')}{by}; {imported.added:,} new.")
