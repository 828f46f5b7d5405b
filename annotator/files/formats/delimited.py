"""Read CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile
from annotator.files.formats.record import LONGEST_RECORD, Columns, Record
from annotator.files.formats.table import ROWS_SEARCHED, Row, find_header, table_records
from annotator.files.text_file import lines_of, open_text

csv.field_size_limit(LONGEST_RECORD)


def read_delimited(file: DataFile, columns: Columns) -> Iterator[Record]:
    delimiters = "\t,;|" if file.suffix == ".tsv" else ",;\t|"
    with open_text(file) as text:
        lines = lines_of(file, text, LONGEST_RECORD)
        start = list(islice(lines, 2 * ROWS_SEARCHED))
        headers = {delimiter: find_header(_sample(start, delimiter), columns) for delimiter in delimiters}
        delimiter = max(headers, key=lambda each: headers[each][0])
        header_line = headers[delimiter][1] or 1
        rows = _rows(file, chain(start[header_line - 1 :], lines), delimiter, header_line)
        yield from table_records(str(file), rows, columns)


def _sample(lines: Iterable[str], delimiter: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    with suppress(csv.Error):
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    return rows


def _rows(file: DataFile, lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, width = first_line, 0
    try:
        for cells in reader:
            width = width or len(cells)
            is_plain = len(cells) == width and first_line + reader.line_num == line + 1
            if not is_plain and (problem := _problem(cells, width, delimiter)):
                raise BadInput(f"{file}, line {line}: {problem}")
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise BadInput(
            f"{file}, line {line}: this row cannot be read ({error}). Close every quote, and write a quote "
            'inside quoted text as "".'
        ) from error


def _problem(cells: list[str], width: int, delimiter: str) -> str | None:
    if any(map(str.strip, cells[width:])):
        return f"{len(cells)} cells, but the header has {width}. Put quotes around text that holds {delimiter!r}."
    if len(cells) == 1 < width and cells[0].strip():
        return (
            f"one cell, but the header has {width}. Take it out if it is a note, or put quotes around text that runs "
            "over several lines."
        )
    # Many programs write TSV without any quoting, so a text's own quote could swallow the rows after it.
    for index, cell in enumerate(cells if delimiter == "\t" else ()):
        _, *later = cell.splitlines() or [""]
        if index and later and not later[-1].startswith("\t") and later[-1].count("\t") == index:
            return "a quote opens here and closes in what looks like a later row. Save the file as CSV or xlsx."
    return None
