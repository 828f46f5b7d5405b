"""Keep a generated secret in a file that only its owner can read."""

import os
import secrets
from pathlib import Path

from annotator.domain.errors import BadInput


def read_or_make_secret(path: Path) -> str:
    try:
        return _read_or_make(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be used: {error.strerror}. Choose another place with --data-dir.") from error


def _read_or_make(path: Path) -> str:
    if path.exists() and (secret := path.read_text(encoding="utf-8-sig").strip()):
        return secret
    secret = secrets.token_urlsafe(32)
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secret + "\n")
    return secret
