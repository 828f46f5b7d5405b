"""A calibration: a judge's fresh verdicts on frozen gold, and whether they have moved since."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from annotator.domain.criterion import Criterion
from annotator.domain.figures import decimal, interval, signed
from annotator.domain.stats.agreement import Agreement
from annotator.domain.stats.comparison import Comparison
from annotator.domain.stats.drift import unpaired_change

# By item: its gold label, and the verdict.
Pairs = Mapping[str, Sequence[str]]


class Move(NamedTuple):
    direction: Literal["fell", "rose"] | None  # None: within noise, or not comparable
    sentence: str
    kappa_before: float | None = None
    kappa: float | None = None
    p_value: float | None = None
    interval: tuple[float, float] | None = None
    is_on_same_gold: bool = False


class Calibration(NamedTuple):
    id: int
    scheme: str
    snapshot: str
    created_at: str
    finding: dict[str, Any]

    def document(self) -> dict[str, Any]:
        return {"id": self.id, "snapshot": self.snapshot, "created_at": self.created_at, **self.finding}


def agreement_of(criterion: Criterion, pairs: Pairs) -> Agreement:
    return Agreement(criterion=criterion, basis="blind", tally=Counter((gold, said) for gold, said in pairs.values()))


def move_between(criterion: Criterion, before: Pairs, now: Pairs) -> Move:
    shared = Counter(
        (gold, before[key][1], said) for key, (gold, said) in now.items() if key in before and before[key][0] == gold
    )
    # Whatever the snapshots are called, it is the same gold if most of today's items had that label then.
    if 2 * shared.total() >= len(now):
        found = Comparison(criterion=criterion, basis="blind", triples=shared)
        return Move(
            "fell" if found.outcome == "worse" else "rose" if found.outcome == "better" else None,
            found.sentence("the reference", "this one").replace("this one is", "This one is"),
            found.old.lead,
            found.new.lead,
            found.p_value,
            found.interval,
            is_on_same_gold=True,
        )
    old, new = agreement_of(criterion, before), agreement_of(criterion, now)
    change = unpaired_change(old, new)
    if change is None or change.interval is None or change.too_few:
        return Move(None, "It cannot be compared with the reference, which has other gold.")
    low, high = change.interval
    sentence = (
        f"On other gold, {new.name} goes from {decimal(old.lead)} to {decimal(new.lead)} ({signed(change.value)}, 95%: "
        f"{interval(change.interval)}). Gold was {old.gold_mix}, and is {new.gold_mix}; that alone moves κ."
    )
    return Move("fell" if high < 0 else "rose" if low > 0 else None, sentence, old.lead, new.lead, None, (low, high))
