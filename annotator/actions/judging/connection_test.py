"""Try a model with two small calls, and say what is wrong."""

from dataclasses import dataclass, field, replace

from annotator.actions.judging.ordering import usable_model
from annotator.actions.judging.spending import price_of
from annotator.actions.project import OpenTask
from annotator.domain.answer import parse_answer
from annotator.domain.errors import AnnotatorError
from annotator.domain.prompt import TEMPLATES, Prompter
from annotator.domain.version import BASELINE, Recipe
from annotator.outbound.provider import Completion, ProviderError
from annotator.outbound.providers import find_connection

_ITEM = {"text": "Thank you very much for your help."}
_RECIPE = Recipe(
    kind="model",
    criterion="test",
    template=TEMPLATES["reasoned"],
    question="Is the text polite?",
    rubric="Thanks are polite.",
    options={"yes": "", "no": ""},
)


@dataclass(frozen=True, kw_only=True)
class Findings:
    model: str | None
    ok: bool
    message: str
    seconds: float | None = None
    logprobs: bool | None = None
    notes: list[str] = field(default_factory=list)


def try_model(task: OpenTask, asked: str | None, scheme: str | None = None) -> Findings:
    """None of the task's items is sent."""
    from annotator.outbound.clients import new_client

    config, model = task.config, asked
    criterion = config.criterion(scheme or next(iter(config.judge.rubrics)))
    try:
        model = usable_model(task, criterion, asked)
        if model == BASELINE:
            return Findings(model=model, ok=True, message="The baseline runs here, and needs no connection.")
        client = new_client(find_connection(model, config.judge.endpoints))
    except (AnnotatorError, ProviderError) as error:
        return Findings(model=model, ok=False, message=str(error))
    recipe = replace(_RECIPE, model=model)
    _, result, seconds = client.ask(Prompter(recipe).for_verdict(_ITEM), config.judge.parameters)
    if isinstance(result, ProviderError):
        return Findings(model=model, ok=False, message=str(result))
    if problem := result.problem or parse_answer(result.text, tuple(recipe.options)).error:
        return Findings(model=model, ok=False, message=f"{model} answers, but gave no verdict. {problem}")
    fast = Prompter(replace(recipe, mode="fast", template=TEMPLATES["fast"])).for_verdict(_ITEM)
    one_token = client.ask(fast, config.judge.parameters).result
    has_logprobs = isinstance(one_token, Completion) and bool(one_token.alternatives)
    notes = [
        "It gives log-probabilities, so fast mode measures its confidence."
        if has_logprobs
        else "It gives no log-probabilities, so fast mode has no confidence.",
        *client.notes.values(),
        *([] if price_of(task, model) else ["Its price is unknown. Give it under ai_budget.prices."]),
    ]
    message = f"{model} gave a verdict in {seconds:.1f} s, at {client.connection.address}."
    return Findings(
        model=model, ok=True, message=message, seconds=round(seconds, 3), logprobs=has_logprobs, notes=notes
    )
