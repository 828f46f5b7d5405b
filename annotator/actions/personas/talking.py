"""Talk to a target or a generator through the judge's engine, with its limits, retries and costs."""

from collections.abc import Sequence

from annotator.actions.judging.asking import LooseAsker
from annotator.actions.judging.run import Run
from annotator.actions.judging.running import ask_loosely
from annotator.domain.answer import parse_reply
from annotator.domain.prompt import Prompt
from annotator.domain.rating import Verdict, failure
from annotator.domain.version import Recipe
from annotator.outbound.provider import CUT_OFF, REFUSED
from annotator.store import versions


def talk(run: Run, model: str, prompts: Sequence[tuple[Prompt, Sequence[str]]]) -> list[list[Verdict]]:
    """Each conversation's replies, the last of which may be a failure."""
    task, longest = run.task, run.task.config.consistency.max_tokens
    criterion = task.config.criteria[0]
    # The temperature is left to the server, as in the chatbot's real use.
    recipe = Recipe(kind="model", criterion=criterion.name, model=model, parameters={"max_tokens": longest})
    with task.store.write() as db:
        version = versions.find_or_add_version(db, task.id_of(criterion), recipe, for_trial=True)
    asker = LooseAsker(run, version, "chat", prompts, lambda text, _: parse_reply(text))
    problem = ask_loosely(run, asker) or "It was stopped."
    return [[*map(_reworded, replies)] or [failure(problem)] for replies in asker.answers]


def _reworded(reply: Verdict) -> Verdict:
    """The engine's own sentences are about rating an item. What a server said is passed on as it is."""
    error = reply.error or ""
    # Only its first sentence, since the remedy differs between servers.
    if error.startswith(CUT_OFF.partition(".")[0]):
        return failure("The reply was cut off. Raise consistency.max_tokens.")
    return failure(error.replace(REFUSED, "The model refused to reply.")) if error else reply
