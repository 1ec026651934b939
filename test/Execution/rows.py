# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Chains of ops that are fused through views, or run together in blocks of rows."""

import numpy as np
from late_harness import Suite, constant, data, op

suite = Suite()


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def normalize(x, axis):
    centred = op("sub", x, op(f"reduce mean {{}} axes [{axis}] keep_dims", x))
    variance = op(f"reduce mean {{}} axes [{axis}] keep_dims", op("mul", centred, centred))
    return op("mul", centred, op("rsqrt", op("add", variance, constant(0.5, "f4"))))


for axis in -1, 0:
    suite.add(
        lambda x, axis=axis: normalize(x, axis),
        lambda x, axis=axis: (
            (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.5)
        ),
        *[
            (data(*shape),)
            for shape in [(1, 1, 1), (2, 0, 5), (3, 7, 19), (3, 101, 300), (7, 700, 3)]
        ],
    )


def attend(query, key, value):
    query, key, value = (op("transpose {} axes [0, 2, 1, 3]", x) for x in (query, key, value))
    weights = op("softmax {} axis -1", op("matmul {}, {} transposed", query, key))
    return op("transpose {} axes [0, 2, 1, 3]", op("matmul", weights, value))


def attention(query, key, value):
    weights = softmax(np.einsum("bqhd,bkhd->bhqk", query, key))
    return np.einsum("bhqk,bkhd->bqhd", weights, value)


def heads(batch, queries, keys):
    return data(batch, queries, 3, 20), data(batch, keys, 3, 20), data(batch, keys, 3, 20)


suite.add(attend, attention, heads(1, 1, 9), heads(2, 0, 3), heads(2, 5, 7), heads(1, 130, 600))
# One head has more rows than the temporaries have room for.
suite.add(attend, attention, heads(1, 2500, 5))
for call in heads(2, 1, 40), heads(3, 50, 50):
    suite.add(attend, attention, call, static=(0, 1, 2))

first, second = data(12, 40) / 4, data(40, 3) / 4


def classify(x):
    hidden = op("relu", op("matmul", x, constant(first, "f4")))
    return op("softmax {} axis -1", op("matmul", hidden, constant(second, "f4")))


suite.add(
    classify,
    lambda x: softmax(np.maximum(x @ first, 0) @ second),
    *[(data(rows, 12),) for rows in (0, 1, 2, 25, 3001)],
)


wide = data(12, 61)
suite.add(
    lambda x: op("tanh", op("matmul", x, constant(wide, "f4"))),
    lambda x: np.tanh(x @ wide),
    *[(data(rows, 12),) for rows in (1, 7, 100)],
)


def add_transpose(x):
    """Each row of the sum needs every row of the softmax."""
    weights = op("softmax {} axis -1", x)
    return op("add", weights, op("transpose", weights))


suite.add(add_transpose, lambda x: softmax(x) + softmax(x).T, (data(300, 300),), static=(0,))

suite.add(
    lambda x, y: op("add", op("exp", x), op("tanh", y)),
    lambda x, y: np.exp(x) + np.tanh(y),
    *[(data(*x), data(*y)) for x, y in [((3, 9), (3, 9)), ((1, 9), (3, 1)), ((3, 1), (1, 1))]],
)
suite.add(
    lambda x, y: op("mul", op("neg", op("expand_dims {} axis 1", op("exp", x))), y),
    lambda x, y: -np.exp(x)[:, None] * y,
    (data(3, 9), data(3, 2, 9)),
    (data(1, 9), data(3, 1, 1)),
)

suite.run()
