"""Look up items, and add one."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.domain.text import digest

# Imported items come after those of the data files, however those grow.
IMPORTED = 1_000_000_000
COLUMNS = "items.id, items.key, items.revision, items.fields"


def to_item(row: Sequence[Any]) -> Item:
    return Item(id=row[0], key=row[1], revision=row[2], fields=json.loads(row[3]))


def item_by_key(db: Database, task_id: int, key: str) -> Item | None:
    row = db.execute(
        f"SELECT {COLUMNS} FROM items WHERE task_id = ? AND key = ? AND position IS NOT NULL", [task_id, key]
    ).fetchone()
    return to_item(row) if row else None


def item_by_id(db: Database, item_id: int) -> Item | None:
    row = db.execute(f"SELECT {COLUMNS} FROM items WHERE id = ? AND position IS NOT NULL", [item_id]).fetchone()
    return to_item(row) if row else None


def _add_item(db: Database, task_id: int, key: str, fields: Mapping[str, Any]) -> Item:
    db.execute("UPDATE tasks SET item_count = item_count + 1 WHERE id = ?", [task_id])
    (last,) = db.execute("SELECT max(position) FROM items WHERE task_id = ?", [task_id]).fetchone()
    row = db.execute(
        "INSERT INTO items (task_id, key, position, fields) VALUES (?, ?, ?, ?) RETURNING id, key, revision, fields",
        [task_id, key, max(last or 0, IMPORTED) + 1, _stored(fields)],
    ).fetchone()
    return to_item(row)


def anchor(db: Database, task_id: int) -> Item:
    """Stands for the item in calls that are about none. No file can have its id, and no list shows it."""
    row = db.execute(
        """INSERT INTO items (task_id, key, fields) VALUES (?, '', '{}') ON CONFLICT DO UPDATE SET key = ''
        RETURNING id, key, revision, fields""",
        [task_id],
    ).fetchone()
    return to_item(row)


def item_with(db: Database, task_id: int, name: str, fields: Mapping[str, Any], shown: Sequence[str] = ()) -> Item:
    """The same content is the same item, and its verdicts cost nothing again. Other content is another.

    With `shown`, only those fields are its content, and the rest are brought up to date.
    """

    def content(values: Mapping[str, Any]) -> Mapping[str, Any]:
        return {field: values.get(field) for field in shown} if shown else values

    for key in (name, f"{name}#{digest(content(fields))[:8]}"):
        item = item_by_key(db, task_id, key) or _add_item(db, task_id, key, fields)
        if content(item.fields) == content(fields):
            break
    if item.fields != fields:
        db.execute("UPDATE items SET fields = ? WHERE id = ?", [_stored(fields), item.id])
    return item


def _stored(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def all_items(db: Database, task_id: int) -> Iterator[Item]:
    rows = db.execute(
        f"SELECT {COLUMNS} FROM items WHERE task_id = ? AND position IS NOT NULL ORDER BY position", [task_id]
    )
    return map(to_item, rows)


def has_item(db: Database, task_id: int, key: str) -> bool:
    found = db.execute("SELECT 1 FROM items WHERE task_id = ? AND key = ? AND position IS NOT NULL", [task_id, key])
    return found.fetchone() is not None


def field_types(db: Database, task_id: int) -> dict[str, set[str]]:
    """Every field that any item has, with the JSON types of its values."""
    rows = db.execute(
        """SELECT DISTINCT field.key, field.type FROM items, json_each(items.fields) AS field
        WHERE task_id = ? AND position IS NOT NULL""",
        [task_id],
    )
    types: dict[str, set[str]] = {}
    for name, kind in rows:
        types.setdefault(name, set()).add(kind)
    return types
