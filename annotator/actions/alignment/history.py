"""Find, name, choose and copy out versions."""

import re
from collections.abc import Collection, Iterable

from annotator.actions.annotating.queueing import order_queue
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, Conflict, NotFound, listed, quoted
from annotator.domain.text import folded
from annotator.domain.version import Version
from annotator.files.config.snippet import version_yaml
from annotator.store import queue, versions

CURRENT = "current"
LONGEST_TITLE = 80


def versions_called(
    task: OpenTask, name: str, scheme: str | None = None, *, numbered_in: Collection[str] = ()
) -> dict[str, Version]:
    """By scheme, the versions with this id or name. Else the one with this number, such as v2, in any schemes given."""
    db, found, numbered = task.store.db, {}, {}
    names: dict[str, None] = {}
    for criterion in task.config.criteria_named(scheme):
        known = versions.versions_of(db, task.id_of(criterion), with_trials=True)
        names |= {version.short_name: None for version in known if not version.is_trial}
        matches = [
            *(version for version in known if version.is_called(name)),
            *(version for version in known if version.title and folded(version.title) == folded(name)),
            versions.current_version(db, task.id_of(criterion)) if name == CURRENT else None,
        ]
        if matches[0]:
            found[criterion.name] = matches[0]
        for version in known if not numbered_in or criterion.name in numbered_in else ():
            if folded(name) == f"v{version.number}":
                numbered[criterion.name] = version
    # Each scheme counts for itself, so their equal numbers have nothing in common.
    if not found and len(numbered) > 1:
        raise _ambiguous(name, numbered)
    if not (found := found or numbered):
        remedy = f"Use one of: {listed(names)}." if names else "Run the judge or import verdicts first."
        raise NotFound(f"There is no version {quoted(name)}{f' of {scheme}' if scheme else ''}. {remedy}")
    return found


def one_version(task: OpenTask, name: str, scheme: str | None = None) -> Version:
    found = versions_called(task, name, scheme)
    if len(found) > 1:
        raise _ambiguous(name, found)
    return next(iter(found.values()))


def _ambiguous(name: str, schemes: Iterable[str]) -> BadInput:
    return BadInput(f"{quoted(name)} is a version of {listed(schemes)}. Name the scheme too, or give the version's id.")


def version_or_current(task: OpenTask, criterion: Criterion, name: str | None) -> Version | None:
    if name:
        return one_version(task, name, criterion.name)
    return versions.current_version(task.store.db, task.id_of(criterion))


def name_version(task: OpenTask, name: str, title: str, scheme: str | None = None) -> dict[str, Version]:
    """An empty title takes the name away."""
    title = " ".join(title.split())
    if len(title) > LONGEST_TITLE or folded(title) == CURRENT or re.fullmatch(r"v_[0-9a-f]{10}", folded(title)):
        raise BadInput(f"Give a name of up to {LONGEST_TITLE} characters that is neither an id nor “{CURRENT}”.")
    with task.store.write() as db:
        found = versions_called(task, name, scheme)
        for criterion_name, version in found.items():
            for other in versions.versions_of(db, task.criterion_ids[criterion_name], with_trials=True):
                if title and other != version and folded(title) in map(folded, (other.title, other.recipe.name)):
                    raise Conflict(f"{other.key} is called {quoted(title)} already. Choose another name.")
            versions.set_title(db, version.id, title)
        return {each: versions.version_by_id(db, version.id) for each, version in found.items()}


def make_current(task: OpenTask, name: str, scheme: str | None = None) -> dict[str, Version]:
    with task.store.write() as db:
        found = versions_called(task, name, scheme)
        for criterion_name, version in found.items():
            versions.make_current(db, task.criterion_ids[criterion_name], version)
        queue.note_new_verdicts(db, task.id)
    order_queue(task.store, task.id)
    return found


def as_yaml(task: OpenTask, name: str, scheme: str | None = None) -> str:
    return version_yaml(one_version(task, name, scheme))
