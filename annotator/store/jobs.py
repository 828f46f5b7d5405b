"""Jobs, and the calls that they have in flight."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from annotator.domain.job import Job, JobKind, JobState, Progress
from annotator.store.verdicts import last_rating_id

_COLUMNS = ("id", "task_id", "kind", "work", "state", "progress", "error", "last_rating_id", "created_at")
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM jobs"
_UNFINISHED = "state IN ('queued', 'running')"


def _to_job(row: Sequence[Any]) -> Job:
    parts = dict(zip(_COLUMNS, row, strict=True))
    return Job(**{**parts, "work": json.loads(parts["work"]), "progress": Progress(**json.loads(parts["progress"]))})


def add_job(
    db: Database, task_id: int, kind: JobKind, work: dict[str, Any], owner: str | None = None, *, resumable: bool = True
) -> Job:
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
            resumable and not owner,
            last_rating_id(db),
        ],
    ).fetchone()
    return _to_job(row)


def find_job(db: Database, job_id: int) -> Job | None:
    row = db.execute(f"{_SELECT} WHERE id = ?", [job_id]).fetchone()
    return _to_job(row) if row else None


def latest_runs(db: Database, task_id: int, most: int) -> list[Job]:
    rows = db.execute(f"{_SELECT} WHERE kind = 'run' AND task_id = ? ORDER BY id DESC LIMIT ?", [task_id, most])
    return list(map(_to_job, rows))


def unfinished_jobs(db: Database, kind: JobKind, **work: str) -> list[Job]:
    """Only those whose work has these values."""
    return sorted(_unfinished(db, kind, work), key=lambda job: job.id)


def is_at_work(db: Database, kind: JobKind, schedule: str) -> bool:
    """Reads one job, since a sweep of thousands asks after each."""
    return bool(_unfinished(db, kind, {"schedule": schedule}, most=1))


def _unfinished(db: Database, kind: JobKind, work: Mapping[str, str], most: int = -1) -> list[Job]:
    having = "".join(f" AND json_extract(work, '$.{name}') = ?" for name in work)
    rows = db.execute(f"{_SELECT} WHERE kind = ? AND {_UNFINISHED}{having} LIMIT ?", [kind, *work.values(), most])
    return list(map(_to_job, rows))


def error_of_firing(db: Database, job: Job) -> str | None:
    """The first among the jobs that a schedule queued together with this one."""
    row = db.execute(
        """SELECT error FROM jobs WHERE task_id = ? AND kind = ? AND error IS NOT NULL
        AND json_extract(work, '$.firing') = ?""",
        [job.task_id, job.kind, job.work["firing"]],
    ).fetchone()
    return row[0] if row else None


def queued_jobs(db: Database, kind: JobKind, task_ids: Sequence[int], most: int) -> list[Job]:
    """Those of a schedule, and reasons, come last. The newest verdict is the one that somebody is still looking at."""
    rows = db.execute(
        f"""{_SELECT} INDEXED BY jobs_by_state WHERE kind = ? AND {_UNFINISHED} AND state = 'queued'
        AND task_id IN (SELECT value FROM json_each(?))
        ORDER BY json_extract(work, '$.schedule') IS NOT NULL, kind = 'verdict' AND json_extract(work, '$.explain'),
        id {"DESC" if kind == "verdict" else ""} LIMIT ?""",
        [kind, json.dumps(task_ids), most],
    )
    return list(map(_to_job, rows))


def last_job(db: Database, task_id: int, kind: JobKind) -> Job | None:
    row = db.execute(f"{_SELECT} WHERE task_id = ? AND kind = ? ORDER BY id DESC", [task_id, kind]).fetchone()
    return _to_job(row) if row else None


def pop_finished(db: Database, task_id: int, kind: JobKind) -> Job | None:
    """Forget the task's finished jobs of this kind, and return the last."""
    rows = db.execute(
        f"""DELETE FROM jobs WHERE task_id = ? AND kind = ? AND NOT {_UNFINISHED}
        AND id NOT IN (SELECT job_id FROM claims)
        RETURNING {", ".join(_COLUMNS)}""",
        [task_id, kind],
    ).fetchall()
    return _to_job(max(rows)) if rows else None


def count_awaited(db: Database, model: str) -> int:
    """The calls to this model, by any process, that people are waiting for now."""
    found = db.execute(
        f"""SELECT count(*) FROM jobs WHERE kind = 'verdict' AND {_UNFINISHED} AND state = 'running'
        AND json_extract(work, '$.model') = ?""",
        [model],
    )
    return int(found.fetchone()[0])


def take_job(db: Database, job_id: int, owner: str) -> bool:
    taken = db.execute(
        "UPDATE jobs SET state = 'running', owner = ? WHERE id = ? AND state = 'queued'", [owner, job_id]
    )
    return taken.rowcount == 1


def record_progress(db: Database, job_id: int, progress: Progress) -> JobState:
    """Returns the job's state, which says whether someone has cancelled it."""
    state: JobState = db.execute(
        "UPDATE jobs SET progress = ? WHERE id = ? RETURNING state", [json.dumps(vars(progress)), job_id]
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
    """Queue it anew or, if it cannot be taken up again, end it."""
    release_all_claims(db, job_id)
    db.execute(
        """UPDATE jobs SET owner = NULL, state = iif(resumable, 'queued', 'failed'),
            error = iif(resumable, NULL, 'Its process was stopped before it finished.')
        WHERE id = ? AND state = 'running'""",
        [job_id],
    )


def claim(db: Database, job_id: int, version_id: int, slot: int, dollars: float) -> bool:
    """`dollars` is the most that the slot's calls can cost."""
    claimed = db.execute(
        "INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", [version_id, slot, job_id, dollars]
    )
    return claimed.rowcount == 1


def dollars_claimed(db: Database, task_id: int) -> float:
    found = db.execute(
        """SELECT total(dollars) FROM claims CROSS JOIN versions ON versions.id = version_id
        CROSS JOIN criteria ON criteria.id = criterion_id WHERE task_id = ?""",
        [task_id],
    )
    return float(found.fetchone()[0])


def release_claims(db: Database, version_id: int, slots: Iterable[int]) -> None:
    db.conn.executemany("DELETE FROM claims WHERE version_id = ? AND slot = ?", [(version_id, slot) for slot in slots])


def release_all_claims(db: Database, job_id: int) -> None:
    db.execute("DELETE FROM claims WHERE job_id = ?", [job_id])
