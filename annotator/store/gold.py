"""Look up gold labels."""

from collections.abc import Iterator

from sqlite_utils import Database

from annotator.domain.gold import Gold
from annotator.domain.item import Item
from annotator.domain.rating import GoldBasis
from annotator.store.items import COLUMNS, to_item

# An item's gold rests on its blind labels where it has any.
_PREFERRED = """gold JOIN items ON items.id = gold.item_id
    WHERE gold.criterion_id = :criterion AND gold.basis IN ('blind', 'all') AND gold.label IS NOT NULL
    AND (gold.basis = 'blind' OR NOT EXISTS (
        SELECT 1 FROM gold AS blind WHERE blind.criterion_id = :criterion AND blind.basis = 'blind'
        AND blind.item_id = gold.item_id
    ))"""


def labelled_item_ids(db: Database, criterion_id: int, limit: int | None) -> list[int]:
    """Items with at least one label, ties included, in the order of their ids as text."""
    rows = db.execute(
        """SELECT id FROM items
        WHERE id IN (SELECT item_id FROM gold WHERE criterion_id = ? AND basis IN ('blind', 'all'))
        ORDER BY key LIMIT ?""",
        [criterion_id, limit or -1],
    )
    return [item_id for (item_id,) in rows]


def all_gold(db: Database, criterion_id: int) -> Iterator[tuple[Item, GoldBasis, Gold]]:
    rows = db.execute(
        f"SELECT {COLUMNS}, basis, label, votes, agreement FROM {_PREFERRED} ORDER BY position",
        {"criterion": criterion_id},
    )
    return ((to_item(row), row[4], Gold(*row[5:])) for row in rows)


def clearest_gold(db: Database, criterion_id: int, label: str, agreement: float, most: int) -> list[Item]:
    rows = db.execute(
        f"""SELECT {COLUMNS} FROM {_PREFERRED} AND label = :label AND agreement >= :agreement
        ORDER BY basis = 'blind' DESC, agreement DESC, votes DESC, position LIMIT :most""",
        {"criterion": criterion_id, "label": label, "agreement": agreement, "most": most},
    )
    return [to_item(row) for row in rows]


def sample_of_gold(db: Database, criterion_id: int, most: int) -> list[tuple[Item, str]]:
    """Spread over the whole file, which may be sorted by label, and the same each time."""
    rows = db.execute(
        f"SELECT {COLUMNS}, label FROM {_PREFERRED} ORDER BY (position * 2654435761) % 4294967296 LIMIT :most",
        {"criterion": criterion_id, "most": most},
    )
    return [(to_item(row), row[-1]) for row in rows]


def gold_of(db: Database, criterion_id: int, basis: GoldBasis, item_id: int) -> Gold | None:
    row = db.execute(
        "SELECT label, votes, agreement FROM gold WHERE criterion_id = ? AND basis = ? AND item_id = ?",
        [criterion_id, basis, item_id],
    ).fetchone()
    return Gold(*row) if row else None


def gold_counts(db: Database, criterion_id: int, basis: GoldBasis) -> dict[str | None, int]:
    """Items by gold label; ties are under None."""
    rows = db.execute(
        "SELECT label, count(*) FROM gold WHERE criterion_id = ? AND basis = ? GROUP BY label",
        [criterion_id, basis],
    )
    return dict(rows)
