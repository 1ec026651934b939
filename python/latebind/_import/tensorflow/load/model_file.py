"""Chooses the loader for a kind of file, and for the weights that go with it."""

import functools
from pathlib import Path

from ...._core.checkpoints import find_saved
from ...._core.weights import read_arrays
from ...options import Options
from ..detect import Format, ModelFile, find_checkpoint, has_keras_weights
from ..model import LoadedModel
from . import checkpoint
from .graph import load_graph
from .saved_model import load_saved_model


def _load_format(file: ModelFile, options: Options, weights: Path | None) -> LoadedModel:
    if file.format is Format.SAVED_MODEL:
        return load_saved_model(
            file.path, options.signatures, weights, needs_signature=not options.outputs
        )
    if file.format is Format.GRAPH:
        return load_graph(file.path, weights or file.checkpoint)

    from .keras.file import load_keras

    return load_keras(file, weights, options)


def load(file: ModelFile, options: Options) -> LoadedModel:
    weights = options.weights
    if weights is None:
        return _load_format(file, options, None)
    prefix = None if find_saved(weights) else find_checkpoint(weights)
    # A format's own kind of weights goes through its own loader, and any other by name.
    if prefix and file.format is not Format.KERAS:
        return _load_format(file, options, prefix)
    if not prefix and has_keras_weights(weights):
        if file.format is not Format.KERAS:
            raise ValueError(f"'{weights}' has Keras's weights, which need a Keras model")
        return _load_format(file, options, weights)
    model = _load_format(file, options, None)
    arrays = checkpoint.read_checkpoint(prefix) if prefix else read_arrays(weights)
    model.read_variables = functools.partial(checkpoint.pick, arrays, file=weights)
    model.loader, model.has_own_values = None, False
    return model
