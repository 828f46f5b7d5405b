"""Read the records of a data file, one at a time."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.text import folded
from annotator.files.text_file import open_text

LONGEST_RECORD = 10_000_000  # characters
DEEPEST_NESTING = 100
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_BETWEEN_RECORDS = re.compile(r"\s*,?\s*")
# NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)

csv.field_size_limit(LONGEST_RECORD)


class Record(NamedTuple):
    line: int
    values: dict[str, Any]


class Columns:
    """The columns that a reader expects, found whatever their letter case and spacing."""

    def __init__(self, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.required = required
        self._known = {*required, *optional}
        self._by_form = {_form(name): name for name in self._known}

    def rename(self, names: Sequence[str]) -> list[str]:
        """Spell expected columns as expected, unless the file also has them spelt exactly."""
        renamed = [self._by_form.get(_form(name), name) for name in names]
        return [old if new in names else new for old, new in zip(names, renamed, strict=True)]

    def missing(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.required if name not in names]


def read_records(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".ndjson", ".json", ".csv", ".tsv"):
        raise BadInput(f"{path}: the name must end in .jsonl, .json, .csv or .tsv, to say what the file holds.")
    with open_text(path, encoding) as file:
        if suffix in (".csv", ".tsv"):
            yield from _table_records(path, file, columns)
        else:
            values = _json_document(path, file) if suffix == ".json" else _json_lines(path, file)
            yield from _json_records(path, values, columns)


def cell_text(value: Any) -> str:
    """A value as it would stand in a spreadsheet's cell."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _form(name: str) -> str:
    return folded(name.replace("_", " ").replace("-", " "))


def _table_records(path: Path, file: TextIO, columns: Columns) -> Iterator[Record]:
    start = file.tell()
    delimiter, header_line = _find_header(path, list(islice(_lines(path, file), _LINES_ABOVE_HEADER)), columns)
    file.seek(start)
    reader = csv.reader(
        islice(_lines(path, file), header_line - 1, None),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    line = header_line
    try:
        first = next(reader)
        header = columns.rename([name.strip() for name in first])
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise BadInput(f"{path}, line {line}: the column {quoted(repeated[0])} stands twice. Rename one.")
        line = header_line + reader.line_num
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise BadInput(
                    f"{path}, line {line}: {len(row)} cells, but the header has {len(header)}. "
                    f"Put quotes around text that holds {delimiter!r}."
                )
            if row != first and any(cell.strip() for cell in row):
                row += [""] * (len(header) - len(row))
                yield Record(line, {name: cell for name, cell in zip(header, row, strict=False) if name})
            line = header_line + reader.line_num
    except csv.Error as error:
        raise BadInput(
            f"{path}, line {line}: this row cannot be read ({error}). Close every quote, and write a quote "
            'inside quoted text as "".'
        ) from error


def _find_header(path: Path, lines: Sequence[str], columns: Columns) -> tuple[str, int]:
    """The delimiter and the line with which the expected columns appear."""
    closest: list[str] = []
    for number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                names = columns.rename([cell.strip() for cell in cells if cell.strip()])
                if not columns.missing(names):
                    return delimiter, number
                rank = (-len(columns.missing(names)), len(names) > 1)
                if not closest or rank > (-len(columns.missing(closest)), len(closest) > 1):
                    closest = names
    if not closest:
        raise BadInput(f"{path} is empty. It needs a header with the columns {listed(columns.required)}.")
    raise _no_column(str(path), columns, closest)


def _no_column(where: str, columns: Columns, names: Sequence[str]) -> BadInput:
    return BadInput(
        f"{where}: there is no column {listed(map(quoted, columns.missing(names)))}. "
        f"It has {listed(quoted(name, 40) for name in names) or 'none'}. Rename the column, or add it."
    )


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number in count(1):
        line = file.readline(LONGEST_RECORD + 1)
        if len(line) > LONGEST_RECORD:
            raise BadInput(f"{path}, line {number}: longer than {LONGEST_RECORD:,} characters. Shorten it.")
        if not line:
            return
        yield line


def _json_lines(path: Path, file: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(_lines(path, file), start=1):
        if line.strip():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _bad_json(path, number, error, "Each line must be one JSON object.") from error


def _json_document(path: Path, file: TextIO) -> Iterator[tuple[int, Any]]:
    """The members of an array, or objects one after another."""
    text = file.read().rstrip()
    at = len(text) - len(text.lstrip())
    if text.startswith("[", at):
        if not text.endswith("]"):
            raise BadInput(f"{path}: the array is never closed. The file may have been cut off; save it again.")
        text, at = text[:-1], at + 1
    line, counted_to = 1, 0
    while (gap := _BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        line, counted_to = line + text.count("\n", counted_to, gap.end()), gap.end()
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            remedy = "The file must be an array of objects, or an object on each line."
            raise _bad_json(path, getattr(error, "lineno", line), error, remedy) from error
        yield line, value


def _bad_json(path: Path, line: int, error: Exception, remedy: str) -> BadInput:
    if isinstance(error, RecursionError):
        return _too_deep(path, line)
    cause = (
        f"{error.msg.removesuffix(' at')} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return BadInput(f"{path}, line {line}: this is not valid JSON ({cause}). {remedy}")


def _too_deep(path: Path, line: int) -> BadInput:
    return BadInput(f"{path}, line {line}: nested more than {DEEPEST_NESTING} levels deep. Flatten it.")


def _json_records(path: Path, values: Iterator[tuple[int, Any]], columns: Columns) -> Iterator[Record]:
    keys: list[str] = []
    names: list[str] = []
    for line, value in values:
        if not isinstance(value, dict):
            raise BadInput(f"{path}, line {line}: a record must be a JSON object, in {{braces}}.")
        if _is_too_deep(value):
            raise _too_deep(path, line)
        if not names or list(value) != keys:
            keys = list(value)
            names = columns.rename(keys)
            if columns.missing(names):
                raise _no_column(f"{path}, line {line}", columns, names)
        yield Record(line, value if names == keys else dict(zip(names, value.values(), strict=True)))


def _is_too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(DEEPEST_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
