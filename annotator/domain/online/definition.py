"""What scorecards, judges, personas, tests, schedules and webhooks share: a person defines each, under a name."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from annotator.domain.errors import BadInput, quoted
from annotator.domain.request import Request

_LONGEST_NAME = 80
PLAIN_LINE_ENDS = BeforeValidator(lambda text: text.replace("\r\n", "\n") if isinstance(text, str) else text)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=_LONGEST_NAME)]
Percent = Annotated[float, Field(ge=0, le=100)]
LongText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=50_000), PLAIN_LINE_ENDS]


class Definition(Request):
    """It comes from JSON, a form or YAML, in the last two of which a number is text."""

    model_config = ConfigDict(strict=False, coerce_numbers_to_str=True)


def checked_name(text: str) -> str:
    """It stands in addresses, headers and commands."""
    name = " ".join(text.split())
    if not name.strip(".") or len(name) > _LONGEST_NAME or "/" in name or not name.isprintable():
        raise BadInput(
            f"{quoted(text)} will not do as a name. Use 1 to {_LONGEST_NAME} visible characters, and no slash."
        )
    return name
