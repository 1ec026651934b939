# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Rows that do not fill a vector are computed in groups, with a few left over."""

import numpy as np
from late_harness import Suite, data, op, set_shape

suite = Suite()
COUNTS = [0, 5, 1403]


def softmax(x):
    weights = np.exp(x - x.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def with_nans(x):
    x.ravel()[::17] = np.nan
    return x


for width, dtype in [(2, "f8"), (3, "f4"), (4, "f4"), (10, "f4"), (21, "f4")]:

    def rows(x, width=width):
        return set_shape(x, f"?x{width}")

    calls = [(data(count, width, dtype=dtype),) for count in COUNTS]
    # Either operand of the product may have just one row at run time.
    suite.add(
        lambda x, s, b, rows=rows: op("add", op("mul", rows(x), set_shape(s, "?x1")), b),
        lambda x, s, b: x * s + b,
        *[
            tuple(data(*shape, dtype=dtype) for shape in [(count, width), (scales, 1), (width,)])
            for count, scales in [(5, 5), (1403, 1403), (37, 1), (1, 37)]
        ],
        static=[2],
    )
    suite.add(lambda x, rows=rows: op("softmax {} axis 1", rows(x)), softmax, *calls)
    suite.add(
        lambda x, rows=rows: op("argmin {} axis 1", rows(x), to="i64"),
        lambda x: x.argmin(1),
        *calls,
    )
    for kind in ("min", "max"):
        suite.add(
            lambda x, rows=rows, kind=kind: op(f"reduce {kind} {{}} axes [1]", rows(x)),
            lambda x, kind=kind: getattr(x, kind)(1),
            (with_nans(data(37, width, dtype=dtype)),),
        )

# Colors move between the last dim and the first.
for colors, dtype in [(2, "f8"), (3, "u1"), (3, "f4"), (4, "i4"), (32, "f4"), (19, "u1")]:
    for dims in [("?", "?", colors), ("?", colors, "?")]:
        shapes = [
            [colors if dim == colors else next(sizes) for dim in dims]
            for sizes in map(iter, [(1, 3), (3, 701), (2, 0)])
        ]
        suite.add(
            lambda x, dims=dims: op(
                "transpose {} axes [0, 2, 1]", set_shape(x, "x".join(map(str, dims)))
            ),
            lambda x: x.transpose(0, 2, 1),
            *[(data(*shape, dtype=dtype),) for shape in shapes],
        )

suite.run()
