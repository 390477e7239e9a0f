"""The benchmarks' timer."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

Key = TypeVar("Key")


def best_times(
    calls: Mapping[Key, Callable[[], object]], rounds: int, clock: Callable[[], float] = time.perf_counter
) -> dict[Key, float]:
    """Returns each call's best time in seconds. They take turns, so a busy moment does not fall on one alone."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):
        for key, call in calls.items():
            start = clock()
            call()
            best[key] = min(best[key], clock() - start)
    return best


def best_time(call: Callable[[], object], rounds: int, clock: Callable[[], float] = time.perf_counter) -> float:
    """Returns one call's best time in seconds."""
    return best_times({call: call}, rounds, clock)[call]
