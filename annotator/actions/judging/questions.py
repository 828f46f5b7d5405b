"""The two things that a model is asked for, verdicts and their reasons: what to send, and what to keep."""

from collections.abc import Sequence

from sqlite_utils import Database

from annotator.actions.judging.asking import Asker, Question
from annotator.actions.judging.deriving import follow_members
from annotator.actions.judging.run import Run
from annotator.domain.answer import parse_answer, parse_reason
from annotator.domain.item import Item
from annotator.domain.one_token import Alternatives, read_one_token
from annotator.domain.pairs import swapped_back, swapped_texts
from annotator.domain.prompt import Prompter
from annotator.domain.rating import Verdict, failure, order_of
from annotator.domain.sampling import vote
from annotator.domain.version import NO_PROBABILITIES, Version
from annotator.store import calls, verdicts, versions
from annotator.store.calls import Purpose


class VerdictAsker(Asker):
    purpose: Purpose = "verdict"

    def __init__(self, run: Run, version: Version) -> None:
        self._run, self.version = run, version
        self._recipe, self._prompter = version.recipe, Prompter(version.recipe)
        self._labels = tuple(version.recipe.options)
        self.samples = version.recipe.calls_a_verdict
        self.resumes_samples = self.samples > 1

    def still_needed(self, db: Database, slots: Sequence[int]) -> list[int]:
        return unanswered(db, self._run, self.version, slots)

    def pose(self, db: Database, slot: int, item: Item) -> Question:
        texts = item.texts(self._recipe.fields)
        shown = swapped_texts(texts, self._recipe.pair) if order_of(slot) == "swapped" else texts
        question = Question(slot, item, self._prompter.for_verdict(shown), calls_left=self.samples)
        for text, problem in calls.open_samples(db, self.version.id, item, question.order) if self.samples > 1 else ():
            question.take(failure(problem, text) if problem else self.read(text or "", ()))
        return question

    def read(self, text: str, alternatives: Alternatives) -> Verdict:
        if not self._recipe.is_fast:
            return parse_answer(text, self._labels)
        if not alternatives:
            self._run.note(NO_PROBABILITIES)
        return read_one_token(text, alternatives, self._prompter.keys)

    def keep(self, db: Database, answered: Sequence[Question]) -> None:
        rated = []
        for question in answered:
            verdict = vote(question.answers)
            rated.append(
                (question.item, swapped_back(verdict, self._recipe.pair) if question.order == "swapped" else verdict)
            )
        keep_verdicts(db, self._run, self.version, rated)
        if self.samples > 1:
            calls.close_samples(db, self.version.id, [(question.item, question.order) for question in answered])


class ReasonAsker(Asker):
    purpose: Purpose = "reason"

    def __init__(self, run: Run, version: Version) -> None:
        self._run, self.version = run, version
        self._prompter = Prompter(version.recipe)

    def still_needed(self, db: Database, slots: Sequence[int]) -> list[int]:
        needed = verdicts.without_reason(db, self.version.id, slots)
        self._run.progress.total -= len(slots) - len(needed)
        return needed

    def pose(self, db: Database, slot: int, item: Item) -> Question:
        verdict = verdicts.find_verdict(db, self.version.id, item.id)
        assert verdict and verdict.label
        return Question(slot, item, self._prompter.for_reason(item.texts(self.version.recipe.fields), verdict.label))

    def read(self, text: str, alternatives: Alternatives) -> Verdict:
        reason = parse_reason(text)
        return Verdict(label="", reasoning=reason) if reason else failure("The model gave no reason.", text)

    def keep(self, db: Database, answered: Sequence[Question]) -> None:
        for question in answered:
            (answer,) = question.answers
            verdicts.add_reason(db, self.version.id, question.item, answer.reasoning)
            if answer.error:
                self._run.count(answer)
            else:
                self._run.progress.explained += 1


def unanswered(db: Database, run: Run, version: Version, slots: Sequence[int]) -> list[int]:
    known = verdicts.answered(db, version.id, slots)
    # A failure from before the job is worth another call.
    settled = {slot: each for slot, each in known.items() if each.has_label or each.rating_id > run.job.last_rating_id}
    with_label = sum(each.has_label for each in settled.values())
    run.progress.cached += with_label
    run.progress.failed += len(settled) - with_label
    return [slot for slot in slots if slot not in settled]


def keep_verdicts(db: Database, run: Run, version: Version, rated: Sequence[tuple[Item, Verdict]]) -> None:
    for _, verdict in rated:
        run.count(verdict)
    criterion_id = run.task.criterion_ids[version.recipe.criterion]
    verdicts.add_verdicts(db, criterion_id, version.id, rated)
    follow_members(db, criterion_id, [version.id], [item.id for item, verdict in rated if verdict.order == "original"])
    has_answer = any(verdict.label is not None or verdict.raw for _, verdict in rated)
    if has_answer or not versions.current_version(db, criterion_id):
        run.make_current(db, version.recipe.criterion)
