"""Scorecards, and the online judges and evals that use them."""

import json
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from annotator.domain.online.monitor import Judging, Kind, Monitor, OnlineJudge
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.personas.probe import probe_card

_SELECT = """SELECT monitors.id, kind, monitors.name, settings, card_id, definition FROM monitors
    LEFT JOIN scorecards ON scorecards.name = json_extract(settings, '$.scorecard')
    LEFT JOIN cards ON cards.id = card_id WHERE monitors.name IS NOT NULL"""
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM monitors)"


@lru_cache(maxsize=256)
def to_card(definition: str) -> Scorecard:
    return Scorecard.model_validate(json.loads(definition))


@lru_cache(maxsize=256)
def _to_monitor(row: tuple[Any, ...]) -> Monitor:
    monitor_id, kind, name, settings, card_id, definition = row
    return Monitor(
        id=monitor_id,
        kind=kind,
        name=name,
        settings=(OnlineJudge if kind == "judge" else Judging).model_validate(json.loads(settings)),
        card=to_card(definition) if definition else probe_card() if kind == "probe" else None,
        card_id=card_id,
    )


def all_scorecards(db: Database) -> dict[str, Scorecard]:
    rows = db.execute("SELECT name, definition FROM scorecards JOIN cards ON id = card_id ORDER BY name")
    return {name: to_card(definition) for name, definition in rows}


def save_scorecard(db: Database, name: str, card: Scorecard) -> None:
    (card_id,) = db.execute(
        "INSERT INTO cards (definition) VALUES (?) RETURNING id", [card.model_dump_json(exclude_none=True)]
    ).fetchone()
    db.execute("INSERT OR REPLACE INTO scorecards VALUES (?, ?)", [name, card_id])
    db.execute(
        f"UPDATE monitors SET revision = {_NEXT_REVISION} WHERE json_extract(settings, '$.scorecard') = ?", [name]
    )


def delete_scorecard(db: Database, name: str) -> None:
    db.execute("DELETE FROM scorecards WHERE name = ?", [name])


def all_monitors(db: Database, kind: Kind | None = None) -> list[Monitor]:
    rows = db.execute(f"{_SELECT} AND coalesce(kind = ?, true) ORDER BY monitors.name", [kind])
    return list(map(_to_monitor, rows))


def find_monitor(db: Database, kind: Kind, name: str) -> Monitor | None:
    row = db.execute(f"{_SELECT} AND kind = ? AND monitors.name = ?", [kind, name]).fetchone()
    return _to_monitor(row) if row else None


def save_monitor(db: Database, kind: Kind, name: str, settings: Judging) -> None:
    """Another alert starts afresh."""
    db.execute(
        f"""INSERT INTO monitors (kind, name, settings, revision) VALUES (?, ?, ?, {_NEXT_REVISION})
        ON CONFLICT DO UPDATE SET settings = excluded.settings, revision = excluded.revision,
            is_low = is_low AND json_extract(settings, '$.alert') IS json_extract(excluded.settings, '$.alert')""",
        [kind, name, settings.model_dump_json()],
    )


def delete_monitor(db: Database, monitor: Monitor) -> None:
    """Its evaluations and labels stay in the database, under no name."""
    db.execute(f"UPDATE monitors SET name = NULL, revision = {_NEXT_REVISION} WHERE id = ?", [monitor.id])
    db.execute("UPDATE tasks SET name = ?1, title = ?1 WHERE name = ?2", [f"deleted:{monitor.id}", monitor.task_name])


def revision(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(revision), 0) FROM monitors").fetchone()[0])


def is_low(db: Database, monitor_id: int) -> bool:
    return bool(db.execute("SELECT is_low FROM monitors WHERE id = ?", [monitor_id]).fetchone()[0])


def swap_low(db: Database, monitor_id: int, *, is_low: bool) -> bool:
    """Returns whether that changed it."""
    changed = db.execute("UPDATE monitors SET is_low = ?1 WHERE id = ?2 AND is_low != ?1", [is_low, monitor_id])
    return changed.rowcount > 0


def note_configured(db: Database, what: str, digest: str) -> bool:
    """Returns whether the config had it otherwise when it was last read."""
    changed = db.execute(
        "INSERT INTO configured VALUES (?1, ?2) ON CONFLICT DO UPDATE SET digest = ?2 WHERE digest != ?2",
        [what, digest],
    )
    return changed.rowcount > 0


def last_unnoted_item(db: Database, monitor_id: int) -> int:
    """Up to this item, it is not known who has seen a score."""
    return int(db.execute("SELECT last_unnoted_item FROM monitors WHERE id = ?", [monitor_id]).fetchone()[0])
