"""What the commands have in common: the task's arguments, and their output."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from annotator.actions.project import OpenTask, Project

Command = Callable[..., None]

path_argument = click.argument("path", type=click.Path(exists=True, path_type=Path))
task_option = click.option("--task", "task_name", metavar="NAME", help="One task of a folder: its file's name.")
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the state here, not in output_annotation_dir.",
)
version_option = click.option("--version", metavar="V", help="A version's id or name. Default: the current one.")
scheme_option = click.option("--scheme", metavar="S", help="Only this scheme.")
basis_option = click.option("--basis", type=click.Choice(["blind", "all"]), help="Default: blind labels, if any.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def with_project(command: Command) -> Command:
    """Give the command PATH, --task and --data-dir, and hand it the open project."""

    @path_argument
    @task_option
    @data_dir_option
    @wraps(command)
    def opening(path: Path, task_name: str | None, data_dir: Path | None, **options: Any) -> None:
        # Loaded on use, here and in the commands, so that each starts with only what it needs.
        from annotator.actions.opening import open_project

        command(open_project(path, data_dir=data_dir, only=task_name, notify=warn), **options)

    return opening


def with_task(command: Command) -> Command:
    @wraps(command)
    def picking(project: Project, **options: Any) -> None:
        task: OpenTask = project.task()
        command(task, **options)

    return with_project(picking)


def printable(text: str) -> str:
    """Text from files and models must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else repr(char)[1:-1] for char in text)


def say(text: str) -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(f"Note: {text}"), err=True)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))
