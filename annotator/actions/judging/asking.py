"""What the dispatcher needs of anything that is put to a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlite_utils import Database

from annotator.actions.judging.run import Run
from annotator.domain.item import Item
from annotator.domain.one_token import Alternatives
from annotator.domain.prompt import Prompt
from annotator.domain.rating import Order, Verdict, item_of, order_of, slot_of
from annotator.domain.version import Version
from annotator.store import items
from annotator.store.calls import Purpose

_PLACES_OF_A_JOB = 2**24


@dataclass
class Question:
    slot: int
    item: Item
    prompt: Prompt
    calls_left: int = 1
    later_turns: Sequence[str] = ()  # of a conversation
    answers: list[Verdict] = field(default_factory=list)  # one for each sample or turn so far
    faults: int = 0
    first_sent: float = 0
    first_throttled: float | None = None

    @property
    def order(self) -> Order:
        return order_of(self.slot)

    def take(self, answer: Verdict) -> None:
        self.answers.append(answer)
        self.calls_left, self.faults, self.first_throttled = max(self.calls_left - 1, 0), 0, None
        if self.later_turns and answer.error:
            self.calls_left = 0
        elif self.later_turns:
            self.prompt = self.prompt.continued(answer.reasoning, self.later_turns[0])
            self.later_turns = self.later_turns[1:]


class Asker(ABC):
    version: Version
    purpose: Purpose
    samples = 1
    resumes_samples = False  # after a kill

    def still_needed(self, db: Database, slots: Sequence[int]) -> list[int]:
        """Counts the others as done: another job has got to them first."""
        return list(slots)

    def item(self, db: Database, slot: int) -> Item | None:
        return items.item_by_id(db, item_of(slot))

    @abstractmethod
    def pose(self, db: Database, slot: int, item: Item) -> Question: ...

    @abstractmethod
    def read(self, text: str, alternatives: Alternatives) -> Verdict: ...

    @abstractmethod
    def keep(self, db: Database, answered: Sequence[Question]) -> None: ...


class LooseAsker(Asker):
    """Asks prompts that are about no stored item. The calls are logged and costed, and the answers are the caller's."""

    def __init__(
        self,
        run: Run,
        version: Version,
        purpose: Purpose,
        prompts: Sequence[tuple[Prompt, Sequence[str]]],
        read: Callable[[str, Alternatives], Verdict],
    ) -> None:
        """Each prompt comes with any later turns."""
        self._run, self.version, self.purpose, self._prompts, self._read = run, version, purpose, prompts, read
        self.samples = version.recipe.calls_a_verdict
        # Below zero, and the job's own, so that no claim on them is anybody else's.
        first = -run.job.id * _PLACES_OF_A_JOB
        self.slots = range(slot_of(first, "original"), slot_of(first + len(prompts), "original"), 2)
        self.answers: list[list[Verdict]] = [[] for _ in prompts]  # empty where it did not get to an end
        self._anchor: Item | None = None

    def item(self, db: Database, slot: int) -> Item:
        self._anchor = self._anchor or items.anchor(db, self._run.task.id)
        return self._anchor

    def pose(self, db: Database, slot: int, item: Item) -> Question:
        prompt, later_turns = self._prompts[self.slots.index(slot)]
        return Question(slot, item, prompt, self.samples + len(later_turns), later_turns)

    def read(self, text: str, alternatives: Alternatives) -> Verdict:
        return self._read(text, alternatives)

    def keep(self, db: Database, answered: Sequence[Question]) -> None:
        for question in answered:
            self.answers[self.slots.index(question.slot)] = question.answers
            self._run.count(question.answers[-1])
