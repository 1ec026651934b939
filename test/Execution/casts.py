# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# This CPU has no instructions for halves.
# RUN: %if x86_64 %{ %python %s --cpu x86-64 %}
import itertools
import sys

import numpy as np
from hosts import DTYPES
from late_harness import Suite, element_of, op
from ml_dtypes import bfloat16

HALVES = np.dtype("f2"), np.dtype(bfloat16)
PATTERNS = np.arange(1 << 16, dtype="u2")


def with_neighbours(x):
    return np.concatenate([x, np.nextafter(x, -np.inf), np.nextafter(x, np.inf)])


def make_samples(dtype, target):
    """Returns every half, and else the values at which some cast changes its ways."""
    if dtype.kind == "b":
        return np.array([False, True] * 20)
    if dtype in HALVES:
        return PATTERNS.view(dtype)
    if dtype.kind != "f":
        near = [2**power + step for power in range(64) for step in (-1, 0, 1)]
        return np.array([n % 2**64 for x in near for n in (x, -x, 3 * x)], "u8").astype(dtype)
    limits = [2.0**power - step for power in (7, 8, 15, 16, 31, 32, 63, 64) for step in (0, 1)]
    values = [[np.nan, np.inf, 3e9, 2.7, 1, 0.2, 0, 65520, *limits]]
    if target in HALVES:
        steps = PATTERNS[: 1 << 15].view(target).astype("f8")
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
for source, target in itertools.permutations(DTYPES, 2):
    # A flag names a CPU, which matters only to halves.
    if sys.argv[1:] and source not in HALVES and target not in HALVES:
        continue
    with np.errstate(all="ignore"):
        samples = make_samples(source, target)
    suite.add(
        lambda x, target=target: op("cast", x, to=element_of(np.empty(0, target))),
        lambda x, target=target: cast(x, target),
        (samples,),
        tolerance=0,
    )
suite.run()
