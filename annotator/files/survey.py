"""Look through a file whose columns are not known yet."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile
from annotator.domain.text import storable
from annotator.files.formats.record import MOST_COLUMNS, Columns, cell_text
from annotator.files.records import read_records

FIRST_ROWS = 2_000
_LONGEST_VALUE = 500
_EXAMPLES = 3
_ROWS_KEPT, _LONGEST_LABEL = 300, 50


@dataclass
class Column:
    filled: int = 0
    characters: int = 0
    # The first values met, as many as there are first rows.
    values: Counter[str] = field(default_factory=Counter)

    @property
    def usual_length(self) -> float:
        return self.characters / (self.filled or 1)

    @property
    def examples(self) -> list[str]:
        return list(islice(self.values, _EXAMPLES))


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: dict[str, Column]
    first_rows: list[dict[str, str]]  # with long cells cut


def survey(file: DataFile, hints: Columns, *, whole: bool = False) -> Survey:
    columns: dict[str, Column] = defaultdict(Column)
    rows, first_rows = 0, []
    for _, values in islice(read_records(file, hints), None if whole else FIRST_ROWS):
        rows += 1
        if rows <= _ROWS_KEPT:
            first_rows.append({name: cell_text(value)[:_LONGEST_LABEL] for name, value in values.items()})
        for name, value in values.items():
            column, text = columns[name], cell_text(value)
            if text:
                column.filled += 1
                column.characters += len(text)
                if len(column.values) < FIRST_ROWS:
                    column.values[storable(text[:_LONGEST_VALUE])] += 1
        if len(columns) > MOST_COLUMNS:
            raise BadInput(f"{file}: there are more than {MOST_COLUMNS:,} columns. Leave some out.")
    return Survey(rows, dict(columns), first_rows)
