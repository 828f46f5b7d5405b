"""Tasks and their criteria."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict
from typing import Any

from sqlite_utils import Database

from annotator.domain.gold import GoldRule


def find_task(db: Database, name: str, title: str, other_names: Collection[str]) -> int | None:
    """A task keeps its labels when its file is renamed or its title changes, though not both at once."""
    found = db.execute(
        """SELECT id FROM tasks
        WHERE name = :name OR (title = :title AND name NOT IN (SELECT value FROM json_each(:others)))
        ORDER BY name = :name DESC, id""",
        {"name": name, "title": title, "others": json.dumps(list(other_names))},
    ).fetchone()
    return found[0] if found else None


def save_task(db: Database, name: str, title: str, identity: str, other_names: Collection[str]) -> int:
    added = db.execute(
        """INSERT INTO tasks (id, name, title, identity) VALUES (?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET name = excluded.name, title = excluded.title, identity = excluded.identity
        RETURNING id""",
        [find_task(db, name, title, other_names), name, title, identity],
    )
    return int(added.fetchone()[0])


def identities(db: Database) -> dict[str, str | None]:
    """By name."""
    return dict(db.execute("SELECT name, identity FROM tasks ORDER BY id"))


def find_or_add_criterion(db: Database, task_id: int, name: str) -> int:
    db.execute("INSERT INTO criteria (task_id, name) VALUES (?, ?) ON CONFLICT DO NOTHING", [task_id, name])
    return int(db.execute("SELECT id FROM criteria WHERE task_id = ? AND name = ?", [task_id, name]).fetchone()[0])


def files_digest(db: Database, task_id: int) -> str | None:
    found: str | None = db.execute("SELECT files_digest FROM tasks WHERE id = ?", [task_id]).fetchone()[0]
    return found


def item_count(db: Database, task_id: int) -> int:
    return int(db.execute("SELECT item_count FROM tasks WHERE id = ?", [task_id]).fetchone()[0])


def shown_fields(db: Database, task_id: int) -> list[str]:
    return list(json.loads(db.execute("SELECT shown_fields FROM tasks WHERE id = ?", [task_id]).fetchone()[0]))


def record_files(db: Database, task_id: int, digest: str | None, fields: Collection[str]) -> None:
    ever_shown = list(dict.fromkeys([*shown_fields(db, task_id), *fields]))
    db.execute(
        "UPDATE tasks SET files_digest = ?, shown_fields = ? WHERE id = ?",
        [digest, json.dumps(ever_shown), task_id],
    )


def gold_rules(db: Database, task_id: int) -> dict[int, GoldRule]:
    """Read at every use, so that a server and a command with a newer config work out the same gold."""
    rows = db.execute("SELECT id, gold_rule FROM criteria WHERE task_id = ? AND gold_rule IS NOT NULL", [task_id])
    return {criterion_id: _to_rule(**json.loads(rule)) for criterion_id, rule in rows}


def _to_rule(
    labels: list[str], answers: list[str], only_for: Iterable[tuple[str, list[str]]] = (), **flags: bool
) -> GoldRule:
    asked_of = tuple((field, tuple(values)) for field, values in only_for)
    return GoldRule(labels=tuple(labels), answers=tuple(answers), only_for=asked_of, **flags)


def set_gold_rules(db: Database, task_id: int, rules: dict[int, GoldRule]) -> None:
    db.execute("UPDATE criteria SET gold_rule = NULL WHERE task_id = ?", [task_id])
    db.conn.executemany(
        "UPDATE criteria SET gold_rule = ? WHERE id = ?",
        [(json.dumps(asdict(rule)), criterion_id) for criterion_id, rule in rules.items()],
    )


def swap_file_settings(db: Database, criterion_id: int, settings: dict[str, Any]) -> dict[str, Any] | None:
    """Store the judge's settings as the config has them now, and return what it had before."""
    (before,) = db.execute("SELECT file_settings FROM criteria WHERE id = ?", [criterion_id]).fetchone()
    db.execute("UPDATE criteria SET file_settings = ? WHERE id = ?", [json.dumps(settings), criterion_id])
    return json.loads(before) if before else None


def has_imported_potato(db: Database, task_id: int) -> bool:
    return bool(db.execute("SELECT potato_imported FROM tasks WHERE id = ?", [task_id]).fetchone()[0])


def note_potato_imported(db: Database, task_id: int) -> None:
    db.execute("UPDATE tasks SET potato_imported = 1 WHERE id = ?", [task_id])
