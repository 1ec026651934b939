# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Activations, normalizations, attention and losses."""

import math

import numpy as np
from late_harness import Suite, data, op

suite = Suite()


def stack(values):
    return op(f"stack {', '.join(['{}'] * len(values))} axis 0", *values)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def log_softmax(x, axis=-1):
    return x - np.logaddexp.reduce(x, axis, keepdims=True)


ACTIVATIONS = {
    "relu6": lambda x: np.clip(x, 0, 6),
    "leaky_relu {} alpha 0.25": lambda x: np.where(x > 0, x, x / 4),
    "elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "elu {} alpha 0.5": lambda x: np.where(x < 0, np.expm1(x) / 2, x),
    "selu": lambda x: 1.05070098 * np.where(x < 0, 1.67326324 * np.expm1(x), x),
    "gelu": lambda x: x * (1 + np.array([math.erf(y / 2**0.5) for y in x], x.dtype)) / 2,
    "gelu {} approximate": lambda x: x * sigmoid((8 / np.pi) ** 0.5 * (x + 0.044715 * x**3)),
    "silu": lambda x: x * sigmoid(x),
    "mish": lambda x: x * np.tanh(np.logaddexp(x, 0)),
    "softplus": lambda x: np.logaddexp(x, 0),
    "softsign": lambda x: x / (1 + abs(x)),
}
for dtype in "f4", "f8":
    suite.add(
        lambda x: stack([op(name, x) for name in ACTIVATIONS]),
        lambda x: np.stack([reference(x) for reference in ACTIVATIONS.values()]),
        (4 * data(37, dtype=dtype),),
        (np.array([0, -100, 100, np.inf, -np.inf, np.nan], dtype),),
    )
suite.add(lambda x: op("relu6", x), lambda x: np.clip(x, 0, 6), (data(20, dtype="i4"),))


def standardize(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 0.25)


def normalize(x, gain, shift):
    affine, variance = "scale {} offset {}", op("abs", shift)
    return stack(
        [
            op(f"layer_norm {{}} {affine} axes [-1] epsilon 0.25", x, gain, shift),
            op("layer_norm {} axes [1] epsilon 0.25", x),
            op("rms_norm {} scale {} axes [2] epsilon 0.25", x, gain),
            op(f"group_norm {{}} {affine} groups 2 axis -1 epsilon 0.25", x, gain, shift),
            op("group_norm {} groups 3 axis 1 epsilon 0.25", x),
            op("batch_norm {} mean {} variance {} epsilon 0.25", x, gain, variance),
            op(
                f"batch_norm {{}} mean {{}} variance {{}} {affine} epsilon 0.25",
                *(x, gain, variance, shift, gain),
            ),
        ]
    )


def normalized(x, gain, shift):
    batch, rows, columns = x.shape
    last = standardize(x.reshape(batch, rows, 2, columns // 2), (1, 3)).reshape(x.shape)
    first = standardize(x.reshape(batch, 3, rows // 3 * columns), 2).reshape(x.shape)
    given = (x - gain) / np.sqrt(abs(shift) + 0.25)
    return np.stack(
        [
            standardize(x, -1) * gain + shift,
            standardize(x, 1),
            x / np.sqrt((x * x).mean(2, keepdims=True) + 0.25) * gain,
            last * gain + shift,
            first,
            given,
            given * shift + gain,
        ]
    )


def features(*shape):
    return data(*shape), data(shape[-1]), data(shape[-1])


suite.add(
    normalize,
    normalized,
    *[features(*shape) for shape in [(1, 3, 2), (2, 6, 38), (0, 3, 4)]],
    refuses=[
        (features(2, 3, 5), "cannot split 5 channels into 2 groups"),
    ],
)


def attention(query, key, value, bias=0, mask=True, scale=None, causal=False):
    key, value = (np.repeat(x, query.shape[1] // x.shape[1], 1) for x in (key, value))
    scores = query @ key.swapaxes(-1, -2) * (scale or query.shape[-1] ** -0.5) + bias
    queries, keys = scores.shape[-2:]
    mask = mask & (np.tri(queries, keys, keys - queries, bool) | (not causal))
    return np.nan_to_num(np.exp(log_softmax(np.where(mask, scores, -np.inf)))) @ value


def heads(batch, queries, keys, shared=4):
    return data(batch, 4, queries, 6), data(batch, shared, keys, 6), data(batch, shared, keys, 5)


def with_bias_and_mask(batch, queries, keys):
    mask = data(batch, 1, queries, keys, dtype="b1")
    mask[0, 0, 0] = False
    return *heads(batch, queries, keys), data(queries, keys), mask


suite.add(
    lambda *operands: op("attention", *operands),
    attention,
    *[heads(2, 3, 7), heads(1, 9, 2, shared=1), heads(2, 0, 3)],
)
suite.add(
    lambda *operands: op("attention {}, {}, {} bias {} mask {} scale 0.75 causal", *operands),
    lambda *operands: attention(*operands, scale=0.75, causal=True),
    *[with_bias_and_mask(2, 5, 5), with_bias_and_mask(1, 2, 19)],
    refuses=[(with_bias_and_mask(1, 3, 2), "causal attention has 3 queries, but only 2 keys")],
)
suite.add(
    lambda *operands: op("attention {}, {}, {} causal heads_per_key 2", *operands),
    lambda *operands: attention(*operands, causal=True),
    *[heads(2, 7, 7, shared=2), heads(3, 1, 20, shared=2)],
    refuses=[(heads(1, 2, 2, shared=3), "4 query heads cannot share 3 heads, 2 to each")],
)

suite.add(
    lambda x, y: op("softmax_cross_entropy {}, {} axis 0", x, y),
    lambda x, y: -(y * log_softmax(x, 0)).sum(0),
    *[(data(7, 3), abs(data(7, 3))), (100 * data(5, 2), abs(data(5, 1)))],
)
suite.add(
    lambda x, y: op("sparse_softmax_cross_entropy", x, y),
    lambda x, y: -np.take_along_axis(log_softmax(x), y[..., None], -1)[..., 0],
    (data(2, 3, 10), abs(data(2, 3, dtype="i4"))),
    refuses=[
        ((data(1, 1, 3), np.int32([[3]])), "3"),
        ((data(1, 2, 3), np.int32([[0]])), "has shape [1, 1], but must be"),
    ],
)


def binary_loss(x, y, weight=1):
    return weight * y * np.logaddexp(-x, 0) + (1 - y) * np.logaddexp(x, 0)


suite.add(
    lambda x, y, weight: stack(
        [op("sigmoid_cross_entropy", x, y), op("weighted_cross_entropy", x, y, weight)]
    ),
    lambda x, y, weight: np.stack([binary_loss(x, y), binary_loss(x, y, weight)]),
    *[(size * data(4, 9), abs(data(4, 9)) / 2, abs(data(9))) for size in (1, 100)],
    refuses=[((data(4, 9), data(1, 9), data(9)), "has shape [1, 9], but must be")],
    tolerance=1e-4,
)

suite.add(
    lambda x, n: op("log_poisson_loss", x, n),
    lambda x, n: np.exp(x) - x * n,
    (data(4, 9), abs(data(4, 9)) * 5),
    refuses=[((data(4, 9), data(1, 9)), "has shape [1, 9], but must be")],
    tolerance=1e-4,
)

suite.run()
