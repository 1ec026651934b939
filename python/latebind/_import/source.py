"""Turns a model's file, of any format, into what the compiler takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._core.export import Exportable
from .._core.files import PathLike
from .._core.weights import Weights
from .check.checked import Original
from .format import Importer
from .litert.importer import LiteRtImporter, is_litert
from .onnx.model import OnnxModel, is_onnx
from .options import Flags
from .stages import import_model
from .tensorflow.borrowed import Borrowed
from .tensorflow.detect import detect
from .tensorflow.importer import TensorFlowImporter
from .weights import open_weights, read_named

if TYPE_CHECKING:
    from .._compiler import Model

IMPORTED_FORMATS = "an ONNX, LiteRT or Keras file, a SavedModel, a checkpoint or a frozen graph"


@dataclass
class Source:
    model: PathLike | Exportable | OnnxModel
    inputs: list[str]
    weights: Weights
    # What the check compares an imported model with.
    original: Original | None = None
    other_signatures: Sequence[str] = ()

    @property
    def has_step(self) -> bool:
        """Whether the importer has made the entry of --train. If not, the compiler does."""
        return bool(self.original and self.original.open_trainer)

    def build(self) -> PathLike | Model:
        """Returns the model for one use, which leaves all that it allocates there."""
        return self.model.build() if isinstance(self.model, Exportable | OnnxModel) else self.model


def find_importer(model: PathLike | Borrowed) -> Importer[Any, Any] | None:
    """Asks each format for the model. Returns None for one that the compiler reads itself."""
    if file := detect(model if isinstance(model, Borrowed) else Path(model)):
        return TensorFlowImporter(file)
    if not isinstance(model, Borrowed) and is_litert(Path(model)):
        return LiteRtImporter(Path(model))
    return None


def _open_onnx(path: Path, flags: Flags) -> Source:
    model = OnnxModel(path, flags)
    arrays = dict(read_named(Path(flags.weights))) if flags.weights else {}
    weights = Weights.of(flags.weights, arrays) if flags.weights else Weights()
    return Source(model, [], weights, model.get_original(arrays))


def open_source(model: PathLike | Borrowed | Exportable, flags: Flags) -> Source:
    if not isinstance(model, Exportable | Borrowed) and is_onnx(model):
        return _open_onnx(Path(model), flags)
    if not isinstance(model, Exportable) and (importer := find_importer(model)):
        imported = import_model(importer, flags)
        exportable = imported.exportable
        return Source(
            exportable, [], exportable.weights, imported.original, imported.other_signatures
        )
    assert not isinstance(model, Borrowed)
    flags.refuse(["output", "set"], f"is only for {IMPORTED_FORMATS}")
    flags.refuse_onnx_flags()
    flags.refuse_saved_model_flags()
    flags.refuse_keras_flags()
    return Source(model, flags.input, open_weights(flags.weights, model, flags.input))
