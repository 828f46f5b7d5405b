"""The workbench's list of verdicts, and what an admin does about one."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from annotator.actions import adjudicating
from annotator.actions.alignment.comparing import Compared, compare_versions
from annotator.actions.alignment.history import one_version, version_or_current
from annotator.actions.alignment.measuring import Measured, measure
from annotator.actions.alignment.reviewing import Row, check_unsealed, note_seen, read_rows
from annotator.actions.project import OpenTask
from annotator.domain.criterion import Criterion
from annotator.domain.errors import BadInput, NotFound
from annotator.domain.person import Person
from annotator.domain.rating import GoldBasis
from annotator.domain.request import Request
from annotator.domain.selection import Selection, Show, Sort
from annotator.domain.text import folded
from annotator.domain.version import Version
from annotator.store import comparisons, workbench
from annotator.store.listing import Listing, count_corrected

PAGE_SIZE = 20
LONGEST_TAG = 60
_MOST_COUNTED_AHEAD = 1_000


class View(Request):
    """All of it is in the page's address."""

    scheme: str | None = None
    prompt_version: str | None = None
    against: str | None = None
    basis: GoldBasis | None = None
    show: Show = "disagreements"
    gold: str | None = None
    judged: str | None = None
    tag: str | None = None
    q: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] | None = None
    sort: Sort = "file"
    page: Annotated[int, Field(ge=1, le=10**9)] = 1

    def changed(self, **changes: Any) -> dict[str, Any]:
        """The arguments of this view with some changed, from its first page."""
        return self.model_copy(update={"page": 1, **changes}).model_dump(exclude_defaults=True)


@dataclass(frozen=True, kw_only=True)
class Review:
    view: View
    measured: Measured
    other: Version | None  # that it is set against
    compared: Compared | None
    rows: list[Row]
    total: int
    has_more: bool  # than were counted
    counts: dict[Show, int]  # before any filter
    tag_counts: dict[str, int]
    known_tags: list[str]

    @property
    def pages(self) -> int:
        return -(-self.total // PAGE_SIZE)

    def document(self) -> dict[str, Any]:
        version = self.measured.version
        return {
            "prompt_version": version and version.key,
            "basis": self.measured.agreement.basis,
            "total": self.total,
            "page": self.view.page,
            "pages": self.pages,
            "tags": self.tag_counts,
            "items": [row.document() for row in self.rows],
        }


def criterion_of(task: OpenTask, scheme: str | None) -> Criterion:
    if not task.config.judge.rubrics:
        raise NotFound("People rate every scheme of this task, so it has no judge to work on.")
    return task.config.criterion(scheme or next(iter(task.config.judge.rubrics)))


def review(
    task: OpenTask, reader: Person | None, view: View, only_item: str | None = None, *, quickly: bool = False
) -> Review:
    """`quickly` compares a sample of very many items, and counts only some way past the page."""
    criterion = criterion_of(task, view.scheme)
    if view.show in ("fixed", "broken") and not view.against:
        raise BadInput(f"To see what is {view.show}, name the other version with `against`.")
    gold, judged = (label and criterion.read_label(label, by_person=False) for label in (view.gold, view.judged))
    selection = Selection(show=view.show, gold=gold, judged=judged, tag=view.tag, search=view.q, sort=view.sort)
    if only_item:
        selection = Selection(show="all", item_id=task.item(only_item).id)
    with task.store.read() as db:
        version = version_or_current(task, criterion, view.prompt_version)
        other = one_version(task, view.against, criterion.name) if view.against else None
        measured = measure(db, task, criterion, version, view.basis)
        compared = None
        if other and version and other != version and not only_item:
            compared = compare_versions(db, task, criterion, other, version, view.basis, quickly=quickly)
        agreed = round(measured.agreement.agreed)
        counts: dict[Show, int] = {
            "disagreements": measured.agreement.n - agreed,
            "agreements": agreed,
            "failures": comparisons.verdict_counts(db, measured.pairing.version_id).failed,
            "corrected": count_corrected(db, measured.pairing),
        }
        if compared:
            counts |= {"fixed": compared.comparison.fixed, "broken": compared.comparison.broken}

        def listing(which: Selection) -> Listing:
            return Listing(db, measured.pairing, which, other.id if other else None, task.config.fields)

        is_counted = selection == Selection(show=view.show, sort=view.sort) and view.show in counts
        if compared and compared.pairing.sample and view.show in ("fixed", "broken"):
            is_counted = False
        most = view.page * PAGE_SIZE + _MOST_COUNTED_AHEAD if quickly and not is_counted else -1
        total = counts[view.show] if is_counted else listing(selection).count(most)
        listed = (
            listing(selection).rows(0 if only_item else (view.page - 1) * PAGE_SIZE, PAGE_SIZE) if total else iter(())
        )
        found = Review(
            view=view.model_copy(update={"scheme": criterion.name}),
            measured=measured,
            other=other,
            compared=compared,
            rows=read_rows(db, measured, listed, other),
            total=total,
            has_more=total == most,
            counts=counts,
            tag_counts=listing(replace(selection, tag=None)).tag_counts(),
            known_tags=workbench.known_tags(db, task.id_of(criterion)),
        )
    note_seen(task, reader, [(row.item, task.id_of(criterion)) for row in found.rows if row.shows_a_label])
    return found


def tag_item(task: OpenTask, criterion: Criterion, key: str, tag: str) -> str:
    """Returns the tag as stored: in the spelling that it first had. An empty one takes it off."""
    tag = " ".join(tag.split())
    if len(tag) > LONGEST_TAG:
        raise BadInput(f"A tag may have up to {LONGEST_TAG} characters. Shorten it.")
    with task.store.write() as db:
        item = check_unsealed(db, task.item(key))
        tag = next(
            (each for each in workbench.known_tags(db, task.id_of(criterion)) if folded(each) == folded(tag)), tag
        )
        workbench.set_tag(db, task.id_of(criterion), item.id, tag)
    return tag


def correct_gold(
    task: OpenTask,
    person: Person | None,
    criterion: Criterion,
    key: str,
    label: str,
    note: str = "",
    revision: int | None = None,
) -> adjudicating.Case:
    """Whoever corrects gold here has seen the verdict, so the blind κ stays as it was."""
    check_unsealed(task.store.db, task.item(key))
    return adjudicating.rule(task, person, (key, criterion.name), label, note, revision, after_a_verdict=True)
