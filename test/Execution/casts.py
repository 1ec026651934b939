# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# This CPU has no instructions for halves.
# RUN: %if x86_64 %{ %python %s --cpu x86-64 %}
import numpy as np
from hosts import DTYPES
from late_harness import Suite, element_of, op
from ml_dtypes import bfloat16

HALVES = np.dtype("f2"), np.dtype(bfloat16)
PATTERNS = np.arange(1 << 16, dtype="u2")


def with_neighbours(x):
    return np.concatenate([x, np.nextafter(x, -np.inf), np.nextafter(x, np.inf)])


def make_samples(dtype):
    """Returns every value of a small type, and else those at which some cast changes its ways."""
    if dtype.kind == "b":
        return np.array([False, True] * 20)
    if dtype.itemsize <= 2:
        return PATTERNS.view(dtype)
    if dtype.kind != "f":
        near = [2**power + step for power in range(64) for step in (-1, 0, 1)]
        return np.array([n % 2**64 for x in near for n in (x, -x, 3 * x)], "u8").astype(dtype)
    limits = [2.0**power - step for power in (7, 8, 15, 16, 31, 32, 63, 64) for step in (0, 1)]
    values = [[np.inf, 3e9, 2.7, 1, 0.2, 65520, *limits]]
    for half in HALVES:
        steps = PATTERNS[: 1 << 15].view(half).astype("f8")
        values += [steps, (steps[:-1] + steps[1:]) / 2]
    values = with_neighbours(np.concatenate(values).astype(dtype))
    return np.concatenate([values, -values])


def cast(x, target):
    """A cast to a half goes through f32. One to an integer saturates, and makes a NaN 0."""
    if x.dtype in HALVES or target in HALVES:
        x = x.astype("f4")
    if x.dtype.kind != "f" or target.kind not in "iu":
        return x.astype(target)
    x, limits = np.nan_to_num(x.astype("f8")), np.iinfo(target)
    is_too_large = x >= float(limits.max + 1)
    result = np.where(is_too_large, 0, np.maximum(x, limits.min)).astype(target)
    result[is_too_large] = limits.max
    return result


suite = Suite()
for source in DTYPES:
    with np.errstate(all="ignore"):
        samples = make_samples(source)
    for target in DTYPES:
        element = element_of(np.empty(0, target))
        suite.add(
            lambda x, element=element: op("cast", x, to=element),
            lambda x, target=target: cast(x, target),
            (samples,),
            tolerance=0,
        )
suite.run()
