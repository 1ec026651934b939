"""Trains the digit classifier, and writes weights.safetensors and digits.txt beside this file.

Latebind does the training. scikit-learn only supplies the data, which README.md credits.
"""

import tempfile
from pathlib import Path

import latebind
import numpy as np
from safetensors.numpy import save_file
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

HERE = Path(__file__).parent
BATCH, EPOCHS = 32, 100


def main() -> None:
    pixels, labels = load_digits(return_X_y=True)
    train_pixels, test_pixels, train_labels, test_labels = train_test_split(
        pixels.astype(np.float32), labels, test_size=0.2, stratify=labels, random_state=0
    )
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "libdigits.so")
        latebind.compile(
            HERE / "digits.mlir",
            library,
            inputs={"pixels": ["batch", 64]},
            train=True,
            loss="sparse_categorical_crossentropy",
            optimizer="adam",
        )
        model = latebind.load(library)

    rng = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = rng.permutation(len(train_labels))
        for rows in np.array_split(order, len(order) // BATCH):
            model["train"](train_pixels[rows], train_labels[rows])
    right = (model["classify"](test_pixels)["digit"] == test_labels).sum()
    print(f"{right} of {len(test_labels)} held-out digits are right")

    names = [x.name for x in model.variables if not x.name.startswith("optimizer/")]
    save_file({name: model.get_variable(name) for name in names}, HERE / "weights.safetensors")

    # The first held-out example of each digit, as its label and 64 pixels.
    _, first = np.unique(test_labels, return_index=True)
    np.savetxt(HERE / "digits.txt", np.c_[test_labels[first], test_pixels[first]], fmt="%2d")


if __name__ == "__main__":
    main()
