"""Keeps a command from writing over a file that belongs to what it was given."""

import os
from collections.abc import Iterable
from pathlib import Path

from .._core.files import PathLike
from .litert.importer import is_litert
from .onnx.model import is_onnx
from .tensorflow.detect import detect, list_files


def _model_paths(model: Path) -> list[Path]:
    """A model's own weights count even where other weights replace them."""
    from .._compiler import find_own_weights, list_external_files

    if is_onnx(model):
        return [model, *list_external_files(model)]
    if file := detect(model):
        return [file.path, *filter(None, [file.checkpoint])]
    if is_litert(model):
        return [model]
    own_weights = find_own_weights(model)
    return [model, own_weights] if own_weights.name else [model]


def refuse_overwriting(
    outputs: Iterable[PathLike], model: PathLike | None, *others: PathLike | None
) -> None:
    """Raises if an output is a file of `model`, or of `others`, such as a shard of weights."""
    from .._runtime import is_part_of_weights

    existing = [output for output in outputs if os.path.isfile(output)]
    if not existing:
        return
    paths = [*(_model_paths(Path(model)) if model else ()), *map(Path, filter(None, others))]
    files = [file for path in paths for file in list_files(path)]
    for output in existing:
        if any(is_part_of_weights(output, file) for file in files):
            raise ValueError(f"the output '{output}' is also an input")
