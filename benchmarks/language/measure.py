"""Times the contestants in turn, and the memory that limits them."""

import ctypes
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from compare.runtimes import open_harness

from .engines import Predict

PHASES = ("prompt", "decoding")
# After these rounds, only a file's best settings go on.
FEW_ROUNDS = 2
# Long enough for the threads of the last turn to stop spinning.
PAUSE_SECONDS = 0.05
STREAMED_BYTES = 1 << 29


@dataclass
class Contestant:
    """One file with one setting."""

    setting: str
    predict: Predict
    # Tokens a second in each round, by phase.
    rates: dict[str, list[float]] = field(default_factory=lambda: {x: [] for x in PHASES})

    def rate(self, phase: str) -> float:
        return statistics.median(self.rates[phase])

    def take_turn(self, prompt: Any, continuation: Any) -> None:
        """Both sides decode the same tokens, whichever they would have chosen."""
        first, last = np.array([[0], [len(prompt) - 1]], np.int32)
        time.sleep(PAUSE_SECONDS)
        self.predict(prompt[:1], 0, first)  # Wakes the threads.
        start = time.perf_counter()
        self.predict(prompt, 0, last)
        middle = time.perf_counter()
        for position, ids in enumerate(continuation[:, None], len(prompt)):
            self.predict(ids, position, first)
        self.rates["decoding"].append(len(continuation) / (time.perf_counter() - middle))
        self.rates["prompt"].append(len(prompt) / (middle - start))


def find_best(contestants: list[Contestant]) -> dict[str, Contestant]:
    """Returns the winner of each phase, by its best round, since the first one is cold."""
    return {x: max(contestants, key=lambda one: max(one.rates[x])) for x in PHASES}


def race(
    files: list[list[Contestant]], prompt: Any, continuation: Any, rounds: int
) -> list[dict[str, Contestant]]:
    """Returns the best setting of each file in each phase."""
    for done in range(rounds):
        if done == FEW_ROUNDS:
            files = [[x for x in file if x in find_best(file).values()] for file in files]
        for file in files:
            for contestant in file:
                contestant.take_turn(prompt, continuation)
    return [find_best(file) for file in files]


def measure_bandwidth(threads: int) -> float:
    """Returns the bytes a second that the threads read from memory which no cache holds."""
    harness, rates = open_harness(), []
    parts = np.ones((threads, STREAMED_BYTES // threads), np.uint8)

    def read(part: Any) -> None:
        harness.readMemory(ctypes.c_void_p(part.ctypes.data), ctypes.c_int64(part.size))

    with ThreadPoolExecutor(threads) as pool:
        for _ in range(10):
            start = time.perf_counter()
            list(pool.map(read, parts))
            rates.append(parts.size / (time.perf_counter() - start))
    return max(rates)
