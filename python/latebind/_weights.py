"""Saves and loads a model's variables by name."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._core.arrays import Array, widen_halves
from ._core.entries import Entries
from ._core.errors import NotFoundError
from ._core.files import PathLike, replacing
from ._core.module import Module
from ._core.naming import Names
from ._core.program import Store
from ._core.session import Session
from ._core.shapes import TensorShape
from ._core.variable import GLOBAL_VARIABLES, Variable
from ._core.weights import explain_missing, is_npz, write_arrays
from ._import.weights import is_keras, read_keras, read_named


class _Slot(NamedTuple):
    dtype: Any
    shape: TensorShape
    get: Callable[[], Array]
    put: Callable[[Array], None]
    is_state: bool = False


def _find_slots(model: Any) -> dict[str, _Slot]:
    from ._core.model import Model

    if isinstance(model, Model):
        if frozen := [variable.name for variable in model.variables if not variable.is_mutable]:
            raise ValueError(f"'{frozen[0]}' is frozen into the library; use keep_variables=True")
        return {
            variable.name: _Slot(
                variable.dtype,
                TensorShape(variable.shape),
                functools.partial(model.get_variable, variable.name),
                functools.partial(model.set_variable, variable.name),
                variable.is_state,
            )
            for variable in model.variables
        }

    store = Store()
    if isinstance(model, Session):
        store, names = model.values, Names([], model.graph.get_collection(GLOBAL_VARIABLES))
    elif isinstance(model, Module):
        names = Names([model])
    elif isinstance(model, list | tuple) and all(isinstance(x, Variable) for x in model):
        names = Names([], model)
    else:
        names = Entries(model).names
    if not isinstance(model, Session) and any(variable.graph for variable in names.variables):
        raise TypeError("the variables of a Graph have their values in a session; pass that")
    return {
        name: _Slot(
            variable.dtype.numpy,
            variable.shape,
            functools.partial(store.get, variable),
            functools.partial(store.put, variable),
        )
        for variable, name in names.variables.items()
        if not variable.is_internal
    }


def save_weights(model: Any, path: PathLike) -> None:
    """Writes the variables of a Module, a function, a Session or a loaded model."""
    path = Path(path)
    if path.suffix != ".safetensors" and not is_npz(path):
        raise ValueError(f"'{path}' must end in .safetensors or .npz")
    arrays = {name: slot.get() for name, slot in _find_slots(model).items()}
    with replacing(path) as temporary:
        write_arrays(arrays, temporary)


def fit_array(array: Array, dtype: Any, shape: TensorShape, name: str, path: Path) -> Array:
    """Returns a copy of an array from the file `path`, as the variable `name` can take it."""
    value = array if array.dtype == dtype else widen_halves(array)
    if value.dtype != dtype or not shape.is_compatible_with(array.shape):
        raise ValueError(
            f"variable '{name}' is {dtype} of shape {shape}, but in '{path}' it is "
            f"{array.dtype} of shape {array.shape}"
        )
    return np.array(value, order="C")


def load_weights(model: Any, path: PathLike) -> None:
    """Assigns every variable of `model` from a file, or none if one is missing or does not fit."""
    path, slots = Path(path), _find_slots(model)
    arrays: Mapping[str, Array]
    if is_keras(path):
        arrays = read_keras(path, {name: slot.shape.as_list() for name, slot in slots.items()})
        # Keras does not save the state of a recurrent layer, and leaves it alone when it loads.
        slots = {name: x for name, x in slots.items() if name in arrays or not x.is_state}
    else:
        arrays = read_named(path)
    if not slots and (arrays or is_keras(path)):
        raise ValueError("the model has no variables yet; call it once, or trace it, to build them")
    if missing := [name for name in slots if name not in arrays]:
        raise NotFoundError(None, None, explain_missing(path, missing, arrays.keys() - slots))
    values = {
        name: fit_array(arrays[name], x.dtype, x.shape, name, path) for name, x in slots.items()
    }
    for name, slot in slots.items():
        slot.put(values[name])
