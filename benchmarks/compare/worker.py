"""A process that holds one model in one runtime, and times it on request.

It writes a line of JSON about the first calls. Then it reads counts of calls, and answers each
with the seconds that one took.
"""

import hashlib
import json
import os
import re
import sys
import sysconfig
import time
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from .accuracy import measure_accuracy, split_samples
from .runtimes import RUNTIMES, Loaded, aligned

WARM_UP_SECONDS = 0.003


def read_memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def find_libraries() -> set[str]:
    """Returns the native libraries that this process has loaded from its Python packages."""
    packages = re.escape(os.path.realpath(sysconfig.get_path("platlib")))
    return set(re.findall(rf"{packages}/.*\.so.*", Path("/proc/self/maps").read_text()))


def read_inputs(path: Path) -> dict[str, Any]:
    inputs = {}
    for name, array in np.load(path).items():
        inputs[name] = aligned(array.shape, array.dtype)
        inputs[name][...] = array
    return inputs


def measure_error(outputs: list[Any], expected: list[Any]) -> float:
    """Returns the largest difference, as a share of its output's largest value.

    Converters rename and reorder outputs, so each is compared with the nearest of its size.
    """

    def distance(got: Any, want: Any) -> float:
        if got.size != want.size:
            return np.inf
        difference = np.abs(got.ravel().astype(float) - want.ravel()).max(initial=0)
        return float(np.nan_to_num(difference / (np.abs(want).max(initial=0) or 1), nan=np.inf))

    return max(min(distance(got, want) for got in outputs) for want in expected)


def run_samples(model: Loaded, inputs: dict[str, Any], path: Path) -> Any:
    """Returns the first output for each sample. The first sample stays in `inputs`."""
    outputs = []
    for sample in reversed(split_samples(dict(np.load(path)))):
        for name, array in sample.items():
            inputs[name][...] = array
        model.feed()
        outputs.append(model.outputs()[0])
    return np.concatenate(outputs[::-1])


def time_calls(
    call: Callable[[], Any], count: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    start = clock()
    for _ in repeat(None, count):
        call()
    return (clock() - start) / count


def start_process(threads: int) -> TextIO:
    """Returns the stream for answers, since some runtimes print to standard output."""
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    return answers


def reset_peak_memory() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return read_memory("VmRSS")


def serve(call: Callable[[], Any], report: dict[str, Any], answers: TextIO) -> None:
    print(json.dumps(report), file=answers)
    for line in sys.stdin:
        # This wakes the runtime's threads, and brings its weights back into the caches.
        end = time.perf_counter() + WARM_UP_SECONDS
        while time.perf_counter() < end:
            call()
        print(time_calls(call, int(line)), file=answers)


def main(runtime: str, path: Path, folder: Path, threads: int) -> None:
    answers = start_process(threads)
    inputs = read_inputs(folder / "inputs.npz")
    libraries = find_libraries()
    memory = reset_peak_memory()

    start = time.perf_counter()
    model = RUNTIMES[runtime].load(path, inputs, threads)
    model.call()
    first_result = time.perf_counter() - start
    allocations = model.count_allocations and model.count_allocations()
    seconds = min(time_calls(model.call, 1) for _ in range(2))
    memory = read_memory("VmHWM") - memory

    outputs = model.outputs()
    model_files = {path, path.with_suffix(".bin")} if path.suffix == ".xml" else {path}
    files = {*model_files, *map(Path, find_libraries() - libraries)}
    report = {
        "first_result": first_result,
        "estimate": seconds,
        "memory": memory,
        "size": sum(file.stat().st_size for file in files),
        "model_size": sum(file.stat().st_size for file in model_files),
        "error": measure_error(outputs, list(np.load(folder / "expected.npz").values())),
        "digest": hashlib.sha256(b"".join(x.tobytes() for x in outputs)).hexdigest(),
        "allocations": model.count_allocations and model.count_allocations() - (allocations or 0),
    }
    if (samples := folder / "samples.npz").exists():
        got = run_samples(model, inputs, samples)
        report |= measure_accuracy(got, np.load(folder / "answers.npy"))
    serve(model.call, report, answers)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
