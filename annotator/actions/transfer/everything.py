"""Every item with its best label, and where that came from."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.actions.project import OpenTask
from annotator.actions.transfer.gold_set import beside_own_columns
from annotator.domain.criterion import Criterion
from annotator.files.writing import Sheet
from annotator.store import routing, versions

_COLUMNS = ["item_id", "scheme", "label", "source", "needs_review", "confidence", "prompt_version"]


def everything(db: Database, task: OpenTask, schemes: Sequence[str]) -> Sheet:
    fields = beside_own_columns(task.config.fields, _COLUMNS)
    criteria = task.config.criteria_named(schemes)
    return Sheet([*_COLUMNS, *fields.values()], (row for each in criteria for row in _rows(db, task, each, fields)))


def _rows(db: Database, task: OpenTask, criterion: Criterion, fields: dict[str, str]) -> Iterator[dict[str, Any]]:
    criterion_id = task.id_of(criterion)
    routed = routing.routing_of(db, criterion_id)
    judge = versions.version_by_id(db, routed.version_id) if routed else versions.current_version(db, criterion_id)
    stronger = versions.version_by_id(db, routed.stronger_id) if routed and routed.stronger_id else None
    threshold = routed.threshold if routed else None
    for item, found in routing.label_sources(
        db, task.id, criterion_id, judge.id if judge else None, routed.stronger_id if routed else None
    ):
        is_judged = found.judged in criterion.labels
        is_sure = threshold is not None and found.confidence is not None and found.confidence >= threshold
        options = [
            (found.gold is not None, found.gold, "people", False, None, None),
            (is_judged and is_sure, found.judged, "judge", False, found.confidence, judge),
            (
                found.stronger in criterion.labels,
                found.stronger,
                "stronger judge",
                False,
                found.stronger_confidence,
                stronger,
            ),
            (is_judged, found.judged, "judge", True, found.confidence, judge),
            (True, None, "none", True, None, None),
        ]
        _, *values, version = next(option for option in options if option[0])
        own = [item.key, criterion.name, *values, version.key if version else None]
        yield dict(zip(_COLUMNS, own, strict=True)) | {column: item.fields.get(name) for name, column in fields.items()}
