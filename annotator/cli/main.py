"""The `annotator` command."""

import io
import sys
from typing import Any

import click

from annotator.cli import (
    accounts,
    checking,
    correcting,
    deciding,
    exporting,
    importing,
    improving,
    jobs,
    judging,
    online,
    personas,
    reporting,
    serving,
    versions,
)
from annotator.cli.shared import print_json, printable
from annotator.domain.errors import AnnotatorError, BadInput


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A pipe on Windows cannot carry κ.
            sys.stdout.reconfigure(errors="backslashreplace")
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except AnnotatorError as error:
            if as_json:
                print_json({"error": str(error), **error.details})
            click.echo(printable(f"Error: {error}"), err=True)
            sys.exit(2 if isinstance(error, BadInput) else 1)


@click.group(
    "annotator",
    cls=_Commands,
    commands=[
        serving.demo,
        serving.start,
        importing.init,
        checking.validate,
        judging.judge,
        judging.test_connection,
        jobs.job,
        jobs.usage,
        reporting.report,
        deciding.compare,
        deciding.gate,
        deciding.calibration,
        versions.version,
        improving.improve,
        improving.selective,
        online.online,
        online.eval_,
        online.prune,
        personas.persona,
        reporting.agreement,
        importing.import_,
        exporting.export,
        exporting.snapshot,
        exporting.backup,
        correcting.keep_labels,
        correcting.rename_label,
        accounts.user,
        accounts.key,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="judge-annotator")
def main() -> None:
    """Find out whether an LLM judge agrees with people, and make it agree more.

    PATH is a task's YAML file, or a folder of them. Start with `annotator demo`.
    """
