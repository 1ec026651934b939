# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# RUN: %if avx2 %{ %python %s --cpu x86-64-v3 %}
import numpy as np
from late_harness import Suite, constant, data, op, set_shape

suite = Suite()


def calls(*shapes, dtype="f4"):
    return [(data(*left, dtype=dtype), data(*right, dtype=dtype)) for left, right in shapes]


SIZES = [(7, 13, 37), (1, 1, 1), (1, 70, 130), (0, 3, 2), (2, 0, 3), (2, 3, 0), (29, 5, 65)]
for left in (False, True):
    for right in (False, True):
        marks = [" transposed" * flag for flag in (left, right)]
        suite.add(
            lambda x, y, marks=marks: op(f"matmul {{}}{marks[0]}, {{}}{marks[1]}", x, y),
            lambda x, y, left=left, right=right: (x.T if left else x) @ (y.T if right else y),
            *calls(
                *[((k, m) if left else (m, k), (n, k) if right else (k, n)) for m, k, n in SIZES]
            ),
            tolerance=1e-4,
        )


def matmul(x, y):
    return op("matmul", x, y)


for dtype in ("f8", "i4", "i8"):
    suite.add(
        matmul,
        np.matmul,
        *calls(((7, 13), (13, 37)), dtype=dtype),
        refuses=[(calls(((2, 7), (5, 2)), dtype=dtype)[0], "[5, 2]")],
    )

suite.add(
    matmul,
    np.matmul,
    *calls(*[((*left, 2, 3), (n, 3, 19)) for left, n in [((2, 1), 3), ((2, 3), 1), ((0, 2), 2)]]),
    refuses=[((data(1, 2, 2, 3), data(3, 3, 2)), "the batch dims cannot be broadcast")],
)
for shapes in [((1, 4, 2, 3), (5, 1, 3, 2)), ((1, 2, 3), (1, 3, 2)), ((2, 3), (4, 3, 2))]:
    suite.add(matmul, np.matmul, *calls(shapes), static=(0, 1))

# With two rows to a batch, this kernel has an early return before its large frame.
suite.add(
    lambda x, y: op("matmul {} transposed, {} transposed", set_shape(x, "?x?x2"), y),
    lambda x, y: x.mT @ y.T,
    *calls(((7, 17, 2), (7, 17)), ((1, 3, 2), (33, 3))),
    tolerance=1e-4,
)

weights, bias = data(13, 70), data(70)
suite.add(
    lambda x: op("relu", op("add", matmul(x, constant(weights, "f4")), constant(bias, "f4"))),
    lambda x: np.maximum(x @ weights + bias, 0),
    *[(data(*shape, 13),) for shape in [(2, 3, 5), (1, 1, 1), (2, 0, 3), (1, 1, 100)]],
    refuses=[((data(1, 1, 1, 12),), "13")],
    tolerance=1e-4,
)

suite.run()
