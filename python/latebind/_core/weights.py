"""Saves and loads variables by name, as safetensors or npz."""

import contextlib
import difflib
import functools
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .entries import Entries
from .errors import NotFoundError
from .files import PathLike, replacing
from .module import Module
from .naming import Names
from .program import Store
from .session import Session
from .shapes import TensorShape
from .variable import GLOBAL_VARIABLES, Variable


def _is_npz(path: Path) -> bool:
    if path.suffix not in (".safetensors", ".npz"):
        raise ValueError(f"'{path}' must end in .safetensors or .npz")
    return path.suffix == ".npz"


def _write_safetensors(arrays: Mapping[str, Array], path: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    # save_file copies no array, but makes a file that only its owner can read.
    path.touch()
    mode = path.stat().st_mode
    try:
        save_file(dict(arrays), path)
    except SafetensorError as error:
        raise OSError(f"cannot write '{path.name}': {error}") from None
    path.chmod(mode)


def write_arrays(arrays: Mapping[str, Array], path: Path) -> None:
    if not _is_npz(path):
        _write_safetensors(arrays, path)
        return
    # np.savez would take some names for its own options.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)


def read_arrays(path: Path) -> dict[str, Array]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        if not _is_npz(path):
            return load_file(path)
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return dict(archive)
    except (SafetensorError, zipfile.BadZipFile, zlib.error, EOFError, TypeError) as error:
        raise ValueError(f"cannot read the weights in '{path}': {error}") from None


@contextlib.contextmanager
def as_safetensors(weights: PathLike | None) -> Iterator[PathLike]:
    """Yields a path that the compiler can read `weights` from, or "" for none."""
    if weights is None or Path(weights).suffix != ".npz":
        yield weights or ""
        return
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, Path(weights).stem + ".safetensors")
        arrays = read_arrays(Path(weights))
        write_arrays({name: array.copy(order="C") for name, array in arrays.items()}, converted)
        yield converted


class _Slot(NamedTuple):
    dtype: Any
    shape: TensorShape
    get: Callable[[], Array]
    put: Callable[[Array], None]


def _find_slots(model: Any) -> dict[str, _Slot]:
    from .model import Model

    if isinstance(model, Model):
        if frozen := [variable.name for variable in model.variables if not variable.is_mutable]:
            raise ValueError(f"'{frozen[0]}' is frozen into the library; use keep_variables=True")
        return {
            variable.name: _Slot(
                variable.dtype,
                TensorShape(variable.shape),
                functools.partial(model.get_variable, variable.name),
                functools.partial(model.set_variable, variable.name),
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
    _is_npz(Path(path))
    arrays = {name: slot.get() for name, slot in _find_slots(model).items()}
    with replacing(Path(path)) as temporary:
        write_arrays(arrays, temporary)


def load_weights(model: Any, path: PathLike) -> None:
    """Assigns every variable of `model` from a file, or none if one is missing or does not fit."""
    slots, arrays = _find_slots(model), read_arrays(Path(path))
    if arrays and not slots:
        raise ValueError("the model has no variables yet; call it once, or trace it, to build them")
    for name, slot in slots.items():
        if name not in arrays:
            near = difflib.get_close_matches(name, arrays.keys() - slots.keys(), 1)
            hint = f"; the nearest in it is '{near[0]}'" if near else ""
            raise NotFoundError(None, None, f"'{path}' has no value for '{name}'{hint}")
        array = arrays[name]
        if array.dtype != slot.dtype or not slot.shape.is_compatible_with(array.shape):
            raise ValueError(
                f"variable '{name}' is {slot.dtype} of shape {slot.shape}, but in '{path}' it is "
                f"{array.dtype} of shape {array.shape}"
            )
    for name, slot in slots.items():
        slot.put(np.array(arrays[name], order="C"))
