"""Decide when a call to an endpoint may start. A process's jobs share one gate for each model."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from annotator.domain.concurrency import MOST_CONCURRENCY, AdaptiveLimit, Flight
from annotator.outbound.provider import Completion, Connection, ProviderError

# Calls sent within this time can reach the server in any order.
_SAME_MOMENT_SECONDS = 1
UNSTATED_WAIT_SECONDS = 1
LONGEST_THROTTLING_SECONDS = 600


class Pace:
    """Spaces calls evenly, to keep to the rates in the config and to any pause that the server asks for."""

    def __init__(self, connection: Connection) -> None:
        self._request_seconds = 60 / (connection.requests_per_minute or float("inf"))
        self._token_seconds = 60 / (connection.tokens_per_minute or float("inf"))
        self._requests_at = self._tokens_at = self._paused_until = 0.0
        self._lock = threading.Lock()

    def seconds_to_wait(self) -> float:
        return max(self._requests_at, self._tokens_at, self._paused_until) - time.monotonic()

    def take(self, tokens: int) -> bool:
        with self._lock:
            if self.seconds_to_wait() > 0:
                return False
            now = time.monotonic()
            self._requests_at, self._tokens_at = now + self._request_seconds, now + tokens * self._token_seconds
            return True

    def correct(self, more_tokens: int) -> None:
        with self._lock:
            self._tokens_at += more_tokens * self._token_seconds

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)


class Gate:
    def __init__(self, pace: Pace, limit: AdaptiveLimit) -> None:
        self.pace = pace
        self._limit = limit
        self._runs = 0
        self._ended: deque[tuple[float, float]] = deque(maxlen=2 * MOST_CONCURRENCY)
        self._lock = threading.Lock()

    @property
    def limit(self) -> int:
        return self._limit.limit

    @property
    def in_flight(self) -> int:
        return self._limit.in_flight

    @contextmanager
    def shared(self) -> Iterator[None]:
        """For the length of a run, which then gets an equal share."""
        with self._lock:
            if not self._runs:
                self._limit.forget_latency()
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1

    def room(self, own_calls: int, kept_free: int) -> int:
        """How many more calls a run may start, leaving places for those that people are waiting for."""
        usable = self.limit - kept_free
        return max(min(usable - self._limit.in_flight, -(-usable // max(self._runs, 1)) - own_calls), 0)

    def start(self) -> Flight:
        with self._lock:
            return self._limit.start(time.monotonic())

    def end(self, flight: Flight, result: Completion | ProviderError | None, seconds: float = 0) -> None:
        now = time.monotonic()
        with self._lock:
            if isinstance(result, Completion):
                self._limit.succeeded(flight, now, seconds, result.queued_seconds)
                self._ended.append((flight.started, now))
            elif result and result.is_timeout:
                self._limit.timed_out(flight, now)
            elif result is None or result.fault != "throttled":
                self._limit.failed(flight)
            # A longer wait ends the run, and must not hold up later ones without a word.
            elif self._limit.turned_away(flight) and result.retry_after < LONGEST_THROTTLING_SECONDS:
                self.pace.pause(result.retry_after or UNSTATED_WAIT_SECONDS)

    def last_progress(self, started: float) -> float:
        """When a call last ended that this one may have been queueing behind."""
        with self._lock:
            for other_started, ended in reversed(self._ended):
                if ended < started or other_started <= started + _SAME_MOMENT_SECONDS:
                    return ended
        return 0


@lru_cache(maxsize=32)
def shared_gate(connection: Connection) -> Gate:
    # Ollama has one slot unless it is told otherwise.
    first = connection.concurrency or (4 if connection.api == "ollama" else 8)
    return Gate(Pace(connection), AdaptiveLimit(first, is_fixed=bool(connection.concurrency)))


def gate_for(connection: Connection, concurrency: int | None) -> Gate:
    """A run that names its own concurrency has that to itself, and shares only the pace."""
    shared = shared_gate(connection)
    return Gate(shared.pace, AdaptiveLimit(concurrency, is_fixed=True)) if concurrency else shared
