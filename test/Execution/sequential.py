# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, constant, data, op

suite = Suite()
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}

for (kind, ufunc), axis in zip(UFUNCS.items(), (-1, 0, 1, 2), strict=True):
    suite.add(
        lambda x, kind=kind, axis=axis: op(f"scan {kind} {{}} axis {axis}", x),
        lambda x, ufunc=ufunc, axis=axis: ufunc.accumulate(x, axis),
        *[(data(*shape),) for shape in [(3, 4, 19), (1, 1, 1), (2, 0, 3)]],
    )


def top_k(x, k):
    keys = np.where(np.isnan(x), -np.inf, -x)
    return np.argsort(keys, -1, kind="stable")[..., :k].astype("i4")


ties = data(5, 40, dtype="i4").astype("f4")
suite.add(
    lambda x, k: op("top_k", x, k, to="i32"),
    top_k,
    *[(ties, np.int32(k)) for k in (0, 1, 2, 7, 40)],
    (np.array([[1, np.nan, 3, np.nan]], "f4"), np.int32(3)),
    (data(0, 3), np.int32(2)),
    refuses=[((ties, np.int32(k)), f"cannot take the top {k}") for k in (-1, 41)],
)


def scatter(base, rows, updates, ufunc):
    result = base.copy()
    for row, update in zip(rows, updates, strict=True):
        result[row] = ufunc(result[row], update) if ufunc else update
    return result


rows = np.array([2, 0, 2, 3], "i4")
for kind in ("", "sum", "max"):
    for rest in [(), (19,), (2, 3)]:
        suite.add(
            lambda *x, kind=kind: op("scatter {}, {}, {}" + (kind and f" by {kind}"), *x),
            lambda *x, kind=kind: scatter(*x, UFUNCS.get(kind)),
            (data(5, *rest), rows, data(4, *rest)),
            (data(5, *rest), rows[:0], data(0, *rest)),
            refuses=[((data(3, *rest), rows, data(4, *rest)), "index 3 is not in [0, 3)")],
        )


def edit_often(base, rows, updates, scatter, add):
    """Versions on either side of a cut in the chain are read after later edits."""
    versions = [base]
    for _ in range(40):
        versions.append(scatter(versions[-1], rows, updates))
    return add(add(versions[17], versions[40]), add(versions[16], add(versions[34], base)))


suite.add(
    lambda *x: edit_often(
        *x, lambda *y: op("scatter {}, {}, {} by sum", *y), lambda *y: op("add", *y)
    ),
    lambda *x: edit_often(*x, lambda *y: scatter(*y, np.add), np.add),
    (data(5, 3, dtype="i4"), rows, data(4, 3, dtype="i4")),
)


def moments(key):
    noise = op("random", key, constant([300, 1000]), to="f32")
    centred = op("sub", noise, constant(0.5, "f4"))
    neighbours = op("mul", op("slice {}[:, 1:]", centred), op("slice {}[:, :-1]", centred))
    means = [op("reduce mean {}", x) for x in (noise, op("mul", centred, centred), neighbours)]
    ends = op("reduce min {}", noise), op("floor", op("reduce max {}", noise))
    return op("stack {}, {}, {}, {}, {} axis 0", *means, *ends)


suite.add(
    moments,
    lambda key: np.array([1 / 2, 1 / 12, 0, 0, 0], "f4"),
    (np.int64(0),),
    (np.int64(1),),
    tolerance=2e-3,
)


def count_equal(left, right):
    draws = [op("random", key, constant([1000]), to="f64") for key in (left, right)]
    return op("reduce sum {}", op("cast", op("compare eq", *draws, to="i1"), to="i64"))


suite.add(
    count_equal,
    lambda left, right: 1000 * (left == right),
    (np.int64(5), np.int64(5)),
    (np.int64(5), np.int64(6)),
)

suite.run()
