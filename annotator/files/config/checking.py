"""Hold a document against its shape, and word what is wrong."""

import os
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from annotator.domain.errors import BadInput, did_you_mean, quoted
from annotator.files.config.document import Document, KeyPath
from annotator.files.config.shape import Section

_MOST_ERRORS = 8
_EXPECTED = {
    "model_type": "lines of `key: value`, indented beneath it",
    "dict_type": "lines of `key: value`, indented beneath it",
    "list_type": "a list, as [a, b] or as lines that start with `- `",
    "string_type": "text, in quotes if it holds a colon or a bracket",
    "bool_parsing": "true or false",
    "int_parsing": "a whole number",
    "float_parsing": "a number such as 0.5",
}


def checked[Shape: Section](document: Document, shape: type[Shape], warnings: list[str]) -> Shape:
    try:
        section = shape.model_validate(document.values)
    except ValidationError as error:
        problems = [document.message(detail["loc"], _wording(detail)) for detail in error.errors()]
        raise BadInput("\n".join(problems[:_MOST_ERRORS])) from error
    warnings += [document.message(key, text) for key, text in _unknown_keys(section, ())]
    return section


def expand_variables(value: Any) -> Any:
    """Fill in ${VAR}. An unset one stays, and is reported when it is needed: labelling needs no API key."""
    if isinstance(value, dict):
        return {key: expand_variables(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(expand_variables, value))
    if isinstance(value, str):
        return re.sub(r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], found[0]), value)
    return value


def _wording(detail: ErrorDetails) -> str:
    given = detail["input"]
    if detail["type"] == "missing":
        name = str(detail["loc"][-1])
        typed = next((key for key in given if did_you_mean(key, [name])), None)
        return f"this key is required. {f'Is {quoted(typed)} a misspelling of it?' if typed else 'Add it.'}"
    expected = _EXPECTED.get(detail["type"])
    wanted = f"it should be {expected}" if expected else re.sub(r"^\w+ should", "it should", detail["msg"])
    wanted = wanted.replace(" after validation", "")
    # A value in the wrong place may be a key, so only short ones are repeated.
    return f"{quoted(given)} will not do; {wanted}." if isinstance(given, str) and len(given) < 20 else f"{wanted}."


def _unknown_keys(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    children: Any = ()
    if isinstance(value, Section):
        known = type(value).model_fields
        for name in value.model_extra or ():
            yield (*key, name), f"this key is not supported and has no effect.{did_you_mean(name, known)}"
        children = [(name, getattr(value, name)) for name in known]
    elif isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
    for name, child in children:
        yield from _unknown_keys(child, (*key, name))
