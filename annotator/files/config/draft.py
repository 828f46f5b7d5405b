"""Guess a task from the columns of a data file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.domain.criterion import match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.item import paired_fields
from annotator.domain.task import ROW_NUMBER, DataFile
from annotator.files.formats.record import Columns, cell_text, column_form, means_nothing
from annotator.files.records import read_records
from annotator.files.survey import Column, Survey, survey

_IDS = ("id", "item id", "instance id", "uid", "uuid", "key")
# Columns that would give the answer away, or sway whoever reads them.
_TELLING = re.compile(r"\b(label|gold|expected|outcome|rewards?|score|rating|verdict|judge|rationale|notes?|model)\b")
_RATINGS = re.compile(r"\b(label|gold|rating|rater|annotator|coder|human|grade)\d*\b")
_NO_RATINGS = re.compile(
    r"\b(model|lang|language|source|system|judge|category|final|consensus|majority|expected|predicted)\b"
)
_MOST_FIELDS = 6
_MOST_LABELS = 12
_LONGEST_LABEL = 30


@dataclass(frozen=True, kw_only=True)
class Draft:
    title: str
    id_field: str
    fields: Sequence[str]
    hidden: Sequence[str]
    raters: Sequence[str]  # columns that already hold someone's labels
    question: str
    labels: Sequence[str]

    @property
    def pair(self) -> dict[str, str]:
        found = paired_fields(self.fields)
        return {"A": found[0], "B": found[1]} if found and {"A", "B"} <= set(self.labels) else {}

    @property
    def is_scale(self) -> bool:
        return len(self.labels) > 2 and list(self.labels) == [str(point + 1) for point in range(len(self.labels))]

    @property
    def scheme(self) -> str:
        return "preference" if self.pair else "quality"


def draft_task(file: DataFile) -> tuple[Survey, Draft]:
    found = survey(file, Columns(optional=_IDS[:2]))
    if not found.rows:
        raise BadInput(f"{file} holds no items. It needs a header, and a row beneath it for each item.")
    id_field = _id_field(found)
    others = {name: column for name, column in found.columns.items() if name != id_field and column.filled}
    if not others:
        raise BadInput(f"{file} has no column with anything to label. Add one.")
    raters, labels = _ratings(others)
    prose = [name for name, column in others.items() if name not in raters and _is_prose(column)]
    fields = [name for name in prose if not _TELLING.search(column_form(name))][:_MOST_FIELDS]
    fields = fields or [max(others, key=lambda name: others[name].usual_length)]
    is_pair = paired_fields(fields) is not None
    return found, Draft(
        title=file.path.stem.replace("_", " ").strip().capitalize() or "Task",
        id_field=id_field,
        fields=fields,
        hidden=[name for name in found.columns if name not in (id_field, *fields)],
        raters=[name for name in raters if name not in fields],
        question="Which is better?" if is_pair else "How good is it?",
        labels=labels or (["A", "B", "tie"] if is_pair else ["good", "bad"]),
    )


def amend(
    found: Survey, draft: Draft, *, id_field: str = "", fields: Sequence[str] = (), labels: str = "", **texts: str
) -> Draft:
    """The draft with what the user has said laid over it."""
    if unknown := [name for name in (id_field, *fields) if name not in ("", ROW_NUMBER, *found.columns)]:
        raise BadInput(f"There is no column {quoted(unknown[0])}. There are: {listed(map(quoted, found.columns))}.")
    id_field, fields = id_field or draft.id_field, fields or draft.fields
    given = list(dict.fromkeys(filter(None, map(str.strip, labels.split(",")))))
    if labels and len(given) < 2:
        raise BadInput("Give at least two labels, with commas between them.")
    return replace(
        draft,
        id_field=id_field,
        fields=fields,
        hidden=[name for name in found.columns if name not in (id_field, *fields)],
        labels=given or draft.labels,
        title=texts.get("title", "").strip() or draft.title,
        question=texts.get("question", "").strip() or draft.question,
    )


def check_labels(draft: Draft, file: DataFile) -> None:
    """Before the task is made, so that a wrong cell does not leave one without its labels."""
    for line, values in read_records(file, Columns(optional=draft.raters)) if draft.raters else ():
        for name in draft.raters:
            text = cell_text(values.get(name))
            if not means_nothing(text) and not match_label(text, tuple(draft.labels)):
                raise BadInput(
                    f"{file}, line {line}, column {quoted(name)}: {quoted(text)} is not one of the labels "
                    f"({listed(draft.labels)}). Add it to them, or correct the file."
                )


def _id_field(found: Survey) -> str:
    unique = [name for name, column in found.columns.items() if len(column.values) == found.rows]
    # A column called id is meant as one. If it repeats itself, the user is told so.
    named = [name for form in _IDS for name in found.columns if column_form(name) == form]
    likely = [name for name in unique if column_form(name).endswith((" id", " key"))]
    first = [name for name in unique[:1] if name == next(iter(found.columns)) and not _is_prose(found.columns[name])]
    return next(iter([*named, *likely, *(first if len(found.columns) > 1 else ())]), ROW_NUMBER)


def _is_prose(column: Column) -> bool:
    varied = len(column.values) > min(_MOST_LABELS, column.filled / 2)
    return column.usual_length > _LONGEST_LABEL or (
        varied and any(" " in text or not text.isascii() for text in column.values)
    )


def _ratings(columns: dict[str, Column]) -> tuple[list[str], list[str]]:
    """The columns that look like people's labels, and those labels."""
    spellings = {
        name: _spellings(column.values)
        for name, column in columns.items()
        if len(column.values) <= 3 * _MOST_LABELS
        and max(map(len, column.values)) <= _LONGEST_LABEL
        and not _NO_RATINGS.search(column_form(name))
    }
    spellings = {name: labels for name, labels in spellings.items() if labels}
    groups = [
        [other for other, theirs in spellings.items() if 2 * len(_shared(own, theirs)) >= len(theirs)]
        for own in spellings.values()
    ]
    likely = [group for group in groups if len(group) > 1 or _RATINGS.search(column_form(group[0]))]
    raters = max(likely, key=len, default=[])
    labels = _spellings(sum((columns[name].values for name in raters), Counter()))
    if labels and all(match_label(label, tuple(map(str, range(1, 11)))) for label in labels):
        top = max(int(float(label.replace(",", "."))) for label in labels)
        labels = [str(point + 1) for point in range(top if top == 2 else max(top, 5))]
    return (raters, labels) if 2 <= len(labels) <= _MOST_LABELS else ([], [])


def _spellings(values: Counter[str]) -> list[str]:
    """The commonest spelling of each label."""
    labels: list[str] = []
    for text, _ in values.most_common():
        if not means_nothing(text) and not match_label(text, tuple(labels)):
            labels.append(text)
    return sorted(labels, key=str.casefold)


def _shared(own: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [label for label in theirs if match_label(label, tuple(own))]
