"""Compare and store text the way that people mean it."""

import json
import unicodedata
from datetime import datetime
from hashlib import sha256


def folded(text: str) -> str:
    """The form in which names compare equal: letter case, spacing, width and composition aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no database or page can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def stable_share(*parts: object) -> float:
    """A number in [0, 1) that looks random and is always the same for these parts."""
    return int(digest(parts)[:12], 16) / 16**12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def timestamp(moment: datetime) -> str:
    """Of a moment in UTC, as the database writes them, so that the two compare as text."""
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
