"""People's labels, and the gold and progress that follow from them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

from sqlite_utils import Database

from annotator.domain.gold import decide_gold, is_done, standing_labels
from annotator.domain.item import Item
from annotator.domain.rating import GoldBasis, Label
from annotator.store.tasks import gold_rules

_ITEMS_AT_ONCE = 2_000
_BASES: tuple[GoldBasis, ...] = get_args(GoldBasis)

# One item's labels by criterion, oldest first.
History = dict[int, list[Label]]


def add_label(db: Database, item: Item, criterion_id: int, label: Label, picked: str) -> None:
    """Call settle_labels afterwards."""
    db.execute(
        """INSERT INTO ratings (item_id, revision, criterion_id, rater_id, label, basis, picked)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [item.id, item.revision, criterion_id, label.person_id, label.label, label.basis, picked],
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
        """SELECT item_id, criterion_id, rater_id, label, basis
        FROM json_each(?) AS wanted CROSS JOIN items ON items.id = wanted.value
        CROSS JOIN ratings ON item_id = items.id AND ratings.revision = items.revision AND basis IS NOT NULL
        WHERE position IS NOT NULL ORDER BY ratings.id""",
        [json.dumps(item_ids)],
    )
    found: dict[int, History] = defaultdict(lambda: defaultdict(list))
    for item_id, criterion_id, *label in rows:
        found[item_id][criterion_id].append(Label(*label))
    return found


def settle_labels(db: Database, task_id: int, item_ids: Sequence[int]) -> None:
    """Work out these items' gold afresh, and who has finished them."""
    rules = gold_rules(db, task_id)
    for some_ids in in_batches(item_ids):
        gold, finished = [], []
        for item_id, history in histories(db, some_ids).items():
            answers: dict[int, dict[int, str | None]] = defaultdict(dict)
            for criterion_id in history.keys() & rules.keys():
                for basis in _BASES:
                    if decided := decide_gold(history[criterion_id], rules[criterion_id], basis):
                        gold.append((item_id, criterion_id, basis, *decided))
                for person_id, label in standing_labels(history[criterion_id], "all").items():
                    answers[person_id][criterion_id] = label.label
            finished += [(item_id, person_id) for person_id, given in answers.items() if is_done(given, rules)]
        wanted = {"task": task_id, "ids": json.dumps(some_ids)}
        db.execute(
            """DELETE FROM gold WHERE criterion_id IN (SELECT id FROM criteria WHERE task_id = :task)
            AND basis IN ('blind', 'all') AND item_id IN (SELECT value FROM json_each(:ids))""",
            wanted,
        )
        db.conn.executemany("INSERT INTO gold VALUES (?, ?, ?, ?, ?, ?)", gold)
        db.execute(
            """UPDATE visits SET state = iif((SELECT position FROM items WHERE id = item_id) IS NULL, 'gone', 'open')
            WHERE item_id IN (SELECT value FROM json_each(:ids))""",
            wanted,
        )
        db.conn.executemany("UPDATE visits SET state = 'done' WHERE item_id = ? AND person_id = ?", finished)


def labels_outside(db: Database, criterion_id: int, answers: Sequence[str]) -> dict[str, int]:
    """How many people's latest answers have each label that is not among `answers`."""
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
            AND later.revision = items.revision
        ) GROUP BY label""",
        {"criterion": criterion_id, "answers": json.dumps(answers)},
    )
    return dict(rows)


def visited_item_ids(db: Database, task_id: int) -> list[int]:
    return [item_id for (item_id,) in db.execute("SELECT DISTINCT item_id FROM visits WHERE task_id = ?", [task_id])]


def in_batches(item_ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (item_ids[start : start + _ITEMS_AT_ONCE] for start in range(0, len(item_ids), _ITEMS_AT_ONCE))


def record_reveals(db: Database, person_id: int, shown: Sequence[tuple[Item, int]]) -> None:
    db.conn.executemany(
        "INSERT INTO reveals VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(person_id, item.id, item.revision, criterion_id) for item, criterion_id in shown],
    )


def revealed_criteria(db: Database, person_id: int, item: Item) -> set[int]:
    rows = db.execute(
        "SELECT criterion_id FROM reveals WHERE person_id = ? AND item_id = ? AND revision = ?",
        [person_id, item.id, item.revision],
    )
    return {criterion_id for (criterion_id,) in rows}
