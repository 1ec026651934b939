"""Times a row's runtimes in turn. Each has a process, which is stopped between its turns."""

import contextlib
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from .accuracy import LEAST_COSINE
from .runtimes import open_harness

ROUNDS = 15
# A runtime this many times slower than the best peer leaves after a few rounds.
FAR_BEHIND, FEW_ROUNDS = 1.5, 3
SECONDS_PER_SAMPLE = 0.01
TOLERANCE = 1e-3


@dataclass
class Result:
    """What one runtime did with one file. Only `failure` means anything if that is set."""

    file: str = ""
    failure: str = ""
    samples: list[float] = field(default_factory=list)
    estimate: float = 0
    first_result: float = 0
    memory: int = 0
    size: int = 0
    # The part of `size` that is not the runtime's.
    model_size: int = 0
    error: float = 0
    # Against the float model, in a row of lower precision.
    cosine: float | None = None
    agreement: float | None = None
    digest: str = ""
    # By calls after the first, if the runtime can say.
    allocations: int | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)


class Worker:
    def __init__(self, runtime: str, path: Path, stack: contextlib.ExitStack) -> None:
        self.runtime, self.path, self.stack = runtime, path, stack
        self.result = Result(path.name)

    def find_program(self) -> list[str]:
        return [sys.executable, "-m", "compare.worker"]

    def start(self, folder: Path, threads: int) -> None:
        self.log = Path(self.stack.enter_context(tempfile.TemporaryDirectory()), "log")
        self.process = self.stack.enter_context(
            subprocess.Popen(
                [*self.find_program(), self.runtime, str(self.path), str(folder), str(threads)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stack.enter_context(self.log.open("w")),
                text=True,
            )
        )
        self.stack.callback(self.process.kill)

    def await_first_result(self) -> None:
        if answer := self._read():
            self.result = Result(self.path.name, **json.loads(answer))
            if self.result.cosine is not None:
                if self.result.cosine < LEAST_COSINE:
                    self.result.failure = f"its cosine with float is {self.result.cosine:.2f}"
            elif self.result.error > TOLERANCE:
                self.result.failure = f"its output is off by {self.result.error:.1e}"

    def _read(self) -> str:
        assert self.process.stdout
        answer: str = self.process.stdout.readline()
        if answer:
            self.process.send_signal(signal.SIGSTOP)
        else:
            status = self.process.wait()
            log = self.log.read_text(errors="replace")
            exception = re.split(r"^  .*\n", log, flags=re.MULTILINE)[-1]
            self.result.failure = (status > 0 and exception.strip()) or f"it ended with {status}"
        return answer

    def sample(self) -> None:
        count = max(1, round(SECONDS_PER_SAMPLE / self.result.estimate))
        assert self.process.stdin
        # If the process has ended, reading says why.
        with contextlib.suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), b"%d\n" % count)
        self.process.send_signal(signal.SIGCONT)
        if answer := self._read():
            self.result.estimate = float(answer)
            self.result.samples.append(float(answer))


def measure(
    folder: Path, files: list[tuple[str, Path]], threads: int, kind: type[Worker] = Worker
) -> list[tuple[str, Result]]:
    """Returns the runtime and the result of each file."""
    with contextlib.ExitStack() as stack:
        workers = [kind(runtime, path, stack) for runtime, path in files]
        # A footprint is reported for one thread, where each runtime must start undisturbed.
        for group in [workers] if threads > 1 else [[worker] for worker in workers]:
            for worker in group:
                worker.start(folder, threads)
            for worker in group:
                worker.await_first_result()
        running = workers
        for done in range(ROUNDS):
            running = [worker for worker in running if not worker.result.failure]
            if done == FEW_ROUNDS:
                running = _contenders(running)
            for worker in running:
                worker.sample()
    return [(worker.runtime, worker.result) for worker in workers]


def choose_fastest(trials: list[tuple[str, Result]]) -> dict[str, Result]:
    """Returns each runtime's result with the file that it runs fastest."""
    results: dict[str, Result] = {}
    for runtime, result in trials:
        best = results.get(runtime)
        if not best or best.failure or (not result.failure and result.seconds < best.seconds):
            results[runtime] = result
    return results


def _contenders(workers: list[Worker]) -> list[Worker]:
    peers = [worker for worker in workers if worker.path.suffix != ".so"]
    best = min((peer.result.seconds for peer in peers), default=0)
    return [w for w in workers if w not in peers or min(w.result.samples) < FAR_BEHIND * best]


def measure_peak() -> float:
    """Returns the operations a second of one core that does nothing but FMAs."""
    harness, rates = open_harness(), []
    for _ in range(10):
        start = time.perf_counter()
        operations: int = harness.multiplyAndAdd(1_000_000, 0.5)
        rates.append(operations / (time.perf_counter() - start))
    return max(rates)
