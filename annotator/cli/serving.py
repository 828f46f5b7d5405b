"""`annotator start` and `annotator demo`."""

import logging
import os
import shlex
import signal
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.shared import data_dir_option, path_argument, say, task_option, warn

if TYPE_CHECKING:
    from annotator.actions.project import Project

# Docker kills after ten.
_STOPPING_SECONDS = 8
_log = logging.getLogger(__name__)
_port_option = click.option("-p", "--port", type=click.IntRange(0, 65_535), help="Default: the config's, else 8000.")


@click.command()
@path_argument
@task_option
@data_dir_option
@_port_option
@click.option("--host", metavar="H", help="Default: the config's, else 127.0.0.1.")
@click.option("--url-prefix", metavar="/PATH", help="The path under which a proxy serves it.")
def start(
    path: Path, task_name: str | None, data_dir: Path | None, port: int | None, host: str | None, url_prefix: str | None
) -> None:
    """Serve a task, or a folder of them. In an empty folder, make the first one in the browser."""
    from annotator.actions.opening import open_project
    from annotator.actions.team import accounts
    from annotator.actions.transfer.potato import awaits_import
    from annotator.files.config.team import path_prefix

    project = open_project(path, data_dir=data_dir, only=task_name, notify=warn, may_be_empty=True)
    if not project.configured_tasks:
        warn(f"{path} holds no task yet. An admin can make one in the browser, from a data file.")
    for task in filter(awaits_import, project.configured_tasks.values()):
        where = ["--data-dir", str(data_dir)] if data_dir else []
        command = shlex.join(["annotator", "import", "potato", str(path), "--task", task.config.name, *where])
        warn(f"{task.config.output_folder} holds labels or verdicts from Potato. To take them over, run `{command}`.")

    def greet(url: str) -> None:
        if token := accounts.invite_first_admin(project):
            say(f"To sign in as admin, open this link and choose a name and a password:\n  {url}/join/{token}")

    _serve(project, host, port, path_prefix(url_prefix or project.host.hosting.url_prefix), greet)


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
    from annotator.actions.demo import ADMIN, open_demo
    from annotator.actions.team import accounts

    project = open_demo(data_dir, warn)

    def greet(url: str) -> None:
        link = f"{url}/join/{accounts.entry_for_admin(project, ADMIN)}"
        say(f"To sign in as admin and see the report, open:\n  {link}")
        # Without a screen, webbrowser would start a text browser in this terminal.
        has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
        if sys.stdout.isatty() and has_screen:
            webbrowser.open(link)

    _serve(project, None, port, "", greet)


def _serve(project: Project, host: str | None, port: int | None, prefix: str, greet: Callable[[str], None]) -> None:
    from annotator.actions.team import accounts, keys
    from annotator.web.app import create_app
    from annotator.web.proxy import is_loopback
    from annotator.web.server import Server, listen
    from annotator.worker.loop import Worker

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("annotator").setLevel(
        logging.DEBUG if os.environ.get("ANNOTATOR_LOG") == "debug" else logging.INFO
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    hosting = project.host.hosting
    host = host or hosting.host
    listener = listen(host, hosting.port if port is None else port)
    public = not is_loopback(host)
    server = Server(create_app(project, public=public, prefix=prefix), listener)
    shown_host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{shown_host}:{listener.getsockname()[1]}{prefix}"
    project.serve_at(url)
    say(f"Serving {', '.join(task.config.title for task in project.configured_tasks.values()) or 'annotator'} at {url}")
    say(f"The admin API key is in {keys.admin_key(project).source}")
    if (public or prefix) and not accounts.takes_registrations(project, "public"):
        say("On this address people join by invitation: see the People page, or `annotator user invite`.")
    greet(url)
    worker = Worker(project)
    worker.start()
    server.start()
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3_600)
    project.stopping.set()
    with suppress(KeyboardInterrupt):
        _log.info("Stopping. Requests and calls in flight have %d seconds", _STOPPING_SECONDS)
        server.stop_accepting()
        deadline = time.monotonic() + _STOPPING_SECONDS
        while not (server.is_idle and worker.is_idle) and time.monotonic() < deadline:
            time.sleep(0.02)
        _log.info("Stopped")
    # An ordinary exit would wait for any call that hangs. The next start takes its job up again.
    os._exit(0)
