"""Work that recurs, at times written in cron form."""

from datetime import datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import model_validator

from annotator.domain.errors import quoted
from annotator.domain.online.definition import Definition, Name

WEEKLY = "0 6 * * 1"
_SHORT_FOR = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class Schedule(Definition):
    run: Literal["calibration", "sweep"]
    cron: Name = WEEKLY
    timezone: Name = "UTC"
    task: str | None = None
    snapshot: str | None = None  # None: the task's latest
    active: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.run == "sweep" and (self.task or self.snapshot):
            raise ValueError("a sweep tests every persona, and takes no task or snapshot")
        try:
            self.next_after(0)
        except (CronSimError, StopIteration) as error:
            raise ValueError(
                f"{quoted(self.cron)} is no time in cron form ({str(error).lower() or 'it never comes'}). "
                f"Write minute, hour, day, month and weekday, such as {WEEKLY}"
            ) from error
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise ValueError(f"{quoted(self.timezone)} is no time zone. Write one like Europe/Berlin") from error
        return self

    @property
    def in_words(self) -> str:
        return f"{self._times(0).explain()}, {self.timezone}"

    def next_after(self, moment: float) -> float:
        # In the hour that the clocks repeat, the first time given may have passed.
        return next(due for due in map(datetime.timestamp, self._times(moment)) if due > moment)

    def _times(self, after: float) -> CronSim:
        return CronSim(_SHORT_FOR.get(self.cron, self.cron), datetime.fromtimestamp(after, ZoneInfo(self.timezone)))
