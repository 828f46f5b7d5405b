"""Counts of a version's verdicts beside gold."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

from sqlite_utils import Database

from annotator.domain.assignment import TRIAGE
from annotator.domain.rating import GoldBasis
from annotator.domain.stats.agreement import Tally
from annotator.store.gold import gold_counts
from annotator.store.totals import total


class Pairing(NamedTuple):
    """One version against one gold, on the open items or on the sealed ones."""

    version_id: int | None
    criterion_id: int
    basis: GoldBasis
    labels: tuple[str, ...]
    sealed: bool = False
    sample: str | None = None  # the items' ids as JSON, where figures that read every item are to read only these
    sampled_from: int | None = None  # this many items

    @property
    def parameters(self) -> dict[str, Any]:
        return self._asdict() | {"labels": json.dumps(self.labels)}

    def sampling(self, table: str) -> str:
        return f"AND {table}.item_id IN (SELECT value FROM json_each(:sample))" if self.sample else ""


class VerdictCounts(NamedTuple):
    given: int
    failed: int  # on the open items, which are the ones that can be listed
    asked: int  # with every failure


IS_A_LABEL = "IN (SELECT value FROM json_each(:labels))"
OF_PAIRING = "verdicts.version_id = :version_id AND (verdicts.item_id IN sealed) = :sealed"
ITS_GOLD = "gold ON gold.criterion_id = :criterion_id AND gold.basis = :basis AND gold.item_id = verdicts.item_id"
_PAIRED = f"verdicts CROSS JOIN {ITS_GOLD}"
_COMPARED = f"{OF_PAIRING} AND gold.label IS NOT NULL AND verdicts.label {IS_A_LABEL}"
_ITS_ITEM = "CROSS JOIN items ON items.id = verdicts.item_id"


def tallies(db: Database, version_id: int | None, *, sealed: bool = False) -> dict[GoldBasis, Tally]:
    found: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for basis, gold, judged, count in db.execute(
        "SELECT basis, gold, judged, count FROM tallies WHERE version_id = ?", [version_id]
    ):
        found[basis][gold, judged] = count
    return {basis: found[f"sealed {basis}" if sealed else basis] for basis in get_args(GoldBasis)}


def verdict_counts(db: Database, version_id: int | None) -> VerdictCounts:
    failed, failed_in_open = db.execute(
        """SELECT count(*), count(*) FILTER (WHERE item_id NOT IN sealed) FROM verdicts INDEXED BY failed_verdicts
        WHERE version_id = ? AND label IS NULL""",
        [version_id],
    ).fetchone()
    given = sum(total(db, version_id, "verdicts", sealed=each) for each in (False, True))
    return VerdictCounts(given, failed_in_open, given + failed)


def failures_with_gold(db: Database, pairing: Pairing) -> int:
    found = db.execute(
        f"""SELECT count(*) FROM verdicts INDEXED BY failed_verdicts CROSS JOIN {ITS_GOLD}
        WHERE {OF_PAIRING} AND verdicts.label IS NULL AND gold.label IS NOT NULL""",
        pairing.parameters,
    )
    return int(found.fetchone()[0])


def unpaired_counts(db: Database, pairing: Pairing) -> tuple[int, int]:
    """Gold labels that the version was never asked about, and verdicts on items that have no label."""
    version_id, basis, sealed = pairing.version_id, pairing.basis, pairing.sealed
    by_label = gold_counts(db, pairing.criterion_id, basis).by_label
    sealed_gold = total(db, pairing.criterion_id, f"gold {basis}", sealed=True)
    with_gold = sealed_gold if sealed else by_label.total() - by_label[None] - sealed_gold
    paired = round(sum(tallies(db, version_id, sealed=sealed)[basis].values()))
    given, on_ties = (total(db, version_id, kind, sealed=sealed) for kind in ("verdicts", f"tied {basis}"))
    return with_gold - paired - failures_with_gold(db, pairing), given - paired - on_ties


def taught_items(db: Database, task_id: int, pairing: Pairing, examples: Sequence[str]) -> list[tuple[str, str | None]]:
    """The gold of each item that taught the version. For an example that was picked, also another version's error."""
    return db.execute(
        f"""SELECT gold.label, (
            SELECT label FROM verdicts WHERE item_id = gold.item_id AND criterion_id = :criterion_id
            AND label != gold.label AND label {IS_A_LABEL} AND is_picked ORDER BY version_id DESC
        ) FROM (
            SELECT item_id, min(is_picked) AS is_picked FROM (
                SELECT item_id, fold IS NULL AS is_picked FROM training WHERE version_id = :version_id AND label IS NULL
                UNION ALL SELECT id, true FROM items
                WHERE task_id = :task AND key IN (SELECT value FROM json_each(:keys))
            ) GROUP BY item_id
        ) AS taught CROSS JOIN gold USING (item_id) WHERE criterion_id = :criterion_id AND basis = :basis
        AND gold.label IS NOT NULL AND (item_id IN sealed) = :sealed
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE version_id = :version_id AND item_id = gold.item_id)""",
        pairing.parameters | {"task": task_id, "keys": json.dumps(examples)},
    ).fetchall()


def disagreeing_item_ids(db: Database, version_id: int) -> list[int]:
    """On either basis."""
    rows = db.execute(
        """SELECT DISTINCT item_id FROM verdicts CROSS JOIN gold USING (criterion_id, item_id)
        WHERE version_id = ? AND basis IN ('blind', 'all') AND gold.label != verdicts.label
        AND item_id NOT IN sealed""",
        [version_id],
    )
    return [item_id for (item_id,) in rows]


def both_orders(db: Database, version_id: int | None) -> dict[tuple[str, str], int]:
    """Items by their label in the original order and in the swapped one."""
    rows = db.execute(
        """SELECT verdicts.label, swapped.label, count(*)
        FROM swapped_verdicts AS swapped CROSS JOIN verdicts USING (version_id, item_id)
        WHERE version_id = ? AND verdicts.label IS NOT NULL AND swapped.label IS NOT NULL AND item_id NOT IN sealed
        GROUP BY 1, 2""",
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


def triples(db: Database, pairing: Pairing, other_version_id: int) -> dict[tuple[str, str, str], int]:
    """Items by their gold, the other version's label and this one's."""
    rows = db.execute(
        f"""SELECT gold.label, other.label, verdicts.label, count(*) FROM {_PAIRED}
        CROSS JOIN verdicts AS other ON other.version_id = :other AND other.item_id = verdicts.item_id
        WHERE {_COMPARED} {pairing.sampling("verdicts")} AND other.label {IS_A_LABEL} GROUP BY 1, 2, 3""",
        pairing.parameters | {"other": other_version_id},
    )
    return {row[:3]: row[3] for row in rows}


def by_confidence(db: Database, pairing: Pairing, *, fairly_picked: bool = False) -> dict[tuple[float, bool], int]:
    """Verdicts by their confidence, and whether they match gold. `fairly_picked` leaves out what triage picked."""
    rows = db.execute(
        f"""SELECT confidence, gold.label = verdicts.label, count(*) FROM {_PAIRED}
        CROSS JOIN ratings ON ratings.id = rating_id WHERE {_COMPARED} AND confidence IS NOT NULL
        {pairing.sampling("verdicts")}
        AND NOT (:fairly AND gold.picked LIKE '{TRIAGE}%') GROUP BY 1, 2""",
        pairing.parameters | {"fairly": fairly_picked},
    )
    return {(confidence, bool(agrees)): count for confidence, agrees, count in rows}


def by_length(db: Database, pairing: Pairing, signs: Mapping[str, int]) -> list[tuple[int, str, str, int]]:
    """A length, gold, a verdict, and how many items have them. The length adds up these fields', each with its sign."""
    cases = " ".join(f"WHEN :field{number} THEN {sign:d}" for number, sign in enumerate(signs.values()))
    return db.execute(
        f"""SELECT (SELECT coalesce(sum(CASE key {cases} END * length(value)), 0) FROM json_each(items.fields)),
        gold.label, verdicts.label, count(*) FROM {_PAIRED} {_ITS_ITEM}
        WHERE {_COMPARED} {pairing.sampling("verdicts")} GROUP BY 1, 2, 3""",
        pairing.parameters | {f"field{number}": name for number, name in enumerate(signs)},
    ).fetchall()


def by_cohort(db: Database, pairing: Pairing, field: str) -> dict[str, Counter[tuple[str, str]]]:
    """A tally for each value of the field. Items without one are in no cohort."""
    rows = db.execute(
        f"""SELECT trim(iif(field.type IN ('true', 'false'), field.type, field.value)) AS cohort, gold.label,
            verdicts.label, count(*) FROM {_PAIRED} {_ITS_ITEM} CROSS JOIN json_each(items.fields) AS field
        WHERE {_COMPARED} {pairing.sampling("verdicts")} AND field.key = :field AND cohort != '' GROUP BY 1, 2, 3""",
        pairing.parameters | {"field": field},
    )
    found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for cohort, gold, judged, count in rows:
        found[cohort][gold, judged] = count
    return found
