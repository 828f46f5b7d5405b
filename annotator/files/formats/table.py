"""Find the header of a table, and turn the rows beneath it into records."""

from collections.abc import Iterator, Sequence

from annotator.domain.errors import BadInput
from annotator.files.formats.record import UNNAMED, Columns, Record

ROWS_SEARCHED = 30
_LONGEST_HEADING = 200
# A row's line, and its cells.
Row = tuple[int, list[str]]


def find_header(rows: Sequence[Row], columns: Columns) -> tuple[tuple[int, int], int]:
    """How well the likeliest header fits, to compare delimiters or sheets by, and its line."""
    filled = [(line, [cell.strip() for cell in cells], _filled(cells)) for line, cells in rows if _filled(cells)]
    if not filled:
        return (0, 0), 0
    counts = sorted(count for *_, count in filled)
    usual = counts[len(counts) // 2]
    # A title has fewer cells than the rows have, and so may a header above an unnamed first column.
    line, header, count = next(
        (line, cells, count) for line, cells, count in filled if count + (count > 1 and not cells[0]) >= usual
    )
    above = [row for row in filled if row[0] < line and row[2] > 1]
    if above and _looks_like_data(header, [cells for other_line, cells, _ in filled if other_line > line]):
        # Then some columns have no heading.
        line, header, count = above[-1]
    for other_line, cells, other_count in filled:
        # Beneath the likeliest row, a lone "id" or "label" is more often a value than a header.
        lead = 0 if other_line < line or columns.required else 1
        if columns.matches(cells) > columns.matches(header) + lead:
            line, header, count = other_line, cells, other_count
    beneath = [cells for other_line, cells, _ in filled if other_line > line]
    fitting = sum(len(cells) == len(header) for cells in beneath) - sum(len(cells) > len(header) for cells in beneath)
    return (columns.matches(header), len(rows) + fitting + count if count > 1 else 1), line


def table_records(name: str, rows: Iterator[Row], columns: Columns) -> Iterator[Record]:
    """`rows` starts at the header."""
    line, first = next(rows, (0, []))
    if not _filled(first):
        raise BadInput(f"{name} is empty. It needs a header, and a row beneath it for each record.")
    header = columns.checked([cell.strip() for cell in first], f"{name}, line {line}")
    width, all_named = len(header), all(header)
    for line, cells in rows:
        if cells != first and any(map(str.strip, cells)):
            values = dict(zip(header, cells + [""] * (width - len(cells)), strict=False))
            if not all_named or len(cells) > width:
                values.pop("", None)
                for index, cell in enumerate(cells):
                    if cell.strip() and not (index < width and header[index]):
                        values.setdefault(UNNAMED.format(index + 1), cell)
            yield Record(line, values)


def _looks_like_data(cells: Sequence[str], beneath: Sequence[Sequence[str]]) -> bool:
    """A heading is short, and does not come again in its column."""
    return (
        any(
            cell
            and (
                len(cell) > _LONGEST_HEADING
                or any(row[index : index + 1] == [cell] and row != cells for row in beneath)
            )
            for index, cell in enumerate(cells)
        )
        or cells[0].isdigit()
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))
