# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
from functools import reduce

import numpy as np
from late_harness import Suite, constant, data, emit, extract, op, set_shape

suite = Suite()

for axes in ([0, 2, 1], [-1, 0, 1], None):
    suite.add(
        lambda x, axes=axes: op("transpose {}" + (f" axes {axes}" if axes else ""), x),
        lambda x, axes=axes: x.transpose(axes),
        *[(data(*shape),) for shape in [(3, 17, 37), (1, 1, 1), (2, 0, 3)]],
    )

# A transpose that goes through the stack, in a branch on whether an operand broadcasts.
suite.add(
    lambda x: op("add", op("transpose", op("stack {}, {} axis 0", x, x)), x),
    lambda x: np.stack([x, x]).T + x,
    (data(7, 1),),
    (data(19, 2),),
)

for axis in (0, -1):
    suite.add(
        lambda x, y, axis=axis: op(f"concat {{}}, {{}}, {{}} axis {axis}", x, op("neg", y), x),
        lambda x, y, axis=axis: np.concatenate([x, -y, x], axis),
        (data(19, 19), data(19, 19)),
        (data(0, 0), data(0, 0)),
        (data(1, 1), data(0, 1) if axis == 0 else data(1, 0)),
    )
    suite.add(
        lambda x, y, axis=axis: op(f"stack {{}}, {{}} axis {axis}", x, y),
        lambda x, y, axis=axis: np.stack([x, y], axis),
        (data(3, 19, dtype="b1"), data(3, 19, dtype="b1")),
    )

# A few columns are shuffled together, many rows at a time.
for widths, dtype in ((3, 1), "f4"), ((1, 1), "u1"), ((2, 1, 4), "f8"):
    suite.add(
        lambda *xs, widths=widths: op(
            f"concat {', '.join(['{}'] * len(xs))} axis 1",
            *(set_shape(x, f"?x{width}") for x, width in zip(xs, widths, strict=True)),
        ),
        lambda *xs: np.hstack(xs),
        *[[data(rows, width, dtype=dtype) for width in widths] for rows in (0, 1, 77, 9001)],
    )

# Strides that are taken by shuffles, a crop that merges its channels, and a slice of a slice.
for texts in ["..., ::-1"], ["..., 1"], [":, 2:-1"], [":, ::2, 0"], ["::-1", ":, 1:, 2", ":, ::-1"]:
    suite.add(
        lambda x, texts=texts: reduce(
            lambda y, text: op(f"slice {{}}[{text}]", y), texts, set_shape(x, "?x?x3")
        ),
        lambda x, texts=texts: eval("x" + "".join(f"[{text}]" for text in texts), {"x": x}),
        *[(data(*shape, 3),) for shape in [(2, 37), (1, 1), (3, 16)]],
    )

# So many parts make a chain of edits that bufferization cuts up.
MANY = ", ".join(["{}"] * 300)
for name, join in ("concat", np.concatenate), ("stack", np.stack):
    suite.add(
        lambda x, name=name: op(
            f"{name} {MANY} axis 1", *(op("add", x, constant(i % 7, "f4")) for i in range(300))
        ),
        lambda x, join=join: join([x + i % 7 for i in range(300)], 1),
        *[(data(*shape),) for shape in [(3, 2), (1, 0)]],
    )

SLICES = [":, -1", "..., ::-2", "1:99, new, :2", "5:", "-3:-1, 0", "::2, 1::3", "-99:99:4"]
SLICES += ["4:-99:-1, 99::-3", "new, ..., new", ":0", "0, 0"]
for text in SLICES:
    suite.add(
        lambda x, text=text: op(f"slice {{}}[{text}]", x),
        lambda x, text=text: eval(f"x[{text}]", {"x": x, "new": None}),
        *[(data(*shape),) for shape in [(7, 37), (1, 1), (2, 3)]],
    )
    suite.add(
        lambda x, text=text: op(f"slice {{}}[{text}]", x),
        lambda x, text=text: eval(f"x[{text}]", {"x": x, "new": None}),
        (data(4, 5, dtype="i4"),),
        static=(0,),
    )

FAR = 2**63 - 1
BOUNDS = [(1, 5), (5, 1), (-3, 99), (-99, -1), (0, 0), (FAR, -FAR), (-FAR, FAR)]
for step in (2, -1):
    suite.add(
        lambda x, b, step=step: op(f"slice {{}}[{extract(b, 0)}:{extract(b, 1)}:{step}]", x),
        lambda x, b, step=step: x[b[0] : b[1] : step],
        *[(data(size), np.array(bounds)) for bounds in BOUNDS for size in (0, 7)],
        static=(1,),
    )
suite.add(
    lambda x, i: op(f"slice {{}}[{extract(i)}]", x),
    lambda x, i: x[i],
    *[(data(3, 2), np.int32(i)) for i in (0, 2, -3)],
    refuses=[((data(3, 2), np.int32(i)), f"index {i} is out of range for dim 0") for i in (3, -4)],
)

for axis in (0, 1):
    suite.add(
        lambda table, ids, axis=axis: op(f"gather {{}}, {{}} axis {axis}", table, ids),
        lambda table, ids, axis=axis: np.take(table, ids, axis),
        (data(19, 19), data(2, 37, dtype="u1").astype("i4")),
        (data(0, 0), np.zeros((0, 2), "i4")),
        refuses=[
            ((data(3, 3), np.array([[0, i]], "i4")), f"index {i} is not in [0, 3)") for i in (3, -1)
        ],
    )
suite.add(
    lambda table, ids: op("gather {}, {} axis -1 batch_dims 1", table, ids),
    lambda table, ids: np.take_along_axis(table, ids[:, None], -1),
    (data(3, 2, 10), data(3, 4, dtype="u1").astype("i8")),
)

suite.add(
    lambda x, amounts: op("pad", x, amounts, constant(7, "f4")),
    lambda x, amounts: np.pad(x, amounts, constant_values=7),
    (data(3, 19), np.array([[1, 0], [2, 3]])),
    (data(0, 1), np.array([[1, 1], [0, 0]])),
    static=(1,),
    refuses=[((data(1, 1), np.array([[0, 0], [-1, 0]])), "cannot pad by [0, 0, -1, 0]")],
)

for dtype in ("u1", "b1", "f8"):
    values = data(2, 3, dtype=dtype)
    suite.add(lambda v=values, d=dtype: constant(v, d), lambda v=values: v, ())
suite.add(
    lambda: emit("late.constant dense<2.0> : tensor<3x40xf32>", "tensor<3x40xf32>"),
    lambda: np.full((3, 40), 2, "f4"),
    (),
)

suite.run()
