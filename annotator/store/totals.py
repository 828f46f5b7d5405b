"""Counts that triggers keep, so that pages need not read every item."""

from sqlite_utils import Database


def total(db: Database, owner_id: int | None, kind: str, *, sealed: bool = False) -> int:
    """The kinds are those of the view `recounted_totals`."""
    row = db.execute(
        "SELECT count FROM totals WHERE owner_id = ? AND kind = ?", [owner_id, "sealed " * sealed + kind]
    ).fetchone()
    return row[0] if row else 0


def recount(db: Database) -> None:
    """After other items have been sealed."""
    db.execute("DELETE FROM totals")
    db.execute("INSERT INTO totals SELECT * FROM recounted_totals")
