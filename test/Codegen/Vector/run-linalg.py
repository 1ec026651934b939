# RUN: %python %s %t.host.so ''
# RUN: %if avx2 %{ %python %s %t.avx2.so cpu=haswell %}
# RUN: %if x86_64 %{ %python %s %t.sse.so cpu=x86-64 %}
# RUN: %python %s %t.plain.so plain-loops
"""Elementwise ops and reductions match NumPy, at sizes around a vector's width."""

import itertools
import sys

import numpy as np
from linalg_harness import Library, entry, fill, generic, sample, tensor

random = np.random.default_rng(0)
SIZES = [0, 1, 3, 16, 37]
LONG = 128 + 64 + 32 + 16 + 8 + 3
SUM = "%y = arith.addf %acc, %x0 : f32"
cases = {}


def add(spec, element, body, reference, initial=None, static=None):
    count = spec.count(",") + 1
    inputs = ", ".join(f"%in{number}" for number in range(count))
    text, init = "", "%empty"
    if initial is not None:
        kind = tensor(spec.split("->")[1], element, static)
        text, init = fill(initial, element, kind), "%filled"
    text += generic(spec, element, inputs, init, body, static)
    name = f"case{len(cases)}"
    source = entry(name, spec, element, text, static)
    cases[name] = (source, spec, element, static or {}, reference)


add("ab,ab->ab", "f32", "%y = arith.subf %x0, %x1 : f32", np.subtract)
add("abc,c->abc", "f64", "%y = arith.mulf %x0, %x1 : f64", np.multiply, None, {"c": 3})
add("ba,a->ab", "i8", "%y = arith.addi %x0, %x1 : i8", lambda x, y: x.T + y[:, None])
add("a->a", "f64", "%y = math.expm1 %x0 : f64", np.expm1)
# Unused lanes hold zero, which must not become a divisor.
add(
    "a,a->a",
    "i32",
    "%y = arith.floordivsi %x0, %x1 : i32",
    np.floor_divide,
)
# Each row reversed, plus the row itself: a gather and a plain load.
add(
    "ab->ab",
    "i64",
    """%i = linalg.index 0 : index
       %j = linalg.index 1 : index
       %last = arith.subi %b, %c1 : index
       %mirror = arith.subi %last, %j : index
       %u = tensor.extract %in0[%i, %mirror] : tensor<?x?xi64>
       %v = tensor.extract %in0[%i, %j] : tensor<?x?xi64>
       %y = arith.subi %u, %v : i64""",
    lambda x: x[:, ::-1] - x,
)
for kept in "", "a", "b", "c", "ab", "ac", "bc":
    spec = f"abc->{kept}"
    add(spec, "f32", SUM, lambda x, spec=spec: np.einsum(spec, x) + 2, "2.0")
for axis, kept in enumerate("ba"):
    add(
        f"ab->{kept}",
        "f32",
        "%y = arith.maximumf %x0, %acc : f32",
        lambda x, axis=axis: x.max(axis, initial=-np.inf),
        "0xFF800000",
    )
    add(
        f"ab->{kept}",
        "i8",
        "%y = arith.minsi %x0, %acc : i8",
        lambda x, axis=axis: x.min(axis, initial=127),
        127,
        {"a": 5},
    )
# A size that is known takes steps of each width in turn.
for kept in "ab":
    spec = f"ab->{kept}"
    add(spec, "f32", SUM, lambda x, spec=spec: np.einsum(spec, x), "0.0", {"b": LONG})
add("ab,b->ab", "i8", "%y = arith.addi %x0, %x1 : i8", np.add, None, {"b": LONG})
# Short rows are summed in groups, and the last few alone.
for width in 3, 10:
    add("ab->a", "f32", SUM, lambda x: x.sum(1), "0.0", {"b": width})
# The columns of a short row take turns if the body reads their index.
add(
    "ab,a->ab",
    "i32",
    """%j = linalg.index 1 : index
       %column = arith.index_cast %j : index to i32
       %scaled = arith.muli %x1, %column : i32
       %y = arith.addi %x0, %scaled : i32""",
    lambda x, y: x + y[:, None] * np.arange(3, dtype="i4"),
    None,
    {"b": 3},
)

library = Library("".join(case[0] for case in cases.values()))
for name, (_, spec, element, static, reference) in cases.items():
    operands = spec.split("->")[0].split(",")
    free = sorted(set("".join(operands)) - set(static))
    longest = [3] * (len(free) - 1) + [LONG]
    for choice in [*itertools.product(SIZES, repeat=len(free)), longest]:
        sizes = static | dict(zip(free, choice, strict=True))
        inputs = [sample(random, axes, element, sizes) for axes in operands]
        inputs[-1][inputs[-1] == 0] = 5
        library.check(name, reference(*inputs), *inputs)

# The sum of a row has the same bits whatever rows are beside it.
for name, (_, spec, _, static, _) in cases.items():
    if spec == "ab->a" and "b" in static:
        x = random.normal(size=(37, static["b"])).astype("f4")
        alone = [library.run(name, row[None], like=row)[0] for row in x]
        np.testing.assert_array_equal(library.run(name, x, like=x[0]), alone)

# Long sums stay accurate, whether the lanes run along them or across them.
if "plain-loops" not in sys.argv:
    for name, (_, spec, _, _, reference) in cases.items():
        if spec in ("abc->", "abc->c"):
            x = np.full((3_000_000, 1, 1), 0.1, "f4")
            library.check(name, reference(x.astype("f8")).astype("f4"), x)
