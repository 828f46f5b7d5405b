"""Read JSON Lines, and JSON that is an array or one object after another."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from annotator.domain.errors import BadInput
from annotator.domain.nesting import DEEPEST_NESTING, is_too_deep
from annotator.domain.task import DataFile
from annotator.files.formats.record import LONGEST_RECORD, Columns, Record
from annotator.files.text_file import lines_of, open_text

_CHARACTERS_AT_ONCE = 1 << 20
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
# NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def read_json(file: DataFile, columns: Columns) -> Iterator[Record]:
    keys: list[str] | None = None
    names: list[str] = []
    with open_text(file) as text:
        start = text.tell()
        is_array = text.read(100).lstrip().startswith("[")
        text.seek(start)
        for line, value in _document(file, text) if is_array or file.suffix == ".json" else _lines(file, text):
            if not isinstance(value, dict):
                raise BadInput(f"{file}, line {line}: a record must be a JSON object, in {{braces}}.")
            if is_too_deep(value):
                raise _too_deep(file, line)
            if list(value) != keys:
                keys = list(value)
                names = columns.checked(keys, f"{file}, line {line}")
            yield Record(line, value if names == keys else dict(zip(names, value.values(), strict=True)))


def _lines(file: DataFile, text: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(file, text, LONGEST_RECORD), start=1):
        if not line.isspace():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _bad_json(file, number, error, "Each line must be one JSON object.") from error


def _document(file: DataFile, text: TextIO) -> Iterator[tuple[int, Any]]:
    """Holds only a stretch of the text, which grows where one record needs it to."""
    held, at, line = "", 0, 1
    in_array = False
    while True:
        gap = _BETWEEN_RECORDS.match(held, at)
        assert gap
        line, at = line + held.count("\n", at, gap.end()), gap.end()
        if held.startswith("]" if in_array else "[", at):
            in_array, at = not in_array, at + 1
            continue
        try:
            value, end = _DECODER.raw_decode(held, at)
        except (ValueError, RecursionError) as error:
            unread = len(held) - at
            more = "" if unread > LONGEST_RECORD else text.read(max(_CHARACTERS_AT_ONCE, unread))
            if more:
                held, at = held[at:] + more, 0
                continue
            if unread:
                line += held.count("\n", at, getattr(error, "pos", at))
                remedy = f"The file must be an array of objects, each of at most {LONGEST_RECORD:,} characters."
                raise _bad_json(file, line, error, remedy) from error
            if in_array:
                raise BadInput(
                    f"{file}: the array is never closed. It may have been cut off; save it again."
                ) from error
            return
        yield line, value
        line, at = line + held.count("\n", at, end), end


def _bad_json(file: DataFile, line: int, error: Exception, remedy: str) -> BadInput:
    if isinstance(error, RecursionError):
        return _too_deep(file, line)
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else error
    return BadInput(f"{file}, line {line}: this is not valid JSON ({cause}). {remedy}")


def _too_deep(file: DataFile, line: int) -> BadInput:
    return BadInput(f"{file}, line {line}: nested more than {DEEPEST_NESTING} levels deep. Flatten it.")
