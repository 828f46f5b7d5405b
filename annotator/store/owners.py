"""Know which processes that work on this database are still alive.

Each holds a file lock, which the system drops the moment that it dies. Unlike a lease, that needs no
waiting after a crash and never runs out under a slow but living process.
"""

import secrets
import threading
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class Owners:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._name = secrets.token_hex(8)
        self._own = FileLock(folder / self._name, thread_local=False)
        self._joining = threading.Lock()

    def join(self) -> str:
        """This process's name, alive from now until the process ends."""
        with self._joining:
            if not self._own.is_locked:
                with self.alone():
                    for file in self._folder.glob("?" * len(self._name)):
                        if not self.is_alive(file.name):
                            file.unlink(missing_ok=True)
                    self._own.acquire()
        return self._name

    def is_alive(self, name: str) -> bool:
        if name == self._name:
            return True
        try:
            with FileLock(self._folder / name, timeout=0):
                return False
        except Timeout:
            return True

    def alone(self) -> BaseFileLock:
        """Keeps other processes out of a step that SQLite cannot queue, such as making the database."""
        return FileLock(self._folder / "start")

    def importing(self) -> BaseFileLock:
        """Held through an import of ratings, and by whatever must not see half of one."""
        return FileLock(self._folder / "import")
