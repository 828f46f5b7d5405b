"""Have a monitor's judges rate some items on every criterion of its card."""

from collections.abc import Callable, Sequence

from sqlite_utils import Database

from annotator.actions.judging.deriving import askable
from annotator.actions.judging.ordering import versions_in_use
from annotator.actions.judging.questions import VerdictAsker
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import ask, judge_items
from annotator.domain.errors import problem_of
from annotator.domain.rating import slot_of
from annotator.domain.version import Version

type Manner = Callable[[Run, Sequence[Version], Sequence[int]], None]


class _Insistent(VerdictAsker):
    def still_needed(self, db: Database, slots: Sequence[int]) -> list[int]:
        return list(slots)


def judge_on_card(run: Run, item_ids: Sequence[int], manner: Manner) -> tuple[dict[str, Version], str | None]:
    """Returns each criterion's version, and what ended it early, if anything did."""
    task, found = run.task, dict[str, Version]()

    def judge() -> None:
        found.update(versions_in_use(task))
        judges = [each for name in found for each in askable(task.store.db, task.criterion_ids[name], found[name])]
        manner(run, judges, item_ids)

    return found, problem_of(judge) if item_ids else None


def one_by_one(run: Run, judges: Sequence[Version], item_ids: Sequence[int]) -> None:
    for version in judges:
        judge_items(run, version, item_ids)


def past_the_cache(run: Run, judges: Sequence[Version], item_ids: Sequence[int]) -> None:
    """The new verdicts take the place of those that stood."""
    run.progress.total += len(judges) * len(item_ids)
    for version in judges:
        ask(run, _Insistent(run, version), [slot_of(item_id, "original") for item_id in item_ids])
