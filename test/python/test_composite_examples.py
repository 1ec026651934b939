"""The examples that are written by hand with composite ops, against Keras's layers."""

from pathlib import Path

import keras
import latebind
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from safetensors.numpy import save_file
from seeded import RNG as random

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def draw_weights(model):
    model.set_weights([random.normal(0, 0.3, weight.shape) for weight in model.weights])


def named_weights(layer):
    return {f"{layer.name.replace('.', '/')}/{w.name}": w.numpy() for w in layer.weights}


def compile_example(name, weights, folder, **options):
    save_file(weights, folder / "weights.safetensors")
    model, library = EXAMPLES / name / f"{name}.mlir", folder / "libmodel.so"
    latebind.compile(model, library, weights=folder / "weights.safetensors", **options)
    return latebind.load(library)


@pytest.mark.parametrize("width", [12, 64])
def test_transformer_block(tmp_path, width):
    attention = layers.MultiHeadAttention(4, width // 4)
    first = layers.LayerNormalization(epsilon=1e-5, name="attention_norm")
    second = layers.LayerNormalization(epsilon=1e-5, name="network_norm")
    hidden = layers.Dense(4 * width, name="network.hidden")
    output = layers.Dense(width, name="network.output")
    x = keras.Input([None, width])
    middle = x + attention(first(x), first(x), use_causal_mask=True)
    active = keras.ops.gelu(hidden(second(middle)), approximate=True)
    reference = keras.Model(x, middle + output(active))
    draw_weights(reference)

    weights = {}
    for layer in first, second, hidden, output:
        weights |= named_weights(layer)
    projections = iter(attention.get_weights())
    for name in "query", "key", "value", "output":
        weights[f"attention/{name}/kernel"] = next(projections).reshape(width, width)
        weights[f"attention/{name}/bias"] = next(projections).reshape(width)
    model = compile_example("transformer_block", weights, tmp_path, inputs={"x": ["b", "n", width]})

    for batch, length in (1, 1), (3, 7), (2, 70):
        x = random.standard_normal((batch, length, width), np.float32)
        np.testing.assert_allclose(model(x)["y"], reference(x), rtol=1e-3, atol=1e-3)


def test_lstm_classifier(tmp_path):
    embedding = layers.Embedding(1000, 24, name="embedding")
    lstm, dense = layers.LSTM(32, name="lstm"), layers.Dense(3, "softmax", name="dense")
    draw_weights(keras.Sequential([keras.Input([None], dtype="int32"), embedding, lstm, dense]))
    weights = named_weights(embedding) | named_weights(lstm) | named_weights(dense)
    model = compile_example("lstm_classifier", weights, tmp_path)

    for batch, time in (1, 1), (5, 9), (33, 40):
        tokens = random.integers(0, 1000, (batch, time), np.int32)
        lengths = random.integers(1, time + 1, batch, np.int32)
        expected = dense(lstm(embedding(tokens), mask=tf.sequence_mask(lengths, time)))
        got = model(tokens, lengths)["probabilities"]
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5)
