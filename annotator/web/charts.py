"""Work out where things stand in charts. The templates draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import fmean
from typing import NamedTuple

from annotator.actions.alignment.results import VersionResult
from annotator.actions.online.overview import Overview
from annotator.domain.calibration import Calibration
from annotator.domain.figures import score
from annotator.domain.stats.agreement import Estimate
from annotator.domain.text import counted
from annotator.domain.version import Version

_SHADES = 5
_FEWEST_DAYS, _SMOOTHED = 3, 10
_MOST_VERSIONS, _MOST_DATES = 24, 10
_LETTERS_ON_THE_AXIS = 96
_WIDTH, _HEIGHT = 640, 170
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 10, 12, 26


class Mark(NamedTuple):
    name: str  # on the axis
    words: str
    estimate: Estimate | None
    stands_out: bool


@dataclass(frozen=True, kw_only=True)
class Point:
    mark: Mark
    x: float
    y: float
    y_low: float
    y_high: float
    is_named: bool


@dataclass(frozen=True, kw_only=True)
class KappaChart:
    points: list[Point]
    ticks: list[tuple[float, float]]  # a κ and its height
    # The height of the κ that the points are held against, and of its interval's ends.
    level: tuple[float, float, float] | None
    is_a_sequence: bool = True
    width: int = _WIDTH
    height: int = _HEIGHT
    left: int = _LEFT
    right: int = _WIDTH - _RIGHT


@dataclass(frozen=True, kw_only=True)
class TrendChart:
    caption: str
    points: list[tuple[float, float, str]]  # each with its words
    ends: tuple[str, str]
    width: int = _WIDTH
    height: int = _HEIGHT
    left: int = _LEFT
    right: int = _WIDTH - _RIGHT

    @staticmethod
    def y(percent: float) -> float:
        return round(_TOP + (1 - percent / 100) * (_HEIGHT - _TOP - _BOTTOM), 1)


def trend_chart(overview: Overview) -> TrendChart | None:
    """By day or, until there are a few days, by evaluation."""
    if len(overview.daily) >= _FEWEST_DAYS:
        caption = "The average of each day, in UTC."
        series = [(date.fromisoformat(day).toordinal(), found.average or 0, day) for day, found in overview.daily]
    else:
        caption, latest = f"The running average of {_SMOOTHED}, over the latest evaluations.", overview.latest
        series = [
            (
                end,
                fmean(latest[max(end - _SMOOTHED, 0) : end]),
                f"{counted(len(latest) - end, 'run')} ago" if end < len(latest) else "latest",
            )
            for end in range(min(_SMOOTHED, max(len(latest) // 2, 1)), len(latest) + 1)
        ]
    if len(series) < 2:
        return None
    first, step = series[0][0], (_WIDTH - _LEFT - _RIGHT) / (series[-1][0] - series[0][0])
    points = [
        (round(_LEFT + (at - first) * step, 1), TrendChart.y(value), f"{when}: {score(value)}")
        for at, value, when in series
    ]
    return TrendChart(caption=caption, points=points, ends=(series[0][2], series[-1][2]))


def heat(count: int, most: int) -> int:
    return math.ceil(_SHADES * count / most) if most else 0


def history_chart(history: Sequence[VersionResult], ceiling: Estimate | None, shown: Version | None) -> KappaChart:
    def mark(each: VersionResult) -> Mark:
        name = each.version.given_name
        fits = 0 < len(name) * len(history) <= _LETTERS_ON_THE_AXIS
        return Mark(
            name if fits else f"v{each.version.number}",
            each.version.name,
            each.agreement.estimate,
            each.version == shown,
        )

    chart = _kappa_chart(list(map(mark, history[-_MOST_VERSIONS:])), ceiling, _MOST_VERSIONS)
    # Imported judges stand side by side: none follows from another.
    return replace(chart, is_a_sequence=not any(each.version.recipe.name for each in history))


def calibration_chart(newest_first: Sequence[Calibration]) -> KappaChart:
    def mark(each: Calibration) -> Mark:
        found = each.finding
        estimate = None if found["kappa"] is None else Estimate(found["kappa"], found["kappa_interval"], found["n"])
        return Mark(each.created_at[5:10], each.created_at[:10], estimate, found["drift"])

    target = newest_first[0].finding["min_kappa"]
    return _kappa_chart(list(map(mark, reversed(newest_first))), Estimate(target, (target, target), 0), _MOST_DATES)


def _kappa_chart(marks: Sequence[Mark], level: Estimate | None, most_named: int) -> KappaChart:
    lowest = min(
        [0.0, *(each.interval[0] for each in (level, *(mark.estimate for mark in marks)) if each and each.interval)]
    )
    step = 0.25 if lowest >= -0.5 else 0.5
    floor = math.floor(lowest / step) * step

    def height(kappa: float) -> float:
        return round(_TOP + (1 - kappa) / (1 - floor) * (_HEIGHT - _TOP - _BOTTOM), 1)

    points = [
        Point(
            mark=mark,
            x=round(_LEFT + (index + 0.5) * (_WIDTH - _LEFT - _RIGHT) / len(marks), 1),
            y=height(found.value),
            y_low=height(found.interval[0]),
            y_high=height(found.interval[1]),
            is_named=not (len(marks) - 1 - index) % math.ceil(len(marks) / most_named),
        )
        for index, mark in enumerate(marks)
        if (found := mark.estimate) and found.interval
    ]
    ticks = [floor + index * step for index in range(round((1 - floor) / step) + 1)]
    return KappaChart(
        points=points,
        ticks=[(kappa, height(kappa)) for kappa in ticks],
        level=(height(level.value), height(level.interval[0]), height(level.interval[1]))
        if level and level.interval
        else None,
    )
