"""Apply the numbered migrations. A released one is never edited; add another."""

from pathlib import Path

from sqlite_utils import Database

from annotator.domain.errors import BadInput

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def is_current(db: Database, name: str) -> bool:
    found = _version(db)
    if found > len(MIGRATIONS):
        raise BadInput(
            f"{name} was written by a newer annotator (format {found}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade annotator to open it."
        )
    return found == len(MIGRATIONS)


def migrate(db: Database) -> None:
    """Call inside a write transaction, so that a crash or a second process finds all of it or none."""
    for script in MIGRATIONS[_version(db) :]:
        db.executescript(script.read_text(encoding="utf-8"))
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
