# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, data, op, random, set_shape

suite = Suite()


def resample(x, indices, weights):
    is_inside = (indices >= 0) & (indices < x.shape[1])
    padded = np.pad(x, [(0, 0), (0, 1), (0, 0)])
    return (padded[:, np.where(is_inside, indices, -1)] * weights[..., None]).sum(1)


def call(rows, length, width, taps, places, dtype):
    x = data(rows, length, width, dtype=dtype)
    x[:, :1, :1] = np.nan
    indices = random.integers(-2, length + 2, (taps, places), "i4")
    return x, indices, data(taps, places, dtype=dtype)


# The sums of a tap come from several rows if those are narrow, and otherwise from one.
for width, dims, dtype in (1, "1", "f4"), (3, "3", "f4"), (11, "11", "f8"), (203, "?", "f4"):
    suite.add(
        lambda x, *table, dims=dims: op(
            "resample {}, {}, {} axis -2", set_shape(x, f"?x?x{dims}"), *table
        ),
        resample,
        call(43, 30, width, 5, 100, dtype),
        call(1, 0, width, 2, 3, dtype),
        call(2, 4, width, 0, 1, dtype),
        call(2, 4, width, 1, 0, dtype),
    )

suite.run()
