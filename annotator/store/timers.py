"""When each schedule is next due, and how it last went."""

from typing import NamedTuple

from sqlite_utils import Database


class Timer(NamedTuple):
    times: str
    due: float
    fired_at: str | None = None
    error: str | None = None


def all_timers(db: Database) -> dict[str, Timer]:
    return {row[0]: Timer(*row[1:]) for row in db.execute("SELECT schedule, times, due, fired_at, error FROM timers")}


def set_timer(db: Database, schedule: str, times: str, due: float) -> None:
    db.execute(
        """INSERT INTO timers (schedule, times, due) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET times = ?2, due = ?3""",
        [schedule, times, due],
    )


def note_fired(db: Database, schedule: str) -> None:
    db.execute("UPDATE timers SET fired_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE schedule = ?", [schedule])


def swap_error(db: Database, schedule: str, error: str | None) -> bool:
    """Returns whether it had none."""
    before = db.execute("SELECT error FROM timers WHERE schedule = ?", [schedule]).fetchone()
    db.execute("UPDATE timers SET error = ? WHERE schedule = ?", [error, schedule])
    return not (before and before[0])


def drop_timer(db: Database, schedule: str) -> None:
    db.execute("DELETE FROM timers WHERE schedule = ?", [schedule])
