"""Builds the models of the standard rows, with every batch and length left dynamic.

Each function writes `model` (a SavedModel) or `model.keras` into a folder. Beside it go any
equivalent forms that some peer runs faster, as more .keras or .onnx files.
"""

import importlib
import json
import shutil
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import keras
import numpy as np
import onnx
import tensorflow as tf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from . import trained
from .rows import ROOT

MINILM, MINILM_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"


def _weights(*shape: int) -> Any:
    return tf.Variable(tf.random.normal(shape, stddev=shape[0] ** -0.5))


def _save(folder: Path, function: Callable[..., Any], variables: Any, **shapes: Any) -> None:
    module = tf.Module()
    module.weights = variables
    signature = [tf.TensorSpec(shape, name=name) for name, shape in shapes.items()]
    module.call = tf.function(function, input_signature=signature)
    tf.saved_model.save(module, str(folder / "model"))


def _perceptron(folder: Path, widths: list[int], finish: Callable[[Any], Any]) -> None:
    layers = [[_weights(inputs, width), _weights(width)] for inputs, width in pairwise(widths)]

    def call(x: Any) -> Any:
        for w, b in layers[:-1]:
            x = tf.nn.relu(tf.nn.bias_add(x @ w, b))
        w, b = layers[-1]
        return finish(tf.nn.bias_add(x @ w, b))

    _save(folder, call, layers, x=[None, widths[0]])


def tiny_mlp(folder: Path) -> None:
    _perceptron(folder, [32, 64, 32, 4], tf.nn.softmax)


def mlp(folder: Path) -> None:
    _perceptron(folder, [784, 500, 10], tf.identity)


def matmul(folder: Path) -> None:
    w = _weights(768, 3072)
    _save(folder, lambda x: x @ w, [w], x=[None, None, 768])


def rbf(folder: Path) -> None:
    centres = tf.Variable(tf.random.normal([256, 64]))

    def call(x: Any) -> Any:
        return tf.exp(-0.01 * tf.reduce_sum(tf.square(tf.expand_dims(x, 1) - centres), -1))

    _save(folder, call, [centres], x=[None, 64])


def graph_conv(folder: Path) -> None:
    """Two layers of Kipf and Welling's network, which normalizes a dense adjacency matrix."""
    first, second = _weights(128, 64), _weights(64, 16)

    def call(edges: Any, nodes: Any) -> Any:
        linked = tf.cast(edges > 2, tf.float32) + tf.eye(tf.shape(edges)[0])
        scale = tf.math.rsqrt(tf.reduce_sum(linked, 1, keepdims=True))
        hidden = tf.nn.relu(scale * (linked @ (scale * (nodes @ first))))
        return scale * (linked @ (scale * (hidden @ second)))

    _save(folder, call, [first, second], edges=[None, None], nodes=[None, 128])


def _fused_lstm(kernel: Any, recurrent: Any, bias: Any, steps: int) -> Any:
    """Returns ONNX's own LSTM op, which converters do not recover from Keras's loop."""

    def reorder(array: Any) -> Any:
        i, f, c, o = np.split(array.T, 4)
        return np.concatenate([i, o, f, c])[None]

    units = len(recurrent)
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        lstm (float[1, {steps}, {len(kernel)}] x) => (float[1, {units}] y) {{
          axes = Constant <value_ints = [0]> ()
          by_step = Transpose <perm = [1, 0, 2]> (x)
          all, last = LSTM <hidden_size = {units}> (by_step, W, R, B)
          y = Squeeze (last, axes)
        }}""")
    biases = np.concatenate([reorder(bias), np.zeros_like(bias)[None]], 1)
    for name, array in {"W": reorder(kernel), "R": reorder(recurrent), "B": biases}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def lstm(folder: Path) -> None:
    def build(steps: int | None) -> Any:
        x = keras.Input([steps, 64], name="x")
        return keras.Model(x, keras.layers.LSTM(128, unroll=steps is not None)(x))

    model, unrolled = build(None), build(100)
    kernel, recurrent, bias = model.get_weights()
    unrolled.set_weights([kernel, recurrent, bias])
    model.save(folder / "model.keras")
    unrolled.save(folder / "unrolled.keras")
    onnx.save(_fused_lstm(kernel, recurrent, bias, 100), folder / "fused.onnx")


def _save_calibrated(folder: Path, model: Any) -> None:
    """Fits the batch norms to random data, or the outputs would not depend on the inputs."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(tf.random.normal([2, *model.input_shape[1:]]), training=True)
    model.save(folder / "model.keras")


def keyword_spotter(folder: Path) -> None:
    """The shape of MLPerf Tiny's DS-CNN."""
    layers = keras.layers
    convolutions = [layers.Conv2D(64, (10, 4), strides=2, padding="same")]
    for _ in range(4):
        convolutions += [layers.DepthwiseConv2D(3, padding="same"), layers.Conv2D(64, 1)]
    y = x = keras.Input([49, 10, 1], name="x")
    for convolution in convolutions:
        y = layers.ReLU()(layers.BatchNormalization()(convolution(y)))
    y = layers.Dense(12, "softmax")(layers.GlobalAveragePooling2D()(y))
    _save_calibrated(folder, keras.Model(x, y))


def _application(folder: Path, build: Callable[..., Any]) -> None:
    x = keras.Input([224, 224, 3], name="x")
    _save_calibrated(folder, build(weights=None, input_tensor=x))


def mobilenet_v2(folder: Path) -> None:
    _application(folder, keras.applications.MobileNetV2)


def resnet50(folder: Path) -> None:
    _application(folder, keras.applications.ResNet50)


def trained_mobilenet_v2(folder: Path) -> None:
    trained.build_mobilenet_v2().save(folder / "model.keras")


def trained_resnet50(folder: Path) -> None:
    trained.build_resnet50().save(folder / "model.keras")


def minilm(folder: Path) -> None:
    """TensorFlow runs the example's own code. The ONNX files come from the published export."""
    from onnxruntime.transformers.optimizer import optimize_model

    config = json.loads(Path(hf_hub_download(MINILM, "config.json")).read_text())
    checkpoint = load_file(hf_hub_download(MINILM, "model.safetensors"))
    v1 = tf.compat.v1
    with (
        mock.patch.dict(sys.modules, {"latebind": mock.Mock(v1=v1), "latebind.v1": v1}),
        mock.patch.object(sys, "path", [str(ROOT / "examples" / "minilm"), *sys.path]),
    ):
        example = importlib.import_module("minilm")

    with v1.Session(graph=tf.Graph()) as session:
        names = ["input_ids", "attention_mask", "token_type_ids"]
        inputs = {name: v1.placeholder(tf.int64, [None, None], name) for name in names}
        tokens = example.encode(*inputs.values(), config)
        for variable in v1.global_variables():
            variable.load(checkpoint[variable.op.name.replace("/", ".")])
        v1.saved_model.simple_save(session, str(folder / "model"), inputs, {"tokens": tokens})

    published = hf_hub_download(MINILM_ONNX, "onnx/model.onnx")
    shutil.copyfile(published, folder / "published.onnx")
    sizes = {"num_heads": config["num_attention_heads"], "hidden_size": config["hidden_size"]}
    optimize_model(published, opt_level=0, **sizes).save_model_to_file(str(folder / "fused.onnx"))
