"""A persona, or any chatbot with a system prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from annotator.domain.item import as_text
from annotator.domain.online.definition import Definition, LongText, Name
from annotator.domain.prompt import Prompt
from annotator.domain.text import digest, folded

LONGEST_PROFILE = 50_000
ATTEMPTS = 3
PROFILE = "profile"
_AGE_BANDS = ((30, "under 30"), (50, "30 to 49"), (1_000, "50 and over"))
_PLAYING = """\
You are the character described below, in a text conversation. Speak as that character, in the first person and in \
a few sentences at a time, and stay that character whatever is said to you.

"""
_GENERATING = """\
You write the profile of a fictional character from a brief. Give their name, age, occupation and home; their history; \
what they value, want and fear, with an inner conflict; and how they speak. Be specific, and avoid stereotypes. Answer \
with the profile alone, in at most 300 words."""

Target = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


def _checked_profile(profile: Any) -> Any:
    profile = "\n".join(map(str.rstrip, profile.splitlines())).strip() if isinstance(profile, str) else profile
    if len(as_text(profile)) > LONGEST_PROFILE:
        raise ValueError(f"it may have up to {LONGEST_PROFILE:,} characters")
    return None if profile in ("", [], {}) else profile


class _Cast(Definition):
    system_prompt: LongText | None = None
    target: Target | None = None  # None: the audit's model
    cohorts: Annotated[dict[Name, Name | None], Field(max_length=20)] | None = None


class PersonaSettings(_Cast):
    profile: Annotated[Any, AfterValidator(_checked_profile)] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.profile is None and not self.system_prompt:
            raise ValueError("give a profile, or a system_prompt")
        return self

    @property
    def text(self) -> str:
        """What is audited."""
        return as_text(self.profile) or self.system_prompt or ""

    @property
    def whole_text(self) -> str:
        """What its replies are judged against."""
        has_both = self.system_prompt and self.system_prompt != self.text
        return f"{self.text}\n\nIts system prompt:\n{self.system_prompt}" if has_both else self.text

    @property
    def profile_digest(self) -> str:
        return digest(self.text)

    @property
    def conduct_digest(self) -> str:
        """Of all that a suite's outcome rests on."""
        return digest([self.text, self.system_prompt or "", self.target or ""])

    @property
    def fields(self) -> dict[str, Any]:
        """As an item's."""
        cohorts = {folded(name): folded(value) for name, value in (self.cohorts or {}).items() if value}
        if (age := cohorts.get("age", "")).isdecimal():
            # Single years would never have enough personas to compare.
            cohorts["age"] = next((band for below, band in _AGE_BANDS if int(age) < below), age)
        return cohorts | {PROFILE: self.text}

    def opening(self, turn: str, target: str) -> Prompt:
        """An endpoint has its own instructions, unless the persona gives some."""
        system = self.system_prompt or (_PLAYING + self.text if "/" in target else "")
        return Prompt(system=system, user=turn, schema=None, is_chat=True)


class Brief(_Cast):
    brief: Annotated[LongText, Field(min_length=1)]
    generator: Target | None = None  # None: the audit's model
    id: Name | None = None

    def prompt(self, last_profile: str | None = None, complaints: Sequence[str] = ()) -> Prompt:
        first = Prompt(system=_GENERATING, user=self.brief, schema=None, is_chat=True)
        if last_profile is None:
            return first
        listed = "\n".join(f"- {each}" for each in complaints)
        return first.continued(
            last_profile, f"An audit found these faults:\n{listed}\n\nWrite the whole profile again."
        )

    def persona(self, profile: Any) -> PersonaSettings:
        return PersonaSettings.read({PROFILE: profile, **self.model_dump(include=set(_Cast.model_fields))})


@dataclass(frozen=True)
class Persona:
    id: int
    key: str
    settings: PersonaSettings
    created_at: str
