"""Keep a model server as busy as it can be with one version's questions, and store each answer as it arrives.

Only this loop touches the database or decides anything. A call starts only once the answers before it are stored, so a
kill costs no more than the calls in flight.
"""

import heapq
import json
import random
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from contextlib import nullcontext, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from annotator.actions.judging.asking import Asker, Question
from annotator.actions.judging.claiming import Claims
from annotator.actions.judging.jobs import recover_jobs
from annotator.actions.judging.run import Run
from annotator.domain.concurrency import Flight
from annotator.domain.cost import Usage, likely_tokens
from annotator.domain.errors import AnnotatorError, OverBudget, WorkFailed
from annotator.domain.figures import duration
from annotator.domain.item import Item
from annotator.domain.rating import failure
from annotator.domain.sampling import sample_parameters
from annotator.outbound.clients import client_for
from annotator.outbound.gate import LONGEST_THROTTLING_SECONDS, UNSTATED_WAIT_SECONDS, gate_for
from annotator.outbound.model_client import Attempt, longest_answer
from annotator.outbound.provider import Completion, ProviderError
from annotator.outbound.providers import find_connection
from annotator.store import calls, jobs, verdicts
from annotator.store.calls import Call

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.2
SILENT_SECONDS = 10
# So many failures in a row end the run: the fault is not the items'.
_MOST_SERVER_FAILURES, _MOST_USELESS_ANSWERS = 8, 20
_LOOK_SECONDS, _REPORT_SECONDS = 0.05, 0.5
# Providers cache a prompt's shared part from about this size.
_CACHED_FROM_TOKENS = 1_000


class _Sent(NamedTuple):
    question: Question
    flight: Flight | None  # None: somebody is waiting for it, so it did not queue at the gate
    tokens: int


class Dispatcher:
    def __init__(self, run: Run, asker: Asker, slots: Sequence[int], executor: Executor) -> None:
        self._run, self._asker, self._executor = run, asker, executor
        self._recipe = recipe = asker.version.recipe
        connection = find_connection(recipe.model, run.task.config.judge.endpoints)
        try:
            self._client = client_for(connection)
        except ProviderError as error:
            raise WorkFailed(str(error)) from error
        self._gate = gate_for(connection, run.job.work.get("concurrency"))
        self._claims = Claims(run, asker, slots, longest_answer(connection, recipe.parameters))
        self._is_awaited = run.job.kind == "verdict"

        self._ready: deque[Question] = deque()
        self._delayed: list[tuple[float, int, Question]] = []
        self._in_flight: dict[Future[Attempt], _Sent] = {}
        self._returned: SimpleQueue[Future[Attempt]] = SimpleQueue()
        self._unstored: list[tuple[Item, Call]] = []
        self._answered: list[Question] = []

        self._problem: AnnotatorError | None = None
        self._last_answer: float | None = None
        self._silent_since = time.monotonic()
        self._last_fault = ""  # since the last answer
        self._server_failures = self._useless_answers = 0
        self._kept_free = 0
        self._reported = 0.0

    def ask_everything(self) -> None:
        try:
            with nullcontext() if self._is_awaited else self._gate.shared():
                while self._step():
                    self._collect()
        finally:
            self._run.progress.stall = None
            for sent in self._in_flight.values():
                if sent.flight:
                    self._gate.end(sent.flight, None)
        if self._problem:
            raise self._problem

    @property
    def _is_stopping(self) -> bool:
        return self._run.is_cancelled or self._problem is not None

    def _step(self) -> bool:
        """Store, claim and send. Returns whether there is more to wait for."""
        now = time.monotonic()
        while self._delayed and self._delayed[0][0] <= now:
            self._ready.append(heapq.heappop(self._delayed)[2])
        if self._unstored or self._room_for_new() or now - self._reported > _REPORT_SECONDS:
            self._store_and_claim()
            self._reported = now
        if self._is_stopping:
            # Calls in flight are paid for, so they are still awaited and stored.
            return bool(self._in_flight)
        # Whoever a place is kept for may be waiting for a question that this job has claimed.
        for _ in range(min(self._room(min(self._kept_free, self._gate.limit - 1)), len(self._ready))):
            if not self._send():
                break
        if not self._in_flight:
            # What holds this job up may be the work of a process that has died.
            recover_jobs(self._run.task.store)
        return bool(self._in_flight or self._ready or self._delayed or self._claims.left)

    def _room(self, kept_free: int) -> int:
        if self._is_awaited:
            return 1 - len(self._in_flight)
        return self._gate.room(len(self._in_flight), kept_free)

    def _room_for_new(self) -> int:
        # While many wait to be tried again, new ones would only meet the same fault.
        faulty = sum(question.faults > 0 for *_, question in self._delayed)
        if self._is_stopping or not self._claims.left or faulty >= max(2 * self._gate.limit, _MOST_SERVER_FAILURES):
            return 0
        return max(self._room(self._kept_free) - len(self._ready), 0)

    def _store_and_claim(self) -> None:
        run, version_id = self._run, self._asker.version.id
        with run.task.store.write() as db:
            calls.add_calls(db, version_id, self._unstored, are_samples=self._asker.resumes_samples)
            if self._answered:
                self._asker.keep(db, self._answered)
                jobs.release_claims(db, version_id, [question.slot for question in self._answered])
            self._unstored, self._answered = [], []
            self._kept_free = jobs.count_awaited(db, self._recipe.model)
            try:
                self._ready += self._claims.take(db, self._room_for_new())
            except OverBudget as error:
                self._problem, run.progress.is_over_budget = error, True
            run.progress.concurrency, run.progress.stall = self._gate.limit, self._stall()
            for note in list(self._client.notes.values()):
                run.note(note)
            run.report(db)

    def _stall(self) -> str | None:
        has_asked = bool(self._in_flight or self._delayed or self._last_fault)
        if not (has_asked or self._gate.in_flight):
            # Waiting for a rate in the config is no silence of the model's.
            self._silent_since = time.monotonic()
        if (seconds := time.monotonic() - self._silent_since) < SILENT_SECONDS:
            return None
        if not has_asked:
            return f"It has waited {duration(seconds)} for other jobs' calls to {self._recipe.model}."
        cause = f"The last try: {self._last_fault}" if self._last_fault else "It may be loading, or busy."
        return f"{self._recipe.model} has not answered for {duration(seconds)}. {cause}"

    def _send(self) -> bool:
        question = self._ready[0]
        prompt = question.prompt
        # Calls sent together would each pay to write the cache that the first one fills.
        fills_cache = self._last_answer is None and self._client.connection.api != "ollama"
        if fills_cache and self._in_flight and likely_tokens(prompt.system) >= _CACHED_FROM_TOKENS:
            return False
        tokens = likely_tokens(*prompt.texts)
        if not self._gate.pace.take(tokens):
            return False
        self._ready.popleft()
        question.first_sent = question.first_sent or time.monotonic()
        flight = None if self._is_awaited else self._gate.start()
        parameters = sample_parameters(self._recipe.parameters, self._asker.samples, len(question.answers))
        last_progress = partial(self._gate.last_progress, time.monotonic())
        future = self._executor.submit(self._client.ask, prompt, parameters, last_progress, self._run.allowance.take)
        self._in_flight[future] = _Sent(question, flight, tokens)
        future.add_done_callback(self._returned.put)
        return True

    def _collect(self) -> None:
        waits = [_LOOK_SECONDS, *(due - time.monotonic() for due, *_ in self._delayed[:1] if not self._is_stopping)]
        if self._ready and (paced := self._gate.pace.seconds_to_wait()) > 0:
            waits.append(paced)
        with suppress(Empty):
            future = self._returned.get(timeout=max(min(waits), 0))
            while True:
                attempt = future.result()
                self._take_in(self._in_flight.pop(future), attempt)
                future = self._returned.get_nowait()

    def _take_in(self, sent: _Sent, attempt: Attempt) -> None:
        question, result = sent.question, attempt.result
        is_servers_fault = False
        if sent.flight:
            self._gate.end(sent.flight, result, attempt.seconds)
        if isinstance(result, ProviderError):
            self._last_fault = str(result)
            if self._tries_again(question, result) or self._problem:
                return
            # If others were answered meanwhile, the fault is this item's.
            is_alone = question.first_sent > (self._last_answer or 0) and not question.answers
            is_servers_fault = is_alone and result.fault not in ("item", "too long")
            result = Completion("", Usage(), (), str(result))
        else:
            self._last_answer = self._silent_since = time.monotonic()
            self._server_failures, self._last_fault = 0, ""
        usage = result.usage or Usage()
        self._gate.pace.correct(usage.input_tokens + usage.output_tokens - sent.tokens)
        self._run.spend(self._recipe.model, usage)
        self._unstored.append((question.item, self._record(question, attempt, result, usage)))
        answer = (
            failure(result.problem, result.text or None)
            if result.problem
            else self._asker.read(result.text, result.alternatives)
        )
        question.take(answer)
        (self._ready if question.calls_left else self._answered).append(question)
        if not (answer.error and self._failed_before(question)):
            self._watch_failures(answer.error, is_paid=usage.calls > 0, is_servers_fault=is_servers_fault)

    def _record(self, question: Question, attempt: Attempt, result: Completion, usage: Usage) -> Call:
        settings = {name: value for name, value in attempt.body.items() if name not in ("messages", "system")}
        return Call(
            purpose=self._asker.purpose,
            order=question.order,
            system=question.prompt.system,
            settings=json.dumps(settings),
            user=question.prompt.user,
            answer=result.text if usage.calls else None,
            alternatives=result.alternatives,
            problem=result.problem,
            usage=usage,
            seconds=attempt.seconds,
        )

    def _tries_again(self, question: Question, error: ProviderError) -> bool:
        now = time.monotonic()
        if error.fault == "throttled":
            since = question.first_throttled = question.first_throttled or now
            wait = error.retry_after or min(max(now - since, UNSTATED_WAIT_SECONDS) * random.uniform(0.5, 1), 30)
            goes_on = now + wait - since < LONGEST_THROTTLING_SECONDS
            is_fatal = not goes_on and (self._last_answer or 0) <= since
        else:
            question.faults += 1
            backoff = FIRST_WAIT_SECONDS * 2 ** (question.faults - 1) * random.uniform(0.5, 1.5)
            wait = min(error.retry_after, LONGEST_THROTTLING_SECONDS) + backoff
            is_passing = error.fault == "passing" or (error.fault == "unreachable" and self._client.has_answered)
            goes_on = is_passing and question.faults < ATTEMPTS
            is_fatal = not goes_on and error.fault in ("fatal", "unreachable")
        if goes_on:
            heapq.heappush(self._delayed, (now + wait, question.slot, question))
        elif is_fatal:
            advice = " It will not take calls for a long while. Run again later." if error.fault == "throttled" else ""
            self._problem = self._problem or WorkFailed(f"{error}{advice}")
        return goes_on

    def _failed_before(self, question: Question) -> bool:
        """Such an item's failure says nothing about the server."""
        earlier = verdicts.answered(self._run.task.store.db, self._asker.version.id, [question.slot])
        return any(not each.has_label for each in earlier.values())

    def _watch_failures(self, error: str | None, *, is_paid: bool, is_servers_fault: bool) -> None:
        self._server_failures += is_servers_fault
        self._useless_answers = self._useless_answers + is_paid if error else 0
        has_worked = self._run.progress.judged or self._run.progress.cached
        if self._server_failures >= _MOST_SERVER_FAILURES or (
            self._useless_answers >= _MOST_USELESS_ANSWERS and not has_worked
        ):
            self._problem = self._problem or WorkFailed(f"Stopped, since call after call failed. {error}")
