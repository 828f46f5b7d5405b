"""Which verdicts need no review, and where the rest go."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.store.comparisons import Pairing, verdict_counts
from annotator.store.exemptions import is_asked
from annotator.store.items import COLUMNS, to_item

_JUDGED = """routings CROSS JOIN verdicts ON verdicts.version_id = routings.version_id
    CROSS JOIN ratings ON ratings.id = verdicts.rating_id"""
_IS_UNSURE = "(verdicts.label IS NULL OR NOT coalesce(confidence >= threshold, false))"
_HAS_NO_GOLD = """NOT EXISTS (
    SELECT 1 FROM gold WHERE gold.criterion_id = routings.criterion_id AND gold.basis IN ('blind', 'all')
    AND gold.item_id = verdicts.item_id AND gold.label IS NOT NULL
)"""
# Of the task `:task`.
AWAITING_PEOPLE = f"""SELECT verdicts.item_id FROM {_JUDGED} WHERE to_people AND {_IS_UNSURE} AND {_HAS_NO_GOLD}
    AND routings.criterion_id IN (SELECT id FROM criteria WHERE task_id = :task)"""


class Routing(NamedTuple):
    version_id: int
    target: float
    risk: float
    threshold: float | None
    to_people: bool
    stronger_id: int | None


class Sources(NamedTuple):
    """What an item's best label could come from."""

    gold: str | None
    judged: str | None
    confidence: float | None
    stronger: str | None
    stronger_confidence: float | None


def routing_of(db: Database, criterion_id: int) -> Routing | None:
    row = db.execute(
        f"SELECT {', '.join(Routing._fields)} FROM routings WHERE criterion_id = ?", [criterion_id]
    ).fetchone()
    return Routing(*row)._replace(to_people=bool(row[4])) if row else None


def set_routing(db: Database, criterion_id: int, routing: Routing | None) -> None:
    db.execute("DELETE FROM routings WHERE criterion_id = ?", [criterion_id])
    if routing:
        db.execute("INSERT INTO routings VALUES (?, ?, ?, ?, ?, ?, ?)", [criterion_id, *routing])


def sends_to_people(db: Database, task_id: int) -> bool:
    found = db.execute(
        "SELECT 1 FROM routings JOIN criteria ON id = criterion_id WHERE task_id = ? AND to_people", [task_id]
    )
    return found.fetchone() is not None


def unsure_item_ids(db: Database, criterion_id: int) -> list[int]:
    """Labelled ones too, by which the stronger judge can be measured on such items."""
    rows = db.execute(
        f"SELECT verdicts.item_id FROM {_JUDGED} WHERE routings.criterion_id = ? AND {_IS_UNSURE}", [criterion_id]
    )
    return [item_id for (item_id,) in rows]


def stronger_agreement(db: Database, criterion_id: int) -> tuple[int, int]:
    """How many of the open items that were sent to it match their blind gold, and how many have any."""
    hits, count = db.execute(
        f"""SELECT total(gold.label = stronger.label), count(*) FROM {_JUDGED}
        CROSS JOIN verdicts AS stronger ON stronger.version_id = stronger_id AND stronger.item_id = verdicts.item_id
        CROSS JOIN gold ON gold.criterion_id = ?1 AND gold.basis = 'blind' AND gold.item_id = verdicts.item_id
        WHERE routings.criterion_id = ?1 AND {_IS_UNSURE} AND gold.label IS NOT NULL AND gold.item_id NOT IN sealed""",
        [criterion_id],
    ).fetchone()
    return int(hits), count


def count_sure(db: Database, pairing: Pairing, threshold: float) -> tuple[int, int]:
    """Of the version's verdicts, sealed ones too: those at or above the threshold, and all that were read."""
    sure, read = db.execute(
        f"""SELECT total(verdicts.label IS NOT NULL AND confidence >= :threshold), count(*)
        FROM verdicts CROSS JOIN ratings ON ratings.id = rating_id
        WHERE version_id = :version_id {pairing.sampling("verdicts")}""",
        pairing.parameters | {"threshold": threshold},
    ).fetchone()
    return int(sure), read


def count_asked(db: Database, version_id: int) -> int:
    (failed,) = db.execute(
        "SELECT count(*) FROM verdicts INDEXED BY failed_verdicts WHERE version_id = ? AND label IS NULL", [version_id]
    ).fetchone()
    return verdict_counts(db, version_id).given + int(failed)


def label_sources(
    db: Database, task_id: int, criterion_id: int, version_id: int | None, stronger_id: int | None
) -> Iterator[tuple[Item, Sources]]:
    standing = "SELECT rating_id FROM verdicts WHERE item_id = items.id AND version_id ="
    rows = db.execute(
        f"""SELECT {COLUMNS}, gold.label, first.label, first.confidence, second.label, second.confidence FROM items
        LEFT JOIN gold ON gold.criterion_id = ?2 AND gold.basis IN ('blind', 'all') AND gold.item_id = items.id
            AND preferred
        LEFT JOIN ratings AS first ON first.id = ({standing} ?3)
        LEFT JOIN ratings AS second ON second.id = ({standing} ?4)
        WHERE task_id = ?1 AND position IS NOT NULL AND {is_asked("items.id", "?2")} ORDER BY position""",
        [task_id, criterion_id, version_id, stronger_id],
    )
    return ((to_item(row), Sources(*row[4:])) for row in rows)
