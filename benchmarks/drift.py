"""How often a year of weekly calibrations raises a drift event: `python -m benchmarks.drift`."""

import random

import click

from annotator.domain.calibration import move_between
from benchmarks.simulation import Population

_WEEKS = 52


def _year(seed: int, n: int, right_from_week_two: float) -> int | None:
    """The week of the first event. Every verdict is drawn afresh, which is noisier than a real judge."""
    generator, criterion = random.Random(seed), Population("2 even labels").criterion

    def judged(right: float) -> dict[str, tuple[str, str]]:
        return {str(key): (str(key % 2), str((key + (generator.random() > right)) % 2)) for key in range(n)}

    reference = judged(0.9)
    for week in range(1, _WEEKS + 1):
        now = judged(right_from_week_two)
        direction = move_between(criterion, reference, now).direction
        if direction and direction == move_between(criterion, reference, judged(right_from_week_two))[0]:
            if direction == "fell":
                return week
            reference = now
    return None


@click.command()
@click.option("--years", default=100)
def main(years: int) -> None:
    click.echo("| Items | κ | An event in the first week | In four weeks | In a year |\n" + "|---" * 5 + "|")
    for right, words in ((0.9, "stays at 0.8"), (0.75, "falls to 0.5")):
        weeks = [_year(seed, 100, right) or _WEEKS + 1 for seed in range(years)]
        shares = (f"{sum(week <= within for week in weeks) / years:.1%}" for within in (1, 4, _WEEKS))
        click.echo(f"| 100 | {words} | " + " | ".join(shares) + " |")


if __name__ == "__main__":
    main()
