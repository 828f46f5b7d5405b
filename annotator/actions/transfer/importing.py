"""Import items, labels and verdicts from files."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.project import OpenTask
from annotator.actions.transfer.item_intake import take_items
from annotator.actions.transfer.rating_intake import Imported, Judge, named_judge, take_ratings
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.task import ROW_NUMBER, DataFile
from annotator.files.formats.record import Columns, column_form
from annotator.files.items import read_items
from annotator.files.layout import Kind, Wishes, all_roles, find_layout, guess_roles
from annotator.files.ratings import read_ratings
from annotator.files.survey import Survey, survey
from annotator.files.text_file import encoding_note
from annotator.store import item_intake, items

KINDS = ("items", "labels", "verdicts")
_KEEP = "keep"


def import_file(
    task: OpenTask,
    kind: str,
    file: DataFile,
    wishes: Wishes | None = None,
    describe: Callable[[str, str], Judge] = named_judge,
) -> Imported:
    wishes = wishes or Wishes()
    if _checked(kind) == "items":
        imported = _import_items(task, file, wishes)
    else:
        imported = _import_ratings(task, cast(Kind, kind), file, wishes, describe)
    return replace(imported, notes=[*imported.notes, *filter(None, [encoding_note(file)])])


def preview(task: OpenTask, kind: str, file: DataFile) -> tuple[Survey, dict[str, str], list[str]]:
    """The file's columns, the role that each would have, and the roles to choose from. The first is the default."""
    if _checked(kind) != "items":
        ratings = cast(Kind, kind)
        return *guess_roles(task.config, ratings, file, Wishes(), _item_fields(task)), all_roles(task.config, ratings)
    fields = [task.config.id_field, *task.config.fields]
    found = survey(file, Columns(optional=fields))
    return found, {name: name for name in found.columns if name in fields}, [_KEEP, *fields]


def column_roles(given: list[str]) -> dict[str, str]:
    """From texts such as `Reviewer=annotator`."""
    if wrong := [text for text in given if "=" not in text]:
        raise BadInput(f"{quoted(wrong[0])} names no role for the column. Write it like Reviewer=annotator.")
    return {name.strip(): role.strip() for name, _, role in (text.rpartition("=") for text in given)}


def _checked(kind: str) -> str:
    if kind not in KINDS:
        raise NotFound(f"There is no import {quoted(kind)}. Use one of: {listed(KINDS)}.")
    return kind


def _item_fields(task: OpenTask) -> list[str]:
    with task.store.read() as db:
        first = next(items.all_items(db, task.id), None)
    return list(first.fields) if first else []


def _import_items(task: OpenTask, file: DataFile, wishes: Wishes) -> Imported:
    config = task.config
    if config.id_field == ROW_NUMBER:
        raise BadInput("This task's items are numbered by their rows. Add new ones at the end of its data file.")
    if wishes.schemes or wishes.rater:
        raise BadInput("Items have no scheme and no rater. Import them without.")
    fields = {column_form(field): field for field in (config.id_field, *config.fields)}
    renamed = {}
    for column, role in wishes.roles.items():
        if field := fields.pop(column_form(role), None):
            renamed[column] = field
        elif role != _KEEP:
            raise BadInput(
                f"The column {quoted(column)} cannot be {quoted(role)}. These are free: {listed(fields.values())}."
            )
    with task.store.read() as db:
        read = item_intake.stage_items(db, read_items(config, [file], renamed))
    with task.store.write() as db:
        taken = take_items(db, task, are_the_files=False)
    order_queue(task.store, task.id)
    return Imported(read=read, added=taken.added, notes=taken.notes)


def _import_ratings(
    task: OpenTask, kind: Kind, file: DataFile, wishes: Wishes, describe: Callable[[str, str], Judge]
) -> Imported:
    only = [task.config.criterion(name).name for name in wishes.schemes]
    layout = find_layout(task.config, kind, file, wishes, _item_fields(task))
    if layout is None:
        return Imported(read=0, added=0)
    imported = take_ratings(task, str(file), read_ratings(task.config, kind, file, layout, only), describe)
    if not layout.left_out:
        return imported
    return replace(
        imported, notes=[*imported.notes, f"These columns were left out: {listed(map(quoted, layout.left_out))}."]
    )
