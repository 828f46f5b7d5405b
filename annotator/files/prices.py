"""The prices that ship with the product."""

import csv
from functools import cache

from annotator.domain.cost import Price
from annotator.files.bundled import BUNDLED

AS_OF = "2027-01-04"


@cache
def list_prices() -> dict[str, Price]:
    """By provider/model."""
    _, *rows = csv.reader((BUNDLED / "data" / "prices.csv").read_text(encoding="utf-8").splitlines())
    return {
        model: Price(float(given), float(answered), *(float(each) if each else None for each in cache))
        for model, given, answered, *cache in rows
    }
