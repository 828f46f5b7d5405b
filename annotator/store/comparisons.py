"""A version's verdicts beside gold."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple, get_args

from sqlite_utils import Database

from annotator.domain.agreement import Selection, Tally
from annotator.domain.rating import GoldBasis, Verdict
from annotator.store import verdicts


class Comparison(NamedTuple):
    item_id: int
    item_key: str
    gold: str | None
    verdict: Verdict


class VerdictCounts(NamedTuple):
    given: int
    failed: int


def tallies(db: Database, version_id: int | None) -> dict[GoldBasis, Tally]:
    found: dict[GoldBasis, dict[tuple[str, str], int]] = {basis: {} for basis in get_args(GoldBasis)}
    for basis, gold, judged, count in db.execute(
        "SELECT basis, gold, judged, count FROM tallies WHERE version_id = ?", [version_id]
    ):
        found[basis][gold, judged] = count
    return dict(found)


def verdict_counts(db: Database, version_id: int | None) -> VerdictCounts:
    (total,) = db.execute("SELECT count(*) FROM verdicts WHERE version_id = ?", [version_id]).fetchone()
    (failed,) = db.execute(
        "SELECT count(*) FROM verdicts WHERE version_id = ? AND label IS NULL", [version_id]
    ).fetchone()
    return VerdictCounts(total - failed, failed)


def unpaired_counts(db: Database, criterion_id: int, version_id: int | None, basis: GoldBasis) -> tuple[int, int]:
    """Gold labels that the version was never asked about, and verdicts on items that have no label."""
    row = db.execute(
        """SELECT (
            SELECT count(*) FROM gold WHERE criterion_id = :criterion AND basis = :basis AND label IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM verdicts WHERE version_id = :version AND item_id = gold.item_id)
        ), (
            SELECT count(*) FROM verdicts WHERE version_id = :version AND label IS NOT NULL AND NOT EXISTS (
                SELECT 1 FROM gold WHERE criterion_id = :criterion AND basis = :basis AND item_id = verdicts.item_id
            )
        )""",
        {"criterion": criterion_id, "version": version_id, "basis": basis},
    ).fetchone()
    return row[0], row[1]


def comparisons(
    db: Database, version_id: int, basis: GoldBasis, selection: Selection, offset: int = 0, limit: int = -1
) -> Iterator[Comparison]:
    if selection.failures:
        which = "verdicts.label IS NULL"
    elif selection.gold is not None:
        which = "gold.label = :gold AND verdicts.label = :judged"
    else:
        which = """gold.label != verdicts.label AND verdicts.label IN (
            SELECT value FROM criteria, json_each(gold_rule, '$.labels')
            WHERE criteria.id = (SELECT criterion_id FROM versions WHERE id = :version)
        )"""
    rows = db.execute(
        f"""SELECT items.id, items.key, gold.label, {verdicts.COLUMNS} FROM verdicts
        LEFT JOIN gold ON gold.criterion_id = verdicts.criterion_id AND gold.basis = :basis
            AND gold.item_id = verdicts.item_id
        CROSS JOIN items ON items.id = verdicts.item_id CROSS JOIN ratings ON ratings.id = rating_id
        WHERE version_id = :version AND {which} ORDER BY verdicts.item_id LIMIT :limit OFFSET :offset""",
        {"version": version_id, "basis": basis, "limit": limit, "offset": offset, **asdict(selection)},
    )
    return (Comparison(row[0], row[1], row[2], verdicts.to_verdict(row[3:])) for row in rows)


def disagreeing_item_ids(db: Database, version_id: int) -> list[int]:
    """On either basis."""
    rows = db.execute(
        """SELECT DISTINCT verdicts.item_id FROM verdicts CROSS JOIN gold USING (criterion_id, item_id)
        WHERE version_id = ? AND basis IN ('blind', 'all') AND gold.label != verdicts.label""",
        [version_id],
    )
    return [item_id for (item_id,) in rows]


def both_orders(db: Database, version_id: int | None) -> dict[tuple[str, str], int]:
    """Items by their label in the original order and in the swapped one."""
    rows = db.execute(
        """SELECT verdicts.label, swapped.label, count(*)
        FROM swapped_verdicts AS swapped CROSS JOIN verdicts USING (version_id, item_id)
        WHERE version_id = ? AND verdicts.label IS NOT NULL AND swapped.label IS NOT NULL GROUP BY 1, 2""",
        [version_id],
    )
    return {(original, swapped): count for original, swapped, count in rows}


def has_confidence(db: Database, version_id: int | None) -> bool:
    """Going by one verdict, since a version's are all alike in this."""
    row = db.execute(
        """SELECT confidence FROM verdicts CROSS JOIN ratings ON ratings.id = rating_id
        WHERE version_id = ? AND verdicts.label IS NOT NULL""",
        [version_id],
    ).fetchone()
    return row is None or row[0] is not None
