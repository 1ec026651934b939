"""Writes each model as a Keras file, with its inputs and the losses that Keras gets."""

from typing import Any

import keras
import numpy as np
from keras import layers

from .rows import BATCHES, CHECKED_STEPS, LEARNING_RATE, ROWS, Row

CLASSES, WORDS = 10, 2048


def mlp() -> Any:
    hidden = [layers.Dense(units, "relu") for units in (256, 128)]
    return keras.Sequential([keras.Input([784]), *hidden, layers.Dense(CLASSES)])


def cnn() -> Any:
    stages = [(layers.Conv2D(n, 3, activation="relu"), layers.MaxPool2D()) for n in (32, 64)]
    head = layers.Flatten(), layers.Dense(CLASSES)
    return keras.Sequential([keras.Input([28, 28, 1]), *stages[0], *stages[1], *head])


def lstm() -> Any:
    return keras.Sequential([keras.Input([50, 64]), layers.LSTM(128), layers.Dense(CLASSES)])


def transformer() -> Any:
    ids = keras.Input([64], dtype="int32")
    x = layers.Embedding(WORDS, 128)(ids)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 32)(x, x))
        wide = layers.Dense(512, "relu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(128)(wide))
    return keras.Model(ids, layers.Dense(CLASSES)(layers.GlobalAveragePooling1D()(x)))


def write_model(row: Row) -> None:
    keras.utils.set_random_seed(0)
    model = globals()[row.model]()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(LEARNING_RATE), loss, jit_compile=False)
    model.optimizer.build(model.trainable_variables)
    np.savez(row.model_file.with_suffix(".npz"), *model.get_weights())
    model.save(row.model_file)


def draw_words(random: np.random.Generator, shape: tuple[int, ...]) -> Any:
    words = random.integers(WORDS, size=shape, dtype=np.int32)
    # The checked batch repeats no word, since Keras's Adam squares the gradient of each use of a
    # word, and PyTorch's squares their sum.
    words[0] = random.choice(WORDS, shape[1:], replace=False)
    return words


def write_batches(row: Row) -> None:
    model, random = keras.saving.load_model(row.model_file), np.random.default_rng(0)
    shape = BATCHES, row.batch, *model.inputs[0].shape[1:]
    has_words = model.inputs[0].dtype == "int32"
    x = draw_words(random, shape) if has_words else random.standard_normal(shape, np.float32)
    y = random.integers(CLASSES, size=shape[:2], dtype=np.int32)
    losses = []
    # Steps on one batch lower its loss, by enough to show a wrong gradient.
    for _ in range(CHECKED_STEPS):
        model.reset_metrics()
        losses.append(model.train_on_batch(x[0], y[0]))
    np.savez(row.folder / "batches.npz", x=x, y=y, losses=losses)


if __name__ == "__main__":
    for row in ROWS:
        row.folder.mkdir(parents=True, exist_ok=True)
        if not row.model_file.exists():
            write_model(row)
        write_batches(row)
