"""Search for a better rubric with GEPA. Every call goes through the judge's own engine."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotator.actions.improving.sample import Sample
from annotator.actions.judging.asking import LooseAsker
from annotator.actions.judging.request import LONGEST_RUBRIC
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import ask, judge_items
from annotator.domain.answer import parse_text
from annotator.domain.errors import AnnotatorError, WorkFailed
from annotator.domain.improving import rewriting
from annotator.domain.improving.rewriting import Mistake, rewriting_prompt
from annotator.domain.one_token import Alternatives
from annotator.domain.rating import Verdict
from annotator.domain.stats.kappa import weights
from annotator.domain.version import Recipe, Version
from annotator.store import versions, visits, workbench
from annotator.store.derived import Labelled

_BATCH, _MOST_ROUNDS = 8, 16


class RubricSearch:
    """GEPA's adapter, its logger and its stopper."""

    def __init__(self, run: Run, teachers: Sample, recipe: Recipe, writer: str, calls: int) -> None:
        self._run, self._teachers, self._recipe, self._writer = run, teachers, recipe, writer
        self._stop_at = run.allowance.used + calls
        self._problem: AnnotatorError | None = None
        self.proposed = 0
        in_gold = Counter(item.gold for item in teachers.items)
        # An error on a common label counts for less, or always giving that label would do well.
        self._stakes = {label: min(in_gold.values()) / count for label, count in in_gold.items()}
        self._distances = weights(len(teachers.scale.labels), "linear" if teachers.scale.ordered else "unweighted")

    def best_rubric(self) -> str:
        from gepa.api import optimize

        adapter: Any = self
        result: Any = optimize(
            seed_candidate={"rubric": self._recipe.rubric},
            trainset=list(self._teachers.items),
            adapter=adapter,
            reflection_minibatch_size=_BATCH,
            stop_callbacks=self._is_done,
            logger=self,
        )
        if self._problem:
            raise self._problem
        return str(result.candidates[result.best_idx]["rubric"])

    def evaluate(self, batch: list[Labelled], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        version = self._trial(replace(self._recipe, rubric=candidate["rubric"]))
        given = judge_items(self._run, version, list(dict.fromkeys(item.item_id for item in batch)))
        outputs = [given.get(item.item_id) for item in batch]
        scores = [self._score(item, verdict) for item, verdict in zip(batch, outputs, strict=True)]
        return EvaluationBatch(outputs, scores, list(zip(batch, outputs, strict=True)) if capture_traces else None)

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components: list[str]
    ) -> dict[str, Any]:
        wrong = {item: verdict for item, verdict in eval_batch.trajectories if verdict and verdict.label != item.gold}
        return {"rubric": [{"item": item, "verdict": verdict} for item, verdict in wrong.items()]}

    def propose_new_texts(
        self, candidate: dict[str, str], dataset: Mapping[str, Sequence[Mapping[str, Any]]], components: list[str]
    ) -> dict[str, str]:
        cases = [(case["item"], case["verdict"]) for case in dataset["rubric"]]
        if not cases or self._problem:
            return candidate
        prompt = rewriting_prompt(self._recipe, candidate["rubric"], [self._mistake(*case) for case in cases])
        writing = Recipe(
            kind="model",
            criterion=self._recipe.criterion,
            model=self._writer,
            parameters=rewriting.PARAMETERS,
            template=rewriting.TEMPLATE,
        )
        asker = LooseAsker(self._run, self._trial(writing), "rewrite", [(prompt, ())], _read_rubric)
        self._run.progress.total += 1
        try:
            ask(self._run, asker, asker.slots)
        except AnnotatorError as error:
            # GEPA would swallow it, and go on.
            self._problem = error
        answer = next(iter(asker.answers[0]), Verdict(label=""))
        # An answer that was cut off is one bad round. Anything unpaid is the server's fault.
        if answer.error and answer.raw is None and not self.proposed:
            self._problem = self._problem or WorkFailed(f"{self._writer} gave no rubric. {answer.error}")
        self.proposed += bool(answer.reasoning)
        return {"rubric": answer.reasoning or candidate["rubric"]}

    def log(self, message: str) -> None:
        """GEPA would print it."""

    def _is_done(self, gepa_state: Any) -> bool:
        """A round may take a call to the writer, a batch, and then all the items."""
        round_calls = 1 + len(self._teachers.items) * self._recipe.calls_a_verdict
        is_spent = self._run.allowance.used + round_calls > self._stop_at
        return bool(is_spent or self._problem or self._run.is_cancelled or gepa_state.i + 1 >= _MOST_ROUNDS)

    def _trial(self, recipe: Recipe) -> Version:
        task = self._run.task
        with task.store.write() as db:
            return versions.find_or_add_version(db, task.criterion_ids[recipe.criterion], recipe, for_trial=True)

    def _score(self, item: Labelled, verdict: Verdict | None) -> float:
        labels = self._teachers.scale.labels
        if verdict is None or verdict.label not in labels:
            return 0
        distance = self._distances[labels.index(item.gold or ""), labels.index(verdict.label)] / self._distances.max()
        return float(1 - self._stakes[item.gold] * distance)

    def _mistake(self, item: Labelled, verdict: Verdict) -> Mistake:
        task, db = self._run.task, self._run.task.store.db
        comments = [remark.comment for remark in visits.remarks_on(db, item.item_id)]
        comments.append(workbench.tag_of(db, task.criterion_ids[self._recipe.criterion], item.item_id))
        texts = task.item(item.key).texts(self._recipe.fields)
        return Mistake(texts, item.gold or "", verdict.label or "none", verdict.reasoning, list(filter(None, comments)))


def _read_rubric(text: str, _: Alternatives) -> Verdict:
    rubric = parse_text(text, "rubric")
    return Verdict(label="", reasoning=rubric if len(rubric) <= LONGEST_RUBRIC else "")
