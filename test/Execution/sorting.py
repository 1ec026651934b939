# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, constant, data, op, random

suite = Suite()


def top_k(x, k):
    """A NaN comes first, and equals keep their order."""
    falling = -x if x.dtype.kind == "f" else ~x
    return np.lexsort([falling, ~np.isnan(x)])[..., :k].astype("i4")


def awkward_rows(size, dtype):
    """Returns rows of all bit patterns, in several orders, and rows of ties and extremes."""
    noise = np.frombuffer(random.bytes(size * np.dtype(dtype).itemsize), dtype)
    if dtype[0] == "f":
        limits = np.finfo(dtype)
        ends = [-np.inf, limits.min, -0.0, 0.0, limits.smallest_subnormal, np.inf, np.nan, -np.nan]
    else:
        ends = [np.iinfo(dtype).min, 0, 1, np.iinfo(dtype).max]
    ends, usual = np.array(ends, dtype), data(size, dtype=dtype)
    rows = [noise, usual, np.sort(usual), np.sort(usual)[::-1]]
    rows += [random.choice(ends[:count], size) for count in range(1, len(ends) + 1)]
    rows += [np.where(random.random(size) < 0.02, usual, end) for end in ends]
    return np.stack(rows)


# Each way to list the candidates meets each way to sort them.
SIZES = [(1, 1), (7, 0), (7, 3), (33, 16), (64, 1), (100, 100), (1003, 5), (700, 700), (2500, 600)]
for dtype in ("f4", "f8", "i4", "i8", "u1"):
    suite.add(
        lambda x, k: op("top_k", x, k, to="i32"),
        top_k,
        *[(awkward_rows(size, dtype), np.int32(k)) for size, k in SIZES],
        (data(0, 3, dtype=dtype), np.int32(2)),
        (data(2, 0, dtype=dtype), np.int32(0)),
        refuses=[((data(4, dtype=dtype)[None], np.int32(k)), f"top {k}") for k in (-1, 5)],
    )

for size, k in (3, 2), (45, 4), (300, 300):
    suite.add(
        lambda x, k=k: op("top_k", x, constant(k), to="i64"),
        lambda x, k=k: top_k(x, k).astype("i8"),
        (awkward_rows(size, "f4"),),
        static=[0],
    )

# The result is written into a slice that is not contiguous.
suite.add(
    lambda x: op("concat {}, {} axis 1", *(op("top_k", x, constant(k), to="i32") for k in (2, 3))),
    lambda x: np.hstack([top_k(x, 2), top_k(x, 3)]),
    (data(4, 9),),
)


def first_equal(x):
    same = (x[..., None] == x[..., None, :]) | np.eye(x.shape[-1], dtype=bool)
    return same.argmax(-1).astype("i4") if x.size else np.zeros(x.shape, "i4")


for dtype in ("f4", "f8", "i8", "u1"):
    suite.add(
        lambda x: op("first_equal", x, to="i32"),
        first_equal,
        *[(awkward_rows(size, dtype),) for size in (0, 1, 8, 512)],
    )


def true_positions(mask, count):
    rows = [[*np.flatnonzero(row), *[-1] * count][:count] for row in mask]
    return np.array(rows, "i4").reshape(len(mask), count)


suite.add(
    lambda mask, count: op("true_positions", mask, count, to="i32"),
    true_positions,
    *[
        (random.random((4, size)) < np.array([[0], [0.1], [0.9], [1]]), np.int32(count))
        for size, count in [(0, 0), (1, 1), (64, 64), (203, 70), (203, 0), (9000, 2000)]
    ],
)

suite.run()
