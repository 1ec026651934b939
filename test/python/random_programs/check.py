"""Compiles programs both ways, and compares the results and shapes with TensorFlow's."""

import contextlib
import multiprocessing
import os
import platform
import subprocess
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import latebind
import latebind.v1 as v1
import numpy as np
from hosts import Program

from .derived import NudgedProgram
from .program import get_last_place, widen

# Programs to a library, which spares most of the cost of linking.
BATCH = 20
COMPILER = Path(__file__).parents[3] / "build" / "bin" / "latebind-compile"


def make_entry(program):
    with v1.Graph().as_default():
        inputs = {name: v1.placeholder(*spec, name) for name, spec in program.inputs.items()}
        return latebind.Entry(inputs, program.run(latebind, inputs))


def check_shapes(entry, call):
    """Checks that each inferred size is the real one, and that a name stands for one size."""
    sizes = {}
    for tensor in (*entry.inputs, *entry.outputs):
        for dim, size in zip(tensor.shape, call[tensor.name].shape, strict=True):
            inferred = sizes.setdefault(dim, size) if isinstance(dim, str) else dim
            assert dim == "?" or inferred == size, (
                f"{tensor} has the shape {call[tensor.name].shape}"
            )


def check_output(name, got, want):
    assert got.dtype == want.dtype, f"{name} is {got.dtype}, not {want.dtype}"
    if want.dtype.kind in "biu":
        np.testing.assert_array_equal(got, want, name, strict=True)
    else:
        tolerance = max(1e-3, 6 * get_last_place(want.dtype))
        np.testing.assert_allclose(
            widen(got), widen(want), tolerance, tolerance, True, name, strict=True
        )


def check_library(path, programs):
    model = latebind.load(path, threads=2)
    for program in programs:
        name = program.name
        if isinstance(program, NudgedProgram):
            program.check_differences(model[name])
            continue
        for call in program.calls:
            check_shapes(model.entries[name], call)
            results = model[name](**{k: call[k] for k in program.inputs})
            for output in program.outputs:
                check_output(output, results[output], call[output])


def check_in_host(host, source, programs):
    os.environ["PATH"] = f"{COMPILER.parent}{os.pathsep}{os.environ['PATH']}"
    with contextlib.chdir(source.parent):
        hosted = Program(host, source)
        for program in programs:
            for call in program.calls:
                results = hosted.call(program.name, [call[k] for k in program.inputs])
                for output, got in zip(program.outputs, results, strict=True):
                    check_output(output, got, call[output])


def describe_failure(programs, cpu):
    """Returns None if all is well. `cpu` may also be a name in hosts.py, after "host="."""
    flags = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            source = Path(folder, "programs.mlir")
            latebind.export({p.name: make_entry(p) for p in programs}, source)
            if cpu.startswith("host="):
                flags = [cpu]
                return check_in_host(cpu.removeprefix("host="), source, programs)
            for i, flags in enumerate((["--plain-loops"], [f"--cpu={cpu}"] if cpu else [])):
                library = Path(folder, f"libprograms{i}.so")
                command = [COMPILER, source, "-o", library, *flags]
                compiled = subprocess.run(command, capture_output=True, text=True, timeout=600)
                assert compiled.returncode == 0, compiled.stderr[:2000]
                check_library(library, programs)
        except Exception as error:
            return f"With {flags}: {''.join(traceback.format_exception_only(error))}"
    return None


class Checker:
    """Checks in another process, so that a crash is one more failure."""

    worker = None

    @classmethod
    def check(cls, programs, cpu):
        cls.worker = cls.worker or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        try:
            return cls.worker.submit(describe_failure, programs, cpu).result()
        except BrokenProcessPool:
            cls.worker = None
            return "The process crashed."


def find_reproducers(programs, cpu):
    failure = Checker.check(programs, cpu)
    if failure and len(programs) > 1:
        half = len(programs) // 2
        found = [*find_reproducers(programs[:half], cpu), *find_reproducers(programs[half:], cpu)]
        return found or [f"Seeds {[p.seed for p in programs]} fail only together. {failure}"]
    if failure:
        for smaller in map(programs[0].ending_at, programs[0].lines):
            if its_failure := Checker.check([smaller], cpu):
                return [f"{smaller}\n{its_failure}"]
        return [f"{programs[0]}\n{failure}"]
    return []


def find_failures(seeds, host="", gradients=False):
    # The worker has no use for TensorFlow.
    from . import generate, generate_gradients

    cpus = ["", "", "x86-64-v3", "x86-64"] if platform.machine() == "x86_64" else [""]
    cpu = f"host={host}" if host else cpus[seeds[0] // BATCH % len(cpus)]
    if gradients:
        return find_reproducers([p for x in seeds for p in generate_gradients.generate(x)], cpu)
    return find_reproducers([generate.Generator(seed).generate() for seed in seeds], cpu)
