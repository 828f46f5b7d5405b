"""Read what Potato leaves in a project's output folder."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile
from annotator.files.formats.json_records import read_json
from annotator.files.formats.record import Columns
from annotator.files.text_file import open_text

_PREDICTIONS = Path("judge_alignment", "predictions.json")
_COMPARISONS = Path("judge_alignment", "comparisons.json")


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True, protected_namespaces=())


class Choice(_Part):
    scheme: str = Field(alias="schema")
    name: str


class UserState(_Part):
    user_id: str
    instance_id_to_label_to_value: dict[str, list[tuple[Choice, Any]]] = Field(default_factory=dict)


class Prediction(_Part):
    instance_id: str
    schema_name: str
    predicted_label: str | None = None
    confidence: float | None = None
    reasoning: str | None = None
    model_name: str | None = None
    examples_used: list[str] = Field(default_factory=list)


class _Comparison(_Part):
    username: str
    instance_id: str
    scheme: str = Field(alias="schema")


def has_potato_output(folder: Path) -> bool:
    return (folder / _PREDICTIONS).is_file() or any(folder.glob("*/user_state.json"))


def user_states(folder: Path) -> Iterator[UserState]:
    return (_read(file, UserState) for file in sorted(folder.glob("*/user_state.json")))


def predictions(folder: Path) -> dict[str, list[Prediction]]:
    """By version id, oldest first."""
    file = folder / _PREDICTIONS
    found = _read(file, dict[str, dict[str, Prediction]]) if file.exists() else {}
    return {version: list(by_item.values()) for version, by_item in found.items()}


def labels_beside_a_verdict(folder: Path) -> set[tuple[str, str, str]]:
    """Each is a name, an item and a scheme."""
    file = folder / _COMPARISONS
    found = _read(file, list[_Comparison]) if file.exists() else []
    return {(each.username, each.instance_id, each.scheme) for each in found}


def password_hashes(file: Path) -> dict[str, str]:
    """By name, in the form that werkzeug checks. Potato's are PBKDF2 too."""
    records = read_json(DataFile(path=file), Columns(["username"])) if file.is_file() else iter(())
    given = {str(values["username"]): str(values.get("password")) for _, values in records}
    return {name: f"pbkdf2:sha256:100000${text}" for name, text in given.items() if re.fullmatch(r"\w+\$\w{64}", text)}


def is_version_of(version: str, scheme: str, rubric: str) -> bool:
    """Potato keeps no rubrics, but its ids are hashes of them, and of whether there were examples."""
    parts = ("\u241f".join([scheme, examples, rubric + end, ""]) for examples in "01" for end in ("", "\n"))
    return any(version == f"v_{hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:10]}" for text in parts)


def _read[Shape](path: Path, shape: type[Shape]) -> Shape:
    with open_text(DataFile(path=path)) as text:
        try:
            return TypeAdapter(shape).validate_json(text.read())
        except ValidationError as error:
            detail = error.errors()[0]
            where = "".join(f"{str(part)[:80]}: " for part in detail["loc"])
            raise BadInput(
                f"{path} is not as Potato writes it ({where}{detail['msg']}). Restore it, or move it away to "
                "import the rest."
            ) from error
