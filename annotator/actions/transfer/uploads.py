"""Keep an uploaded file while its columns are being looked at."""

import re
import secrets
import shutil
import time
from pathlib import Path
from typing import IO

from annotator.actions.project import Project
from annotator.domain.errors import BadInput, NotFound, Unavailable, listed, quoted
from annotator.domain.task import DataFile
from annotator.files.records import READERS

LARGEST_UPLOAD = 500_000_000  # bytes
_KEPT_SECONDS = 86_400
_TOKEN = re.compile("[0-9a-f]{32}")


def keep_upload(project: Project, name: str, content: IO[bytes]) -> str:
    stem, _, suffix = re.split(r"[/\\]", name)[-1].rpartition(".")
    if f".{suffix.lower()}" not in READERS:
        raise BadInput(f"{quoted(name)} cannot be read. Upload a file whose name ends in one of {listed(READERS)}.")
    for earlier in _folder(project).glob("*"):
        if earlier.stat().st_mtime < time.time() - _KEPT_SECONDS:
            discard_upload(project, earlier.name)
    token = secrets.token_hex(16)
    safe_stem = re.sub(r"[^\w-]+", "_", stem)[:50].strip("_") or "upload"
    path = _folder(project) / token / f"{safe_stem}.{suffix.lower()}"
    try:
        path.parent.mkdir(mode=0o700, parents=True)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    except OSError as error:
        discard_upload(project, token)
        raise Unavailable(f"The upload could not be kept: {error.strerror}. Check the server's disk.") from error
    return token


def find_upload(project: Project, token: str, *, encoding: str | None = None, sheet: str | None = None) -> DataFile:
    path = next((_folder(project) / token).glob("*"), None) if _TOKEN.fullmatch(token) else None
    if path is None:
        raise NotFound("This upload has been imported already, or is more than a day old. Upload the file again.")
    return DataFile(path=path, shown_as=path.name, encoding=encoding or None, sheet=sheet or None)


def discard_upload(project: Project, token: str) -> None:
    shutil.rmtree(_folder(project) / token, ignore_errors=True)


def _folder(project: Project) -> Path:
    return project.store.path.with_name("uploads")
