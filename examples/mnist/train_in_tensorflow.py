"""Does what train.c does, in TensorFlow, from the initial values of the same library.

python train_in_tensorflow.py FOLDER libmnist.so
"""

import sys
from pathlib import Path

import keras
import latebind
import numpy as np
from numpy.typing import NDArray

PIXELS, BATCH, EPOCHS = 784, 100, 5


def read_digits(folder: Path, kind: str) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    pixels = np.fromfile(folder / f"{kind}-images-idx3-ubyte", np.uint8, offset=16)
    labels = np.fromfile(folder / f"{kind}-labels-idx1-ubyte", np.uint8, offset=8)
    return np.divide(pixels.reshape(-1, PIXELS), 255, dtype=np.float32), labels


def main(folder: Path, library: Path) -> None:
    first = latebind.load(library)
    layers = [keras.layers.Dense(500, activation="relu"), keras.layers.Dense(10)]
    model = keras.Sequential([keras.Input([PIXELS]), *layers])
    names = [f"layer{i}/{kind}" for i in (1, 2) for kind in ("weights", "biases")]
    model.set_weights([first.get_variable(name) for name in names])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))

    training, (x, y) = read_digits(folder, "train"), read_digits(folder, "t10k")
    for epoch in range(1, EPOCHS + 1):
        (loss,) = model.fit(*training, BATCH, shuffle=False, verbose=0).history["loss"]
        right = (model(x).numpy().argmax(-1) == y).sum()
        print(
            f"epoch {epoch}: the loss is {loss:.4f}, and {right} of {len(y)} test digits are right"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
