# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, constant, data, op, set_shape

suite = Suite()
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}

for (kind, ufunc), axis in zip(UFUNCS.items(), (-1, 0, 1, 2), strict=True):
    suite.add(
        lambda x, kind=kind, axis=axis: op(f"scan {kind} {{}} axis {axis}", x),
        lambda x, ufunc=ufunc, axis=axis: ufunc.accumulate(x, axis),
        *[(data(*shape),) for shape in [(3, 4, 19), (1, 1, 1), (2, 0, 3)]],
    )


def totals(x, axis, exclusive, reverse):
    x = np.flip(x, axis) if reverse else x
    sums = np.add.accumulate(np.insert(x, 0, 0, axis), axis, x.dtype)
    sums = np.delete(sums, -1 if exclusive else 0, axis)
    return np.flip(sums, axis) if reverse else sums


# The totals of a row are a scalar, part of a vector, or many vectors. They round as NumPy's do.
for exclusive, reverse in [(False, False), (False, True), (True, False), (True, True)]:
    text = "scan sum {} axis 1" + " exclusive" * exclusive + " reverse" * reverse
    for dims, dtype, shapes in [
        ("?x?", "f4", [(1, 1), (7, 33), (70, 300)]),
        ("?x?x3", "f8", [(6, 5, 3), (2, 0, 3)]),
        ("?x?x?", "f4", [(2, 5, 1), (1, 9, 2003), (50, 20, 17)]),
        ("?x?x?", "u1", [(2, 300, 70)]),
    ]:
        suite.add(
            lambda x, text=text, dims=dims: op(text, set_shape(x, dims)),
            lambda x, flags=(exclusive, reverse): totals(x, 1, *flags),
            *[(data(*shape, dtype=dtype),) for shape in shapes],
            tolerance=0,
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


for kind in ("min", "max"):
    base, updates = data(5, 19), data(4, 19)
    base[2, :3] = updates[0, 2:5] = np.nan
    suite.add(
        lambda *x, kind=kind: op(f"scatter {{}}, {{}}, {{}} by {kind}", *x),
        lambda *x, kind=kind: scatter(*x, UFUNCS[kind]),
        (base, rows, updates),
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
