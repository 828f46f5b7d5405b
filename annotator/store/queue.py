"""The order in which a task's items are handed out."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import blake2b

from sqlite_utils import Database

from annotator.domain.assignment import AT_RANDOM, IN_ORDER, TRIAGE, Assignment
from annotator.domain.item import Item
from annotator.domain.text import stable_share
from annotator.store import routing

# Every fifth item under triage is drawn at random, so that a fair sample accrues too.
_RANDOM_EVERY = 5
# A label is rare where the judge gives it less than half as often as the labels get on average.
_RARE = 0.5
_UNSURE_BELOW = 0.9

_SHUFFLED = "SELECT id, shuffled(key) AS lot, position FROM items WHERE task_id = :task AND position IS NOT NULL"
# Each signal gives an item a score. The three lists are dealt in turn, strongest first, with the random ones between.
_TRIAGED = f"""
    WITH lots AS MATERIALIZED ({_SHUFFLED}),
    asked AS (SELECT id, current_version_id, json_array_length(gold_rule, '$.labels') AS size FROM criteria
        WHERE task_id = :task AND gold_rule IS NOT NULL),
    current AS MATERIALIZED (
        SELECT verdicts.item_id, confidence, 1.0 * size * count(*) OVER (PARTITION BY version_id, verdicts.label)
            / count(*) OVER (PARTITION BY version_id) AS commonness
        FROM asked CROSS JOIN verdicts ON version_id = current_version_id CROSS JOIN ratings ON ratings.id = rating_id
        WHERE verdicts.label IS NOT NULL
    ),
    signals (item_id, turn, reason, score) AS (
        SELECT item_id, 1, 'judges split', count(DISTINCT label) FROM verdicts
        WHERE criterion_id IN (SELECT id FROM asked) GROUP BY item_id, criterion_id HAVING count(DISTINCT label) > 1
        UNION ALL SELECT item_id, 2, 'judge unsure', -confidence FROM current WHERE confidence < {_UNSURE_BELOW}
        UNION ALL SELECT item_id, 3, 'rare label', -commonness FROM current WHERE commonness < {_RARE}
    ),
    dealt (item_id, rank, picked) AS (
        SELECT item_id, 4 * row_number() OVER (PARTITION BY turn ORDER BY score DESC, lot) + turn, '{TRIAGE}' || reason
        FROM (
            SELECT signals.*, shuffled(key) AS lot FROM signals CROSS JOIN items ON id = item_id
            WHERE position IS NOT NULL
        ) WHERE lot % {_RANDOM_EVERY}
    ),
    ordered (item_id, rank, picked) AS (
        SELECT item_id, min(rank), picked FROM (
            SELECT * FROM dealt
            UNION ALL SELECT id, (1 << 40) + lot, '{TRIAGE}the rest' FROM lots WHERE lot % {_RANDOM_EVERY}
        ) GROUP BY item_id
    )
    SELECT item_id, (row_number() OVER (ORDER BY rank) - 1) * {_RANDOM_EVERY} / {_RANDOM_EVERY - 1} + 1, picked
    FROM ordered
    UNION ALL SELECT id, row_number() OVER (ORDER BY lot) * {_RANDOM_EVERY}, '{AT_RANDOM}' FROM lots
    WHERE NOT lot % {_RANDOM_EVERY}"""
_REVIEWS_FIRST = f"""WITH usual (item_id, rank, picked) AS ({{ranks}}),
    unsure AS MATERIALIZED ({routing.AWAITING_PEOPLE})
    SELECT item_id, rank + iif(item_id IN unsure, 0, 1 << 33), iif(item_id IN unsure, '{TRIAGE}for review', picked)
    FROM usual"""


def follow_assignment(db: Database, task_id: int, assignment: Assignment) -> None:
    assignment = replace(assignment, reviews=routing.sends_to_people(db, task_id))
    db.execute(
        """UPDATE tasks SET assignment = :now, queue_changes = queue_changes + 1
        WHERE id = :task AND assignment IS NOT :now""",
        {"task": task_id, "now": json.dumps(asdict(assignment))},
    )


def stored_assignment(db: Database, task_id: int) -> Assignment:
    """Read at every use, so that a server and a command with a newer config keep to the same queue."""
    return Assignment(**json.loads(db.execute("SELECT assignment FROM tasks WHERE id = ?", [task_id]).fetchone()[0]))


def note_change(db: Database, task_id: int) -> None:
    db.execute("UPDATE tasks SET queue_changes = queue_changes + 1 WHERE id = ?", [task_id])


def note_new_verdicts(db: Database, task_id: int) -> None:
    assignment = stored_assignment(db, task_id)
    if assignment.strategy == "triage" or assignment.reviews:
        note_change(db, task_id)


def changes(db: Database, task_id: int) -> int:
    return int(db.execute("SELECT queue_changes FROM tasks WHERE id = ?", [task_id]).fetchone()[0])


def rank_items(db: Database, task_id: int, assignment: Assignment) -> int:
    """Fill the temporary table `ranked`, and return the number of its rows."""
    seed = f"{assignment.seed} "
    db.conn.create_function("shuffled", 1, lambda key: int.from_bytes(blake2b((seed + key).encode()).digest()[:4]))
    has_verdicts = db.execute(
        """SELECT 1 FROM criteria CROSS JOIN verdicts ON version_id = current_version_id
        WHERE task_id = ? AND label IS NOT NULL""",
        [task_id],
    ).fetchone()
    if assignment.strategy == "triage" and has_verdicts:
        ranks = _TRIAGED
    elif assignment.strategy in ("random", "triage"):
        ranks = f"SELECT id, lot, '{AT_RANDOM}' FROM ({_SHUFFLED})"
    else:
        ranks = f"SELECT id, position, '{IN_ORDER}' FROM ({_SHUFFLED})"
    if assignment.reviews:
        ranks = _REVIEWS_FIRST.format(ranks=ranks)
    db.execute("DROP TABLE IF EXISTS temp.ranked")
    db.execute("CREATE TEMP TABLE ranked (item_id INTEGER, rank INTEGER, picked TEXT)")
    if not assignment.needs_queue:
        return 0
    return db.execute(f"INSERT INTO ranked SELECT * FROM ({ranks}) ORDER BY 1", {"task": task_id}).rowcount


def take_ranks(db: Database, task_id: int, assignment: Assignment, rows: range) -> None:
    db.execute(
        """INSERT OR REPLACE INTO queue SELECT item_id, ?, rank, picked,
            (SELECT count(*) FROM visits WHERE item_id = ranked.item_id AND state = 'done'), ?, ?
        FROM ranked WHERE rowid > ? AND rowid <= ?""",
        [task_id, assignment.overlap, assignment.strategy == "least_annotated", rows.start, rows.stop],
    )
    db.execute("UPDATE progress SET frontier = 0 WHERE task_id = ?", [task_id])


def finish_ranking(db: Database, task_id: int, assignment: Assignment, changes_before: int) -> None:
    if not assignment.needs_queue:
        db.execute("DELETE FROM queue WHERE task_id = ?", [task_id])
    db.execute(
        """UPDATE tasks SET queue_changes = iif(queue_changes = :before, 0, queue_changes),
        filled = (SELECT total(min(done, overlap)) FROM queue WHERE task_id = :task) WHERE id = :task""",
        {"task": task_id, "before": changes_before},
    )
    db.execute("UPDATE progress SET frontier = 0 WHERE task_id = ?", [task_id])
    db.execute("DROP TABLE ranked")


def offer(db: Database, task_id: int, item: Item, picked: str, *, first: bool) -> None:
    """For a queue that is given. Those that an evaluation waits for come first, and the others in a random order."""
    rank = item.id if first else (1 << 36) + round(stable_share("queue", item.key) * 2**32)
    added = db.execute(
        """INSERT INTO queue SELECT ?1, ?2, ?3, ?4, count(*), 1, 0 FROM visits WHERE item_id = ?1 AND state = 'done'
        ON CONFLICT DO NOTHING RETURNING min(done, 1)""",
        [item.id, task_id, rank, picked],
    ).fetchone()
    if added:
        db.execute("UPDATE tasks SET offered = offered + 1, filled = filled + ? WHERE id = ?", [added[0], task_id])
        db.execute("UPDATE progress SET frontier = min(frontier, ?) WHERE task_id = ?", [rank, task_id])


def withdraw(db: Database, item_ids: Sequence[int]) -> None:
    """From a queue that is given, those that nobody has labelled."""
    rows = db.execute(
        "DELETE FROM queue WHERE item_id IN (SELECT value FROM json_each(?)) AND NOT done RETURNING task_id",
        [json.dumps(item_ids)],
    )
    db.conn.executemany("UPDATE tasks SET offered = offered - 1 WHERE id = ?", rows.fetchall())


def size(db: Database, task_id: int) -> int:
    """How many items there are to hand out."""
    column = "offered" if stored_assignment(db, task_id).strategy == "given" else "item_count"
    return int(db.execute(f"SELECT {column} FROM tasks WHERE id = ?", [task_id]).fetchone()[0])


def drop_items(db: Database, item_ids: Sequence[int]) -> None:
    db.execute("DELETE FROM queue WHERE item_id IN (SELECT value FROM json_each(?))", [json.dumps(item_ids)])


def filled(db: Database, task_id: int) -> int:
    """How many of the labels wanted under an overlap have been given."""
    return int(db.execute("SELECT filled FROM tasks WHERE id = ?", [task_id]).fetchone()[0])
