"""The base of what users ask for, from a JSON body, a form or a command's options."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from annotator.domain.errors import BadInput, listed

ONE_OR_LIST = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def read(cls, given: bytes | Mapping[str, Any], *, as_text: bool = False) -> Self:
        """`as_text` is for a query or a form, where numbers are text and an empty value is unset."""
        try:
            if isinstance(given, bytes):
                return cls.model_validate_json(given.strip() or b"{}")
            values = {name: value for name, value in given.items() if not (as_text and value == "")}
            return cls.model_validate(values, strict=False if as_text else None)
        except ValidationError as error:
            detail = error.errors()[0]
            where = ".".join(map(str, detail["loc"]))[:100] or "The request"
            is_unknown = detail["type"] == "extra_forbidden" and len(detail["loc"]) == 1
            known = f" It takes: {listed(cls.model_fields, 30)}." if is_unknown else ""
            raise BadInput(f"{where}: {detail['msg'].removeprefix('Value error, ').rstrip('.')}.{known}") from error
