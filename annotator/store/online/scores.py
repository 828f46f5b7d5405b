"""A monitor's counts and averages, none of which reads every evaluation."""

from collections import Counter
from typing import NamedTuple

from sqlite_utils import Database

from annotator.domain.stats.proportion import Proportion

WHOLE_CARD = ""


class Scores(NamedTuple):
    scored: int = 0
    total: float = 0

    @property
    def average(self) -> float | None:
        return round(self.total / self.scored, 6) if self.scored else None


def counts(db: Database, monitor_id: int | None = None) -> Counter[str]:
    """By status, of one monitor or of all."""
    rows = db.execute(
        "SELECT status, sum(count) FROM evaluation_counts WHERE coalesce(monitor_id = ?, true) GROUP BY status",
        [monitor_id],
    )
    return Counter(dict(rows))


def totals(db: Database, monitor_id: int) -> dict[str, Scores]:
    """By criterion."""
    rows = db.execute(
        """SELECT criterion, sum(scored), sum(total) FROM daily_scores
        WHERE monitor_id = ? GROUP BY criterion""",
        [monitor_id],
    )
    return {row[0]: Scores(*row[1:]) for row in rows}


def passes(db: Database, monitor_id: int, criterion: str, judged_by: str | None) -> Proportion:
    row = db.execute(
        """SELECT coalesce(sum(passed), 0), coalesce(sum(scored), 0) FROM daily_scores
        WHERE monitor_id = ? AND criterion = ? AND judged_by = ?""",
        [monitor_id, criterion, judged_by or ""],
    ).fetchone()
    return Proportion(*row)


def daily(db: Database, monitor_id: int, most: int) -> list[tuple[str, Scores]]:
    """Oldest first."""
    rows = db.execute(
        """SELECT day, sum(scored), sum(total) FROM daily_scores
        WHERE monitor_id = ? AND criterion = '' AND scored GROUP BY day ORDER BY day DESC LIMIT ?""",
        [monitor_id, most],
    ).fetchall()
    return [(row[0], Scores(*row[1:])) for row in reversed(rows)]


def latest_scores(db: Database, monitor_id: int, most: int) -> list[float]:
    """Oldest first."""
    rows = db.execute(
        """SELECT score FROM evaluations INDEXED BY evaluations_in_sequence
        WHERE monitor_id = ? AND sequence IS NOT NULL AND status = 'completed' ORDER BY sequence DESC LIMIT ?""",
        [monitor_id, most],
    ).fetchall()
    return [score for (score,) in reversed(rows)]


def start_of_window(db: Database, monitor_id: int, size: int, last_run_id: int | None) -> int:
    """The place in their sequence of the first of the scores that end with this run's, or else with the latest."""
    row = db.execute(
        """SELECT coalesce(min(sequence), 0) FROM (
            SELECT sequence FROM evaluations INDEXED BY evaluations_in_sequence
            WHERE monitor_id = ?1 AND sequence IS NOT NULL AND status = 'completed' AND sequence <= coalesce((
                SELECT sequence FROM evaluations WHERE run_id = ?2 AND monitor_id = ?1 AND status != 'superseded'
            ), 1 << 62) ORDER BY sequence DESC LIMIT ?3
        )""",
        [monitor_id, last_run_id, size],
    ).fetchone()
    return int(row[0])
