"""Write rows as JSON Lines, JSON or CSV."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotator.domain.errors import BadInput, listed, quoted

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: Iterable[dict[str, Any]]


def check_format(file_format: str) -> None:
    if file_format not in MEDIA_TYPES:
        raise BadInput(f"{quoted(file_format)} is not a format to write. Use one of: {listed(MEDIA_TYPES)}.")


def write_sheet(sheet: Sheet, file_format: str) -> Iterator[bytes]:
    if file_format in ("csv", "tsv"):
        pieces = _delimited(sheet, "," if file_format == "csv" else "\t")
    else:
        lines = (json.dumps(row, ensure_ascii=False) for row in sheet.rows)
        pieces = _array(lines) if file_format == "json" else (line + "\n" for line in lines)
    return (piece.encode() for piece in pieces)


def save_file(path: Path, pieces: Iterable[bytes]) -> None:
    """An earlier file of this name stays whole until the new one is."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}. Choose another place.") from error


def _array(lines: Iterable[str]) -> Iterator[str]:
    yield "["
    for index, line in enumerate(lines):
        yield (",\n" if index else "\n") + line
    yield "\n]\n"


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
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "'" + text if _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text
