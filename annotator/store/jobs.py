"""Jobs, and the calls that they have in flight."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.job import Job, JobKind, JobState
from annotator.store.verdicts import last_rating_id

_COLUMNS = (
    "id",
    "task_id",
    "kind",
    "work",
    "state",
    "total",
    "judged",
    "cached",
    "failed",
    "error",
    "last_rating_id",
)
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM jobs"
_UNFINISHED = "state IN ('queued', 'running')"


def _to_job(row: Sequence[Any]) -> Job:
    parts = dict(zip(_COLUMNS, row, strict=True))
    return Job(**{**parts, "work": json.loads(parts["work"])})


def add_job(db: Database, task_id: int, kind: JobKind, work: dict[str, Any], owner: str | None = None) -> Job:
    """A job with an owner is that command's own, and ends with it. Any server takes up the others."""
    row = db.execute(
        f"""INSERT INTO jobs (task_id, kind, work, state, owner, resumable, last_rating_id)
        VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING {", ".join(_COLUMNS)}""",
        [
            task_id,
            kind,
            json.dumps(work),
            "running" if owner else "queued",
            owner,
            not owner,
            last_rating_id(db),
        ],
    ).fetchone()
    return _to_job(row)


def find_job(db: Database, job_id: int) -> Job | None:
    row = db.execute(f"{_SELECT} WHERE id = ?", [job_id]).fetchone()
    return _to_job(row) if row else None


def unfinished_jobs(db: Database, kind: JobKind) -> list[Job]:
    return sorted(
        map(_to_job, db.execute(f"{_SELECT} WHERE kind = ? AND {_UNFINISHED}", [kind])),
        key=lambda job: job.id,
    )


def take_job(db: Database, job_id: int, owner: str) -> bool:
    taken = db.execute(
        "UPDATE jobs SET state = 'running', owner = ? WHERE id = ? AND state = 'queued'", [owner, job_id]
    )
    return taken.rowcount == 1


def record_progress(db: Database, job_id: int, *, total: int, judged: int, cached: int, failed: int) -> JobState:
    """Returns the job's state, which says whether someone has cancelled it."""
    state: JobState = db.execute(
        "UPDATE jobs SET total = ?, judged = ?, cached = ?, failed = ? WHERE id = ? RETURNING state",
        [total, judged, cached, failed, job_id],
    ).fetchone()[0]
    return state


def end_job(db: Database, job_id: int, state: JobState, error: str | None = None) -> None:
    db.execute(f"UPDATE jobs SET state = ?, error = ? WHERE id = ? AND {_UNFINISHED}", [state, error, job_id])


def abandoned_jobs(db: Database, is_alive: Callable[[str], bool]) -> list[int]:
    rows = db.execute(
        f"""SELECT id, owner FROM jobs WHERE {_UNFINISHED} AND state = 'running'
        UNION SELECT id, owner FROM jobs WHERE id IN (SELECT job_id FROM claims) AND owner IS NOT NULL"""
    ).fetchall()
    dead = {owner for owner in {owner for _, owner in rows} if not is_alive(owner)}
    return [job_id for job_id, owner in rows if owner in dead]


def recover_job(db: Database, job_id: int) -> None:
    release_all_claims(db, job_id)
    db.execute(
        """UPDATE jobs SET owner = NULL, state = iif(resumable, 'queued', 'failed'),
            error = iif(resumable, NULL, 'The command was stopped before it finished.')
        WHERE id = ? AND state = 'running'""",
        [job_id],
    )


def claim(db: Database, job_id: int, version_id: int, item_id: int) -> bool:
    claimed = db.execute("INSERT INTO claims VALUES (?, ?, ?) ON CONFLICT DO NOTHING", [version_id, item_id, job_id])
    return claimed.rowcount == 1


def release_claims(db: Database, version_id: int, item_ids: Iterable[int]) -> None:
    db.conn.executemany(
        "DELETE FROM claims WHERE version_id = ? AND item_id = ?",
        [(version_id, item_id) for item_id in item_ids],
    )


def release_all_claims(db: Database, job_id: int) -> None:
    db.execute("DELETE FROM claims WHERE job_id = ?", [job_id])
