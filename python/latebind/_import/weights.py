"""Weights in any format, for a model that knows its variables only by name and shape."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._core.arrays import Array
from .._core.checkpoints import find_saved
from .._core.description import read_description
from .._core.export import Exportable
from .._core.files import PathLike
from .._core.weights import Weights, is_npz, read_arrays
from .tensorflow.detect import find_checkpoint, has_keras_weights
from .tensorflow.environment import quiet_tensorflow, require

_Shapes = Mapping[str, Sequence[Any] | None]


def is_keras(path: Path) -> bool:
    return not is_npz(path) and path.suffix != ".safetensors" and has_keras_weights(path)


def read_keras(path: Path, shapes: _Shapes) -> dict[str, Array]:
    wanted = {}
    for name, shape in shapes.items():
        if shape is None or not all(isinstance(size, int) for size in shape):
            raise ValueError(
                f"the shape of '{name}' is not known, and the weights in '{path}' are found by "
                "their shapes; give the inputs' sizes, as with --input"
            )
        wanted[name] = shape
    require("h5py")
    from .tensorflow.load.keras.weights import read_keras_weights

    return read_keras_weights(path, wanted)


def read_named(path: Path) -> Mapping[str, Array]:
    """Reads any format that has the variables' names, which is all but Keras's."""
    if file := find_saved(path):
        return read_arrays(file)
    if prefix := find_checkpoint(path):
        with quiet_tensorflow():
            from .tensorflow.load.checkpoint import read_checkpoint

            return read_checkpoint(prefix)
    return read_arrays(path)


def _open_keras_weights(
    path: Path, model: PathLike | Exportable, inputs: list[str]
) -> dict[str, Array]:
    from .._compiler import find_own_weights, inspect

    first_values: Mapping[str, Array]
    if isinstance(model, Exportable):
        first_values = model.arrays
        description, _ = inspect(model.build(), inputs, model.weights)
    else:
        own = find_own_weights(model)
        description, _ = inspect(model, inputs, Weights(own) if own.is_file() else None)
        first_values = read_arrays(own) if own.is_file() else {}
    variables = read_description(description)[1]
    arrays = read_keras(path, {x.name: x.shape for x in variables})
    # Keras does not save the state of a recurrent layer, so that starts as the model has it.
    state = {x.name for x in variables if x.is_state} - arrays.keys()
    return arrays | {name: first_values[name] for name in state & first_values.keys()}


def open_weights(
    given: PathLike | None, model: PathLike | Exportable, inputs: list[str]
) -> Weights:
    """Reads, for `model`, the formats that the compiler cannot."""
    if not given:
        return model.weights if isinstance(model, Exportable) else Weights()
    path = Path(given)
    if file := find_saved(path):
        return Weights(file)
    if is_keras(path):
        return Weights.of(given, _open_keras_weights(path, model, inputs))
    if is_npz(path) or find_checkpoint(path):
        return Weights.of(given, read_named(path))
    return Weights(given)
