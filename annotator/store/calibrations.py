"""Calibrations, by criterion."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from annotator.domain.calibration import Calibration, Pairs

_SELECT = """SELECT calibrations.id, criteria.name, snapshots.name, calibrations.created_at, finding FROM calibrations
    CROSS JOIN criteria ON criteria.id = criterion_id CROSS JOIN snapshots ON snapshots.id = snapshot_id"""


class Reference(NamedTuple):
    id: int
    labels: list[str]
    pairs: Pairs


def add_calibration(
    db: Database, key: tuple[int, int, int], finding: dict[str, Any], pairs: Pairs, *, is_reference: bool
) -> None:
    """`key` is the ids of its criterion, its snapshot and its job."""
    db.execute(
        """INSERT INTO calibrations (criterion_id, snapshot_id, job_id, is_reference, finding, pairs)
        VALUES (?, ?, ?, ?, ?, ?)""",
        [*key, is_reference, json.dumps(finding), json.dumps(pairs)],
    )


def reference(db: Database, criterion_id: int) -> Reference | None:
    row = db.execute(
        """SELECT id, json_extract(finding, '$.labels'), pairs FROM calibrations
        WHERE criterion_id = ? AND is_reference ORDER BY id DESC""",
        [criterion_id],
    ).fetchone()
    return Reference(row[0], json.loads(row[1]), json.loads(row[2])) if row else None


def latest(db: Database, criterion_id: int, most: int) -> list[Calibration]:
    return _read(db, "criterion_id = ? ORDER BY calibrations.id DESC LIMIT ?", [criterion_id, most])


def of_job(db: Database, criterion_id: int, job_id: int) -> Calibration | None:
    return next(iter(_read(db, "criterion_id = ? AND job_id = ?", [criterion_id, job_id])), None)


def _read(db: Database, where: str, parameters: Sequence[Any]) -> list[Calibration]:
    rows = db.execute(f"{_SELECT} WHERE {where}", parameters)
    return [Calibration._make([*row[:4], json.loads(row[4])]) for row in rows]
