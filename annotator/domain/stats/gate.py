"""Whether a judge's κ is known to reach a mark."""

import math
from dataclasses import dataclass
from typing import Literal

from annotator.domain.figures import decimal, interval, percent
from annotator.domain.stats.agreement import ENOUGH_ITEMS, SWAPPED_LABELS, Agreement
from annotator.domain.text import counted

Outcome = Literal["pass", "fail", "undecided"]
# What keeps a gate undecided.
Obstacle = Literal[
    "nothing compared",
    "too few labels",
    "undefined",
    "failures",
    "unjudged",
    "examples",
    "assisted",
    "too close",
    "too wide",
]

# The items that a judge fails on tend to be the hard ones, so the rest flatter it.
MOST_FAILED = 0.05
_TOO_CLOSE = 0.02


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str
    obstacle: Obstacle | None = None
    more_labels: int | None = None


def decide(
    agreement: Agreement, mark: float, *, failed: int = 0, unjudged: int = 0, is_assisted: bool = False
) -> Decision:
    """`failed` and `unjudged` count the items with gold on which the judge gave no verdict, or was not asked."""
    kappa, ends, n = agreement.lead, agreement.interval, agreement.n
    figure = f"{agreement.name} is {decimal(kappa)} (95%: {interval(ends)}) on {counted(n, 'item')}"
    if ends and not agreement.too_few and ends[1] < mark:
        if agreement.is_below_chance:
            return Decision("fail", f"{figure}, wholly below {min(mark, 0):g}. {SWAPPED_LABELS}")
        return Decision("fail", f"{figure}, wholly below {mark:g}.")
    if failed > MOST_FAILED * (n + failed):
        reason = (
            f"The judge failed on {failed:,} of {n + failed:,} items with gold ({percent(failed / (n + failed))}). "
            f"Past {percent(MOST_FAILED)} it cannot pass on the rest."
        )
        return Decision("undecided", reason, "failures")
    if not n:
        return Decision("undecided", str(agreement.note), "nothing compared")
    if failed + unjudged > MOST_FAILED * (n + failed + unjudged):
        reason = f"{figure}, but {failed + unjudged:,} more have gold and no verdict. It cannot pass without them."
        return Decision("undecided", reason, "unjudged")
    if agreement.too_few:
        more = max(ENOUGH_ITEMS - n, _more_labels(agreement, mark) or 0)
        least = ENOUGH_ITEMS - n
        amount = f"about {more:,} more, at the least {least}" if more > least else f"at least {least} more"
        reason = f"Too few labels: {n:,} compared. It will take {amount}."
        return Decision("undecided", reason, "too few labels", more)
    if kappa is None or ends is None:
        return Decision("undecided", str(agreement.note), "undefined")
    if is_assisted:
        return Decision("undecided", f"{figure}, but only blind labels can pass a judge.", "assisted")
    if ends[0] >= mark:
        return Decision("pass", f"{figure}, wholly at or above {mark:g}.")
    if (needed := _more_labels(agreement, mark)) is None:
        return Decision("undecided", f"{figure}: too close to {mark:g} to call.", "too close")
    reason = f"{figure}, which spans {mark:g}. About {counted(needed, 'more label')} would settle it."
    return Decision("undecided", reason, "too wide", needed)


def _more_labels(agreement: Agreement, mark: float) -> int | None:
    """An interval narrows with the root of n."""
    kappa, ends = agreement.lead, agreement.interval
    if kappa is None or ends is None or round(abs(kappa - mark), 9) <= _TOO_CLOSE:
        return None
    reach = kappa - ends[0] if kappa > mark else ends[1] - kappa
    return max(math.ceil(agreement.n * (reach / (kappa - mark)) ** 2) - agreement.n, 1)
