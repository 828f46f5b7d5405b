"""Write rows as JSON Lines, JSON, CSV or xlsx, a piece at a time."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.item import as_text

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_PIECES_AT_ONCE = 100
# With any apostrophes that it has already, so that taking one off gives the text back.
_FORMULA_START = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: Iterable[dict[str, Any]]


def check_format(file_format: str) -> None:
    if file_format not in MEDIA_TYPES:
        raise BadInput(f"{quoted(file_format)} is not a format to write. Use one of: {listed(MEDIA_TYPES)}.")


def write_sheet(sheet: Sheet, file_format: str) -> Iterator[bytes]:
    if file_format == "xlsx":
        from annotator.files.workbook_writing import write_workbook

        return write_workbook(sheet.columns, sheet.rows)
    if file_format == "json":
        return write_json(iter(sheet.rows))
    if file_format == "jsonl":
        return _encoded(_ENCODER.encode(row) + "\n" for row in sheet.rows)
    return _encoded(_delimited(sheet, "," if file_format == "csv" else "\t"))


def write_json(document: Any) -> Iterator[bytes]:
    """An iterator, at the top or in a mapping, is written as an array and never held whole."""
    return _encoded(chain(_json(document, "\n"), "\n"))


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophe that keeps it from running as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell) else cell


def save_file(path: Path, pieces: Iterable[bytes]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(pieces)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. An earlier file of this name stays whole until the new one is."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}. Choose another place.") from error


def _encoded(pieces: Iterator[str]) -> Iterator[bytes]:
    while some := "".join(islice(pieces, _PIECES_AT_ONCE)):
        yield some.encode()


def _json(value: Any, new_line: str) -> Iterator[str]:
    inside = new_line + "  "
    if isinstance(value, Iterator):
        index = 0
        for index, member in enumerate(value, start=1):
            yield f"{',' if index > 1 else '['}{inside}{_ENCODER.encode(member)}"
        yield new_line + "]" if index else "[]"
    elif isinstance(value, dict) and value:
        for index, (name, member) in enumerate(value.items()):
            yield f"{',' if index else '{'}{inside}{_ENCODER.encode(name)}: "
            yield from _json(member, inside)
        yield new_line + "}"
    else:
        yield _ENCODER.encode(value)


class _Echo:
    def write(self, line: str) -> str:
        return line


def _delimited(sheet: Sheet, delimiter: str) -> Iterator[str]:
    writer = csv.writer(_Echo(), delimiter=delimiter)
    # Without the byte order mark, Excel takes UTF-8 for Windows text.
    yield "\ufeff" + writer.writerow(map(_cell, sheet.columns))
    for row in sheet.rows:
        yield writer.writerow(_cell(row.get(column)) for column in sheet.columns)


def _cell(value: Any) -> str:
    text = as_text(value, indent=None)
    return "'" + text if _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text
