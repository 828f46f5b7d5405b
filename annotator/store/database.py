"""Open the database, with a connection for each thread and one writer at a time."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from annotator.domain.errors import BadInput, WorkFailed
from annotator.store.owners import Owners
from annotator.store.schema import is_current, migrate

FILE_NAME = "annotator.db"
_BUSY_SECONDS = 120
_CACHE_KILOBYTES = 400
# The disk's or the folder's fault, and not a query's.
_OUTSIDE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._thread = threading.local()
        # Threads queue here, which is fairer and quicker than SQLite's sleeping and retrying.
        self._writer = threading.Lock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self.owners = Owners(folder / ".running")
            with self.owners.alone():
                if not is_current(self.db, str(self.path)):
                    self.db.enable_wal()
                    with self.write() as db:
                        migrate(db)
        except OSError as error:
            raise BadInput(
                f"The state cannot be kept in {folder}: {error.strerror}. Choose another place with --data-dir."
            ) from error
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{self.path} cannot be opened: {error}. Restore it from a backup.") from error

    @property
    def db(self) -> Database:
        if not hasattr(self._thread, "db"):
            self._thread.db = self.connect()
        db: Database = self._thread.db
        return db

    def connect(self) -> Database:
        connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
        # FULL: a label that was shown as saved survives a power cut too.
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        # Every server thread has a cache of its own, and the system's cache stands behind them all.
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        return Database(connection, execute_plugins=False)

    @contextmanager
    def write(self) -> Iterator[Database]:
        # A deferred transaction that turns into a write fails at once when another has written meanwhile.
        with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def read(self) -> AbstractContextManager[Database]:
        """One consistent view. Temporary tables can be filled in it, which holds up nobody."""
        return self._transaction("BEGIN")

    def stream(self, start: Callable[[Database], Iterator[bytes]]) -> Iterator[bytes]:
        """A download from one consistent view. `start` runs at once, so its errors come before the first byte."""

        def pieces() -> Iterator[bytes]:
            # A connection of its own, since a download can outlast the request's other work.
            with closing(self.connect()) as db:
                db.execute("BEGIN")
                rest = start(db)
                yield b""
                yield from rest

        started = pieces()
        next(started)
        return started

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        db = self.db
        try:
            db.execute(begin)
            try:
                yield db
                db.conn.commit()
            except BaseException:
                db.conn.rollback()
                raise
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(_OUTSIDE_FAULTS):
                raise WorkFailed(f"Nothing was stored: {error}. Check the server's disk, then try again.") from error
            raise
