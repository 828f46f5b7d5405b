"""`annotator validate`."""

from pathlib import Path

import click

from annotator.cli.shared import json_option, path_argument, print_json, say, task_option, warn
from annotator.domain.errors import listed
from annotator.domain.text import counted


@click.command()
@path_argument
@task_option
@click.option("--data-dir", hidden=True, expose_value=False)
@json_option
def validate(path: Path, task_name: str | None, as_json: bool) -> None:
    """Check the config and its data files. Changes nothing."""
    from annotator.actions import opening

    warnings: list[str] = []

    def notify(warning: str) -> None:
        warnings.append(warning)
        warn(warning)

    checked = opening.validate(path, only=task_name, notify=notify)
    schemes = {task.name: [criterion.name for criterion in task.criteria] for task, _ in checked}
    if as_json:
        tasks = {task.name: {"items": count, "schemes": schemes[task.name]} for task, count in checked}
        print_json({"tasks": tasks, "warnings": warnings})
        return
    for task, count in checked:
        say(f"{task.name} is sound: {counted(count, 'item')}, rated on {listed(schemes[task.name])}.")
