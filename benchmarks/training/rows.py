"""The rows, and where their files are kept."""

from pathlib import Path
from typing import NamedTuple

from compare.rows import CACHE

LEARNING_RATE = 1e-4
# The steps whose losses are compared, and the batches that the timed steps take in turn.
CHECKED_STEPS, BATCHES = 4, 4
TORCH_PYTHON = CACHE / "torch" / "bin" / "python"


class Row(NamedTuple):
    model: str
    title: str
    batch: int

    @property
    def model_file(self) -> Path:
        return CACHE / "training" / f"{self.model}.keras"

    @property
    def folder(self) -> Path:
        return self.model_file.with_name(f"{self.model}-{self.batch}")


ROWS = [
    Row(model, title, batch)
    for model, title, batches in [
        ("mlp", "MLP", (8, 512)),
        ("cnn", "CNN", (4, 128)),
        ("lstm", "LSTM", (4, 64)),
        ("transformer", "Transformer", (2, 32)),
    ]
    for batch in batches
]
