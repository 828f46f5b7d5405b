"""JSON from outside, within a depth that the rest of the program can walk and indent."""

import json
from typing import Any

# The parser itself takes tens of thousands of levels, and indenting those takes gigabytes.
DEEPEST_NESTING = 100


def parse_json(text: str | bytes) -> Any:
    """Raises ValueError for anything that cannot be stored and shown."""
    try:
        value = json.loads(text)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if isinstance(value, dict | list) and is_too_deep(value):
        raise ValueError("nested too deeply")
    # JSON can spell half of a surrogate pair, which no database or page can hold. Python also reads NaN.
    json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    return value


def is_too_deep(value: dict[str, Any] | list[Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(DEEPEST_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
