"""Take questions for one job, so that no other asks them and together they cannot pass the task's cap."""

import json
import math
from collections import deque
from collections.abc import Sequence

from sqlite_utils import Database

from annotator.actions.judging import spending
from annotator.actions.judging.asking import Asker, Question
from annotator.actions.judging.run import Run
from annotator.domain.errors import OverBudget
from annotator.domain.figures import dollars
from annotator.store import jobs

# What a provider adds around a prompt, at most.
_FRAME_TOKENS = 500


class Claims:
    def __init__(self, run: Run, asker: Asker, slots: Sequence[int], longest_answer: int) -> None:
        self._run, self._asker, self._longest_answer = run, asker, longest_answer
        self._slots, self._next = slots, 0
        self._passed_over: deque[int] = deque()
        self._cap = run.task.config.judge.budget.cap
        self._price = spending.price_of(run.task, asker.version.recipe.model)

    @property
    def left(self) -> int:
        return len(self._slots) - self._next + len(self._passed_over)

    def take(self, db: Database, room: int) -> list[Question]:
        """Fewer than there is room for while other jobs hold the rest, or calls in flight hold the money."""
        run, asker = self._run, self._asker
        taken: list[Question] = []
        held: list[int] = []
        free = self._dollars_free(db)
        while self.left and len(taken) < room and free >= 0:
            for slot in asker.still_needed(db, self._some(room - len(taken))):
                if not (item := asker.item(db, slot)):
                    run.progress.total -= 1
                    continue
                question = asker.pose(db, slot, item)
                most = self._most_dollars(question)
                if most > free:
                    self._refuse_unless_money_may_come_back(db, most)
                    free = -1
                if most <= free and jobs.claim(db, run.job.id, asker.version.id, slot, most):
                    taken.append(question)
                    free -= most
                else:
                    held.append(slot)
        self._passed_over.extend(held)
        return taken

    def _some(self, most: int) -> list[int]:
        some = list(self._slots[self._next : self._next + most])
        self._next += len(some)
        return some or [self._passed_over.popleft() for _ in range(min(most, len(self._passed_over)))]

    def _dollars_free(self, db: Database) -> float:
        if self._cap is None:
            return math.inf
        task = self._run.task
        return max(self._cap - spending.spent(db, task).known_cost - jobs.dollars_claimed(db, task.id), 0)

    def _most_dollars(self, question: Question) -> float:
        if self._cap is None:
            return 0
        if self._price is None:
            return math.inf
        prompt = question.prompt
        # No token is shorter than a byte.
        read = len("".join([*prompt.texts, *question.later_turns, json.dumps(prompt.schema)]).encode())
        read += len(question.later_turns) * self._longest_answer + _FRAME_TOKENS
        return self._price.at_most(read, self._longest_answer) * question.calls_left

    def _refuse_unless_money_may_come_back(self, db: Database, needed: float) -> None:
        task = self._run.task
        if not jobs.dollars_claimed(db, task.id):
            so_far = spending.spent(db, task).known_cost
            raise OverBudget(
                f"Stopped at the cap: {dollars(so_far)} of {dollars(self._cap)} is spent, and the next verdict could "
                f"cost {dollars(needed if self._price else None)}. Raise ai_budget.cap_usd, or lower max_tokens.",
                {},
            )
