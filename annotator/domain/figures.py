"""Print figures the same way on pages, in the terminal and in JSON."""

from collections.abc import Mapping
from typing import Any

from annotator.domain.job import Progress
from annotator.domain.stats.proportion import Proportion
from annotator.domain.text import counted


def decimal(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def signed(value: float | None) -> str:
    return ("+" if value and round(value, 2) > 0 else "") + decimal(value)


def points(value: float) -> str:
    return f"{round(value, 1) + 0.0:.1f}".replace("-", "−")


def signed_points(value: float) -> str:
    return ("+" if value > 0 else "") + points(value)


def rounded(value: float | None, digits: int = 3) -> float | None:
    """For JSON. Adding 0.0 turns -0.0 into 0.0."""
    return None if value is None else round(value, digits) + 0.0


def rounded_ends(ends: tuple[float, float] | None) -> list[float | None] | None:
    return list(map(rounded, ends)) if ends else None


def interval(ends: tuple[float, float] | None) -> str:
    return f"{decimal(ends[0])} to {decimal(ends[1])}" if ends else "–"


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # 100% and 0% are claims that rounding must not make.
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def score(value: float | None) -> str:
    """Of a percentage."""
    return "Not scored" if value is None else percent(value / 100)


def proportion(found: Proportion) -> str:
    return f"{percent(found.share)} ({' to '.join(map(percent, found.interval))})" if found.interval else "–"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    # Nothing but 0 may read as nothing.
    return (
        f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}" if amount >= 0.0001 else "under $0.0001"
    )


def outlay(usage: Mapping[str, Any]) -> str:
    cost = "cost unknown" if usage["cost_usd"] is None else dollars(usage["cost_usd"])
    return f"{counted(usage['calls'], 'call')}, {counted(usage['total_tokens'], 'token')}, {cost}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3_600:.1f} h"


def pace(progress: Progress, is_finished: bool = False) -> str:
    parts = [f"{progress.done:,} of {progress.total:,}"]
    if progress.failed:
        parts.append(f"{progress.failed:,} failed")
    if progress.stall and not is_finished:
        return f"{', '.join(parts)}. {progress.stall}"
    if rate := progress.rate:
        parts.append(f"{rate:,.1f} a second" if rate >= 1 else f"{rate * 60:.1f} a minute")
        parts.append(
            f"took {duration(progress.seconds)}" if is_finished else f"{duration(progress.seconds_left or 0)} left"
        )
    return ", ".join(parts)
