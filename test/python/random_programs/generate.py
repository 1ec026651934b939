"""Grows a program a line at a time, keeping the lines that TensorFlow can run.

Rounding differs between any two implementations, and a comparison or a division can make much of
it. So each line also runs on two copies of the values, with an error added to those that are not
exact, and is dropped unless the answers stay close.
"""

import random
import re
from contextlib import suppress

import numpy as np
import tensorflow as tf
from tensorflow.python.ops.variable_scope import EagerVariableStore

from .lines import NARROW_DTYPES, Unsuitable, Writer, require
from .program import (
    HALVES,
    Program,
    get_last_place,
    is_float,
    make_namespace,
    names_in,
    numbers,
    widen,
)

CALLS = 3
TRIES = 4
REFUSALS = Unsuitable, TypeError, ValueError, tf.errors.OpError
MAX_ELEMENTS = 100_000
SIZES = [0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 33, 65]
DTYPES = ["float32"] * 16 + ["float64", "int32", "int32", "int64", "bool", *HALVES, *NARROW_DTYPES]


def draw_inputs(rng, dtypes, special_share):
    """Returns each input's dtype and dims, and its array in each call."""
    sizes = {name: rng.choices(SIZES, k=CALLS) for name in "nmk"}
    dims = rng.choices([*sizes, *rng.choices(SIZES, k=3)], k=rng.choice([0, 1, 2, 2, 3, 3, 4, 4]))
    if dims and rng.random() < 0.5:
        dims[-1] = rng.choice(SIZES)
    inputs, calls, dtype = {}, [{} for _ in range(CALLS)], rng.choice(dtypes)
    for i in range(rng.randint(1, 3)):
        shapes = [[sizes[d][c] if d in sizes else d for d in dims] for c in range(CALLS)]
        if max(np.prod(shape) for shape in shapes) > MAX_ELEMENTS:
            return draw_inputs(rng, dtypes, special_share)
        stated = [None if rng.random() < 0.2 else dim for dim in dims]
        inputs[f"x{i}"] = dtype, stated
        for call, shape in zip(calls, shapes, strict=True):
            # A dim without a name may turn out to be 1, and then broadcasts.
            shape = [
                1 if dim is None and rng.random() < 0.3 else size
                for dim, size in zip(stated, shape, strict=True)
            ]
            array = call[f"x{i}"] = numbers(rng.getrandbits(32), *shape, dtype=dtype)
            if array.size and is_float(dtype) and rng.random() < special_share:
                for special in rng.choices([np.nan, np.inf, -np.inf], k=2):
                    array.flat[rng.randrange(array.size)] = special
        dims = [1 if rng.random() < 0.1 else dim for dim in dims[rng.choice([0, 0, 1]) :]]
        dtype = dtype if rng.random() < 0.8 else rng.choice(dtypes)
    return inputs, calls


def magnitude(array):
    return float(np.abs(array[np.isfinite(array)].astype(np.float64)).max(initial=0))


def is_on_grid(array):
    finite = widen(array[np.isfinite(array)])
    return not is_float(array.dtype) or (magnitude(finite) <= 64 and not (finite * 16 % 1).any())


def disturb(array, error):
    """Adds `error`, and gives zeros its sign, which TensorFlow leaves to chance."""
    if not is_float(array.dtype):
        return array
    moved = widen(array) + error
    return np.where(moved == 0, np.copysign(0, error), moved).astype(array.dtype)


def is_close(got, expected):
    if got.shape != expected.shape or got.dtype != expected.dtype:
        return False
    if not is_float(got.dtype):
        return np.array_equal(got, expected)
    tolerance = max(2e-4, 2 * get_last_place(got.dtype))
    return np.allclose(widen(got), widen(expected), tolerance, tolerance, equal_nan=True)


class Generator:
    writer_type = Writer
    dtypes = DTYPES
    # How many of the inputs have a NaN or an infinity.
    special_share = 0.15
    # A long program reuses memory and fuses across more ops, but is slow to generate.
    longest = 30

    def __init__(self, seed):
        self.rng, self.noise = random.Random(seed), np.random.default_rng(seed)
        inputs, calls = draw_inputs(self.rng, self.dtypes, self.special_share)
        self.program = Program(seed, inputs, {}, calls)
        self.twins = [
            [{name: disturb(x, zero) for name, x in call.items()} for zero in (0.0, -0.0)]
            for call in calls
        ]
        self.exact = set(inputs)

    def evaluate(self, line, values):
        # A layer may share the variable of an earlier one.
        layers = [x for x in self.program.lines.values() if "_layer" in x and "_layer" in line]
        namespace = make_namespace(tf, "program")
        with EagerVariableStore().as_default():
            for text in [*layers, line]:
                namespace |= {name: tf.constant(values[name]) for name in names_in(text)}
                result = eval(text, namespace)
        return np.asarray(result)

    def evaluate_widely(self, line, values, result):
        """TensorFlow keeps some sums of halves in 16 bits, and truncates a product of bfloat16."""
        if not any(values[name].dtype.name in HALVES for name in names_in(line)):
            return result
        wide = {name: widen(values[name]) for name in names_in(line)}
        return self.evaluate(re.sub("b?float16", "float32", line), wide).astype(result.dtype)

    def check_line(self, name, line, results):
        """A subclass may refuse more lines."""

    def try_line(self, kind):
        calls = self.program.calls
        writer = self.writer_type(self.rng, calls)
        line = getattr(writer, kind)()
        is_of_exact = self.exact.issuperset(names_in(line))
        if writer.tests_equality and not is_of_exact:
            raise Unsuitable
        results = []
        for call, twins in zip(calls, self.twins, strict=True):
            result = self.evaluate(line, call)
            if result.size > MAX_ELEMENTS:
                raise Unsuitable
            wide = self.evaluate_widely(line, call, result)
            require(is_close(wide, result))
            writer.rounds |= wide.tobytes() != result.tobytes()
            results.append([result, *(self.evaluate(line, twin) for twin in twins)])
            if not all(is_close(other, result) for other in results[-1][1:]):
                raise Unsuitable

        name = f"v{len(self.program.lines)}"
        self.check_line(name, line, [result for result, *_ in results])
        self.program.lines[name] = line
        if is_of_exact and not writer.rounds and all(is_on_grid(result) for result, *_ in results):
            self.exact.add(name)
        for call, twins, (result, *others) in zip(calls, self.twins, results, strict=True):
            call[name] = result
            error = 1e-6 * (1 + magnitude(result))
            error += get_last_place(result.dtype) * np.nan_to_num(
                abs(result.astype(float)), posinf=0
            )
            error *= self.noise.choice([-1.0, 1.0], result.shape)
            for twin, other, sign in zip(twins, others, (1, -1), strict=True):
                twin[name] = disturb(other, sign * error * (name not in self.exact))

    def generate(self):
        length = self.rng.randint(2, 8) if self.rng.random() < 0.95 else self.longest
        while len(self.program.lines) < length:
            kind = Writer.draw_kind(self.rng)
            for _ in range(TRIES):
                with suppress(*REFUSALS), np.errstate(all="ignore"):
                    self.try_line(kind)
                    break
        return self.program
