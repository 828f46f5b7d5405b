"""Get one verdict from a model, trying again after passing faults."""

import random
import threading

from annotator.domain.answer import parse_answer
from annotator.domain.errors import WorkFailed
from annotator.domain.item import Item
from annotator.domain.prompt import build_prompt
from annotator.domain.rating import Verdict, failure
from annotator.domain.text import storable
from annotator.domain.version import Recipe
from annotator.outbound.provider import Provider, ProviderError

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 60


class ModelJudge:
    def __init__(self, recipe: Recipe, provider: Provider, stop: threading.Event) -> None:
        self._recipe = recipe
        self._provider = provider
        self._stop = stop
        self._has_answered = False

    def rate(self, item: Item) -> Verdict:
        """A verdict or this item's failure. Raises WorkFailed where no item can be judged."""
        recipe = self._recipe
        prompt = build_prompt(recipe, item.texts(recipe.fields))
        attempt = 0
        while True:
            attempt += 1
            try:
                answer = self._provider.complete(recipe.model.partition("/")[2], prompt, recipe.parameters)
            except ProviderError as error:
                if self._tries_again(error, attempt):
                    continue
                if error.fault in ("fatal", "unreachable"):
                    raise WorkFailed(storable(str(error))) from error
                return failure(storable(str(error)), error.raw and storable(error.raw))
            self._has_answered = True
            return parse_answer(answer, tuple(recipe.options))

    def _tries_again(self, error: ProviderError, attempt: int) -> bool:
        passing = error.fault == "passing" or (error.fault == "unreachable" and self._has_answered)
        if not passing or attempt == ATTEMPTS:
            return False
        backoff = FIRST_WAIT_SECONDS * 2 ** (attempt - 1) * random.uniform(0.5, 1.5)
        return not self._stop.wait(min(error.retry_after + backoff, _LONGEST_WAIT_SECONDS))
