"""A record of a data file, and the columns that it is expected to have."""

import json
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.text import folded

LONGEST_RECORD = 10_000_000  # characters
MOST_COLUMNS = 2_000
# The name of a column that has values and no heading, by its number.
UNNAMED = "column {}"


class Record(NamedTuple):
    line: int
    values: dict[str, Any]


class Columns:
    """Found whatever their letter case and spacing. With none required, any of the optional ones marks the header."""

    def __init__(self, required: Sequence[str] = (), optional: Sequence[str] = ()) -> None:
        self.required = required
        self._known = {*required, *optional}
        self._by_form = {column_form(name): name for name in (*reversed(optional), *required)}

    def rename(self, names: Sequence[str]) -> list[str]:
        """Spell expected columns as expected, unless the file also has them spelt exactly."""
        renamed = [name if name in self._known else self._by_form.get(column_form(name), name) for name in names]
        return [old if new in names else new for old, new in zip(names, renamed, strict=True)]

    def missing(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.required if name not in names]

    def matches(self, names: Sequence[str]) -> int:
        """How many expected columns are among these, or 0 where a required one is not."""
        renamed = self.rename(names)
        return 0 if self.missing(renamed) else len(self._known.intersection(renamed))

    def checked(self, names: Sequence[str], where: str) -> list[str]:
        if len(names) > MOST_COLUMNS:
            raise BadInput(f"{where}: there are more than {MOST_COLUMNS:,} columns. Leave some out.")
        renamed = self.rename(names)
        if repeated := [name for name in renamed if name and renamed.count(name) > 1]:
            raise BadInput(f"{where}: the column {quoted(repeated[0])} stands twice. Rename one.")
        if missing := self.missing(renamed):
            raise BadInput(
                f"{where}: there is no column {listed(map(quoted, missing))}. "
                f"It has {listed(quoted(name, 40) for name in names if name) or 'none'}. Rename the column, or add it."
            )
        return renamed


def column_form(name: str) -> str:
    return folded(name.replace("_", " ").replace("-", " "))


def means_nothing(text: str) -> bool:
    """How R, pandas, SQL and spreadsheets write an empty cell."""
    return text.lower() in ("", "na", "n/a", "#n/a", "nan", "null")


def cell_text(value: Any) -> str:
    """A value as it would stand in a spreadsheet's cell."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    if isinstance(value, date | time | timedelta | Decimal):
        return str(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
