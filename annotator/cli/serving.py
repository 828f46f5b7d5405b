"""`annotator start` and `annotator demo`."""

import os
import sys
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import say, warn, with_project

if TYPE_CHECKING:
    from annotator.actions.project import Project

_port_option = click.option("-p", "--port", type=click.IntRange(0, 65_535), help="Default: the config's, else 8000.")


@click.command()
@with_project
@_port_option
@click.option("--host", metavar="H", help="Default: the config's, else 127.0.0.1.")
def start(project: "Project", port: int | None, host: str | None) -> None:
    """Serve the task to annotators and admins."""
    from annotator.actions import accounts

    def greet(url: str) -> None:
        if token := accounts.invite_first_admin(project):
            say(f"To sign in as admin, open this link and choose a name and a password:\n  {url}/join/{token}")

    _serve(project, host, port, greet)


@click.command()
@_port_option
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="annotator-demo",
    show_default=True,
    help="Where the demo keeps its state.",
)
def demo(port: int | None, data_dir: Path) -> None:
    """Serve a sample task, with labels and two recorded rubric versions."""
    from annotator.actions import accounts
    from annotator.actions.demo import ADMIN, open_demo

    project = open_demo(data_dir, warn)

    def greet(url: str) -> None:
        link = f"{url}/join/{accounts.entry_for_admin(project, ADMIN)}"
        say(f"To sign in as admin and see the report, open:\n  {link}")
        # Without a screen, webbrowser would start a text browser in this terminal.
        has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
        if sys.stdout.isatty() and has_screen:
            webbrowser.open(link)

    _serve(project, None, port, greet)


def _serve(project: "Project", host: str | None, port: int | None, greet: Callable[[str], None]) -> None:
    from annotator.actions import accounts
    from annotator.web.app import create_app
    from annotator.web.guards import is_loopback
    from annotator.web.server import listen, make_server
    from annotator.worker.loop import Worker

    config = project.first_task.config
    host = host or config.host
    listener = listen(host, config.port if port is None else port)
    public = not is_loopback(host)
    server = make_server(create_app(project, public=public), listener)
    shown_host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{shown_host}:{listener.getsockname()[1]}"
    say(f"Serving {', '.join(task.config.title for task in project.tasks.values())} at {url}")
    say(f"The admin API key is in {accounts.admin_key(project).source}")
    if public and not accounts.takes_registrations(project, "public"):
        say("On this address people join by invitation: see `annotator user invite --help`.")
    greet(url)
    Worker(project).start()
    server.run()
    # Waiting for calls in flight would hold up Ctrl-C; the next start takes their job up again.
    os._exit(0)
