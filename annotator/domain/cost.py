"""Tokens, and what they cost."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_MILLION = 1_000_000
_BYTES_A_TOKEN = 4


class Usage(NamedTuple):
    calls: int = 0
    input_tokens: int = 0  # with the two kinds below
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    guessed_calls: int = 0  # whose server did not count their tokens

    def plus(self, other: Usage) -> Usage:
        return Usage(*map(int.__add__, self, other, strict=True))


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None  # None: as input
    cache_write: float | None = None

    def of(self, usage: Usage) -> float:
        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        return (
            max(usage.input_tokens - read - written, 0) * self.input
            + read * (self.input if self.cache_read is None else self.cache_read)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + usage.output_tokens * self.output
        ) / _MILLION

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * max(self.input, self.cache_write or 0) + output_tokens * self.output) / _MILLION


FREE = Price(0, 0)


@dataclass(frozen=True, kw_only=True)
class Budget:
    cap: float | None = None  # dollars, for all of a task's runs
    prices: Mapping[str, Price] = field(default_factory=dict)  # the user's own, by model


class Allowance:
    """How many requests a job may send, from any of its threads."""

    def __init__(self, calls: float = math.inf) -> None:
        self.used = 0
        self._calls = calls
        self._lock = threading.Lock()

    def take(self) -> bool:
        with self._lock:
            is_left = self.used < self._calls
            self.used += is_left
        return is_left


def likely_tokens(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts) // _BYTES_A_TOKEN + 1
