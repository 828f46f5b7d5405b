"""Export a task's gold, labels, verdicts or items."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlite_utils import Database

from annotator.actions.project import OpenTask
from annotator.actions.report import versions_called
from annotator.domain.errors import BadInput, NotFound, listed, quoted
from annotator.domain.gold import standing_labels
from annotator.domain.version import Version
from annotator.files.writing import Sheet, check_format, write_sheet
from annotator.store import exports, gold, items, labels, versions

KINDS = ("gold", "labels", "verdicts", "items")
_GOLD_COLUMNS = ["item_id", "scheme", "label", "basis", "votes", "n_votes", "agreement"]
_LABEL_COLUMNS = ["item_id", "annotator", "scheme", "label", "basis", "picked", "comment", "created_at"]
_VERDICT_VALUES = ["label", "confidence", "reasoning", "probabilities", "score", "order", "error", "raw"]
_ROWS_AT_ONCE = 500


def export(task: OpenTask, kind: str, file_format: str, version: str | None = None) -> Iterator[bytes]:
    """Checks the request at once, and reads the rows as they are asked for."""
    if kind not in KINDS:
        raise NotFound(f"There is no export {quoted(kind)}. Use one of: {listed(KINDS)}.")
    check_format(file_format)
    picked = versions_called(task, version) if version else {}
    if version and kind != "verdicts":
        raise BadInput(f"Only verdicts have a version. Export {kind} without one.")
    return task.store.stream(lambda db: write_sheet(_sheet(db, task, kind, list(picked.values())), file_format))


def _sheet(db: Database, task: OpenTask, kind: str, picked: list[Version]) -> Sheet:
    if kind == "labels":
        return Sheet(_LABEL_COLUMNS, exports.standing_labels(db, task.id))
    if kind == "verdicts":
        return _verdicts(db, task, picked)
    id_field = task.config.id_field
    names = [name for name in items.field_names(db, task.id) if name != id_field]
    if kind == "items":
        return Sheet([id_field, *names], ({**item.fields, id_field: item.key} for item in items.all_items(db, task.id)))
    columns = _beside_gold(names)
    return Sheet([*_GOLD_COLUMNS, *columns.values()], _gold_rows(db, task, columns))


def _beside_gold(names: list[str]) -> dict[str, str]:
    """Each field's column. One that is called `label`, say, must not take the place of the gold label."""
    columns: dict[str, str] = {}
    for name in names:
        column = name
        while column in _GOLD_COLUMNS or column in columns.values() or (column != name and column in names):
            column = f"field_{column}"
        columns[name] = column
    return columns


def _gold_rows(db: Database, task: OpenTask, columns: dict[str, str]) -> Iterator[dict[str, Any]]:
    for criterion in task.config.criteria:
        criterion_id = task.id_of(criterion)
        found = gold.all_gold(db, criterion_id)
        while batch := list(islice(found, _ROWS_AT_ONCE)):
            histories = labels.histories(db, [item.id for item, _, _ in batch])
            for item, basis, decided in batch:
                standing = standing_labels(histories[item.id][criterion_id], basis).values()
                votes = Counter(vote.label for vote in standing)
                yield {
                    "item_id": item.key,
                    "scheme": criterion.name,
                    "label": decided.label,
                    "basis": "blind" if basis == "blind" else "assisted",
                    "votes": {label: votes[label] for label in criterion.labels if votes[label]},
                    "n_votes": decided.votes,
                    "agreement": round(decided.agreement, 3),
                    **{column: item.fields.get(name) for name, column in columns.items()},
                }


def _verdicts(db: Database, task: OpenTask, picked: list[Version]) -> Sheet:
    every = (
        version for criterion_id in task.criterion_ids.values() for version in versions.versions_of(db, criterion_id)
    )
    by_id = {version.id: version for version in picked or every}
    rows = (
        {
            "item_id": key,
            "judge": by_id[version_id].recipe.name or by_id[version_id].key,
            "scheme": by_id[version_id].recipe.criterion,
            **{name: getattr(verdict, name) for name in _VERDICT_VALUES},
            "model": by_id[version_id].judge,
            "prompt_version": by_id[version_id].key,
        }
        for key, version_id, verdict in exports.standing_verdicts(db, task.id, list(by_id))
    )
    return Sheet(["item_id", "judge", "scheme", *_VERDICT_VALUES, "model", "prompt_version"], rows)
