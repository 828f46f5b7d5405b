"""Find how many calls a server takes at once, from how long they take and which it turns away.

While more calls make none slower, the server has room. Once they do, they are queueing, and the share by which they are
slower says how many it really serves. The limit stays half as much again above that, so that it is never idle.

Where others keep the server busy, no call shows how long an unloaded one takes. So the limit also stops rising once a
rise has brought no more answers, or the server says that calls stand in its queue, and timeouts bring it down.
"""

import math
from typing import NamedTuple

MOST_CONCURRENCY = 256
_HEADROOM = 1.5
# Delays this short are our own, and no queue.
_SLACK_SECONDS = 0.03
# Against a server that answers at once, more than this only adds threads.
_ENOUGH_WHEN_INSTANT = 32
# The first step may be a leap only if a queue of that length would soon be through.
_LEAP_TO, _QUICK_SECONDS = 32, 2
_FIRST_RECHECK_SECONDS = 10
_RECHECK_WINDOWS, _RECHECK_SECONDS = 50, 30
_MOST_PATIENCE = 32
# Twice the calls, taking this much longer each, bring hardly more answers.
_IN_STEP = 1.7
# A shorter wait at the server may be its own preparation.
_LONG_WAIT_SECONDS = 1
# After a timeout the limit stays down for this many times as long.
_HELD_TIMEOUTS = 4


class Flight(NamedTuple):
    started: float
    window: int | None  # that it is timed for


class AdaptiveLimit:
    """Times are the caller's, in seconds."""

    def __init__(self, first: int, *, is_fixed: bool = False) -> None:
        """A fixed limit falls only when calls are turned away."""
        self._fixed = first if is_fixed else None
        self.limit = self._first = first
        self.in_flight = 0
        self._peak = 0
        self._window = 0
        # What the server has allowed, once it has turned a call away.
        self._ceiling: int | None = None
        self._before_refusals = 0
        self._successes = 0  # since the ceiling moved
        self._patience = 2  # rounds to wait before trying one more
        self._is_trying_one_more = False
        self.forget_latency()

    def forget_latency(self) -> None:
        """For new work, whose calls take another time."""
        self._unloaded: float | None = None
        self._reference: tuple[int, float] | None = None
        self._recheck_from: tuple[int, float] | None = None  # a window, and a time
        self._last_median = 0.0
        self._is_rechecking = False
        self._before_step = math.inf  # the median before a rise that brought no more answers
        self._last_answer = (-math.inf, 0.0)  # when it came, and how long it took
        self._cut_at = self._held_until = -math.inf
        self._next_window()

    def start(self, now: float) -> Flight:
        self.in_flight += 1
        self._peak = max(self._peak, self.in_flight)
        # Only a call that starts with nearly all the others out shows whether they queue.
        if self._to_time and 4 * self.in_flight >= 3 * self.limit:
            self._to_time -= 1
            return Flight(now, self._window)
        return Flight(now, None)

    def succeeded(self, flight: Flight, now: float, seconds: float, queued: float = 0) -> None:
        """`queued` is how many of the seconds it waited for its turn, where the server says."""
        self.in_flight -= 1
        self._last_answer = (now, seconds)
        if queued > max(seconds / 2, _LONG_WAIT_SECONDS):
            self._held_until = max(self._held_until, now + max(seconds, queued))
        self._before_refusals = 0
        if self._unloaded is None:
            self._unloaded = seconds
        self._raise_ceiling()
        if flight.window == self._window:
            self._to_finish -= 1
            # The call that completes half of those timed took their median, however long the rest take.
            if not self._to_finish and not self._fixed:
                self._adjust(seconds, self._unloaded, now)

    def failed(self, flight: Flight) -> None:
        self.in_flight -= 1
        self._to_time += flight.window == self._window

    def timed_out(self, flight: Flight, now: float) -> None:
        """Only answers are timed, so a queue that outlasts the timeout looks no slower however long it grows."""
        self.failed(flight)
        waited, (answered_at, answer_took) = now - flight.started, self._last_answer
        is_alive = answered_at > flight.started
        is_a_stray = is_alive and answer_took < waited / 4
        if self._fixed or is_a_stray or flight.started < self._cut_at:
            return
        self._cut_at, self._held_until = now, now + _HELD_TIMEOUTS * waited
        # With fewer calls than at the start, a dead server would take longer to give up on.
        self.limit = max(self.limit // 2, 1 if is_alive else min(self.limit, self._first))
        self._next_window()

    def turned_away(self, flight: Flight) -> bool:
        """Each refusal is one call too many. Returns whether none is being served, so that all should wait."""
        self.failed(flight)
        level = min(self.limit, max(self._peak, 1))
        self._before_refusals = self._before_refusals or level
        if self._successes or self._is_trying_one_more:
            self._patience = min(2 * self._patience, _MOST_PATIENCE) if self._is_trying_one_more else 1
        self._successes, self._is_trying_one_more = 0, False
        if self.in_flight:
            self._ceiling = self.limit = max(level - 1, 1)
            return False
        # That is a limit on the rate, and says little of how many calls fit at once.
        self._ceiling = self.limit = self._before_refusals = max(self._before_refusals // 2, 1)
        return True

    def _raise_ceiling(self) -> None:
        if self._ceiling is None or self.limit < self._ceiling or self._ceiling >= (self._fixed or MOST_CONCURRENCY):
            return
        self._successes += 1
        if self._is_trying_one_more and self._successes >= self.limit:
            self._patience, self._is_trying_one_more = 1, False
        if self._successes >= self._patience * self.limit:
            self._ceiling = self.limit = self.limit + 1
            self._successes, self._is_trying_one_more = 0, True

    def _adjust(self, median: float, unloaded: float, now: float) -> None:
        is_first = self._reference is None
        earlier_limit, earlier = self._reference or (self.limit, median)
        has_moved = max(self.limit / earlier_limit, earlier_limit / self.limit) >= 2
        if self._is_rechecking or (has_moved and 0.75 <= median / (earlier or median or 1) <= 1.33):
            # Twice the load took no longer, so this is how long a call takes now.
            unloaded = median
        if has_moved:
            is_in_step = self.limit > earlier_limit and median >= _IN_STEP * earlier
            # Once may be chance. Twice running, calls were queueing before the first rise.
            unloaded = min(unloaded, self._before_step) if is_in_step else unloaded
            self._before_step = earlier if is_in_step else math.inf
        self._unloaded = unloaded = min(unloaded, (unloaded + median) / 2)
        if is_first or has_moved:
            self._reference = (self.limit, median)
        served = min((unloaded + _SLACK_SECONDS) / (median or _SLACK_SECONDS), 1)
        if median < _SLACK_SECONDS:
            wanted = max(self.limit, _ENOUGH_WHEN_INSTANT)
        elif served > 0.85:
            wanted = max(2 * self.limit, _LEAP_TO if is_first and median < _QUICK_SECONDS else 0)
        else:
            wanted = int(self.limit * served * _HEADROOM) + 1
        if now < self._held_until:
            wanted = min(wanted, self.limit)
        if self._rechecks(median, now):
            wanted = max(self.limit // 4, 1)
        self.limit = min(wanted, self._ceiling or MOST_CONCURRENCY)
        self._next_window()

    def _rechecks(self, median: float, now: float) -> bool:
        """Now and then the queue is emptied, since a model loading, or longer items, make the unloaded time wrong."""
        window, time = self._recheck_from = self._recheck_from or (self._window + 2, now + _FIRST_RECHECK_SECONDS)
        # If calls got faster in step with the cut, they may be queueing even now.
        still_queued = self._is_rechecking and median < 0.45 * self._last_median
        is_due = still_queued or (self._window >= window and now >= time)
        self._is_rechecking = is_due and self.limit > 1 and self.limit != self._ceiling
        if self._is_rechecking:
            self._recheck_from = (self._window + _RECHECK_WINDOWS, now + _RECHECK_SECONDS)
        self._last_median = median
        return self._is_rechecking

    def _next_window(self) -> None:
        self._window += 1
        self._peak = self.in_flight
        self._to_time = 4 if self.limit <= 8 else 8 if self.limit <= 32 else 16
        self._to_finish = self._to_time // 2
