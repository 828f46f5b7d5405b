"""People's labels, and the verdicts that they had seen."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from sqlite_utils import Database

from annotator.domain.item import Item
from annotator.domain.rating import Label

_ITEMS_AT_ONCE = 2_000

# One item's labels by criterion, oldest first.
History = dict[int, list[Label]]


def add_label(db: Database, item: Item, criterion_id: int, label: Label) -> None:
    """Call settle_labels afterwards."""
    db.execute(
        """INSERT INTO ratings (item_id, revision, criterion_id, rater_id, label, basis, picked)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [item.id, item.revision, criterion_id, *label],
    )


def own_answers(db: Database, item: Item, person_id: int) -> dict[int, str]:
    """The person's latest label on each criterion."""
    rows = db.execute(
        """SELECT criterion_id, label FROM ratings
        WHERE item_id = ? AND basis IS NOT NULL AND rater_id = ? AND revision = ? ORDER BY id""",
        [item.id, person_id, item.revision],
    )
    return {criterion_id: label for criterion_id, label in dict(rows).items() if label is not None}


def histories(db: Database, item_ids: Sequence[int]) -> dict[int, History]:
    """The labels of each item's present text."""
    rows = db.execute(
        """SELECT item_id, criterion_id, rater_id, label, basis, picked
        FROM json_each(?) AS wanted CROSS JOIN items ON items.id = wanted.value
        CROSS JOIN ratings ON item_id = items.id AND ratings.revision = items.revision AND basis IS NOT NULL
        WHERE position IS NOT NULL ORDER BY ratings.id""",
        [json.dumps(item_ids)],
    )
    found: dict[int, History] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        found[row[0]][row[1]].append(Label._make(row[2:]))
    return found


def labels_outside(db: Database, criterion_id: int, answers: Sequence[str]) -> dict[str, int]:
    """How many standing answers have each label that is not among `answers`."""
    # Steps through the distinct labels by index, without reading the ratings of those that are known.
    rows = db.execute(
        """WITH RECURSIVE used (label) AS (
            SELECT '' UNION ALL SELECT (
                SELECT min(label) FROM ratings
                WHERE criterion_id = :criterion AND basis IS NOT NULL AND label > used.label
            ) FROM used WHERE label IS NOT NULL
        )
        SELECT label, count(*) FROM ratings CROSS JOIN items ON items.id = item_id AND items.revision = ratings.revision
        WHERE criterion_id = :criterion AND basis IS NOT NULL AND position IS NOT NULL
        AND label IN (SELECT label FROM used WHERE label NOT IN (SELECT value FROM json_each(:answers)))
        AND NOT EXISTS (
            SELECT 1 FROM ratings AS later WHERE later.item_id = items.id AND later.criterion_id = :criterion
            AND later.rater_id = ratings.rater_id AND later.basis IS NOT NULL AND later.id > ratings.id
            AND later.revision = items.revision AND (later.basis = 'blind' OR ratings.basis != 'blind')
        ) GROUP BY label""",
        {"criterion": criterion_id, "answers": json.dumps(answers)},
    )
    return dict(rows)


def labelled_criteria_outside(db: Database, task_id: int) -> list[str]:
    """The names of criteria that have labels, and that the config no longer has."""
    rows = db.execute(
        """SELECT name FROM criteria WHERE task_id = ? AND gold_rule IS NULL
        AND EXISTS (SELECT 1 FROM ratings WHERE criterion_id = criteria.id AND basis IS NOT NULL)""",
        [task_id],
    )
    return [name for (name,) in rows]


def in_batches(item_ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return batched(item_ids, _ITEMS_AT_ONCE)


def record_reveals(db: Database, person_id: int, shown: Sequence[tuple[Item, int]]) -> None:
    db.conn.executemany(
        "INSERT INTO reveals VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(person_id, item.id, item.revision, criterion_id) for item, criterion_id in shown],
    )


def record_all_reveals(db: Database, person_id: int, criterion_ids: Iterable[int]) -> None:
    """Of every verdict that these criteria have."""
    db.execute(
        """INSERT INTO reveals SELECT ?, item_id, revision, criterion_id FROM verdicts JOIN items ON items.id = item_id
        WHERE criterion_id IN (SELECT value FROM json_each(?)) AND label IS NOT NULL ON CONFLICT DO NOTHING""",
        [person_id, json.dumps(list(criterion_ids))],
    )


def revealed_criteria(db: Database, person_id: int, item: Item) -> set[int]:
    rows = db.execute(
        "SELECT criterion_id FROM reveals WHERE person_id = ? AND item_id = ? AND revision = ?",
        [person_id, item.id, item.revision],
    )
    return {criterion_id for (criterion_id,) in rows}
