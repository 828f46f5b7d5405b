"""The methods that change the prompt. Some items teach the new version, and the others grade it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

from annotator.actions.improving.attempt import Attempt, skipped
from annotator.actions.improving.ordering import NEEDS_GEPA, ImproveRequest, Method, has_gepa
from annotator.actions.improving.rewriting import RubricSearch
from annotator.actions.improving.sample import Sample
from annotator.actions.judging.deriving import makers_of
from annotator.actions.judging.examples import unsealed
from annotator.actions.judging.ordering import choices_of
from annotator.actions.judging.request import RunRequest
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import judge_items
from annotator.domain.errors import AnnotatorError, BadInput, OverBudget
from annotator.domain.stats.agreement import ENOUGH_ITEMS
from annotator.domain.task import model_name
from annotator.domain.text import counted
from annotator.domain.version import MOST_EXAMPLES, Example, Recipe
from annotator.store import derived, versions
from annotator.store.derived import Labelled

# A rubric is written from this share of the items, and from no more than this many.
_TEACHING_SHARE, _MOST_TEACHING = 1 / 3, 50
# The least budget for a search is this many passes over those items.
_FEWEST_PASSES = 2
_MOST_LABELS_SHOWN = 5
NO_CORRECTIONS = "no corrections"


class Teaching:
    def __init__(self, run: Run, sample: Sample, request: ImproveRequest, calls: int) -> None:
        self._run, self._sample, self._request, self._calls = run, sample, request, calls
        self._criterion = sample.measured.criterion
        self._teachers: Sequence[Labelled] = ()
        self.graded = sample.of([])
        self._used_before = run.allowance.used

    def attempts(self) -> list[Attempt]:
        asked: list[Method] = [method for method in ("examples", "rewrite") if method in self._request.methods]
        try:
            recipe = self._recipe() if asked else None
        except AnnotatorError as error:
            status: Literal["skipped", "failed"] = "skipped" if isinstance(error, BadInput) else "failed"
            return [Attempt(method=method, status=status, note=str(error)) for method in asked]
        if recipe is None:
            return [skipped(method, "It needs a model to ask, and none is set.") for method in asked]
        if not any(map(self._sample.is_wrong, self._sample.compared)):
            return [skipped(method, NO_CORRECTIONS) for method in asked]
        refusals = self._plan(asked, recipe.calls_a_verdict)
        found = []
        for method in asked:
            try:
                if method in refusals or self._run.is_cancelled:
                    found.append(skipped(method, refusals.get(method, "The run was cancelled.")))
                else:
                    found.append(self._with_examples(recipe) if method == "examples" else self._rewritten(recipe))
            except AnnotatorError as error:
                found.append(Attempt(method=method, status="failed", note=str(error)))
                self._run.progress.is_over_budget |= isinstance(error, OverBudget)
        return found

    def _recipe(self) -> Recipe | None:
        """The base's own prompt or, where it has none, the one that a run would use."""
        task, db = self._run.task, self._run.task.store.db
        lead = makers_of(db, task.id_of(self._criterion), self._sample.base)[0].recipe
        if not task.config.judge.enabled or (lead.kind != "model" and not task.config.judge.asks_a_model):
            return None
        if lead.kind == "model":
            return replace(lead, examples=unsealed(db, task, lead.examples))
        return choices_of(task, RunRequest(schemas=[self._criterion.name]), needs_key=True, as_drafted=True)[0].recipe

    def _plan(self, asked: Collection[Method], calls_an_item: int) -> dict[Method, str]:
        """Share out the items and the calls. Returns why a method cannot be tried."""
        items, affordable = self._sample.compared, self._calls // calls_an_item
        refusals: dict[Method, str] = {}
        teaching = min(round(len(items) * _TEACHING_SHARE), _MOST_TEACHING)
        searching = _FEWEST_PASSES * teaching + 10
        if "rewrite" in asked:
            if not has_gepa():
                refusals["rewrite"] = NEEDS_GEPA
            elif len(items) - teaching < ENOUGH_ITEMS:
                refusals["rewrite"] = f"It needs {round(ENOUGH_ITEMS / (1 - _TEACHING_SHARE))} judged items with gold."
            elif affordable < (least := searching + ENOUGH_ITEMS * len(asked)):
                refusals["rewrite"] = f"It needs a budget of at least {least * calls_an_item:,} calls."
        if "rewrite" in asked and not refusals:
            self._teachers = items[:teaching]
            graded = (affordable - max(searching, affordable // 3)) // len(asked)
        else:
            self._teachers, graded = self._first_with_errors(items), affordable
        taught = {each.item_id for each in self._teachers}
        rest = [each for each in items if each.item_id not in taught]
        self.graded = self._sample.of(rest[:graded])
        if graded < (least := min(ENOUGH_ITEMS, len(rest))):
            refusals["examples"] = f"It needs a budget of at least {least * calls_an_item:,} calls."
        return refusals

    def _first_with_errors(self, items: Sequence[Labelled]) -> list[Labelled]:
        """The items that were passed on the way go too. Taking out errors alone would flatter the rest."""
        wanted, is_wrong = self._request.max_examples, self._sample.is_wrong
        errors_before = accumulate(map(is_wrong, items), initial=0)
        walked = [
            item for item, errors in zip(items[: len(items) // 2], errors_before, strict=False) if errors < wanted
        ]
        if len(items) >= ENOUGH_ITEMS and any(map(is_wrong, walked)):
            return walked
        return list(filter(is_wrong, items))[:wanted]

    def _with_examples(self, recipe: Recipe) -> Attempt:
        task, sample = self._run.task, self._sample
        wrong = list(filter(sample.is_wrong, self._teachers))[: self._request.max_examples]
        if not wrong:
            return skipped("examples", NO_CORRECTIONS)
        # Shown only one label, a model tends to give it to everything.
        lacking = {
            item.gold: item for item in reversed(self._teachers) if item.gold not in {each.gold for each in wrong}
        }
        chosen = [*wrong, *(lacking.values() if len(sample.scale.labels) <= _MOST_LABELS_SHOWN else ())]
        new = [
            Example(item_key=each.key, texts=task.item(each.key).texts(recipe.fields), label=each.gold or "")
            for each in self._teachers
            if each in chosen
        ]
        kept = [example for example in recipe.examples if example.item_key not in {each.key for each in chosen}]
        about = f"{counted(len(new), 'example')} added, {len(wrong)} of them errors of {sample.base.name}."
        attempt = self._graded("examples", replace(recipe, examples=(*kept, *new)[-MOST_EXAMPLES:]), about)
        return replace(attempt, counts={"n_corrections": len(wrong), "judged": len(self.graded.items)})

    def _rewritten(self, recipe: Recipe) -> Attempt:
        run = self._run
        reserve = len(self.graded.items) * recipe.calls_a_verdict
        writer = model_name(self._request.rewriter or recipe.model)
        search = RubricSearch(run, self._sample.of(self._teachers), recipe, writer, self._calls_left() - reserve)
        rubric = search.best_rubric()
        tried = counted(search.proposed, "rewrite")
        if rubric == recipe.rubric:
            return Attempt(
                method="rewrite", note=f"Of {tried} by {writer}, none did better on the items that taught it."
            )
        return self._graded(
            "rewrite", replace(recipe, rubric=rubric), f"The best of {tried} of the rubric by {writer}."
        )

    def _calls_left(self) -> int:
        return self._calls - (self._run.allowance.used - self._used_before)

    def _graded(self, method: Method, recipe: Recipe, about: str) -> Attempt:
        task, criterion_id = self._run.task, self._run.task.id_of(self._criterion)
        with task.store.write() as db:
            version = versions.find_or_add_version(db, criterion_id, recipe, for_trial=True)
            derived.inherit_taught(db, version.id, self._sample.base)
            is_drawn = not all(map(self._sample.is_wrong, self._teachers))
            derived.set_taught(db, version.id, [each.item_id for each in self._teachers], drawn=is_drawn)
            versions.set_about(
                db, version.id, f"{about} {counted(len(self._teachers), 'item')} taught it, and do not grade it."
            )
        given = judge_items(self._run, version, self.graded.item_ids)
        with task.store.write() as db:
            versions.end_trial(db, version.id)
        labels = [given[item_id].label if item_id in given else None for item_id in self.graded.item_ids]
        version = versions.version_by_id(task.store.db, version.id)
        return Attempt(method=method, note=about, comparison=self.graded.against_base(labels), version=version)
