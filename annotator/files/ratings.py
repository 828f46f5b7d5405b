"""Read labels and verdicts from files."""

import json
import math
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_args

from annotator.domain.criterion import Criterion, match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.person import clean_name
from annotator.domain.rating import Basis, Order, Verdict
from annotator.domain.task import DataFile, Task
from annotator.domain.text import storable
from annotator.files.formats.record import Columns, cell_text, means_nothing
from annotator.files.layout import RATER_COLUMN, Kind, Layout
from annotator.files.records import read_records
from annotator.files.writing import unguarded

_Cells = dict[str, str]
_BASES, _ORDERS = get_args(Basis), get_args(Order)
_REMEMBERED = 10_000


class Answer(NamedTuple):
    label: str
    basis: Basis
    comment: str = ""


class RatingRow(NamedTuple):
    line: int
    item_key: str
    criterion: str
    rater: str
    rating: Answer | Verdict


def read_ratings(task: Task, kind: Kind, file: DataFile, layout: Layout, only: Collection[str]) -> Iterator[RatingRow]:
    by_role = layout.by_role
    key_column = [by_role["item_id"]] if "item_id" in by_role else []
    columns = Columns(key_column, [*by_role.values(), *(column.name for column in layout.labels)])
    # The same few schemes, names and labels come again and again.
    criterion_of = lru_cache(_REMEMBERED)(partial(_criterion, task, only))
    name_of = lru_cache(_REMEMBERED)(clean_name if kind == "labels" else _judge_name)
    label_of = lru_cache(_REMEMBERED)(lambda scheme, text: _label(task.criterion(scheme), text, kind))
    text_of: Callable[[Any], str] = _spreadsheet_text if file.suffix in (".csv", ".tsv") else _text
    empty_is_failure = kind == "verdicts" and not layout.is_wide
    for number, (line, values) in enumerate(read_records(file, columns), start=1):
        cells = {role: text_of(values[name]) for role, name in by_role.items() if name in values}
        for column in layout.labels:
            text = text_of(values.get(column.name))
            if not text and not empty_is_failure:
                continue
            try:
                criterion = criterion_of(column.scheme or cells.get("scheme", ""))
                if criterion and ((label := label_of(criterion.name, text)) or empty_is_failure):
                    yield RatingRow(
                        line,
                        cells["item_id"] if key_column else str(number),
                        criterion.name,
                        name_of(column.rater or cells.get(RATER_COLUMN[kind], "")),
                        _answer(label, cells) if label and kind == "labels" else _verdict(criterion, label, cells),
                    )
            except BadInput as error:
                where = f", column {quoted(column.name)}" if layout.is_wide else ""
                raise BadInput(f"{file}, line {line}{where}: {error}") from error


def _text(value: Any) -> str:
    return storable(cell_text(value))


def _spreadsheet_text(value: str | None) -> str:
    return unguarded(value.strip()) if value else ""


def _criterion(task: Task, only: Collection[str], text: str) -> Criterion | None:
    names = tuple(criterion.name for criterion in task.criteria)
    name = match_label(text, names)
    if only and name not in only:
        return None
    if name is None:
        raise BadInput(
            f"the task has no scheme {quoted(text)}. It has {listed(names)}. "
            "Correct the name, or pick the schemes to import with --scheme."
        )
    return task.criterion(name)


def _label(criterion: Criterion, text: str, kind: Kind) -> str | None:
    # Where N/A is one of the labels, NA could be that or nothing.
    if not text or (means_nothing(text) and not any(map(means_nothing, criterion.answers))):
        return None
    return criterion.read_label(text, by_person=kind == "labels")


def _judge_name(text: str) -> str:
    if not text:
        raise BadInput("judge is empty. Name the judge that gave the verdict.")
    return text


def _answer(label: str, cells: _Cells) -> Answer:
    return Answer(label, _one_of(cells, "basis", _BASES), cells.get("comment", ""))


def _verdict(criterion: Criterion, label: str | None, cells: _Cells) -> Verdict:
    return Verdict(
        label=label,
        error=None if label else cells.get("error") or "The judge gave no label.",
        raw=cells.get("raw") or None,
        confidence=_share(cells.get("confidence", ""), "confidence"),
        reasoning=cells.get("reasoning", ""),
        probabilities=_probabilities(criterion, cells.get("probabilities", "")),
        score=_number(cells.get("score", ""), "score"),
        order=_one_of(cells, "order", _ORDERS),
    )


def _one_of(cells: _Cells, column: str, allowed: tuple[str, ...]) -> Any:
    """The column's value; the first allowed one where it is empty."""
    value = match_label(cells.get(column) or allowed[0], allowed)
    if value is None:
        raise BadInput(f"{column} is {quoted(cells[column])}. Change it to one of: {listed(allowed)}.")
    return value


def _number(text: str, column: str) -> float | None:
    if means_nothing(text):
        return None
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"{column} is {quoted(text)}. Write a number, or leave it empty.")
    return number / 100 if text.endswith("%") else number


def _share(text: str, column: str) -> float | None:
    number = _number(text, column)
    if number is not None and not 0 <= number <= 1:
        raise BadInput(f"{column} is {quoted(text)}. Write a number from 0 to 1, or a percentage with %.")
    return number


def _probabilities(criterion: Criterion, text: str) -> dict[str, float] | None:
    if means_nothing(text):
        return None
    try:
        pairs = json.loads(text).items()
    except (ValueError, AttributeError, RecursionError) as error:
        raise BadInput(
            f'probabilities is {quoted(text)}. Write JSON such as {{"{criterion.labels[0]}": 0.9}}.'
        ) from error
    return {
        criterion.read_label(label, by_person=False): _share(str(share), "a probability") or 0.0
        for label, share in pairs
    }
