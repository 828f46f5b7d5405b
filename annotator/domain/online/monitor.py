"""A monitor says which runs are evaluated on a scorecard, and by which model: an online judge, or an eval."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from annotator.domain.errors import BadInput
from annotator.domain.online.definition import Definition, LongText, Name, Percent
from annotator.domain.online.filter import Filter
from annotator.domain.online.run import AgentName, AgentRun
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.text import stable_share

# There is one monitor of the audits and one of the probes, from the first persona on.
Kind = Literal["judge", "eval", "audit", "probe"]


def _checked_filter(text: str) -> str:
    try:
        Filter(text)
    except BadInput as error:
        raise ValueError(str(error)) from error
    return text


FilterText = Annotated[
    str,
    BeforeValidator(lambda text: text or ""),
    StringConstraints(strip_whitespace=True),
    AfterValidator(_checked_filter),
]
SampleRate = Annotated[float, Field(ge=1, le=100)]


class Alert(Definition):
    threshold: Percent
    window: Annotated[
        Literal[1, 10, 50, 100, "all"], BeforeValidator(lambda given: int(given) if str(given).isdecimal() else given)
    ] = 10


class Judging(Definition):
    """What an eval and an online judge have in common."""

    scorecard: Name | None = None
    model: Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)] | None = None  # None: the config's
    system_prompt: Annotated[LongText, BeforeValidator(lambda text: text or "")] = ""
    check_rate: Percent = 5  # of its evaluations, those that people label blind


class OnlineJudge(Judging):
    agent: AgentName
    scorecard: Name
    include_agent_prompt: bool = False
    trigger: Literal["automatic", "manual"] = "automatic"
    sample_rate: SampleRate = 100
    filter: FilterText = ""
    alert: Alert | None = None
    active: bool = True


@dataclass(frozen=True, kw_only=True)
class Monitor:
    id: int
    kind: Kind
    name: str
    settings: Judging
    card: Scorecard | None
    card_id: int | None  # of the card as it is now

    @property
    def task_name(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def judge(self) -> OnlineJudge:
        assert isinstance(self.settings, OnlineJudge)
        return self.settings

    @cached_property
    def filter(self) -> Filter:
        return Filter(self.judge.filter)

    def passes_over(self, key: str, run: AgentRun) -> str | None:
        return why_passed_over(self.filter, self.name, self.judge.sample_rate, key, run)

    def is_checked(self, key: str) -> bool:
        return 100 * stable_share("check", self.name, key) < self.settings.check_rate


def why_passed_over(condition: Filter, judge: str, sample_rate: float, key: str, run: AgentRun) -> str | None:
    """A run's lot depends on its id and the judge alone, so a higher rate keeps the runs of a lower one."""
    if why := condition.why_not(run):
        return why
    if sample_rate < 100 and 100 * stable_share("sample", judge, key) >= sample_rate:
        return f"It was not drawn for the sample of {sample_rate:g}%."
    return None
