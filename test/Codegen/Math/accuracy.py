# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %cc -O3 -march=native -shared -fPIC %S/Inputs/sweep.c -o sweep.so -lm
# RUN: %python %s %root/docs/codegen.md native 1
# Every CPU with FMA gives the same bits, so only the oldest x86 differs.
# RUN: %if x86_64 %{ %python %s %root/docs/codegen.md x86-64 11 %}
"""The math functions keep to the table of errors in the docs.

Takes the docs, the CPU, and the step between the blocks of floats that the whole suite tries.
"""

import ctypes
import itertools
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from commands import run

DOCS, CPU, WHOLE_STEP = sys.argv[1:]
RUNS_ALL = bool(os.environ.get("LATEBIND_TEST_ALL"))
STEP = int(WHOLE_STEP) if RUNS_ALL else 4099
SAMPLE = 1 << (20 if RUNS_ALL else 12)
BLOCK = 256
DTYPES = {"f32": np.float32, "f64": np.float64}

BINARY = {"pow": np.power, "atan2": np.arctan2, "floor_mod": np.mod}
#: The functions whose names differ in NumPy.
UNARY = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "round": np.rint,
    "elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(x, 0),
}
POWERS = [0.5, -0.5, -1, 2, 3, -2, 4, 7, -64, 1.5]
#: Where a formula changes its method, or a result leaves the range of its type.
EDGES = [0, np.inf, np.nan, 0.5, 0.625, 1, 2, 3, 4, 10, 10.2, 2**-12, 2**-24, 2**18, 2**23, 2**32]
EDGES += [87.33654, 88.72284, 89.41599, 103.97208, 709.782712893384, 745.13321910194, 2**52]
EDGES += [np.pi / 2, np.pi, 2.0**126, 2.0**1022]


def read_bounds():
    for line in Path(DOCS).read_text().partition("### Math functions")[2].splitlines():
        if row := re.fullmatch(r"\| (`.*`) \| (\S+) \| (\S+) \|", line):
            for name in re.findall(r"\w+", row[1]):
                for element, bound in zip(DTYPES, row.groups()[1:], strict=True):
                    if bound != "libm":
                        yield (name, element), float(bound)


BOUNDS = dict(read_bounds())
assert len(BOUNDS) > 30


def define(name, element, op, constant=None):
    kind = f"tensor<?x{element}>"
    if op not in BINARY:
        body = f"%y = late.{op} %x : {kind}"
    elif constant is not None:
        body = f"""%c = late.constant dense<{float(constant)}> : tensor<{element}>
                   %y = late.{op} %x, %c : ({kind}, tensor<{element}>) -> {kind}"""
    else:
        body = f"%y = late.{op} %x, %z : {kind}"
        return (
            f"func.func @{name}(%x: {kind}, %z: {kind}) -> {kind} {{ {body} return %y : {kind} }}"
        )
    return f"func.func @{name}(%x: {kind}) -> {kind} {{ {body} return %y : {kind} }}"


class Model:
    def __init__(self):
        self.library, self.instance = ctypes.CDLL("./libmath.so"), ctypes.c_void_p()
        assert self.library.math_create(ctypes.byref(self.instance), None) == 0

    def call(self, name, *inputs):
        inputs = [np.ascontiguousarray(array) for array in inputs]
        result = np.empty_like(inputs[0])
        words = [word for x in inputs for word in (x.ctypes, ctypes.c_int64(x.size))]
        assert self.library[f"math_{name}"](self.instance, *words, result.ctypes) == 0
        return result


def get_edges(dtype):
    limits = np.finfo(dtype)
    edges = np.array([*EDGES, limits.max, limits.tiny, limits.smallest_subnormal], dtype)
    edges = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)])
    return np.concatenate([edges, -edges])


def draw(random, dtype):
    """Returns any bits, numbers of moderate size, numbers near 1, and whole numbers."""
    parts = [
        np.frombuffer(random.bytes(SAMPLE * dtype().itemsize), dtype),
        random.uniform(-2, 2, SAMPLE),
        random.normal(size=SAMPLE) * 2 ** random.uniform(-4, 20, SAMPLE),
        1 + random.normal(size=SAMPLE) * 2 ** random.uniform(-24, 0, SAMPLE),
        random.integers(-40, 40, SAMPLE),
    ]
    return random.permutation(np.concatenate(parts, dtype=dtype))


def measure(name, reference, *inputs):
    """Returns the largest error in ULPs, and its inputs."""
    actual = Model().call(name, *inputs)
    exact = reference(*(x.astype("f8" if x.itemsize == 4 else "g") for x in inputs))
    rounded = exact.astype(actual.dtype)
    limits = np.finfo(actual.dtype)
    exponents = np.frexp(np.maximum(abs(exact), limits.tiny))[1]
    errors = np.ldexp(abs(actual - exact), limits.nmant + 1 - exponents)
    is_special = ~np.isfinite(rounded) | (exact == 0)
    errors = np.where(is_special, np.where(actual == rounded, 0, np.inf), errors)
    # NumPy gives a remainder of zero the divisor's sign, and TensorFlow the dividend's.
    signs = np.where(exact == 0, inputs[0], exact) if reference is np.mod else exact
    errors[np.isnan(actual) | (np.signbit(actual) != np.signbit(signs))] = np.inf
    errors[np.isnan(actual) & np.isnan(exact)] = 0
    return errors.max(), [x[errors.argmax()] for x in inputs]


def sweep(name):
    starts = np.arange(0, 1 << 32, STEP * BLOCK, "u4")
    starts = np.concatenate([get_edges("f4").view("u4") // BLOCK * BLOCK, starts])
    sweeper, model, where = ctypes.CDLL("./sweep.so"), Model(), ctypes.c_float()
    reference = getattr(sweeper, f"{name}Reference", None) or sweeper[name]
    sweeper.sweep.restype = ctypes.c_double
    entry, count = model.library[f"math_{name}_f32"], ctypes.c_int64(starts.size)
    error = sweeper.sweep(
        entry, model.instance, reference, starts.ctypes, count, ctypes.byref(where)
    )
    return error, [where.value]


def check_independence(name, *inputs):
    """A value has the same bits in any lane, in a row's last vector, and alone."""
    model, inputs = Model(), [x[:500] for x in inputs]
    whole = model.call(name, *inputs)
    for size in 1, 13, 75:
        starts = range(0, whole.size, size)
        pieces = [model.call(name, *(x[at : at + size] for x in inputs)) for at in starts]
        np.testing.assert_array_equal(np.concatenate(pieces), whole, name)


@np.errstate(all="ignore")
def check(case):
    (op, element), random = case, np.random.default_rng(0)
    name, dtype = f"{op}_{element}", DTYPES[element]
    x, edges = draw(random, dtype), get_edges(dtype)
    if op not in BINARY:
        check_independence(name, x)
        if element == "f32":
            return sweep(op)
        return measure(name, UNARY.get(op) or getattr(np, op), np.concatenate([edges, x]))

    check_independence(name, x, x[::-1])
    results = [measure(name, BINARY[op], *np.array([*itertools.product(edges, edges)]).T)]
    results += [measure(name, BINARY[op], x, draw(random, dtype)) for _ in range(4)]
    if op == "pow":
        # These powers span the whole range of results.
        spanning = (random.uniform(-155, 130, x.size) / np.log2(abs(x))).astype(dtype)
        results.append(measure(name, np.power, abs(x), spanning))
        x = np.concatenate([edges, x])
        for number, power in enumerate(POWERS):
            # NumPy would take a square root for a scalar 0.5.
            powers = np.full(x.size, power)
            results.append(measure(f"power{number}", lambda x, y=powers: np.power(x, y), x))
    return max(results)


entries = [define(f"{op}_{element}", element, op) for op, element in BOUNDS]
entries += [define(f"power{number}", "f32", "pow", power) for number, power in enumerate(POWERS)]
Path("math.mlir").write_text("\n".join(entries))
run("latebind-compile", "math.mlir", "-o", "libmath.so", f"--cpu={CPU}")

# People expect these results to be exact.
whole = np.arange(1, 11, dtype="f4")
for name, inputs, expected in [
    *[(name, [0 * whole], 1) for name in ("exp", "cos", "cosh", "erfc")],
    ("sigmoid", [0 * whole], 0.5),
    ("rsqrt", [np.ldexp(np.float32(1), 2 * whole.astype(int))], 0.5**whole),
    ("pow", [whole, whole[::-1]], whole.astype(int) ** whole.astype(int)[::-1]),
]:
    np.testing.assert_array_equal(Model().call(f"{name}_f32", *inputs), expected, name)

with ThreadPoolExecutor(os.cpu_count() if RUNS_ALL else 1) as pool:
    results = dict(zip(BOUNDS, pool.map(check, BOUNDS), strict=True))
for case, (error, inputs) in results.items():
    print(*case, f"{error:.2f} at", *inputs)
failures = [case for case, (error, _) in results.items() if not error <= BOUNDS[case]]
assert not failures, failures
