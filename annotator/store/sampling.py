"""Draw the items that a page reads in place of all, so that it costs the same at any size."""

import json
import random
from functools import lru_cache

from sqlite_utils import Database

from annotator.store.comparisons import Pairing

SAMPLE_SIZE = 10_000
MOST_READ_WHOLE = 2 * SAMPLE_SIZE


def sampled(db: Database, pairing: Pairing, n: int) -> Pairing:
    """Of `n` items that have gold, each with the same chance. It is the same sample each time."""
    if n <= MOST_READ_WHOLE:
        return pairing
    end = "(SELECT {}(item_id) FROM gold WHERE criterion_id = :criterion_id AND basis = :basis)"
    first, last = db.execute(f"SELECT {end.format('min')}, {end.format('max')}", pairing.parameters).fetchone()
    return pairing._replace(sample=drawn_ids(first, last, round(SAMPLE_SIZE / n, 4)))


@lru_cache(maxsize=4)
def drawn_ids(first: int, last: int, share: float) -> str:
    ids = range(first, last + 1)
    return json.dumps(sorted(random.Random(0).sample(ids, round(max(share, 0.0001) * len(ids)))))


def sample_remark(what: str, n: int, command: str) -> str:
    sample = f"a random sample of about {SAMPLE_SIZE:,} of the {n:,} items"
    return f"{what} rest on {sample}. `annotator {command}` reads them all."
