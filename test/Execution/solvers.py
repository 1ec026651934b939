# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, data, op, random

suite = Suite()


def eliminate(systems):
    results = systems.astype("f8")
    for x in results:
        for step in range(len(x)):
            best = step + np.abs(x[step:, step]).argmax()
            if best != step:
                x[[step, best]] = -x[best], x[step]
            x[step + 1 :, step] /= x[step, step] or 1
            x[step + 1 :, step + 1 :] -= np.outer(x[step + 1 :, step], x[step, step + 1 :])
    return results.astype(systems.dtype)


def dominant(count, rows, columns, dtype):
    """Matrices whose solutions lose few digits."""
    return data(count, rows, columns, dtype=dtype) / 8 + np.eye(rows, columns, dtype=dtype) * 40


def cholesky(x):
    def factor(matrix):
        try:
            return np.linalg.cholesky(np.triu(matrix).T).T
        except np.linalg.LinAlgError:
            return np.triu(matrix * np.nan)

    return np.array([factor(matrix) for matrix in x], x.dtype).reshape(x.shape)


# These reach each width of a block of columns, a partial panel, and no work at all.
SIZES = (3, 1, 1), (2, 7, 9), (1, 67, 150), (0, 4, 4), (2, 0, 3)
for dtype in "f4", "f8":
    suite.add(
        lambda x: op("eliminate {}", x),
        eliminate,
        *([random.permutation(dominant(*size, dtype), axis=1)] for size in SIZES),
        [np.array([[[0, 1, 2], [0, 3, 4], [0, 6, 9]]], dtype)],
    )
    suite.add(
        lambda x: op("cholesky {}", x),
        cholesky,
        *([dominant(count, rows, rows, dtype)] for count, rows, _ in SIZES),
        [np.array([[[4, 2], [2, 1]], [[4, 2], [np.nan, 2]]], dtype)],
    )
    for flag, triangle in ("lower", np.tril), ("", np.triu):
        suite.add(
            lambda x, right, flag=flag: op("substitute {}, {} " + flag, x, right),
            lambda x, right, triangle=triangle: np.linalg.solve(triangle(x), right),
            *([dominant(n, m, m, dtype), data(n, m, k, dtype=dtype)] for n, m, k in SIZES),
        )

suite.run()
