# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# RUN: latebind-compile suite.mlir --emit=tiled -o - | FileCheck %s
"""Products that skip the zeros of their weights, or of a lone row."""

import numpy as np
from late_harness import Suite, constant, data, op, random

suite = Suite()
DEPTH, WIDTH = 300, 139


def pruned(share, block=1):
    kept = random.random((DEPTH, WIDTH)) >= share
    return data(DEPTH, WIDTH) * kept[:, np.arange(WIDTH) // block]


def multiply(x, weights):
    return (x[..., None] * weights).sum(-2)


def batch(*shape):
    """Returns rows with zeros in them. Of every eight, four are not finite."""
    x = data(*shape, DEPTH) * (data(*shape, DEPTH) > 0)
    rows = x.reshape(-1, DEPTH)
    rows[1::8, 0], rows[3::8, -1], rows[5::8, 256] = np.inf, np.nan, -np.inf
    rows[6::8, 7:9] = np.inf
    return x


def product(x, weights, mark=""):
    return op(f"matmul {{}}, {{}}{mark}", x, constant(weights, "f4"))


CALLS = [(batch(rows),) for rows in (0, 1, 2, 13, 23, 97)] + [(batch(2)[1:],)]

# CHECK: kernel.sparse_matmul {{.*}}x8xf32>, tensor<{{[0-9]+}}x8xi8>
# CHECK: kernel.sparse_matmul {{.*}}x8xf32>, tensor<{{[0-9]+}}x1xi8>
# CHECK: kernel.sparse_matmul {{.*}}x16xf32>, tensor<{{[0-9]+}}x1xi8>
for weights in pruned(0.95), pruned(0.9, block=8), pruned(0.8, block=16):
    bias = data(WIDTH)
    suite.add(
        lambda x, w=weights, bias=bias: op("relu", op("add", product(x, w), constant(bias, "f4"))),
        lambda x, w=weights, bias=bias: np.maximum(multiply(x, w) + bias, 0),
        *CALLS,
        tolerance=1e-4,
    )

# The weights are transposed, and some are not finite. The rows are a view, and cannot be merged.
# CHECK: kernel.sparse_matmul
odd = pruned(0.96)
odd[:, 8:24], odd[3, 5], odd[299, 138] = 0, np.inf, np.nan
suite.add(
    lambda x, y: op("add", product(op("slice {}[:, 1:, ::-1]", x), odd.T, " transposed"), y),
    lambda x, y: multiply(x[:, 1:, ::-1], odd) + y,
    (batch(3, 14), data(3, 1, WIDTH)),
    static=(1,),
    tolerance=1e-4,
)

# CHECK: kernel.sparse_matmul
pointwise = pruned(0.8)
suite.add(
    lambda x: op("conv", x, constant(pointwise[None, None], "f4")),
    lambda x: multiply(x, pointwise),
    (batch(2, 5, 7),),
    static=(0,),
    tolerance=1e-4,
)

# Too few zeros are not worth skipping, but a lone row's are, unless a weight is not finite.
# CHECK-NOT: kernel.sparse_matmul
# CHECK: kernel.matmul {{.*}}row_skips_zeros = true
# CHECK: kernel.matmul
# CHECK-NOT: row_skips_zeros
wild = data(DEPTH, WIDTH)
wild[:, 0] = np.inf
for weights in pruned(0.6), wild:
    suite.add(
        lambda x, w=weights: product(op("relu", x), w),
        lambda x, w=weights: multiply(np.maximum(x, 0), w),
        *[(row[None],) for row in batch(7)],
        (np.zeros((1, DEPTH), "f4"),),
        (batch(7),),
        tolerance=1e-4,
    )

suite.run()
