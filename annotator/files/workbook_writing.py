"""Write rows as an xlsx workbook."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from annotator.domain.errors import BadInput, quoted
from annotator.domain.item import as_text

# Excel's own limits. Past them it would cut the data.
_MOST_ROWS = (1 << 20) - 1
_LONGEST_CELL = 32_767
_EXACT_NUMBERS = 10**15
_REMEDY = "Export as JSON Lines or CSV."
# What XML cannot hold or would change, and text that looks like the workbook's way of spelling those.
_UNSPELLABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")


def write_workbook(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """Built whole in a temporary file, so that a refusal comes before the first byte."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Data")
    sheet.freeze_panes = "A2"
    content = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        sheet.append([_cell(sheet, "", column) for column in columns])
        for number, row in enumerate(rows, start=1):
            if number > _MOST_ROWS:
                raise BadInput(f"A workbook holds at most {_MOST_ROWS:,} rows. {_REMEDY}")
            sheet.append([_cell(sheet, column, row.get(column)) for column in columns])
    finally:
        # Saving is also what removes openpyxl's own temporary file.
        book.save(content)
    return _pieces(content)


def _pieces(content: IO[bytes]) -> Iterator[bytes]:
    with content:
        content.seek(0)
        yield from iter(lambda: content.read(1 << 16), b"")


def _cell(sheet: Any, column: str, value: Any) -> Any:
    if value is None or (isinstance(value, int | float) and abs(value) < _EXACT_NUMBERS):
        return value
    text = as_text(value, indent=None)
    if column == "label" and _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    text = _UNSPELLABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _LONGEST_CELL:
        raise BadInput(f"A text in {quoted(column)} is longer than a cell's {_LONGEST_CELL:,} characters. {_REMEDY}")
    if not text.startswith(("=", "#")):
        return text or None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # text, and no formula or error
    return cell
