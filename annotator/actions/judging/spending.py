"""What a run will cost, what a task's runs have cost, and the cap on that."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from annotator.actions.judging.deriving import makers_of
from annotator.actions.project import OpenTask
from annotator.domain.cost import FREE, Price, Usage, likely_tokens
from annotator.domain.errors import BadInput, OverBudget, listed
from annotator.domain.figures import dollars
from annotator.domain.prompt import Prompter
from annotator.domain.rating import item_of
from annotator.domain.version import Recipe, Version
from annotator.files.prices import AS_OF, list_prices
from annotator.outbound.providers import is_self_hosted
from annotator.store import calls, comparisons, items, versions

_ITEMS_SAMPLED = 100
# Until the model has answered on this scheme: two sentences and a label, and the tokens that frame a prompt.
_USUAL_ANSWER_TOKENS = 80
_FRAME_TOKENS = 15
_DATE = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")


@dataclass(frozen=True)
class Spending:
    """Usage by model."""

    task: OpenTask
    by_model: Mapping[str, Usage]

    @property
    def usage(self) -> Usage:
        return Usage(*map(sum, zip(Usage(), *self.by_model.values(), strict=True)))

    @property
    def unpriced(self) -> list[str]:
        return [model for model, usage in self.by_model.items() if usage.calls and not price_of(self.task, model)]

    @property
    def known_cost(self) -> float:
        return sum(price.of(usage) for model, usage in self.by_model.items() if (price := price_of(self.task, model)))

    @property
    def cost(self) -> float | None:
        return None if self.unpriced else float(self.known_cost)

    def document(self) -> dict[str, Any]:
        usage, cost = self.usage, self.cost
        tokens = usage.input_tokens + usage.output_tokens
        return {**usage._asdict(), "total_tokens": tokens, "cost_usd": cost if cost is None else round(cost, 6)}


def price_of(task: OpenTask, model: str) -> Price | None:
    """Only the very model, or its dated name. A neighbour's price can be ten times out."""
    own = task.config.judge.budget.prices
    names = [model.lower(), _DATE.sub("", model.lower())]
    given = (own.get(name) or own.get(name.partition("/")[2]) for name in names)
    listed_prices = (list_prices().get(name) for name in names)
    return next(filter(None, given), None) or (
        FREE if is_self_hosted(model) else next(filter(None, listed_prices), None)
    )


def spending_of(task: OpenTask, usages: Iterable[tuple[str, Usage]]) -> Spending:
    by_model: dict[str, Usage] = {}
    for model, usage in usages:
        by_model[model] = by_model.get(model, Usage()).plus(usage)
    return Spending(task, by_model)


def spent_by_version(db: Database, task: OpenTask) -> list[tuple[Version, Spending]]:
    used = ((versions.version_by_id(db, key), usage) for key, usage in calls.usage_by_version(db, task.id).items())
    return [(version, Spending(task, {version.recipe.model: usage})) for version, usage in used]


def spent(db: Database, task: OpenTask) -> Spending:
    return spending_of(task, (pair for _, each in spent_by_version(db, task) for pair in each.by_model.items()))


def cost_of_an_item(db: Database, task: OpenTask, version: Version) -> float | None:
    """With every call that it took. A derived version's is the sum of its members'."""
    used, costs = calls.usage_by_version(db, task.id), []
    for each in makers_of(db, task.criterion_ids[version.recipe.criterion], version):
        if each.id not in used or not (price := price_of(task, each.recipe.model)):
            return None
        costs.append(price.of(used[each.id]) / (comparisons.verdict_counts(db, each.id).asked or 1))
    return sum(costs)


def usage_document(task: OpenTask) -> dict[str, Any]:
    with task.store.read() as db:
        by_version, whole = spent_by_version(db, task), spent(db, task)
    return {
        **whole.document(),
        "cap_usd": task.config.judge.budget.cap,
        "unpriced": whole.unpriced,
        "versions": [
            {
                "prompt_version": version.key,
                "version_name": version.name,
                "schema": version.recipe.criterion,
                "model": version.judge,
                **each.document(),
            }
            for version, each in by_version
        ],
    }


def likely_usage(db: Database, task: OpenTask, recipe: Recipe, slots: Sequence[int]) -> Usage:
    """Without the discount for a cached prompt, which cannot be counted on."""
    prompter, step = Prompter(recipe), max(len(slots) // _ITEMS_SAMPLED, 1)
    sampled = filter(None, (items.item_by_id(db, item_of(slot)) for slot in slots[::step]))
    prompts = [prompter.for_verdict(item.texts(recipe.fields)) for item in sampled]
    read = sum(likely_tokens(each.system, each.user) + _FRAME_TOKENS for each in prompts) / (len(prompts) or 1)
    alike = spending_of(
        task,
        (
            (recipe.model, each.usage)
            for version, each in spent_by_version(db, task)
            if (version.recipe.model, version.recipe.criterion, version.recipe.mode)
            == (recipe.model, recipe.criterion, recipe.mode)
        ),
    ).usage
    written = alike.output_tokens / alike.calls if alike.calls else 1 if recipe.is_fast else _USUAL_ANSWER_TOKENS
    count = len(slots) * recipe.calls_a_verdict
    return Usage(calls=count, input_tokens=round(read * count), output_tokens=round(written * count))


def estimate_document(estimate: Spending, verdicts: int) -> dict[str, Any]:
    models = list(estimate.by_model)
    return {
        **estimate.document(),
        "n_items": verdicts,
        "model": ", ".join(models) or None,
        "local": all(map(is_self_hosted, models)),
        "priced": not estimate.unpriced,
        "as_of": AS_OF,
        "notes": [_how_to_price(model) for model in estimate.unpriced],
    }


def check_cap(db: Database, task: OpenTask, estimate: Spending, document: dict[str, Any]) -> None:
    cap = task.config.judge.budget.cap
    if cap is None or not estimate.usage.calls:
        return
    if estimate.unpriced:
        raise BadInput(f"ai_budget.cap_usd cannot be held without a price. {_how_to_price(listed(estimate.unpriced))}")
    so_far = spent(db, task).known_cost
    if estimate.known_cost and so_far + estimate.known_cost > cap:
        raise OverBudget(
            f"This run would cost about {dollars(estimate.cost)}, and {dollars(so_far)} of the task's {dollars(cap)} "
            "is spent. Judge fewer items, or raise ai_budget.cap_usd.",
            {"cap_usd": cap, "spent_usd": round(so_far, 6), "estimate": document, "ran": False},
        )


def _how_to_price(model: str) -> str:
    return (
        f"The price of {model} is unknown. Give it under ai_budget.prices, as [input, output] dollars a million tokens."
    )
