"""What a request is about: the project, the task and the person."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from flask import current_app, g, request
from flask_login import UserMixin, current_user

from annotator.actions.notifying import unseen
from annotator.actions.online.tasks import sync_monitors
from annotator.actions.opening import up_to_date
from annotator.actions.project import OpenTask, Project
from annotator.actions.team import accounts, keys
from annotator.actions.transfer.uploads import LARGEST_UPLOAD
from annotator.domain.errors import BadInput, Forbidden, quoted
from annotator.domain.nesting import DEEPEST_NESTING, parse_json
from annotator.domain.person import Person, covers
from annotator.domain.request import Request
from annotator.files.records import READERS
from annotator.web.navigation import TASK_BLUEPRINTS, navigation


@dataclass(frozen=True, kw_only=True)
class Site:
    project: Project
    admin_key: keys.AdminKey
    public: bool


class User(UserMixin):  # type: ignore[misc]
    def __init__(self, person: Person) -> None:
        self.person = person

    def get_id(self) -> str | None:
        return self.person.session_token


def site() -> Site:
    found: Site = current_app.extensions["annotator"]
    return found


def signed_in() -> Person | None:
    return current_user.person if current_user.is_authenticated else None


def the_person() -> Person:
    """On a route that only the signed in reach."""
    person = signed_in()
    assert person
    return person


def current_task() -> OpenTask:
    project, person = site().project, signed_in()
    if request.args.get("task"):
        sync_monitors(project)
    task = up_to_date(project, project.task(request.args.get("task")))
    if person and g.role == "annotator" and task not in accounts.open_to(project, person):
        raise Forbidden("This task is not open to you. Ask an admin to add your name to it.")
    g.task = task
    return task


def number_argument(name: str, default: int, *, least: int = 0) -> int:
    text = request.values.get(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 13 and int(text) >= least):
        raise BadInput(f"{name} is {quoted(text)}. Give a whole number from {least}.")
    return int(text)


def posted[Asked: Request](kind: type[Asked], ignoring: Collection[str] = ()) -> Asked:
    """`ignoring` names what only answers have, so that one can be edited and sent back."""
    if ignoring:
        return kind.read({name: value for name, value in json_body().items() if name not in ignoring})
    return kind.read(request.get_data())


def waits() -> bool:
    wait = request.args.get("wait", "true").lower()
    if wait not in ("true", "false"):
        raise BadInput(f"wait is {quoted(wait)}. Use true or false.")
    return wait == "true"


def long_wait() -> AbstractContextManager[None]:
    """For a request that waits on a model, so that any number of those leave threads for the rest."""
    spare_thread = current_app.extensions.get("spare_thread", nullcontext)
    found: AbstractContextManager[None] = spare_thread()
    return found


def query[Asked: Request](kind: type[Asked]) -> Asked:
    """For scripts, whose misspelt argument must not pass unnoticed."""
    return kind.read({name: value for name, value in request.args.items() if name != "task"}, as_text=True)


def page_query[Asked: Request](kind: type[Asked]) -> Asked:
    return kind.read({name: request.args[name] for name in kind.model_fields if name in request.args}, as_text=True)


def json_body() -> dict[str, Any]:
    try:
        body = parse_json(request.get_data())
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise BadInput(f"The body must be a JSON object, nested at most {DEEPEST_NESTING} levels deep.")
    return body


def is_htmx() -> bool:
    return "HX-Request" in request.headers


def prefers_html() -> bool:
    return request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html"


def add_task_to_links(endpoint: str, values: dict[str, Any]) -> None:
    if "task" in g and endpoint.partition(".")[0] in TASK_BLUEPRINTS:
        project, name = site().project, g.task.config.name
        if len(project.configured_tasks) > 1 or name != project.main_task:
            values.setdefault("task", name)


def template_context() -> dict[str, Any]:
    task = g.get("task")
    person = signed_in()
    role = g.get("role") or (person and person.role)
    return {
        "me": person,
        "is_admin": role == "admin",
        "reads_reports": covers(role or None, "researcher"),
        "navigation": partial(navigation, person.role if person else None, request.blueprint, has_task=bool(task)),
        "task": task and task.config,
        "several_tasks": len(site().project.tasks) > 1,
        # Called by the bell, so that a fragment, such as a save's, does not count them.
        "count_unseen": partial(unseen, site().project),
        "largest_upload": LARGEST_UPLOAD,
        "readable_suffixes": list(READERS),
    }
