"""Reductions, scans and sorting."""

import tensorflow as tf

from ..inputs import (
    FEATURES,
    PHOTO,
    ROWS,
    TOKENS,
    WIDTH,
    below,
    distinct,
    flags,
    normal,
    ordered,
    uniform,
)
from ..layer import layer, op

_LOGITS = normal((1, 32), 50_257)
_COUNT = (256, 1_000_000)

for title in ("ArgMax", "ArgMin", "EuclideanNorm", "Max", "Mean", "Min", "Sum"):
    op(title, ROWS, 1)
op("ArgMax: classes of pixels", normal((32, 512), (32, 512), 21), 2)
op("Max: columns", normal((8, 1024), WIDTH), 0)
op("Mean: pixels", FEATURES, [1, 2])
op("Mean: colors", normal(*PHOTO, 3), 2)
op("Sum: all", ROWS, [0, 1])
op("Prod", uniform(0.99, 1.01, TOKENS, WIDTH), 1)
op("All", flags(TOKENS, WIDTH, share=0.999), 1)
op("Any", flags(TOKENS, WIDTH, share=0.001), 1)
op("BiasAddGrad", FEATURES)

op("Cumsum", ROWS, 1)
op("Cumsum: columns", normal((8, 1024), WIDTH), 0)
op("Cumprod", uniform(0.99, 1.01, TOKENS, WIDTH), 1)

op("TopKV2 TopK", _LOGITS, 40)
op("TopKV2: experts", normal((8, 4096), 64), 4)
layer("TopKV2: sort", tf.sort, normal(_COUNT))
op("InTopKV2 InTopK", normal((1, 256), 1000), below(1000, (1, 256)), 5)
op("NthElement", normal((1, 256), WIDTH), WIDTH // 2)
op("InvertPermutation", distinct(_COUNT, _COUNT))
for title in ("LowerBound", "UpperBound"):
    op(title, ordered(normal(1, (64, 10_000))), normal(1, (64, 100_000)))
