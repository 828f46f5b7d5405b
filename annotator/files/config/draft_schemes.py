"""Guess a task's schemes from a file with a row for each label."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from annotator.domain.errors import BadInput, quoted
from annotator.domain.task import ROW_NUMBER, DataFile
from annotator.domain.text import folded
from annotator.files.config.draft import Draft, DraftScheme, labels_among
from annotator.files.config.shape import MOST_LABELS
from annotator.files.formats.record import Columns, cell_text, means_nothing
from annotator.files.records import read_records
from annotator.files.writing import unguarded

# A field that tells the schemes' items apart has few values, each of them shared by many items.
_MOST_VALUES, _ITEMS_TO_A_VALUE = 20, 5


def with_schemes_of(labels_file: DataFile, items_file: DataFile, draft: Draft) -> Draft:
    names, given, labelled = _read(labels_file)
    field, values = _deciding_field(items_file, draft, labelled)
    schemes = []
    for key, name in names.items():
        labels = labels_among(given[key])
        if len(labels) < 2:
            raise BadInput(f"{labels_file}: {quoted(name)} has only one label. Write its scheme by hand.")
        only_for = {field: values[key]} if field else {}
        schemes.append(DraftScheme(name=name, question=name, labels=labels, pair=draft.pair(labels), only_for=only_for))
    # Where one scheme is asked of several values, such as aspects, its raters need to know which.
    shown = [field] if field in draft.hidden and any(len(each) > 1 for each in values.values()) else []
    hidden = [name for name in draft.hidden if name not in shown]
    return replace(draft, from_labels=schemes, fields=[*shown, *draft.fields], hidden=hidden, raters=[], annotator=None)


def _read(file: DataFile) -> tuple[dict[str, str], dict[str, Counter[str]], dict[str, set[str]]]:
    """By each scheme's folded name: its spelling, its labels, and the ids of its items."""
    names: dict[str, str] = {}
    given: dict[str, Counter[str]] = defaultdict(Counter)
    labelled: dict[str, set[str]] = defaultdict(set)
    columns = ("item_id", "scheme", "label")
    for line, row in read_records(file, Columns(columns)):
        item, scheme, label = (unguarded(cell_text(row[column])) for column in columns)
        if means_nothing(label):
            continue
        if not scheme:
            raise BadInput(f"{file}, line {line}: scheme is empty. Name the scheme that the label is of.")
        names.setdefault(key := folded(scheme), scheme)
        given[key][label] += 1
        labelled[key].add(item)
        if len(given[key]) > MOST_LABELS or len(names) > MOST_LABELS:
            raise BadInput(f"{file}, line {line}: there are more than {MOST_LABELS} schemes, or labels of one.")
    if not names:
        raise BadInput(f"{file} holds no labels. It needs a row for each, beneath item_id, scheme and label.")
    return names, given, labelled


def _deciding_field(
    file: DataFile, draft: Draft, labelled: Mapping[str, set[str]]
) -> tuple[str, dict[str, Sequence[str]]]:
    """A field whose every value is labelled on just one scheme, and each scheme's values. Or no field."""
    if len(labelled) < 2 or any(first & second for first, second in combinations(labelled.values(), 2)):
        return "", {}
    # By field and value, how many items each scheme has.
    found: dict[str, dict[str, Counter[str]]] = {name: defaultdict(Counter) for name in (*draft.hidden, *draft.fields)}
    for number, (_, row) in enumerate(read_records(file, Columns(optional=[draft.id_field, *found])), start=1):
        item = str(number) if draft.id_field == ROW_NUMBER else cell_text(row.get(draft.id_field))
        schemes = [key for key, items in labelled.items() if item in items]
        for name, by_value in list(found.items()):
            by_value[cell_text(row.get(name))].update(schemes)
            if len(by_value) > _MOST_VALUES:
                del found[name]
    for name, by_value in found.items():
        if "" not in by_value and all(
            len(each) == 1 and each.total() >= _ITEMS_TO_A_VALUE for each in by_value.values()
        ):
            values: dict[str, Sequence[str]] = {
                key: sorted(value for value in by_value if key in by_value[value]) for key in labelled
            }
            if all(values.values()):
                return name, values
    return "", {}
