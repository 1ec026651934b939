"""A process that trains one model in one runtime. It answers as `compare.worker` does."""

import hashlib
import itertools
import sys
from pathlib import Path

import numpy as np
from compare.worker import (
    read_inputs,
    read_memory,
    reset_peak_memory,
    serve,
    start_process,
    time_calls,
)

from .runtimes import RUNTIMES


def main(runtime: str, path: Path, folder: Path, threads: int) -> None:
    answers = start_process(threads)
    x, y, expected = read_inputs(folder / "batches.npz").values()
    memory = reset_peak_memory()
    trainer = RUNTIMES[runtime].load(path, x, y, threads)
    losses = np.array([trainer.find_loss() for _ in expected])
    steps = itertools.cycle(trainer.steps)

    def call() -> None:
        next(steps)()

    count = trainer.count_allocations or (lambda: 0)
    allocations = count()
    report = {
        "estimate": min(time_calls(call, 1) for _ in trainer.steps),
        "memory": read_memory("VmHWM") - memory,
        "error": float(np.nan_to_num(np.abs(losses - expected).max() / expected[0], nan=1)),
        "digest": hashlib.sha256(losses.tobytes()).hexdigest(),
        "allocations": count() - allocations,
    }
    serve(call, report, answers)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
