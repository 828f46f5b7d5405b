"""Where a server last served, for the links that commands make."""

from sqlite_utils import Database


def note_url(db: Database, url: str) -> None:
    db.execute("INSERT OR REPLACE INTO served_at (rowid, url) VALUES (1, ?)", [url])


def last_url(db: Database) -> str:
    return str(db.execute("SELECT coalesce(max(url), '') FROM served_at").fetchone()[0])
