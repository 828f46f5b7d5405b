"""What a config says about online judging, schedules and notifications."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from annotator.domain.online.monitor import OnlineJudge
from annotator.domain.online.scorecard import Scorecard
from annotator.domain.schedule import Schedule
from annotator.domain.webhook import Webhook


@dataclass(frozen=True, kw_only=True)
class Smtp:
    host: str
    port: int
    sender: str
    security: Literal["starttls", "tls", "none"]
    username: str | None
    password: str | None = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class OnlineSettings:
    scorecards: Mapping[str, Scorecard] = field(default_factory=dict)
    judges: Mapping[str, OnlineJudge] = field(default_factory=dict)
    schedules: Mapping[str, Schedule] = field(default_factory=dict)
    webhooks: tuple[Webhook, ...] = ()
    keep_runs_days: float | None = None
    smtp: Smtp | None = None
    public_url: str | None = None
