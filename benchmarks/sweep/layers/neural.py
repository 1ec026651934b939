"""Activations, normalizations, losses, convolutions, pooling and recurrent layers."""

from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import FEATURES, ROWS, SIDE, WIDTH, below, normal, uniform, weights
from ..layer import call, layer, op, raw, v1

_BATCH = (1, 256)
_VOCABULARY = normal((1, 32), 50_257)
_STATISTICS = [weights(64), weights(64) + 1, weights(64) + 2, abs(weights(64)) + 1]

for title in ("Elu", "L2Loss", "LeakyRelu", "Relu", "Relu6", "Selu", "Softplus", "Softsign"):
    op(title, ROWS)
layer("Softplus: mish", lambda x: x * tf.tanh(tf.nn.softplus(x)), ROWS)
layer("Erf: gelu", lambda x: 0.5 * x * (1 + tf.math.erf(x / 2**0.5)), ROWS)
op("BiasAdd", ROWS, weights(WIDTH))
op("BiasAddV1", FEATURES, weights(64))
op("Softmax", _VOCABULARY)
op("Softmax: classes", normal((1, 20_000), 10))
op("LogSoftmax", _VOCABULARY)
op("SoftmaxCrossEntropyWithLogits", normal(_BATCH, 1000), uniform(0, 0.002, _BATCH, 1000))
op("SparseSoftmaxCrossEntropyWithLogits", normal(_BATCH, 1000), below(1000, _BATCH))
op("LRN", FEATURES, depth_radius=2, alpha=1e-4, beta=0.75)


def _layer_norm(x: Any) -> Any:
    mean = tf.reduce_mean(x, -1, keepdims=True)
    variance = tf.reduce_mean((x - mean) ** 2, -1, keepdims=True)
    return (x - mean) / tf.sqrt(variance + 1e-5) * weights(WIDTH) + weights(WIDTH)[::-1]


def _attention(query: Any, key: Any, value: Any) -> Any:
    return tf.nn.softmax(tf.matmul(query, key, transpose_b=True) / 8) @ value


def _global_norm(x: Any) -> Any:
    # TensorFlow runs this op only in a graph of its time.
    tf.import_graph_def(v1.GraphDef(versions={"producer": 8}))
    scale, offset, mean, variance = _STATISTICS
    return call("BatchNormWithGlobalNormalization", x, mean, variance, offset, scale, 1e-3, True)


layer("Mean: layer norm", _layer_norm, ROWS)
layer("Softmax: attention", _attention, *[normal(1, 4, (32, 2048), 64)] * 3)
layer("BatchNormWithGlobalNormalization", _global_norm, FEATURES)
layer(
    "FusedBatchNormV3 FusedBatchNorm FusedBatchNormV2",
    lambda x: call("FusedBatchNormV3", x, *_STATISTICS, is_training=False).y,
    FEATURES,
)

_PLACE, _STEP, _WINDOW = [1, 1, 1, 1], [1, 2, 2, 1], [1, 3, 3, 1]
_BORDER = [[0, 0], [1, 1], [1, 1], [0, 0]]
_VOLUME = normal(1, (4, 16), (8, 56), (8, 56), 16)
_FILTER = weights(3, 3, 64, 64)


def _doubled(x: Any, channels: int) -> Any:
    return [1, *(2 * size for size in tf.unstack(tf.shape(x))[1:-1]), channels]


op("Conv2D", FEATURES, _FILTER, _PLACE, "SAME")
op("Conv2D: pointwise", FEATURES, weights(1, 1, 64, 128), _PLACE, "SAME")
op("Conv2D: stem", normal(1, (32, 224), (32, 224), 3), weights(7, 7, 3, 64), _STEP, "SAME")
op("Conv2D: dilated", FEATURES, _FILTER, _PLACE, "SAME", dilations=_STEP)
op("Conv", normal(1, 1, (100, 3000), 80), weights(1, 3, 80, 128), _PLACE, "SAME")
op("Conv3D", _VOLUME, weights(3, 3, 3, 16, 32), [1] * 5, "SAME")
op("DepthwiseConv2dNative", FEATURES, weights(3, 3, 64, 1), _PLACE, "SAME")
op("FusedPadConv2D", FEATURES, _BORDER, _FILTER, "REFLECT", _PLACE, "VALID")
op("FusedResizeAndPadConv2D", FEATURES, [56, 56], _BORDER, _FILTER, "REFLECT", _PLACE, "VALID")
layer(
    "Conv2DBackpropInput",
    lambda x: tf.nn.conv2d_transpose(x, weights(4, 4, 32, 64), _doubled(x, 32), 2),
    FEATURES,
)
layer(
    "Conv3DBackpropInputV2",
    lambda x: tf.nn.conv3d_transpose(x, weights(2, 2, 2, 16, 16), _doubled(x, 16), 2),
    _VOLUME,
)

op("AvgPool", FEATURES, _WINDOW, _PLACE, "SAME")
op("MaxPool MaxPoolV2", FEATURES, _WINDOW, _STEP, "SAME")
op("MaxPoolWithArgmax", FEATURES, _STEP, _STEP, "SAME")
for title in ("AvgPool3D", "MaxPool3D"):
    op(title, _VOLUME, [1, 2, 2, 2, 1], [1, 2, 2, 2, 1], "VALID")
op("Dilation2D", FEATURES, weights(3, 3, 64), _PLACE, _PLACE, "SAME")
op("ExtractImagePatches", FEATURES, _WINDOW, _STEP, _PLACE, "SAME")

op("DepthToSpace", FEATURES, 2)
op("DepthToSpace: colors", normal(1, (32, 360), (32, 640), 27), 3)
op("SpaceToDepth", FEATURES, 2)
op("SpaceToBatch", FEATURES, [[1, 1]] * 2, 2)
op("SpaceToBatchND", FEATURES, [2, 2], [[1, 1]] * 2)
op("BatchToSpace", normal(4, SIDE, SIDE, 16), [[1, 1]] * 2, 2)
op("BatchToSpaceND", normal(4, SIDE, SIDE, 16), [2, 2], [[1, 1]] * 2)

_STREAMS, _UNITS = (1, 32), 128
_STATE, _STEPS = normal(_STREAMS, _UNITS), normal((10, 100), _STREAMS, _UNITS)
_LSTM = [weights(2 * _UNITS, 4 * _UNITS), *[np.zeros(_UNITS, np.float32)] * 3, weights(4 * _UNITS)]
_GRU = [weights(*rows, n * _UNITS) for rows in ([2 * _UNITS], []) for n in (2, 1)]


def _cudnn(x: Any, state: Any) -> Any:
    # tf2onnx swaps the first two gates and applies the reset gate too early. Neither matters if
    # those gates are the same, and the last gate takes nothing from the state.
    kernel, bias = weights(_UNITS, _UNITS).ravel(), weights(_UNITS)
    flat = np.concatenate([*[kernel] * 5, 0 * kernel, *[bias] * 5, 0 * bias])
    operands = {"input": x, "input_h": state, "input_c": 0.0, "params": flat}
    return raw.CudnnRNN(**operands, rnn_mode="gru", is_training=False).output


layer("LSTMBlockCell", lambda *xs: call("LSTMBlockCell", *xs, *_LSTM).h, *[_STATE] * 3)
layer("GRUBlockCell", lambda *xs: call("GRUBlockCell", *xs, *_GRU).h, *[_STATE] * 2)
layer(
    "BlockLSTMV2 BlockLSTM",
    lambda x, *states: call("BlockLSTMV2", tf.shape(x, tf.int64)[0], x, *states, *_LSTM).h,
    *(_STEPS, _STATE, _STATE),
)
layer("CudnnRNN CudnnRNNV2 CudnnRNNV3", _cudnn, _STEPS, normal(1, _STREAMS, _UNITS))
