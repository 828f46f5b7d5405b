"""Read labels and verdicts from files."""

import json
import math
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args

from annotator.domain.criterion import Criterion, match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.person import clean_name
from annotator.domain.rating import Basis, Order, Verdict
from annotator.domain.task import DataFile, Task
from annotator.domain.text import storable
from annotator.files.records import Columns, cell_text, read_records

_Row = TypeVar("_Row")
_Cells = dict[str, str]


class LabelRow(NamedTuple):
    line: int
    item_key: str
    criterion: str
    rater: str
    label: str
    basis: Basis


class VerdictRow(NamedTuple):
    line: int
    item_key: str
    criterion: str
    rater: str
    verdict: Verdict


def read_labels(task: Task, file: DataFile, only: Collection[str] = ()) -> Iterator[LabelRow]:
    def row(line: int, criterion: Criterion, cells: _Cells) -> LabelRow | None:
        if not cells["label"]:
            return None
        label = _label(criterion, cells["label"], by_person=True)
        basis = _one_of(cells, "basis", get_args(Basis))
        return LabelRow(line, cells["item_id"], criterion.name, clean_name(cells["annotator"]), label, basis)

    return _rows(task, file, only, Columns(["item_id", "annotator", "scheme", "label"], ["basis"]), row)


def read_verdicts(task: Task, file: DataFile, only: Collection[str] = ()) -> Iterator[VerdictRow]:
    def row(line: int, criterion: Criterion, cells: _Cells) -> VerdictRow:
        if not cells["judge"]:
            raise BadInput("judge is empty. Name the judge that gave the verdict.")
        label = _label(criterion, cells["label"], by_person=False) if cells["label"] else None
        verdict = Verdict(
            label=label,
            error=None if label else cells.get("error") or "The judge gave no label.",
            raw=cells.get("raw") or None,
            confidence=_share(cells.get("confidence", ""), "confidence"),
            reasoning=cells.get("reasoning", ""),
            probabilities=_probabilities(criterion, cells.get("probabilities", "")),
            score=_number(cells.get("score", ""), "score"),
            order=_one_of(cells, "order", get_args(Order)),
        )
        return VerdictRow(line, cells["item_id"], criterion.name, cells["judge"], verdict)

    optional = ["confidence", "reasoning", "probabilities", "score", "order", "error", "raw"]
    return _rows(task, file, only, Columns(["item_id", "judge", "scheme", "label"], optional), row)


def _rows(
    task: Task,
    file: DataFile,
    only: Collection[str],
    columns: Columns,
    row: Callable[[int, Criterion, _Cells], _Row | None],
) -> Iterator[_Row]:
    names = tuple(criterion.name for criterion in task.criteria)
    for line, values in read_records(file.path, columns, file.encoding):
        cells = {column: storable(cell_text(value)) for column, value in values.items()}
        name = match_label(cells["scheme"], names)
        if only and name not in only:
            continue
        try:
            if name is None:
                raise BadInput(
                    f"the task has no scheme {quoted(cells['scheme'])}. It has {listed(names)}. "
                    "Correct the name, or pick the schemes to import with --scheme."
                )
            found = row(line, task.criterion(name), cells)
        except BadInput as error:
            raise _at(file.path, line, error) from error
        if found is not None:
            yield found


def _at(path: Path, line: int, error: BadInput) -> BadInput:
    return BadInput(f"{path}, line {line}: {error}")


def _label(criterion: Criterion, text: str, *, by_person: bool) -> str:
    # Spreadsheet exports put an apostrophe before a label such as "+".
    unguarded = text if text in criterion.answers else text.removeprefix("'")
    return criterion.read_label(unguarded, by_person=by_person)


def _one_of(cells: _Cells, column: str, allowed: tuple[str, ...]) -> Any:
    """The column's value; the first allowed one where it is empty."""
    value = match_label(cells.get(column) or allowed[0], allowed)
    if value is None:
        raise BadInput(f"{column} is {quoted(cells[column])}. Change it to one of: {listed(allowed)}.")
    return value


def _number(text: str, column: str) -> float | None:
    if not text:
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
    if not text:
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
