"""Writes models in the late dialect, compiles them, and compares them with NumPy."""

import inspect
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from commands import refused, run
from hosts import Program
from ml_dtypes import bfloat16

# A result this large is computed again by several threads, which must not change a bit.
SHARED_SIZE = 4096
random = np.random.default_rng(0)


def data(*shape, dtype="f4"):
    """Returns numbers from -2 to 2, or small integers."""
    if dtype[0] == "f":
        return random.uniform(-2, 2, shape).astype(dtype)
    return random.integers(0 if dtype[0] in "ub" else -9, 2 if dtype == "b1" else 10, shape).astype(
        dtype
    )


def named(*arrays):
    return {f"input_{index}": array for index, array in enumerate(arrays)}


def element_of(array):
    prefix = (
        "bf" if array.dtype == bfloat16 else {"u": "ui"}.get(array.dtype.kind, array.dtype.kind)
    )
    return "i1" if array.dtype == bool else f"{prefix}{8 * array.itemsize}"


def tensor_type(dims, element):
    return f"tensor<{'x'.join([*map(str, dims), element])}>"


def compare(got, function, inputs, expected, tolerance):
    label = f"{function} on {[np.shape(array) for array in inputs.values()]}"
    expected = np.asarray(expected)
    if expected.dtype == bfloat16:
        # A .npy file has no name for it, and NumPy cannot compare its NaNs.
        assert got.dtype in (bfloat16, "V2"), label
        got, expected = got.view(bfloat16).astype("f4"), expected.astype("f4")
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(got, expected, tolerance, tolerance, True, label, strict=True)
    else:
        np.testing.assert_array_equal(got, expected, label, strict=True)


class SharedLibrary:
    """A compiled model in the current directory, which latebind-run calls."""

    def __init__(self, model, *flags):
        self.path = f"./lib{Path(model).stem}.so"
        run("latebind-compile", model, "-o", self.path, *flags)

    def command(self, function, inputs):
        words = ["latebind-run", self.path, "--function", function]
        for name, array in inputs.items():
            np.save(f"{name}.npy", array)
            words += ["--input", f"{name}={name}.npy"]
        return words

    def check(self, function, inputs, expected, tolerance=1e-5):
        run(*self.command(function, inputs), "--output", "out.npy")
        got = np.load("out.npy")
        compare(got, function, inputs, expected, tolerance)
        if got.size >= SHARED_SIZE:
            run(*self.command(function, inputs), "--output", "out.npy", "--threads", "3")
            assert np.load("out.npy").tobytes() == got.tobytes(), f"{function} with threads"

    def check_refused(self, function, inputs, message):
        refused(message, *self.command(function, inputs))


class HostedLibrary:
    """The same in the host that LATEBIND_TEST_HOST names. Inputs are in the entry's order."""

    def __init__(self, model, *flags):
        self.program = Program(os.environ["LATEBIND_TEST_HOST"], model, *flags)
        self.path = None

    def check(self, function, inputs, expected, tolerance=1e-5):
        [got] = self.program.call(function, inputs.values())
        compare(got, function, inputs, expected, tolerance)

    def check_refused(self, function, inputs, message):
        with np.testing.assert_raises_regex(ValueError, re.escape(message)):
            self.program.call(function, inputs.values())


Library = HostedLibrary if os.environ.get("LATEBIND_TEST_HOST") else SharedLibrary


@dataclass
class Value:
    name: str
    type: str

    def __str__(self):
        return self.name

    @property
    def element(self):
        return re.search(r"([a-z]+\d+)>", self.type.replace("x", " "))[1]


lines = []


def emit(text, type, results=1):
    lines.append(f"  %v{len(lines)}:{results} = {text}")
    return Value(f"%v{len(lines) - 1}", type)


def op(text, *operands, to=None):
    """Adds `late.TEXT`, where each {} is an operand; with none, they follow the name."""
    if "{" not in text:
        text += " " + ", ".join(["{}"] * len(operands))
    result = f"tensor<*x{to or operands[0].element}>"
    types = ", ".join(operand.type for operand in operands)
    return emit(f"late.{text.format(*operands)} : ({types}) -> {result}", result)


def constant(values, dtype="i8"):
    array = np.asarray(values, dtype)
    kind = tensor_type(array.shape, element_of(array))
    text = str(array.tolist()).lower()
    if not np.isfinite(array).all():  # MLIR has no words for these.
        text = f'"0x{array.tobytes().hex()}"'
    return emit(f"late.constant dense<{text}> : {kind}", kind)


def set_shape(tensor, dims):
    kind = tensor_type([dims], tensor.element)
    return emit(f"late.set_shape {tensor} : ({tensor.type}) -> {kind}", kind)


def extract(tensor, position=0):
    return emit(f"late.extract {tensor}[{position}] : {tensor.type}", "index")


class Suite:
    """Collects entries, and then compiles them all as one model."""

    def __init__(self):
        self.functions, self.checks = [], []

    def add(self, build, reference, *calls, static=(), refuses=(), tolerance=1e-5):
        """Checks what `build` writes against `reference` on each tuple of arrays.

        Every dim is dynamic, but for the inputs numbered in `static`. `refuses` has
        pairs of a call and the message that it must fail with.
        """
        name = f"line_{inspect.stack(0)[1].lineno}_{len(self.functions)}"
        inputs = [
            Value(f"%x{i}", tensor_type(a.shape if i in static else "?" * a.ndim, element_of(a)))
            for i, a in enumerate(map(np.asarray, calls[0]))
        ]
        lines.clear()
        result = build(*inputs)
        arguments = ", ".join(f"{value}: {value.type}" for value in inputs)
        self.functions += [
            "\n".join([f"func.func @{name}({arguments}) -> {result.type} {{", *lines])
            + f"\n  return {result} : {result.type}\n}}\n"
        ]
        with np.errstate(all="ignore"):
            for call in calls:
                expected = reference(*call)
                self.checks.append((Library.check, name, call, expected, tolerance))
        self.checks += [(Library.check_refused, name, *refusal) for refusal in refuses]

    def run(self):
        """Takes flags for the compiler from the command line."""
        Path("suite.mlir").write_text("\n".join(self.functions))
        library = Library("suite.mlir", *sys.argv[1:])
        for check, name, call, *rest in self.checks:
            check(library, name, {f"input_{i}": array for i, array in enumerate(call)}, *rest)
