"""The same work on annotator and on Potato, one after the other: `make bench`."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click

from benchmarks.annotating import Annotator, crowd
from benchmarks.peer import KEY, PotatoAnnotator, potato_project, potato_serving
from benchmarks.workload import Running, command, machine, request_seconds, serving, write_task

_REPORT = "/admin/judge-alignment"


class Side(NamedTuple):
    serving: Callable[[Path], AbstractContextManager[Running]]
    annotator: Callable[[str, str], Any]


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    aim: float | None  # how many times better we mean to be


def _alone(side: Side, config: Path) -> Iterator[Figure]:
    with side.serving(config) as server:
        annotator = side.annotator(server.url, "newcomer")
        size = annotator.first_page()[0]
        seconds = median(annotator.save(number, "unlabelled") for number in range(200))
    yield Figure("Save and next, 1 annotator, 1,000 items, inline on", 1_000 * seconds, "ms", 3)
    yield Figure("Bytes for the first page", size / 1_000, "KB", 10)


def _together(side: Side, config: Path) -> Iterator[Figure]:
    with side.serving(config) as server:
        rate, p95 = crowd([side.annotator(server.url, f"new{number}") for number in range(20)], 20)
    yield Figure("The same, 20 annotators, 10,000 items with verdicts", rate, "a second", 30)
    yield Figure("Its 95th percentile", 1_000 * p95, "ms", 20)


def _reporting(side: Side, config: Path) -> Iterator[Figure]:
    with side.serving(config) as server:
        annotator = side.annotator(server.url, "newcomer")
        for form, words in (
            ("json", "Report, 10,000 items, 3 annotators, 10 versions"),
            ("html", "The same as a page"),
        ):
            seconds = []
            for number in range(5):
                annotator.save(number, "unlabelled")
                seconds.append(request_seconds(server, f"{_REPORT}?format={form}", 1))
            yield Figure(words, 1_000 * median(seconds), "ms", 30)


def _large(side: Side, config: Path) -> Iterator[Figure]:
    with side.serving(config) as server:
        yield Figure("First start, 100,000 items", server.seconds_to_start, "s", None)
    with side.serving(config) as server:
        yield Figure("Restart, 100,000 items", server.seconds_to_start, "s", 8)
        yield Figure("Its memory", server.peak_megabytes, "MB", 4)
        seconds = side.annotator(server.url, "newcomer").seconds_to_first_item
        yield Figure("From registering to the first item, 100,000 items", seconds, "s", 200)


@click.command()
@click.argument("potato", type=click.Path(exists=True, path_type=Path))
def main(potato: Path) -> None:
    """POTATO is its command, in an environment of its own. Run this on an idle machine."""
    sides = Side(partial(serving, key=KEY), Annotator), Side(partial(potato_serving, potato), PotatoAnnotator)
    click.echo(f"{machine()}\n\n| Work | annotator | Potato | Times better | Aim |\n" + "|---" * 5 + "|")
    for measure, size, annotators, versions in (
        (_alone, 1_000, 0, 1),
        (_together, 10_000, 0, 1),
        (_reporting, 10_000, 3, 10),
        (_large, 100_000, 0, 0),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "theirs")
            theirs = (
                potato_project(potato, folder, size, annotators, versions) if versions else write_task(folder, size)
            )
            ours = Path(shutil.copytree(folder, Path(scratch, "ours")), theirs.name)
            if versions:
                command("import", "potato", ours)
            for own, peer in zip(list(measure(sides[0], ours)), list(measure(sides[1], theirs)), strict=True):
                ratio = own.value / peer.value if own.unit == "a second" else peer.value / own.value
                aim = "" if own.aim is None else f"{own.aim}{'' if ratio >= own.aim else ', missed'}"
                cells = (
                    f"{each.value:,.{2 if each.value < 10 else 1 if each.value < 100 else 0}f} {each.unit}"
                    for each in (own, peer)
                )
                click.echo(f"| {own.work} | {' | '.join(cells)} | {ratio:,.1f} | {aim} |")


main()
