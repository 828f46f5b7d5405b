"""An item: the thing that is rated."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from annotator.domain.nesting import parse_json


@dataclass(frozen=True, kw_only=True)
class Item:
    id: int
    key: str  # the id in the user's files
    revision: int  # changes with the text that raters see
    fields: Mapping[str, Any]

    def texts(self, names: Iterable[str]) -> dict[str, str]:
        return field_texts(self.fields, names)


def field_texts(fields: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    """The named fields as text, the same for people and for judges."""
    return {name: as_text(fields.get(name)) for name in names}


def as_text(value: Any, indent: int | None = 1) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def unpacked(value: Any) -> Any:
    """JSON that came inside a cell or a tool call."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return parse_json(value)
    return value


def paired_fields(names: Sequence[str]) -> tuple[str, str] | None:
    """Two fields whose names differ only in ending with a and b, or 1 and 2."""
    for name in names:
        if found := re.fullmatch(r"(.+[ _-])([aA])|(.+\D)(1)", name):
            other = (found[1] or found[3]) + chr(ord(name[-1]) + 1)
            if other in names:
                return name, other
    return None


def reads_the_same(old: Mapping[str, Any], new: Mapping[str, Any], names: Sequence[str]) -> bool:
    """Saving a file on another system changes its line ends and edges, but not what a rater reads."""
    return all(
        before.strip().splitlines() == after.strip().splitlines()
        for before, after in zip(field_texts(old, names).values(), field_texts(new, names).values(), strict=True)
    )
