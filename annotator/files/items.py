"""Read items from data files."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from annotator.domain.errors import BadInput, did_you_mean, listed, quoted
from annotator.domain.item import as_text
from annotator.domain.task import ROW_NUMBER, DataFile, Task
from annotator.domain.text import digest, storable
from annotator.files.formats.record import Columns, cell_text
from annotator.files.records import read_records

LONGEST_ID = 500
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)


class ItemRow(NamedTuple):
    key: str
    fields: str  # JSON
    file: str
    line: int


def read_items(task: Task, files: Sequence[DataFile], renamed: dict[str, str] | None = None) -> Iterator[ItemRow]:
    """`renamed` gives, for a column of the file, the field that it stands for."""
    renamed = renamed or {}
    numbers = count(1)
    is_numbered = task.id_field == ROW_NUMBER
    id_column = [] if is_numbered or task.id_field in renamed.values() else [task.id_field]
    deciding = list(dict.fromkeys(field for criterion in task.criteria for field, _ in criterion.only_for))
    columns = Columns([*id_column, *renamed], [*task.fields, *deciding])
    for file in files:
        name = str(file)
        seen: dict[str, object] = {}
        for line, fields in read_records(file, columns):
            if renamed:
                kept = {column: value for column, value in fields.items() if column not in renamed}
                fields = kept | {field: fields[column] for column, field in renamed.items()}
            given = next(numbers) if is_numbered else fields[task.id_field]
            key = storable(cell_text(given))
            if not key or len(key) > LONGEST_ID or isinstance(given, dict | list):
                raise BadInput(
                    f"{name}, line {line}: {task.id_field} is {quoted(key) if key else 'empty'}. "
                    f"Give every item an id of 1 to {LONGEST_ID} characters."
                )
            if fields.keys().isdisjoint(task.fields):
                raise _no_field(f"{name}, line {line}", task.fields[0], list(fields))
            if deciding and not any(criterion.applies_to(fields) for criterion in task.criteria):
                values = listed(f"{field} {quoted(as_text(fields.get(field)))}" for field in deciding)
                raise BadInput(
                    f"{name}, line {line}: no scheme is asked of an item with {values}. "
                    "Add that to a scheme's only_for, or leave the item out."
                )
            seen |= fields
            try:
                yield ItemRow(key, storable(_ENCODER.encode(fields)), name, line)
            except ValueError as error:
                raise BadInput(f"{name}, line {line}: a number is too large. Put it in quotes.") from error
        if not seen:
            raise BadInput(f"{name} holds no items. Add a row for each beneath the header.")
        for field in task.fields:
            if field not in seen:
                raise _no_field(name, field, list(seen))


def fingerprint(task: Task) -> str | None:
    """Changes whenever reading the data files again could give other items. None: one cannot be read."""
    parts: list[object] = [task.id_field, task.fields, task.merges_repeats]
    parts += [(criterion.name, criterion.only_for) for criterion in task.criteria if criterion.only_for]
    for file in task.data_files:
        try:
            with file.path.open("rb") as content:
                parts += [file.encoding, file.sheet, hashlib.file_digest(content, "sha256").hexdigest()]
        except OSError:
            return None
    return digest(parts)


def _no_field(where: str, field: str, present: list[str]) -> BadInput:
    return BadInput(
        f"{where}: there is no field {quoted(field)}, which item_properties names.{did_you_mean(field, present)} "
        f"Add it, or name one that is there: {listed(present)}."
    )
