"""Work out what follows from an item's labels: its gold, and who has finished it."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from annotator.domain.gold import GoldRule, Ruling, decide_gold, is_done, standing_labels
from annotator.domain.rating import Label
from annotator.store import exemptions, gold, rulings
from annotator.store.labels import histories, in_batches
from annotator.store.tasks import gold_rules

# An item's labels and rulings, each by criterion.
_Labels = tuple[tuple[int, tuple[Label, ...]], ...]
_Rulings = tuple[tuple[int, tuple[Ruling, ...]], ...]


def settle_labels(db: Database, task_id: int, item_ids: Sequence[int]) -> None:
    rules = gold_rules(db, task_id)
    # Many items have just the same votes.
    outcome = lru_cache(4_096)(
        lambda labels, ruled, exempt: _outcome(labels, ruled, {key: rules[key] for key in rules if key not in exempt})
    )
    for some_ids in in_batches(item_ids):
        labelled, ruled = histories(db, some_ids), rulings.rulings_of(db, some_ids)
        exempt = exemptions.exempt_criteria(db, some_ids)
        gold_rows: list[tuple[Any, ...]] = []
        finished = {}
        for item_id in sorted(labelled.keys() | ruled.keys()):
            decided, finished[item_id] = outcome(
                _frozen(labelled.get(item_id, {})), _frozen(ruled.get(item_id, {})), exempt[item_id]
            )
            gold_rows += [(item_id, *row) for row in decided]
        gold.replace_gold(db, task_id, some_ids, gold_rows)
        _settle_visits(db, task_id, some_ids, finished)


def settle_task(db: Database, task_id: int) -> None:
    rows = db.execute("SELECT DISTINCT item_id FROM visits WHERE task_id = ? ORDER BY 1", [task_id])
    settle_labels(db, task_id, [item_id for (item_id,) in rows])


def _frozen(by_criterion: Mapping[int, Sequence[Any]]) -> tuple[tuple[int, tuple[Any, ...]], ...]:
    return tuple([(criterion_id, tuple(given)) for criterion_id, given in by_criterion.items()])


def _outcome(
    labels: _Labels, ruled: _Rulings, rules: Mapping[int, GoldRule]
) -> tuple[list[tuple[Any, ...]], dict[int, bool]]:
    """Rows for the gold table, and whether each person who labelled has finished."""
    history, decisions = dict(labels), dict(ruled)
    rows = []
    answers: dict[int, dict[int, str | None]] = {label.person_id: {} for _, given in labels for label in given}
    for criterion_id, rule in rules.items():
        given = history.get(criterion_id, ())
        rows += [
            (criterion_id, *gold.to_row(each)) for each in decide_gold(given, decisions.get(criterion_id, ()), rule)
        ]
        for person_id, label in standing_labels(given, "all").items():
            answers[person_id][criterion_id] = label.label
    return rows, {person_id: is_done(own, rules) for person_id, own in answers.items()}


def _settle_visits(
    db: Database, task_id: int, item_ids: Sequence[int], finished: Mapping[int, dict[int, bool]]
) -> None:
    rows = db.execute(
        """SELECT visits.id, item_id, person_id, state, position IS NULL FROM json_each(?) AS wanted
        CROSS JOIN visits ON item_id = wanted.value CROSS JOIN items ON items.id = item_id""",
        [json.dumps(item_ids)],
    )
    changed = []
    met = defaultdict(set)
    for visit_id, item_id, person_id, state, is_gone in rows:
        met[item_id].add(person_id)
        unfinished = "gone" if is_gone else "skipped" if state == "skipped" else "open"
        if state != (now := "done" if finished.get(item_id, {}).get(person_id) else unfinished):
            changed.append((now, visit_id))
    db.conn.executemany("UPDATE visits SET state = ? WHERE id = ?", changed)
    # Imported labels put their items on their annotators' ways through the task.
    db.conn.executemany(
        "INSERT INTO visits (task_id, person_id, item_id, picked, state) VALUES (?, ?, ?, 'imported', ?)",
        [
            (task_id, person_id, item_id, "done" if done else "open")
            for item_id, by_person in finished.items()
            for person_id, done in by_person.items()
            if person_id not in met.get(item_id, ())
        ],
    )
