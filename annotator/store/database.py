"""Open the database, with a connection for each thread and one writer at a time."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from annotator.domain.errors import BadInput, Unavailable, WorkFailed
from annotator.store.owners import Owners
from annotator.store.schema import is_current, migrate

FILE_NAME = "annotator.db"
_BUSY_SECONDS = 120
# A waiting writer looks more often than a long job's pauses last, so it never misses one.
_LOOK_MILLISECONDS = 6
_PAUSE_SECONDS = 0.008
_CACHE_KILOBYTES = 400
# The disk's or the folder's fault, and not a query's.
_OUTSIDE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")


def in_turns[Step](steps: Iterable[Step]) -> Iterator[Step]:
    """For long work that writes a step at a time: lets other writers, of any process, in between."""
    for number, step in enumerate(steps):
        if number:
            time.sleep(_PAUSE_SECONDS)
        yield step


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._thread = threading.local()
        self._idle: list[Database] = []
        # Threads queue here, which is fairer and quicker than SQLite's sleeping and retrying.
        self._writer = threading.Lock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self.owners = Owners(folder / ".running")
            with self.owners.alone():
                is_ready = is_current(self.db, str(self.path))
                # A restored backup is not in this mode yet.
                self.db.enable_wal()
                if not is_ready:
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
            try:
                self._thread.db = self._idle.pop()
            except IndexError:
                self._thread.db = self.connect()
        db: Database = self._thread.db
        return db

    def release(self) -> None:
        """Let the next thread have this one's connection, so that a few warm ones serve a pool of many threads."""
        if db := vars(self._thread).pop("db", None):
            self._idle.append(db)

    def connect(self) -> Database:
        # No two threads use one at once.
        connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        # FULL: a label that was shown as saved survives a power cut too.
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        # Each connection has a cache of its own, and the system's cache stands behind them all.
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        return Database(connection, execute_plugins=False)

    @contextmanager
    def write(self) -> Iterator[Database]:
        with self._writer, self._transaction(_begin_writing) as db:
            yield db

    @contextmanager
    def erase(self) -> Iterator[Database]:
        """A write that overwrites what it deletes, and must itself leave no reference to that."""
        self.db.conn.executescript("PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON;")
        try:
            with self.write() as db:
                yield db
        finally:
            self.db.conn.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;")

    def read(self) -> AbstractContextManager[Database]:
        """One consistent view. Temporary tables can be filled in it, which holds up nobody."""
        return self._transaction(lambda db: db.execute("BEGIN"))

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

    def copy_to(self, path: Path) -> None:
        """One consistent state, in one file. Others go on working meanwhile."""
        try:
            self.db.execute("VACUUM INTO ?", [str(path)])
        except sqlite3.OperationalError as error:
            raise WorkFailed(f"The copy could not be made: {error}. Check the disk, then try again.") from error

    @contextmanager
    def _transaction(self, begin: Callable[[Database], object]) -> Iterator[Database]:
        db = self.db
        try:
            begin(db)
            try:
                yield db
                db.conn.commit()
            except BaseException:
                db.conn.rollback()
                raise
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(_OUTSIDE_FAULTS):
                is_busy = error.sqlite_errorname.startswith("SQLITE_BUSY")
                cause = "another program has held the database for minutes" if is_busy else error
                raise Unavailable(f"Nothing was stored: {cause}. Check the server's disk, then try again.") from error
            raise


def _begin_writing(db: Database) -> None:
    # Left to itself, SQLite looks for its turn only ten times a second.
    db.execute(f"PRAGMA busy_timeout = {_LOOK_MILLISECONDS}")
    deadline = time.monotonic() + _BUSY_SECONDS
    try:
        while not db.conn.in_transaction:
            try:
                # A deferred transaction that turns into a write fails at once when another has written meanwhile.
                db.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
