"""Evaluations: one scorecard applied to one run, with its state."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from heapq import nlargest
from typing import Any

from sqlite_utils import Database

from annotator.domain.cost import Usage
from annotator.domain.online.evaluation import LISTED, Evaluation, Rating, Status
from annotator.domain.online.scorecard import Score
from annotator.store.online.monitors import to_card

_SELECT = f"""SELECT evaluations.id, monitor_id, run_id, runs.key, evaluations.status, item_id, is_checked,
        is_checked AND EXISTS (SELECT 1 FROM queue WHERE queue.item_id = evaluations.item_id AND NOT done),
        evaluations.created_at, finished_at, error, judged_by, card_id, definition, ratings, (
            SELECT json_array({", ".join(f"coalesce(sum({name}), 0)" for name in Usage._fields)}) FROM calls
            WHERE calls.item_id = evaluations.item_id
            AND calls.created_at BETWEEN evaluations.created_at AND coalesce(finished_at, calls.created_at)
        )
    FROM evaluations CROSS JOIN runs ON runs.id = run_id LEFT JOIN cards ON cards.id = card_id"""
_PLAIN_FIELDS = [field.name for field in fields(Evaluation)][:-3]
_STANDING = "evaluations.status != 'superseded'"


def _read(db: Database, where: str, parameters: Sequence[Any]) -> list[Evaluation]:
    return [
        Evaluation(
            **dict(zip(_PLAIN_FIELDS, plain, strict=True)),
            card=to_card(card) if card else None,
            ratings={name: Rating(**rating) for name, rating in json.loads(ratings or "{}").items()},
            usage=Usage(*json.loads(usage)),
        )
        for *plain, card, ratings, usage in db.execute(f"{_SELECT} WHERE {where}", parameters)
    ]


def offer(db: Database, rows: Iterable[tuple[int, str, str | None]], eval_run_id: int = 0) -> None:
    """Each is a monitor's id, a run's key, and why it is skipped, if it is."""
    db.conn.executemany(
        f"""INSERT INTO evaluations (monitor_id, run_id, status, error)
        SELECT ?1, id, iif(?3 IS NULL, 'queued', 'skipped'), ?3
        FROM runs WHERE eval_run_id = {eval_run_id:d} AND key = ?2
        ON CONFLICT DO NOTHING""",
        rows,
    )


def queue(db: Database, monitor_id: int, run_id: int, *, is_awaited: bool) -> bool:
    """Returns whether it was queued: not if the run is evaluated, or about to be."""
    queued = db.execute(
        """INSERT INTO evaluations (monitor_id, run_id, status, is_awaited) VALUES (?1, ?2, 'queued', ?3)
        ON CONFLICT (run_id, monitor_id) WHERE status != 'superseded'
        DO UPDATE SET status = 'queued', is_awaited = ?3, error = NULL, finished_at = NULL
        WHERE status IN ('skipped', 'failed') OR (status IN ('queued', 'waiting') AND ?3)""",
        [monitor_id, run_id, is_awaited],
    )
    return queued.rowcount > 0


def queue_failed(db: Database, monitor_id: int) -> int:
    return db.execute(
        """UPDATE evaluations SET status = 'queued', error = NULL, finished_at = NULL
        WHERE monitor_id = ? AND status = 'failed'""",
        [monitor_id],
    ).rowcount


def queue_waiting(db: Database, monitor_id: int) -> None:
    db.execute("UPDATE evaluations SET status = 'queued' WHERE monitor_id = ? AND status = 'waiting'", [monitor_id])


def queue_for_rescoring(db: Database, item_id: int, card_id: int | None) -> None:
    """After a person's rating has changed. The judge's ratings stay, so it costs no call."""
    db.execute(
        "UPDATE evaluations SET status = 'queued' WHERE item_id = ? AND card_id = ? AND status = 'completed'",
        [item_id, card_id],
    )


def supersede(db: Database, evaluation_id: int) -> None:
    db.execute("UPDATE evaluations SET status = 'superseded', error = NULL WHERE id = ?", [evaluation_id])


def fall_back(db: Database, failed: Evaluation, error: str) -> bool:
    """Put back the evaluation that this one was to replace. Returns whether there is one."""
    earlier = next((each for each in superseded_of(db, failed.run_id) if each.monitor_id == failed.monitor_id), None)
    if earlier and db.execute("DELETE FROM evaluations WHERE id = ? AND status = 'running'", [failed.id]).rowcount:
        db.execute("UPDATE evaluations SET status = 'completed', error = ? WHERE id = ?", [error, earlier.id])
    return earlier is not None


def monitors_with_work(db: Database) -> set[int]:
    rows = db.execute("SELECT monitor_id FROM evaluation_counts WHERE status IN ('queued', 'running') AND count")
    return {monitor_id for (monitor_id,) in rows}


def take(db: Database, monitor_id: int, most: int) -> list[Evaluation]:
    """For the monitor's only job, so any that are still running were a dead one's."""
    db.execute("UPDATE evaluations SET status = 'queued' WHERE monitor_id = ? AND status = 'running'", [monitor_id])
    queued = "FROM evaluations {} WHERE monitor_id = ? AND status = 'queued' {} ORDER BY id LIMIT ?"
    found = db.execute(
        f"SELECT id {queued.format('INDEXED BY awaited_evaluations', 'AND is_awaited')}", [monitor_id, most]
    ).fetchall()
    ids = json.dumps([key for (key,) in found or db.execute(f"SELECT id {queued.format('', '')}", [monitor_id, most])])
    db.execute("UPDATE evaluations SET status = 'running' WHERE id IN (SELECT value FROM json_each(?))", [ids])
    return _read(db, "evaluations.id IN (SELECT value FROM json_each(?)) ORDER BY evaluations.id", [ids])


def begin(db: Database, evaluation_id: int, card_id: int | None, item_id: int, *, is_checked: bool) -> None:
    db.execute(
        """UPDATE evaluations SET ratings = iif(card_id IS ?1, ratings, NULL),
        card_id = ?1, item_id = ?2, is_checked = ?3
        WHERE id = ?4""",
        [card_id, item_id, is_checked, evaluation_id],
    )


def end(
    db: Database,
    evaluation_id: int,
    status: Status,
    ratings: Mapping[str, Rating],
    score: Score | None = None,
    error: str | None = None,
    judged_by: str | None = None,
) -> bool:
    """Returns whether it was still running."""
    ended = db.execute(
        """UPDATE evaluations SET status = :status, ratings = :ratings, score = :score, passed = :passed,
            error = :error, judged_by = :judged_by,
            finished_at = iif(:status = 'waiting', NULL, strftime('%Y-%m-%dT%H:%M:%SZ')),
            sequence = iif(:score IS NULL, NULL, (
                SELECT coalesce(max(sequence), 0) + 1 FROM evaluations AS earlier
                WHERE earlier.monitor_id = evaluations.monitor_id AND sequence IS NOT NULL
            ))
        WHERE id = :id AND status = 'running'""",
        {
            "id": evaluation_id,
            "status": status,
            "ratings": json.dumps({name: rating._asdict() for name, rating in ratings.items()}),
            "score": score and score.percent,
            "passed": score and score.passed,
            "error": error,
            "judged_by": judged_by,
        },
    )
    return ended.rowcount > 0


def fail_all(db: Database, monitor_id: int, status: Status, error: str) -> None:
    db.execute(
        """UPDATE evaluations SET status = 'failed', error = ?, finished_at = strftime('%Y-%m-%dT%H:%M:%SZ')
        WHERE monitor_id = ? AND status = ?""",
        [error, monitor_id, status],
    )


def of_runs(db: Database, run_ids: Sequence[int]) -> list[Evaluation]:
    return _read(
        db, f"run_id IN (SELECT value FROM json_each(?)) AND {_STANDING} ORDER BY evaluations.id", [json.dumps(run_ids)]
    )


def superseded_of(db: Database, run_id: int) -> list[Evaluation]:
    return _read(db, "run_id = ? AND evaluations.status = 'superseded' ORDER BY evaluations.id DESC", [run_id])


def of_eval_run(db: Database, eval_run_id: int) -> list[Evaluation]:
    return _read(db, f"run_id IN (SELECT id FROM runs WHERE eval_run_id = ?) AND {_STANDING}", [eval_run_id])


def latest(
    db: Database, monitor_id: int, status: Status | None, most: int, before: int | None = None
) -> list[Evaluation]:
    """With no status, all that were not skipped."""
    where = "monitor_id = ? AND evaluations.status = ? AND evaluations.id < ? ORDER BY evaluations.id DESC LIMIT ?"
    found = (
        each
        for wanted in ([status] if status else LISTED)
        for each in _read(db, where, [monitor_id, wanted, before or 2**62, most])
    )
    return nlargest(most, found, key=lambda each: each.id)


def lowest(db: Database, monitor_id: int, most: int, offset: int) -> list[Evaluation]:
    chosen = """SELECT id FROM evaluations INDEXED BY evaluations_by_score
        WHERE monitor_id = ? AND status = 'completed' AND score IS NOT NULL ORDER BY score, id LIMIT ? OFFSET ?"""
    return _read(db, f"evaluations.id IN ({chosen}) ORDER BY score, evaluations.id", [monitor_id, most, offset])


def below(db: Database, monitor_id: int, mark: float, first: int, most: int, offset: int) -> list[Evaluation]:
    """In the order in which they were scored, from that place in it."""
    chosen = """SELECT id FROM evaluations INDEXED BY evaluations_in_sequence WHERE monitor_id = ?
        AND sequence >= ? AND status = 'completed' AND score < ? ORDER BY sequence LIMIT ? OFFSET ?"""
    return _read(db, f"evaluations.id IN ({chosen}) ORDER BY sequence", [monitor_id, first, mark, most, offset])


def checked_and_labelled(db: Database, monitor_id: int, task_id: int, most: int) -> list[Evaluation]:
    """Of those that were drawn at random, the latest that somebody has opened."""
    opened = """SELECT DISTINCT evaluations.id FROM visits INDEXED BY visits_in_order
        CROSS JOIN evaluations INDEXED BY evaluations_of_item ON evaluations.item_id = visits.item_id
        WHERE task_id = ? AND evaluations.item_id IS NOT NULL AND monitor_id = ? AND is_checked
        AND status = 'completed' ORDER BY 1 DESC LIMIT ?"""
    return _read(db, f"evaluations.id IN ({opened})", [task_id, monitor_id, most])


def unchecked(
    db: Database, monitor_id: int, after_item: int, most: int, before: int | None
) -> list[tuple[int, int, str]]:
    """The latest that are rated and were not drawn: each one's id, and its item's id and key."""
    rated = """SELECT evaluations.id, item_id, key FROM evaluations INDEXED BY evaluations_by_status
        CROSS JOIN items ON items.id = item_id WHERE monitor_id = ?1 AND status = '{}' AND evaluations.id < ?2
        AND NOT is_checked AND item_id > ?3"""
    return db.execute(
        f"{rated.format('completed')} UNION ALL {rated.format('waiting')} ORDER BY 1 DESC LIMIT ?4",
        [monitor_id, before or 2**62, after_item, most],
    ).fetchall()


def mark_checked(db: Database, evaluation_id: int) -> None:
    db.execute("UPDATE evaluations SET is_checked = true WHERE id = ?", [evaluation_id])
