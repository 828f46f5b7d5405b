"""Read a task's items from its data files."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.domain.errors import BadInput, did_you_mean, listed, quoted
from annotator.domain.task import DataFile, Task
from annotator.domain.text import digest, storable
from annotator.files.records import Columns, cell_text, read_records

LONGEST_ID = 500
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class ItemRow(NamedTuple):
    key: str
    fields: str  # JSON
    file: str
    line: int


def read_items(task: Task, files: Sequence[DataFile]) -> Iterator[ItemRow]:
    columns = Columns([task.id_field], task.fields)
    for file in files:
        name = str(file.path)
        seen: dict[str, None] = {}
        for line, fields in read_records(file.path, columns, file.encoding):
            key = storable(cell_text(fields[task.id_field]))
            if not key or len(key) > LONGEST_ID or isinstance(fields[task.id_field], dict | list):
                raise BadInput(
                    f"{name}, line {line}: {task.id_field} is {quoted(key) if key else 'empty'}. "
                    f"Give every item an id of 1 to {LONGEST_ID} characters."
                )
            if not any(field in fields for field in task.fields):
                raise _no_field(f"{name}, line {line}", task.fields[0], list(fields))
            seen |= dict.fromkeys(fields)
            yield ItemRow(key, storable(_ENCODER.encode(fields)), name, line)
        if not seen:
            raise BadInput(f"{name} holds no items. Add some, or take it out of data_files.")
        for field in task.fields:
            if field not in seen:
                raise _no_field(name, field, list(seen))


def fingerprint(task: Task) -> str | None:
    """Changes whenever reading the data files again could give other items. None: one cannot be read."""
    parts: list[object] = [task.id_field, task.fields]
    for file in task.data_files:
        try:
            with file.path.open("rb") as content:
                parts += [file.encoding, hashlib.file_digest(content, "sha256").hexdigest()]
        except OSError:
            return None
    return digest(parts)


def _no_field(where: str, field: str, present: list[str]) -> BadInput:
    return BadInput(
        f"{where}: there is no field {quoted(field)}, which item_properties names.{did_you_mean(field, present)} "
        f"Add it, or name one that is there: {listed(present)}."
    )
