"""An ONNX file, with the flags that cut it."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..._core.files import PathLike
from ..check.checked import Original
from ..check.process import RemoteReference
from ..check.reference import Arrays
from ..check.samples import Hints
from ..options import Flags
from .reference import OnnxReference

if TYPE_CHECKING:
    from ..._compiler import Model


def is_onnx(model: PathLike) -> bool:
    return Path(model).suffix.lower() == ".onnx"


@dataclass
class OnnxModel:
    path: Path
    flags: Flags

    def __post_init__(self) -> None:
        self.flags.refuse_saved_model_flags()
        self.flags.refuse_keras_flags()

    def build(self) -> Model:
        from ..._compiler import import_onnx

        flags = self.flags
        return import_onnx(
            self.path, flags.input, flags.output, flags.set, flags.state, flags.cache_length
        )

    def build_for(self, path: Path) -> tuple[Model, Arrays]:
        from ..._compiler import move_weights

        self.flags.refuse(["weights"], "does not apply here; give it when you compile the .mlir")
        model = self.build()
        stored = move_weights(model, path.with_suffix(".safetensors").name)
        arrays = {
            name: np.frombuffer(data, dtype).reshape(shape)
            for name, (dtype, shape, data) in stored.items()
        }
        return model, arrays

    def get_original(self, weights: Arrays) -> Original:
        """`weights` replace the initializers of the same names."""
        arguments = self.path, self.flags, weights
        return Original(
            "ONNX Runtime",
            lambda: contextlib.closing(RemoteReference({}, OnnxReference, *arguments)),
            defaultdict(Hints),
        )
