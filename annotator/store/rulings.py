"""Disputed items, and adjudicators' rulings on them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from typing import get_args

from sqlite_utils import Database

from annotator.domain.gold import Dispute, Ruling
from annotator.domain.item import Item
from annotator.store.totals import total

# As the index `disputes` has them.
_KIND = "iif(ruled, 'settled', dispute)"
_DISPUTES = "gold INDEXED BY disputes WHERE preferred AND (ruled OR dispute IS NOT NULL) AND criterion_id = ?"

# An item's id and a criterion's. The queue is in this order.
Place = tuple[int, int]


def add_ruling(db: Database, item: Item, criterion_id: int, ruling: Ruling) -> None:
    """Call settle_labels afterwards."""
    db.execute(
        """INSERT INTO rulings (item_id, revision, criterion_id, person_id, label, is_blind, note)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [item.id, item.revision, criterion_id, *ruling],
    )


def rulings_of(db: Database, item_ids: Sequence[int]) -> dict[int, dict[int, list[Ruling]]]:
    """The rulings on each item's present text, by criterion, oldest first."""
    rows = db.execute(
        """SELECT item_id, criterion_id, person_id, label, is_blind, note FROM json_each(?) AS wanted
        CROSS JOIN rulings ON item_id = wanted.value
        CROSS JOIN items ON items.id = item_id AND items.revision = rulings.revision
        WHERE position IS NOT NULL ORDER BY rulings.id""",
        [json.dumps(item_ids)],
    )
    found: dict[int, dict[int, list[Ruling]]] = defaultdict(lambda: defaultdict(list))
    for item_id, criterion_id, person_id, label, is_blind, note in rows:
        found[item_id][criterion_id].append(Ruling(person_id, label, bool(is_blind), note))
    return found


def dispute_counts(db: Database, criterion_ids: Iterable[int]) -> Counter[str]:
    ids = list(criterion_ids)
    return +Counter(
        {kind: sum(total(db, key, f"dispute {kind}") for key in ids) for kind in (*get_args(Dispute), "settled")}
    )


def disputes(
    db: Database, criterion_ids: Iterable[int], kind: str, start: Place = (0, 0), *, backwards: bool = False, most: int
) -> Iterator[Place]:
    """At least the first `most` of this kind that come after `start`, or before it."""
    beyond, direction = ("<", "DESC") if backwards else (">", "ASC")
    by_criterion = [
        db.execute(
            f"""SELECT item_id, criterion_id FROM {_DISPUTES} AND {_KIND} = ?
            AND item_id {beyond}= ? AND (item_id, criterion_id) {beyond} (?, ?) ORDER BY item_id {direction} LIMIT ?""",
            [criterion_id, kind, start[0], *start, most],
        ).fetchall()
        for criterion_id in criterion_ids
    ]
    return merge(*by_criterion, reverse=backwards)
