"""Shapes, slices and rearrangements.

A runtime may hand an input back unchanged, so an op that moves no data is timed with a negation.
"""

from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import (
    FEATURES,
    PHOTO,
    ROWS,
    TABLE_ROWS,
    TOKENS,
    WIDTH,
    below,
    distinct,
    flags,
    normal,
    scalar,
    sizes,
    weights,
)
from ..layer import call, layer, op, raw, v1

_SEQUENCES = normal((1, 16), (16, 128), 256)
_COUNT = (256, 200_000)
_BORDER = [[0, 0], [1, 1], [1, 1], [0, 0]]


def _identities(x: Any) -> Any:
    for name in ("Identity", "GuaranteeConst", "StopGradient", "PreventGradient", "Snapshot"):
        x = call(name, x)
    x = v1.placeholder_with_default(tf.identity_n([x])[0], x.shape)
    with tf.control_dependencies([tf.no_op()]):
        return tf.ensure_shape(x, [None, WIDTH]) * 2


layer(
    "Identity IdentityN GuaranteeConst StopGradient PreventGradient Snapshot EnsureShape NoOp "
    "ControlTrigger Const HostConst Placeholder PlaceholderV2 PlaceholderWithDefault RefIdentity "
    "DebugGradientIdentity Print",
    _identities,
    ROWS,
)
op("DeepCopy", ROWS)
op("CheckNumerics CheckNumericsV2", ROWS, message="x")


def _asserted(x: Any) -> Any:
    with tf.control_dependencies([raw.Assert(condition=tf.reduce_all(x < 100), data=["x"])]):
        return -x


def _shapes(x: Any, y: Any) -> Any:
    first, second = raw.ShapeN(input=[x, y])
    parts = [raw.BroadcastArgs(s0=first, s1=second), [raw.Size(input=x), raw.Rank(input=x)]]
    parts += [raw.Shape(input=y), *raw.ConcatOffset(concat_dim=0, shape=[first, second])]
    return tf.concat([*parts, raw.BroadcastGradientArgs(s0=first, s1=[WIDTH]).r1], 0)


layer("Assert", _asserted, ROWS)
layer(
    "Shape ShapeN Size Rank BroadcastArgs ConcatOffset BroadcastGradientArgs",
    _shapes,
    *[normal((2, 1024), WIDTH)] * 2,
)
layer(
    "Reshape ExpandDims Squeeze",
    lambda x: -tf.squeeze(tf.expand_dims(tf.reshape(x, [-1, 12, 64]), 1), [1]),
    ROWS,
)

op("Fill", sizes(TOKENS, WIDTH), 0.5)
op("Empty", sizes(TOKENS, WIDTH), dtype=tf.float32, init=True)
op("OnesLike", ROWS)
op("ZerosLike", ROWS)
op("Range", 0, scalar(_COUNT), 1)
op("LinSpace", 0.0, 1.0, scalar(_COUNT))
op("OneHot", below(1000, TOKENS), 1000, 1.0, 0.0)
op("BroadcastTo", normal(WIDTH), sizes(TOKENS, WIDTH))
op("Tile", normal(TOKENS, 64), [1, 12])

op("Transpose", normal((32, 1000), WIDTH), [1, 0])
op("Transpose: heads", normal((1, 8), (16, 128), 12, 64), [0, 2, 1, 3])
op("Transpose: channels first", normal(*PHOTO, 3), [2, 0, 1])
op("Transpose: channels last", normal(3, *PHOTO), [1, 2, 0])
op("ConjugateTranspose", FEATURES, [0, 3, 1, 2])
op("ReverseV2", FEATURES, [2])
op("ReverseV2: colors", normal(*PHOTO, 3), [2])
op("Reverse", ROWS, [False, True])
op("ReverseSequence", _SEQUENCES, below((16, 128), (1, 16), dtype=np.int64), seq_dim=1)
op("Roll", FEATURES, [3, 3], [1, 2])

op("Pad", FEATURES, _BORDER)
op("PadV2", normal(1, *PHOTO, 3), _BORDER, 0.5)
op("MirrorPad", FEATURES, _BORDER, mode="REFLECT")
op("Slice", ROWS, [0, 128], [-1, 512])
layer("StridedSlice", lambda x: x[:, ::2, ::2], FEATURES)
layer("StridedSlice: even columns", lambda x: x[:, ::2], ROWS)
op("TensorStridedSliceUpdate", FEATURES, [0, 2], [1, 4], [1, 1], 0.0)
op("StridedSliceGrad", sizes(TOKENS, 1024), [0, 0], [0, WIDTH], [1, 1], ROWS, end_mask=1)

layer("ConcatV2", lambda *xs: tf.concat(xs, 3), FEATURES, FEATURES)
layer("Concat", lambda *xs: raw.Concat(concat_dim=0, values=xs), ROWS, ROWS)
layer("Pack ParallelConcat", lambda *xs: tf.stack(xs, -1), ROWS, ROWS)
op("Split", 1, ROWS, num_split=3)
op("SplitV", ROWS, [512, 192, 64], 1, num_split=3)
op("Unpack", normal((100, 200_000), 4), num=4, axis=1)

layer(
    "GatherV2 Gather",
    lambda i: tf.gather(weights(TABLE_ROWS, 384), i),
    below(TABLE_ROWS, (16, 2048)),
)
op("GatherV2: columns", ROWS, below(WIDTH, 256), 1)
op("GatherNd", normal((16, 512), (16, 512), 4), below((16, 512), (64, 100_000), 2))
op("UnravelIndex", below(80 * 80 * 90, _COUNT), [80, 80, 90])

op("Where", flags(TOKENS, WIDTH, share=0.1))
op("Unique", below((100, TABLE_ROWS), _COUNT))
op("UniqueWithCounts UniqueV2", below((100, TABLE_ROWS), _COUNT))
op("ListDiff", below((1000, TABLE_ROWS), (256, 20_000)), below((1000, TABLE_ROWS), (32, 2000)))
op("DynamicPartition", normal((16, 1024), WIDTH), below(4, (16, 1024)), num_partitions=4)
layer(
    "DynamicStitch ParallelDynamicStitch",
    lambda order, *parts: tf.dynamic_stitch(tf.split(order, 2), parts),
    distinct((16, 1024), (16, 1024)),
    *[normal((8, 512), WIDTH)] * 2,
)
