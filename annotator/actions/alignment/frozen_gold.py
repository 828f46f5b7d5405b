"""The rows of a snapshot that can grade a version."""

import json
from heapq import nsmallest
from typing import Any, NamedTuple

from sqlite_utils import Database

from annotator.actions.project import OpenTask
from annotator.actions.transfer.gold_set import fields_of_row
from annotator.domain.criterion import Criterion
from annotator.domain.errors import WorkFailed, listed
from annotator.domain.text import stable_share
from annotator.domain.version import Version
from annotator.store import derived, items, snapshots
from annotator.store.snapshots import Snapshot

MOST_ITEMS = 1_000


class GoldRow(NamedTuple):
    key: str
    label: str
    is_blind: bool
    fields: dict[str, Any]


def grading_rows(
    db: Database, task: OpenTask, snapshot: Snapshot, criterion: Criterion, version: Version
) -> list[GoldRow]:
    """Blind ones where there are any, and none that is sealed or taught the version. Of many, always the same."""
    taught = {item.key for key in derived.taught_ids(db, version) if (item := items.item_by_id(db, key))}
    rows = (json.loads(line) for piece in snapshots.content(db, snapshot) for line in piece.splitlines())
    found = nsmallest(
        MOST_ITEMS,
        (
            GoldRow(row["item_id"], row["label"], row["basis"] == "blind", fields_of_row(row))
            for row in rows
            if row["scheme"] == criterion.name and row.get("holdout") is not True and row["item_id"] not in taught
        ),
        key=lambda row: (not row.is_blind, stable_share("calibration", row.key)),
    )
    found = [row for row in found if row.is_blind == found[0].is_blind]
    if unknown := sorted({row.label for row in found} - set(criterion.labels)):
        raise WorkFailed(
            f"{snapshot.name} has labels that {criterion.name} no longer has: {listed(unknown)}. Freeze gold anew."
        )
    if found and not task.config.monitor and (missing := set(task.config.fields) - found[0].fields.keys()):
        raise WorkFailed(
            f"{snapshot.name} lacks fields that the judge reads: {listed(sorted(missing))}. Freeze gold anew."
        )
    return found
