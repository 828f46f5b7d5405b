"""Guess a task from the columns of a data file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from annotator.domain.criterion import match_label
from annotator.domain.errors import BadInput, listed, quoted
from annotator.domain.item import paired_fields
from annotator.domain.task import ROW_NUMBER, DataFile
from annotator.files.formats.record import Columns, column_form, means_nothing
from annotator.files.layout import ANNOTATOR_HEADINGS
from annotator.files.rater_columns import could_be_a_rater, has_word, likeliest_raters
from annotator.files.survey import Column, Survey, survey

_IDS = ("id", "item id", "instance id", "uid", "uuid", "key")
# Columns that would give the answer away, or sway whoever reads them.
_TELLING = (
    "label|gold|expected|outcome|rewards?|score|rating|verdict|judge|rationale|reasoning|explanation|notes?|comments?"
    "|remarks?|model"
)
_ALWAYS_SHOWN = ("text", "question", "answer", "prompt", "response", "input", "output", "reply", "context")
_RATINGS = "label|gold|rating|rater|annotator|coder|human|grade"
_MOST_FIELDS = 6
_MOST_LABELS = 12
_LONGEST_LABEL = 30


@dataclass(frozen=True, kw_only=True)
class DraftScheme:
    name: str
    question: str
    labels: Sequence[str]
    pair: Mapping[str, str] = field(default_factory=dict)
    only_for: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def is_scale(self) -> bool:
        first = int(self.labels[0] == "1")
        return len(self.labels) > 2 and list(self.labels) == [str(first + step) for step in range(len(self.labels))]


@dataclass(frozen=True, kw_only=True)
class Draft:
    title: str
    id_field: str
    fields: Sequence[str]
    hidden: Sequence[str]
    raters: Sequence[str]  # columns that already hold someone's labels
    annotator: str | None  # the column that says whose, in a file with a row for each label
    question: str
    labels: Sequence[str]
    from_labels: Sequence[DraftScheme] = ()  # the schemes of a file of labels, in place of the question

    @property
    def schemes(self) -> Sequence[DraftScheme]:
        pair = self.pair(self.labels)
        name = "preference" if pair else "quality"
        return self.from_labels or [DraftScheme(name=name, question=self.question, labels=self.labels, pair=pair)]

    def pair(self, labels: Sequence[str]) -> dict[str, str]:
        found = paired_fields(self.fields)
        return {"A": found[0], "B": found[1]} if found and {"A", "B"} <= set(labels) else {}

    @property
    def label_roles(self) -> dict[str, str]:
        """For an import of the file's own labels."""
        if self.annotator:
            return {self.annotator: "annotator", **dict.fromkeys(self.raters, "label")}
        return dict.fromkeys(self.raters, "rater")


def draft_task(file: DataFile) -> tuple[Survey, Draft]:
    found = survey(file, Columns(optional=_IDS[:2]))
    if not found.rows:
        raise BadInput(f"{file} holds no items. It needs a header, and a row beneath it for each item.")
    id_field = _id_field(found)
    others = {name: column for name, column in found.columns.items() if name != id_field and column.filled}
    if not others:
        raise BadInput(f"{file} has no column with anything to label. Add one.")
    annotator = next((name for name in others if _names_people(name, others)), None)
    others.pop(annotator or "", None)
    raters, labels = _ratings(others)
    prose = [
        name
        for name, column in others.items()
        if name not in raters and (_is_prose(column) or column_form(name) in _ALWAYS_SHOWN)
    ]
    fields = [name for name in prose if not has_word(name, _TELLING)][:_MOST_FIELDS]
    fields = fields or [max(others, key=lambda name: others[name].usual_length)]
    is_pair = paired_fields(fields) is not None
    return found, Draft(
        title=file.path.stem.replace("_", " ").strip().capitalize() or "Task",
        id_field=id_field,
        fields=fields,
        hidden=[name for name in found.columns if name not in (id_field, *fields)],
        raters=[name for name in raters if name not in fields],
        annotator=annotator,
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


def _id_field(found: Survey) -> str:
    unique = [name for name, column in found.columns.items() if len(column.values) == found.rows]
    named_ids = [name for name in found.columns if column_form(name) in _IDS]
    # A column called id is meant as one. If it repeats itself, the user is told so.
    named = sorted(named_ids, key=lambda name: _IDS.index(column_form(name)))
    likely = [name for name in unique if column_form(name).endswith((" id", " key"))]
    first = [name for name in unique[:1] if name == next(iter(found.columns)) and not _is_prose(found.columns[name])]
    return next(iter([*named, *likely, *(first if len(found.columns) > 1 else ())]), ROW_NUMBER)


def _names_people(name: str, columns: Mapping[str, Column]) -> bool:
    has_labels = any(column_form(other) in ("label", "rating") for other in columns)
    return has_labels and len(columns) > 2 and column_form(name) in map(column_form, ANNOTATOR_HEADINGS)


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
        and column_form(name) not in _ALWAYS_SHOWN
        and (could_be_a_rater(name, is_person=True) or column_form(name) == "gold")
    }
    spellings = {name: labels for name, labels in spellings.items() if labels}
    groups = [
        [other for other, theirs in spellings.items() if 2 * len(_shared(own, theirs)) >= len(theirs)]
        for own in spellings.values()
    ]
    likely = [group for group in groups if len(group) > 1 or has_word(group[0], _RATINGS)]
    raters = max(likely, key=len, default=[])
    raters = likeliest_raters(raters, (), are_people=True)
    labels = labels_among(sum((columns[name].values for name in raters), Counter()))
    return (raters, labels) if 2 <= len(labels) <= _MOST_LABELS else ([], [])


def labels_among(values: Counter[str]) -> list[str]:
    """Small whole numbers are taken for a scale, with the points that nobody has used."""
    labels = _spellings(values)
    points = [match_label(label, tuple(map(str, range(11)))) for label in labels]
    if not (points and all(points)):
        return labels
    low, top = min(1, *map(int, filter(None, points))), max(map(int, filter(None, points)))
    return [str(point) for point in range(low, (top if top - low == 1 else max(top, 5)) + 1)]


def _spellings(values: Counter[str]) -> list[str]:
    """The commonest spelling of each label."""
    labels: list[str] = []
    for text, _ in values.most_common():
        if not means_nothing(text) and not match_label(text, tuple(labels)):
            labels.append(text)
    return sorted(labels, key=str.casefold)


def _shared(own: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [label for label in theirs if match_label(label, tuple(own))]
