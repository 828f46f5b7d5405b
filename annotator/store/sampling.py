"""Draw the items that a page reads in place of all, so that it costs the same at any size."""

import json
import random
from functools import lru_cache

from sqlite_utils import Database

from annotator.store.comparisons import Pairing

SAMPLE_SIZE = 10_000
MOST_READ_WHOLE = 2 * SAMPLE_SIZE


def sampled(db: Database, pairing: Pairing, n: int, *, quickly: bool) -> Pairing:
    """A sample, if `n` items with gold are too many to read quickly. Each has the same chance, and it never varies."""
    if not quickly or n <= MOST_READ_WHOLE:
        return pairing
    end = "(SELECT {}(item_id) FROM gold WHERE criterion_id = :criterion_id AND basis = :basis)"
    first, last = db.execute(f"SELECT {end.format('min')}, {end.format('max')}", pairing.parameters).fetchone()
    return pairing._replace(sample=_drawn_ids(first, last, round(SAMPLE_SIZE / n, 4)), sampled_from=n)


@lru_cache(maxsize=4)
def _drawn_ids(first: int, last: int, share: float) -> str:
    ids = range(first, last + 1)
    return json.dumps(sorted(random.Random(0).sample(ids, round(max(share, 0.0001) * len(ids)))))


def sampling_remark(pairing: Pairing, what: str, command: str) -> str | None:
    """None where every item was read."""
    if pairing.sampled_from is None:
        return None
    sample = f"a random sample of about {SAMPLE_SIZE:,} of the {pairing.sampled_from:,} items"
    return f"{what} rest on {sample}. `annotator {command}` reads them all."
