"""The limit against simulated servers, in simulated time."""

import heapq
import math
import random
from itertools import count
from statistics import median

import pytest

from annotator.domain.concurrency import AdaptiveLimit


def simulate(calls, seconds, slots=lambda now: 1_000, reject_over=lambda now: 10**6, random_refusals=0, first=4):
    """Returns the time taken, the limit at each answer, and the number of refusals."""
    limit, chance = AdaptiveLimit(first), random.Random(1)
    now = paused_until = 0
    ending, busy_until, limits, refusals, order = [], [], [], 0, 0
    while len(limits) < calls:
        while limit.in_flight < limit.limit and len(limits) + limit.in_flight < calls:
            now, order = max(now, paused_until), order + 1
            if sum(not refused for *_, refused in ending) >= reject_over(now) or chance.random() < random_refusals:
                heapq.heappush(ending, (now + 0.002, order, limit.start(now), True))
                continue
            start = now
            while len(busy_until) >= slots(now):
                start = max(start, heapq.heappop(busy_until))
            heapq.heappush(busy_until, end := start + seconds(len(limits), order, chance))
            heapq.heappush(ending, (end, order, limit.start(now), False))
        now, _, flight, refused = heapq.heappop(ending)
        if not refused:
            limit.succeeded(flight, now, now - flight.started)
            limits.append(limit.limit)
        elif limit.turned_away(flight):
            paused_until = now + 1
        refusals += refused
    return now, limits, refusals


def steady(seconds):
    return lambda *_: seconds


def varied(done, order, chance):
    return chance.lognormvariate(0.5, 0.5)


@pytest.mark.parametrize("slots", [1, 3, 8, 32, 100])
@pytest.mark.parametrize("seconds", [0.2, 5])
def test_it_fills_the_slots_and_keeps_the_queue_short(slots, seconds):
    taken, limits, _ = simulate(100 * slots, steady(seconds), slots=lambda _: slots)
    assert taken < 1.12 * 100 * seconds
    assert median(limits) <= 2 * slots + 1


def test_a_model_that_is_slow_to_load_does_not_leave_a_long_queue():
    _, limits, _ = simulate(200, lambda done, order, _: 12 if order == 1 else 0.4, slots=lambda _: 1)
    assert median(limits) <= 3


@pytest.mark.parametrize("slots", [16, 1_000])
def test_calls_of_varied_length_are_not_taken_for_a_queue(slots):
    _, limits, _ = simulate(5_000, varied, slots=lambda _: slots, first=8)
    assert min(slots, 100) <= median(limits) <= 4 * slots


def test_longer_items_later_on_are_not_taken_for_a_queue():
    taken, _, _ = simulate(4_000, lambda done, *_: 0.2 if done < 2_000 else 1, slots=lambda _: 32)
    assert taken < 1.2 * (2_000 * 0.2 + 2_000) / 32


@pytest.mark.parametrize("allowed", [1, 8, 50])
def test_it_settles_at_what_the_server_allows(allowed):
    taken, limits, refusals = simulate(100 * allowed, steady(0.2), reject_over=lambda _: allowed)
    assert (median(limits), taken < 1.05 * 20, refusals < 40) == (allowed, True, True)


def test_it_follows_a_limit_down_and_up_again():
    _, limits, _ = simulate(3_000, steady(0.2), reject_over=lambda now: 4 if 5 < now < 15 else 24)
    assert (min(limits[500:]) <= 4, median(limits[-500:])) == (True, 24)


def test_stray_refusals_do_not_bring_it_to_a_crawl():
    assert median(simulate(2_000, steady(0.2), random_refusals=0.05)[1]) >= 8


def share_a_slot(calls, others=0, timeout=math.inf, says_the_wait=False, until=math.inf):
    """One slot and 3 s a call, with a queue in which others keep so many. Returns each limit, and the timeouts."""
    limit, order = AdaptiveLimit(4), count()
    now = free_at = theirs = timeouts = 0
    ending, limits = [], []
    while len(limits) < calls:
        arriving = [None] * (others - theirs) * (now < until) + [
            limit.start(now) for _ in range(limit.limit - limit.in_flight)
        ]
        theirs += arriving.count(None)
        for flight in arriving:
            end = max(free_at, now) + 3
            if flight and end > now + timeout:
                heapq.heappush(ending, (now + timeout, next(order), flight, False))
            else:
                heapq.heappush(ending, (free_at := end, next(order), flight, True))
        now, _, flight, is_answered = heapq.heappop(ending)
        if flight is None:
            theirs -= 1
            continue
        if is_answered:
            limit.succeeded(flight, now, now - flight.started, says_the_wait * (now - flight.started - 3))
        else:
            limit.timed_out(flight, now)
            timeouts += 1
        limits.append(limit.limit)
    return limits, timeouts


def test_rises_that_bring_no_more_answers_end():
    # The first calls wait behind work that then ends, so that later ones look quick beside them.
    limits, _ = share_a_slot(600, others=200, until=2_500)
    assert (max(limits), median(limits) < 16) == (32, True)


@pytest.mark.parametrize("others", [25, 30, 36, 38])
def test_timeouts_in_a_queue_of_others_bring_it_down(others):
    limits, timeouts = share_a_slot(600, others, timeout=120)
    assert (3 * (others + median(limits)) <= 120, timeouts < 0.2 * 600) == (True, True)


@pytest.mark.parametrize("others", [16, 200])
def test_it_adds_nothing_to_a_queue_that_the_server_reports(others):
    assert max(share_a_slot(600, others, says_the_wait=True)[0]) == 4


def test_a_call_that_hangs_among_quick_ones_changes_nothing():
    limit = AdaptiveLimit(8)
    hanging, now = limit.start(0), 0
    while now < 120:
        flights, now = [limit.start(now) for _ in range(limit.limit - limit.in_flight)], now + 2
        for flight in flights:
            limit.succeeded(flight, now, 2)
    limit.timed_out(hanging, now)
    assert limit.limit == 256
