"""Label items, and see the judge's verdicts beside them."""
