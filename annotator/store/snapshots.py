"""Frozen gold sets."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sqlite_utils import Database


class Snapshot(NamedTuple):
    id: int
    name: str
    created_at: str
    datasheet: dict[str, Any]


def stage_content(db: Database, pieces: Iterable[bytes]) -> None:
    """Each piece is whole lines."""
    db.execute("DROP TABLE IF EXISTS temp.staged_parts")
    db.execute("CREATE TEMP TABLE staged_parts (content BLOB)")
    for piece in pieces:
        db.execute("INSERT INTO staged_parts VALUES (?)", [zlib.compress(piece, 1)])


def add_snapshot(db: Database, task_id: int, name: str, datasheet: dict[str, Any]) -> None:
    (snapshot_id,) = db.execute(
        "INSERT INTO snapshots (task_id, name, datasheet) VALUES (?, ?, ?) RETURNING id",
        [task_id, name, json.dumps(datasheet)],
    ).fetchone()
    db.execute(
        "INSERT INTO snapshot_parts (snapshot_id, content) SELECT ?, content FROM staged_parts ORDER BY rowid",
        [snapshot_id],
    )
    db.execute("DELETE FROM staged_parts")


def all_snapshots(db: Database, task_id: int) -> dict[str, Snapshot]:
    rows = db.execute("SELECT id, name, created_at, datasheet FROM snapshots WHERE task_id = ? ORDER BY id", [task_id])
    return {row[1]: Snapshot(row[0], row[1], row[2], json.loads(row[3])) for row in rows}


def content(db: Database, snapshot: Snapshot) -> Iterator[bytes]:
    rows = db.execute("SELECT content FROM snapshot_parts WHERE snapshot_id = ? ORDER BY id", [snapshot.id])
    return (zlib.decompress(part) for (part,) in rows)
