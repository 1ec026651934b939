"""Models that compute in halves, or on levels."""

import itertools
import re

import keras
import latebind
import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from imported import RNG, check_function, compiled, normal, refusal, save_function
from latebind._import.ops import TABLE
from sampling import sample_size
from tensorflow import raw_ops as raw

fake_quant = tf.quantization.fake_quant_with_min_max_vars


def count_integer_products(path):
    latebind.compile(path, path.parent / "linalg.mlir", emit="linalg")
    return len(re.findall(r"arith.muli .* : i32", (path.parent / "linalg.mlir").read_text()))


def save_mixed(api, policy, path):
    layers, options = api.layers, {"dtype": policy}
    api.utils.set_random_seed(0)
    stack = [
        layers.Conv2D(8, 3, activation="tanh", bias_initializer="ones", **options),
        layers.BatchNormalization(**options),
        layers.DepthwiseConv2D(3, activation="relu", **options),
        layers.GlobalAveragePooling2D(**options),
        layers.Dense(8, **options),
    ]
    api.Sequential([api.Input([None, None, 3]), *stack]).save(path)
    return path


@pytest.mark.parametrize(
    ("api", "policy", "name"),
    [(keras, "mixed_bfloat16", "model.keras"), (tf_keras, "mixed_float16", "model.h5")],
)
def test_mixed_precision(tmp_path, api, policy, name):
    model = compiled(save_mixed(api, policy, tmp_path / name))
    [result] = model(normal(1, 9, 9, 3)).values()
    assert f"mixed_{result.dtype}" == policy


def test_the_reference_computes_on_halves_in_float32(tmp_path):
    def function(x):
        return tf.reduce_mean(abs(x), 0), tf.nn.softplus(tf.cast(x, tf.bfloat16))

    model = compiled(save_function(function, tmp_path, x=tf.TensorSpec([5000, 2], tf.half)))
    assert model(np.ones((5000, 2), "f2"))["output_0"].tolist() == [1, 1]


def save_quantized(mode, path):
    layers = keras.layers
    keras.utils.set_random_seed(0)
    stack = [
        layers.Embedding(50, 32),
        layers.EinsumDense("abc,cde->abde", (None, 2, 16), "relu"),
        layers.Dense(8),
    ]
    model = keras.Sequential([keras.Input([None], dtype="int32"), *stack])
    model.quantize(mode)
    model.save(path)
    return path


def test_keras_int8_runs_on_integers(tmp_path):
    path = save_quantized("int8", tmp_path / "model.keras")
    assert sum(x.dtype == "int8" for x in compiled(path).variables) == 3
    assert count_integer_products(path) == 2


def test_keras_int4(tmp_path):
    model = keras.Sequential([keras.Input([32]), keras.layers.Dense(8)])
    model.quantize("int4")
    assert latebind.compile(model, tmp_path / "libmodel.so").check.startswith("Matches")


def save_fake_quantized(folder):
    module = tf.Module()
    module.kernel, module.dense = tf.Variable(normal(3, 3, 3, 8) / 4), tf.Variable(normal(8, 8) / 3)
    module.top = tf.Variable(3.0)

    def function(x):
        bounds = tf.reduce_max(abs(module.kernel), [0, 1, 2])
        kernel = tf.quantization.fake_quant_with_min_max_vars_per_channel(
            module.kernel, -bounds, bounds, narrow_range=True
        )
        y = tf.nn.conv2d(fake_quant(x, -2.5, module.top), kernel, 1, "SAME")
        y = fake_quant(tf.nn.relu(y + 0.1), 0, module.top)
        dense = tf.quantization.quantize_and_dequantize_v2(module.dense, 0, 0)
        return fake_quant(tf.reshape(y, [-1, 8]) @ dense, -4, 4)

    return save_function(function, folder, module, x=[None, None, None, 3])


def test_fake_quantization_runs_on_integers(tmp_path):
    path = save_fake_quantized(tmp_path)
    compiled(path)
    assert count_integer_products(path) == 2


@pytest.mark.parametrize(
    ("save", "op", "factor"),
    [
        (save_fake_quantized, "Relu", 1.01),
        (lambda x: save_mixed(keras, "mixed_bfloat16", x / "model.keras"), "Tanh", 1.06),
        (lambda x: save_quantized("int8", x / "model.keras"), "Relu", 1.01),
        (lambda x: save_mixed(keras, "mixed_float16", x / "model.keras"), "Tanh", 1.01),
    ][: sample_size(2, whole=4)],
)
def test_a_slightly_wrong_translation_is_caught(tmp_path, monkeypatch, save, op, factor):
    sound = TABLE[op].function
    monkeypatch.setattr(TABLE[op], "function", lambda node, x: sound(node, x) * factor)
    assert "does not match TensorFlow" in refusal(save(tmp_path))


def test_fake_quantization_of_any_range(tmp_path):
    def function(x, low, high):
        return {
            str(bits): raw.FakeQuantWithMinMaxVarsPerChannel(
                inputs=x, min=low, max=high, num_bits=bits
            )
            for bits in (2, 8, 9, 16)
        }

    bounds = np.float32([[-1, 0, 0.5, -3, 0], [2, 1, 2, -1, 0]])
    check_function(function, tmp_path, (normal(40, 5), *bounds))


def test_quantize_and_dequantize(tmp_path):
    def function(x):
        results = {}
        for i, (signed, given, axis) in enumerate(itertools.product([1, 0], [1, 0], [-1, 0])):
            options = {
                "input": x,
                "input_min": -8.0 if axis else [-8.0, -1, 0],
                "input_max": 7.0 if axis else [7.0, 3, 0],
                "signed_input": bool(signed),
                "range_given": bool(given),
                "axis": axis,
            }
            results[f"narrow{i}"] = raw.QuantizeAndDequantizeV3(
                **options, num_bits=(12, 20)[i % 3 // 2]
            )
            # TensorFlow's other kernels refuse a range for each channel.
            if axis or not given:
                options["num_bits"] = 4
                results[f"even{i}"] = raw.QuantizeAndDequantizeV2(**options)
                results[f"up{i}"] = raw.QuantizeAndDequantizeV4(**options, round_mode="HALF_UP")
        return results

    check_function(function, tmp_path, (normal(3, 9),), (np.round(normal(3, 40) * 8) / 2,))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64"][: sample_size(2, whole=3)])
def test_bits(tmp_path, dtype):
    def function(x, y):
        bits, amounts = tf.bitwise, y % 70 - 2
        return {
            "and": bits.bitwise_and(x, y),
            "or": bits.bitwise_or(x, y),
            "xor": bits.bitwise_xor(x, y),
            "not": bits.invert(x),
            "left": bits.left_shift(x, amounts),
            "right": bits.right_shift(x, amounts),
        }

    limits = np.iinfo(dtype)
    check_function(function, tmp_path, tuple(RNG.integers(limits.min, limits.max, (2, 300), dtype)))
