"""List a version's verdicts beside gold, as a selection has them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from sqlite_utils import Database

from annotator.domain.item import field_texts
from annotator.domain.rating import Verdict
from annotator.domain.selection import Selection, Show, Sort
from annotator.domain.text import folded
from annotator.store import verdicts
from annotator.store.comparisons import IS_A_LABEL, ITS_GOLD, OF_PAIRING, Pairing

_CORRECTION = """(
    SELECT label FROM gold AS latest WHERE criterion_id = :criterion_id AND basis = 'all' AND ruled
    AND item_id = verdicts.item_id AND label IS NOT (
        SELECT label FROM gold WHERE criterion_id = :criterion_id AND basis = 'blind' AND item_id = latest.item_id
    )
)"""
_TAG = "(SELECT tag FROM tags WHERE criterion_id = :criterion_id AND item_id = verdicts.item_id)"
_OTHER = "(SELECT label FROM verdicts AS other WHERE version_id = :other AND item_id = verdicts.item_id)"
_DISAGREES = f"gold.label != verdicts.label AND verdicts.label {IS_A_LABEL}"
_SHOWN: dict[Show, str] = {
    "disagreements": _DISAGREES,
    "agreements": "gold.label = verdicts.label",
    "failures": "verdicts.label IS NULL",
    "corrected": f"{_CORRECTION} IS NOT NULL",
    "fixed": f"gold.label = verdicts.label AND gold.label != {_OTHER} AND {_OTHER} {IS_A_LABEL}",
    "broken": f"{_DISAGREES} AND gold.label = {_OTHER}",
    "all": "true",
}
_FILTERS = {
    "gold": "gold.label = :gold",
    "judged": "verdicts.label = :judged",
    "tag": "verdicts.item_id IN (SELECT item_id FROM tags WHERE criterion_id = :criterion_id AND tag = :tag)",
    "item_id": "verdicts.item_id = :item_id",
}
_SEARCHED = ("items.fields", "items.key", "coalesce(reasoning, '')", "coalesce(error, '')")
# LIKE folds only ASCII, so it can rule out only the rows that hold nothing else. It spares Python most of them.
_MAY_MATCH = " OR ".join(
    [
        *(f"{text} LIKE :pattern" for text in _SEARCHED),
        *(f"length({text}) != length(CAST({text} AS BLOB))" for text in _SEARCHED),
    ]
)
_IS_FOUND = f"CASE WHEN {_MAY_MATCH} THEN is_found({', '.join(_SEARCHED)}) END"
# What JSON spells another way in `items.fields`.
_ESCAPED = re.compile(r'["\\\x00-\x1f]')
_ORDERS: dict[Sort, str] = {"file": "", "confident": "confidence DESC,", "unsure": "confidence NULLS LAST,"}
_DETAILS = "CROSS JOIN items ON items.id = verdicts.item_id CROSS JOIN ratings ON ratings.id = rating_id"


class Listed(NamedTuple):
    item_id: int
    item_key: str
    gold: str | None
    correction: str | None  # what an admin made of gold after seeing a verdict
    tag: str | None
    verdict: Verdict


class Listing:
    def __init__(
        self,
        db: Database,
        pairing: Pairing,
        selection: Selection,
        other_version_id: int | None = None,
        searched_fields: Sequence[str] = (),
    ) -> None:
        self._db, self._selection = db, selection
        chosen = asdict(selection)
        self._parameters = pairing.parameters | chosen | {"other": other_version_id}
        filters = (clause for name, clause in _FILTERS.items() if chosen[name])
        self._where = " AND ".join([OF_PAIRING, _SHOWN[selection.show], *filters])
        if words := folded(selection.search or "").split():

            def is_found(fields: str, *others: str) -> bool:
                text = folded(" ".join([*field_texts(json.loads(fields), searched_fields).values(), *others]))
                return all(word in text for word in words)

            db.conn.create_function("is_found", len(_SEARCHED), is_found)
            self._where += f" AND {_IS_FOUND}"
            self._parameters["pattern"] = f"%{_ESCAPED.sub('%', max(words, key=len))}%"

    def rows(self, offset: int = 0, limit: int = -1) -> Iterator[Listed]:
        rows = self._db.execute(
            f"""SELECT items.id, items.key, gold.label, {_CORRECTION}, {_TAG}, {verdicts.COLUMNS}
            FROM verdicts LEFT JOIN {ITS_GOLD} {_DETAILS} WHERE {self._where}
            ORDER BY {_ORDERS[self._selection.sort]} verdicts.item_id LIMIT :limit OFFSET :offset""",
            self._parameters | {"limit": limit, "offset": offset},
        )
        return (Listed._make([*row[:5], verdicts.to_verdict(row[5:])]) for row in rows)

    def count(self, most: int = -1) -> int:
        found = self._db.execute(
            f"""SELECT count(*) FROM (
                SELECT 1 FROM verdicts LEFT JOIN {ITS_GOLD} {_DETAILS if self._selection.search else ""}
                WHERE {self._where} LIMIT :most
            )""",
            self._parameters | {"most": most},
        )
        return int(found.fetchone()[0])

    def tag_counts(self) -> dict[str, int]:
        rows = self._db.execute(
            f"""SELECT {_TAG}, count(*) FROM verdicts LEFT JOIN {ITS_GOLD} {_DETAILS} WHERE {self._where}
            AND verdicts.item_id IN (SELECT item_id FROM tags WHERE criterion_id = :criterion_id)
            GROUP BY 1 ORDER BY 2 DESC, 1""",
            self._parameters,
        )
        return dict(rows)


def count_corrected(db: Database, pairing: Pairing) -> int:
    """Without reading every verdict."""
    found = db.execute(
        f"""SELECT count(*) FROM gold AS settled INDEXED BY disputes CROSS JOIN verdicts USING (item_id)
        WHERE preferred AND (ruled OR dispute IS NOT NULL) AND settled.criterion_id = :criterion_id
        AND iif(ruled, 'settled', dispute) = 'settled' AND {OF_PAIRING} AND {_CORRECTION} IS NOT NULL""",
        pairing.parameters,
    )
    return int(found.fetchone()[0])
