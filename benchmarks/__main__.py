"""Print the table of docs/speed.md."""

import os
import platform
import sqlite3
import tempfile
from pathlib import Path

import click

from benchmarks import growth


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(min=1_000))
def main(sizes: tuple[int, ...]) -> None:
    """Time each feature on tasks of these numbers of items (default: 1000 100000). Run it on an idle machine."""
    sizes = sizes or (1_000, 100_000)
    click.echo(f"{os.cpu_count()} cores, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n")
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(growth.measure(Path(folder), size))
    click.echo("| | " + " | ".join(f"{size:,} items" for size in sizes) + " |")
    click.echo("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        click.echo(f"| {name} | " + " | ".join(str(column[name]) for column in columns) + " |")


main()
