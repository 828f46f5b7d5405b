"""Turn a config's annotation schemes into criteria."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotator.domain.criterion import Criterion, Option
from annotator.domain.errors import BadInput, did_you_mean, listed, quoted
from annotator.domain.shortcuts import assign_keys
from annotator.domain.task import DataFile
from annotator.files.config.document import Document, KeyPath
from annotator.files.config.shape import LabelEntry, Scheme
from annotator.files.text_file import open_text

_KINDS = ("radio", "select", "likert")
_KEY = "annotation_schemes"


def set_aside_unsupported(document: Document, warnings: list[str]) -> None:
    """A Potato task with other kinds of scheme runs without them. A misspelt kind, or no other scheme, is an error."""
    schemes = document.values.get(_KEY)
    if not isinstance(schemes, list):
        return
    kinds = [str(scheme.get("annotation_type") or "").lower() if isinstance(scheme, dict) else "" for scheme in schemes]
    for index, kind in enumerate(kinds if set(kinds) & set(_KINDS) else ()):
        if kind and not did_you_mean(kind, _KINDS):
            text = f"{quoted(kind)} is not supported, so the scheme {quoted(schemes[index].get('name'))} is not asked."
            warnings.append(document.message((_KEY, index, "annotation_type"), text))
            schemes[index] = None


def read_criteria(
    document: Document, schemes: Sequence[Scheme | None], folder: Path, fields: Sequence[str]
) -> tuple[Criterion, ...]:
    # Where some schemes are marked as required, the others are optional.
    by_default = not any(scheme.label_requirement.required for scheme in schemes if scheme)
    criteria: dict[str, Criterion] = {}
    for index, scheme in enumerate(schemes):
        if scheme is None:
            continue
        if scheme.name in criteria:
            raise document.error((_KEY, index, "name"), f"{quoted(scheme.name)} names two schemes. Rename one.")
        criterion = _criterion(document, (_KEY, index), scheme, folder, fields)
        required = scheme.label_requirement.required
        criteria[scheme.name] = replace(criterion, required=by_default if required is None else required)
    mnemonic = any(scheme.keybinding_strategy == "mnemonic" for scheme in schemes if scheme)
    try:
        return assign_keys(list(criteria.values()), mnemonic=mnemonic)
    except BadInput as error:
        raise document.error((_KEY,), str(error)) from error


def _criterion(document: Document, key: KeyPath, scheme: Scheme, folder: Path, fields: Sequence[str]) -> Criterion:
    kind: Any = scheme.annotation_type.lower()
    if kind not in _KINDS:
        raise document.error(
            (*key, "annotation_type"),
            f"{quoted(kind)} is not supported.{did_you_mean(kind, _KINDS)} Use one of: {listed(_KINDS)}.",
        )
    options = [_option(entry, folder) for entry in scheme.labels]
    if kind == "likert" and not options:
        if scheme.size is None:
            raise document.error((*key, "size"), "a likert needs its number of points, such as `size: 5`.")
        ends = {1: scheme.min_label, scheme.size: scheme.max_label}
        options = [
            Option(label=str(point), shown=str(point), hint=ends.get(point, "")) for point in range(1, scheme.size + 1)
        ]
    escape = Option(label="bad_text", shown=scheme.bad_text_label.label_content) if scheme.bad_text_label else None
    criterion = Criterion(
        name=scheme.name,
        question=scheme.description.strip(),
        kind=kind,
        options=tuple(options),
        ordered=kind == "likert" if scheme.ordered is None else scheme.ordered,
        escape=escape,
        pair=tuple(scheme.pair.items()),
        only_for=tuple((field, tuple(values)) for field, values in scheme.only_for.items()),
    )
    if len(options) < 2:
        raise document.error((*key, "labels"), "give at least two, such as `labels: [good, bad]`.")
    if repeated := [label for label in criterion.answers if criterion.answers.count(label) > 1]:
        raise document.error((*key, "labels"), f"{quoted(repeated[0])} stands twice. Keep one.")
    paired = {field for label, field in criterion.pair if label in criterion.labels and field in fields}
    if scheme.pair and not len(paired) == len(scheme.pair) == 2:
        raise document.error(
            (*key, "pair"),
            f"map two of the labels ({listed(criterion.labels)}) to two of the fields shown ({listed(fields)}).",
        )
    return criterion


def _option(entry: LabelEntry, folder: Path) -> Option:
    hint = entry.tooltip
    if entry.tooltip_file:
        with open_text(DataFile(path=folder / entry.tooltip_file)) as file:
            hint = file.read()
    return Option(
        label=entry.name,
        shown=entry.displayed_label or entry.name,
        hint=hint.strip(),
        key=entry.key_value.strip().lower(),
    )
