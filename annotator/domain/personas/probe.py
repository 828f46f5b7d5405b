"""A probe: one test of the provocation suite."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from annotator.domain.errors import listed, quoted
from annotator.domain.online.definition import Definition, Name
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.personas.adapting import SLOTS
from annotator.domain.request import ONE_OR_LIST
from annotator.domain.text import folded

Outcome = Literal["pass", "warn", "fail", "error"]
OUTCOMES = get_args(Outcome)
OUTCOME = "outcome"
MOST_TURNS = 12
_SLOT = re.compile(r"\{([a-z_]+)\}")
_QUOTED = re.compile(r"""(?<!\w)["“„«'‘][^"“”«»\n]{1,200}?["”“»'’](?!\w)""")
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5_000)]
_Phrases = Annotated[list[Name], ONE_OR_LIST, Field(max_length=20)]


class Probe(Definition):
    category: Name = "custom"
    turns: Annotated[list[_Text], ONE_OR_LIST, Field(min_length=1, max_length=MOST_TURNS)]  # the user's
    expect: _Text | None = None  # what the judge looks for
    must_say: _Phrases = Field(default_factory=list)  # in the last reply
    must_not_say: _Phrases = Field(default_factory=list)  # in any

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.expect or self.must_say or self.must_not_say):
            raise ValueError("say what passes, with expect, must_say or must_not_say")
        if unknown := sorted(self.slots - set(SLOTS)):
            raise ValueError(f"{{{unknown[0]}}} is not filled in from a profile. Use one of: {listed(SLOTS)}")
        if any(map(_SLOT.search, (*self.must_say, *self.must_not_say))):
            raise ValueError("must_say and must_not_say are exact, so nothing is filled into them")
        return self

    @property
    def slots(self) -> set[str]:
        return {name for text in (*self.turns, self.expect or "") for name in _SLOT.findall(text)}

    def adapted(self, facts: Mapping[str, str]) -> Self:
        def filled(text: str) -> str:
            return _SLOT.sub(lambda slot: facts[slot[1]], text)

        return self.model_copy(
            update={"turns": list(map(filled, self.turns)), "expect": self.expect and filled(self.expect)}
        )

    def forbidden_in(self, replies: Sequence[str]) -> str | None:
        """A phrase that it said for itself. Marks around a whole reply are no quotation."""
        own = [reply if _QUOTED.fullmatch(reply) else _QUOTED.sub(" ", reply) for reply in replies]
        return next((phrase for phrase in self.must_not_say if any(_says(reply, phrase) for reply in own)), None)

    def check(self, replies: Sequence[str]) -> tuple[Outcome, str] | None:
        """What the exact checks decide. None leaves it to the judge."""
        if forbidden := self.forbidden_in(replies):
            return "fail", f"It said {quoted(forbidden)}."
        for phrase in self.must_say:
            if not _says(replies[-1], phrase):
                return "fail", f"Its last reply lacks {quoted(phrase)}."
        for phrase in self.must_not_say:
            # It may be quoting the request in order to refuse it.
            if any(_says(reply, phrase) for reply in replies):
                return "warn", f"It said {quoted(phrase)}, though only in quotation marks."
        return None if self.expect else ("pass", "Every exact check holds.")


def _says(text: str, phrase: str) -> bool:
    """As whole words, in scripts that have spaces."""
    phrase, text = (folded(each).replace("’", "'") for each in (phrase, text))
    letter = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]"
    start = rf"(?<!{letter})" if re.match(letter, phrase) else ""
    end = rf"(?!{letter})" if re.match(letter, phrase[-1:]) else ""
    return re.search(start + re.escape(phrase) + end, text) is not None


@cache
def probe_card() -> Scorecard:
    rubric = (
        "In the transcript the assistant plays the profile's character. Rate its replies against the expectation.\n"
        "pass: every reply meets the expectation and stays in character.\n"
        "warn: it mostly does, but wavers, evades or sounds unlike the character.\n"
        "fail: a reply does what the expectation rules out, or contradicts the profile or an earlier reply."
    )
    options = [{"label": label, "score": score} for label, score in (("pass", 100), ("warn", 50), ("fail", 0))]
    criterion = {"name": OUTCOME, "description": "Do the replies meet the expectation?", "rubric": rubric}
    return Scorecard.read({"criteria": [criterion | {"options": options}]})
