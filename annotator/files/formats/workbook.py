"""Read an xlsx workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import dropwhile, islice
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from annotator.domain.criterion import match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.task import DataFile
from annotator.files.formats.record import LONGEST_RECORD, Columns, Record, cell_text
from annotator.files.formats.table import ROWS_SEARCHED, Row, find_header, table_records

LARGEST_UNPACKED = 1_000_000_000  # bytes
_MOST_ROWS = 1 << 20  # as in Excel
# What a damaged archive or damaged XML raises on its way through openpyxl.
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)

# They are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(file: DataFile, columns: Columns) -> Iterator[Record]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise BadInput(f"{file} unpacks to more than {LARGEST_UNPACKED // 10**6:,} MB. Save it as CSV.")
        with ExitStack() as books:
            book = _open(file, books, results=False)
            sheet, header_line = _pick_sheet(file, book, columns)
            rows = dropwhile(lambda row: row[0] < header_line, _rows(file, sheet, books))
            yield from table_records(str(file), rows, columns)
    except _DAMAGED as error:
        raise BadInput(
            f"{file} cannot be read as a workbook. Save it again as .xlsx, without a password, or as CSV."
        ) from error


def _open(file: DataFile, books: ExitStack, *, results: bool) -> Any:
    content = books.enter_context(file.path.open("rb"))
    book = books.enter_context(closing(load_workbook(content, read_only=True, data_only=results, keep_links=False)))
    for sheet in book.worksheets:
        # Some programs state too small a size, and openpyxl would stop there.
        sheet.reset_dimensions()
    return book


def _pick_sheet(file: DataFile, book: Any, columns: Columns) -> tuple[Any, int]:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if file.sheet:
        if not (title := match_label(file.sheet, tuple(sheets))):
            raise BadInput(f"{file} has no sheet {quoted(file.sheet)}. It has {listed(map(quoted, sheets))}.")
        sheets = {title: sheets[title]}
    headers = {
        title: find_header(_start_of(sheet), columns)
        for title, sheet in sheets.items()
        if file.sheet or sheet.sheet_state == "visible"
    }
    # First by having an expected column, then by being a table at all and not a page of notes.
    fits = {title: (min(matches, 1), min(shape, 2)) for title, ((matches, shape), _) in headers.items()}
    best = [title for title in fits if fits[title] == max(fits.values())]
    if len(best) > 1 and any(fits[best[0]]):
        raise BadInput(
            f"{file} has tables on several sheets: {listed(map(quoted, best))}. "
            "Name one, with --sheet or with `sheet` under data_files."
        )
    return sheets[best[0]], headers[best[0]][1]


def _start_of(sheet: Any) -> list[Row]:
    rows = islice(sheet.iter_rows(values_only=True), ROWS_SEARCHED)
    return [(line, list(map(_text, values))) for line, values in enumerate(rows, start=1)]


def _rows(file: DataFile, sheet: Any, books: ExitStack) -> Iterator[Row]:
    results: Iterator[tuple[int, Any]] | None = None
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if line > _MOST_ROWS:
            raise BadInput(f"{file} has more than {_MOST_ROWS:,} rows. Save it as CSV.")
        if any(map(_may_be_formula, values)):
            # openpyxl gives formulas or their results. A script's "=1+1" has no result, and must not become empty.
            results = results or enumerate(_open(file, books, results=True)[sheet.title].iter_rows(), start=1)
            cells = next(cells for number, cells in results if number == line)
            values = [
                value if cell.value is None and cell.data_type == "n" else cell.value
                for value, cell in zip(values, cells, strict=False)
            ]
        texts = list(map(_text, values))
        if sum(map(len, texts)) > LONGEST_RECORD:
            raise BadInput(f"{file}, line {line}: longer than {LONGEST_RECORD:,} characters. Shorten it.")
        yield line, texts


def _may_be_formula(value: Any) -> bool:
    return value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return unescape(value)
    return getattr(value, "text", "") if hasattr(value, "ref") else cell_text(value)
