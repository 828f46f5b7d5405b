"""Ratings: a person's label or a judge's verdict, on one criterion of one item."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

# What a person knew: no verdict, a verdict, or a verdict that they took over with Accept.
Basis = Literal["blind", "assisted", "accepted"]
# Which labels a figure rests on.
GoldBasis = Literal["blind", "all"]
Order = Literal["original", "swapped"]


class Label(NamedTuple):
    person_id: int
    label: str | None  # None takes an earlier answer back
    basis: Basis
    picked: str = "by link"  # how the item came before the person


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A judge's answer. A failure has an error and no label."""

    label: str | None
    confidence: float | None = None
    reasoning: str = ""
    error: str | None = None
    raw: str | None = None
    probabilities: Mapping[str, float] | None = None
    score: float | None = None
    order: Order = "original"


def failure(error: str, raw: str | None = None) -> Verdict:
    return Verdict(label=None, error=error, raw=raw)


def slot_of(item_id: int, order: Order) -> int:
    """An item and an order as one number, of which a run can hold millions."""
    return 2 * item_id + (order == "swapped")


def item_of(slot: int) -> int:
    return slot // 2


def order_of(slot: int) -> Order:
    return "swapped" if slot % 2 else "original"
