"""Finds and reads checkpoints: Latebind's own, and through TensorFlow those that it wrote."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.arrays import Array
from .._core.checkpoints import RECORD, CheckpointState, find_at_prefix, read_record
from .._core.errors import NotFoundError
from .._core.files import PathLike
from .._core.scopes import shared_variables
from .._core.session import get_default_graph
from .._core.variable import Variable
from .._core.weights import explain_missing
from .._import.tensorflow.detect import find_checkpoint
from .._import.weights import read_named
from .._weights import fit_array


def _locate(prefix: PathLike) -> Path | None:
    """Returns what `read_named` takes. Any file of named weights will do, but no folder."""
    path = Path(prefix)
    if path.suffix in (".safetensors", ".npz") and path.is_file():
        return path
    is_folder = path.is_dir() and not os.path.isfile(f"{os.fspath(prefix)}.index")
    return find_at_prefix(prefix) or (None if is_folder else find_checkpoint(path))


def checkpoint_exists(checkpoint_prefix: PathLike) -> bool:
    return _locate(checkpoint_prefix) is not None


def get_checkpoint_state(
    checkpoint_dir: PathLike, latest_filename: str | None = None
) -> CheckpointState | None:
    state = read_record(Path(checkpoint_dir, latest_filename or RECORD))
    return state and CheckpointState(
        os.path.join(checkpoint_dir, state.model_checkpoint_path),
        [os.path.join(checkpoint_dir, path) for path in state.all_model_checkpoint_paths],
    )


def latest_checkpoint(checkpoint_dir: PathLike, latest_filename: str | None = None) -> str | None:
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    is_there = state and checkpoint_exists(state.model_checkpoint_path)
    return state.model_checkpoint_path if state and is_there else None


class CheckpointReader:
    def __init__(self, filepattern: PathLike) -> None:
        if (path := _locate(filepattern)) is None:
            raise NotFoundError(None, None, f"there is no checkpoint '{filepattern}'")
        self._path, self._arrays = path, read_named(path)

    def has_tensor(self, tensor_str: str) -> bool:
        return tensor_str in self._arrays

    def get_tensor(self, tensor_str: str) -> Any:
        self._require([tensor_str])
        return np.array(self._arrays[tensor_str])[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(array.shape) for name, array in self._arrays.items()}

    def get_variable_to_dtype_map(self) -> dict[str, dtypes.DType]:
        return {name: dtypes.as_dtype(array.dtype) for name, array in self._arrays.items()}

    def _require(self, names: Iterable[str]) -> None:
        wanted = dict.fromkeys(names)
        if missing := [name for name in wanted if name not in self._arrays]:
            unused = self._arrays.keys() - wanted.keys()
            raise NotFoundError(None, None, explain_missing(self._path, missing, unused))

    def read_for(
        self, pairs: Iterable[tuple[str, Variable]], reshape: bool = False
    ) -> dict[Variable, Array]:
        """Returns a value for each variable, from the tensor of the name that is paired with it."""
        names = {variable: name for name, variable in pairs}
        self._require(names.values())
        values = {}
        for variable, name in names.items():
            array = self._arrays[name]
            if reshape and array.size == variable.shape.num_elements():
                array = array.reshape(variable.shape.as_list())
            values[variable] = fit_array(
                array, variable.dtype.numpy, variable.shape, variable.full_name, self._path
            )
        return values


def load_checkpoint(ckpt_dir_or_file: PathLike) -> CheckpointReader:
    if not os.path.isdir(ckpt_dir_or_file):
        return CheckpointReader(ckpt_dir_or_file)
    if (latest := latest_checkpoint(ckpt_dir_or_file)) is None:
        raise ValueError(f"the folder '{ckpt_dir_or_file}' records no checkpoint that is there")
    return CheckpointReader(latest)


def list_variables(ckpt_dir_or_file: PathLike) -> list[tuple[str, list[int]]]:
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: PathLike, name: str) -> Any:
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def _pair_names(saved: str, target: Any) -> list[tuple[str, Variable]]:
    """`target` is a variable, the name of one, or a scope of them."""
    if isinstance(target, list | tuple) and len(target) == 1:
        target = target[0]
    if isinstance(target, Variable):
        return [(saved, target)]
    if not isinstance(target, str):
        raise TypeError(f"'{saved}' must map to a variable, its name or a scope, not {target!r}")
    variables = shared_variables(get_default_graph())
    if target in variables:
        return [(saved, variables[target])]
    if not (saved.endswith("/") and target.endswith("/")):
        raise ValueError(
            f"get_variable has made no variable '{target}' for '{saved}'. To map a scope, end both "
            "names with '/'"
        )
    saved_scope, scope = saved.removeprefix("/"), target.removeprefix("/")
    return [
        (saved_scope + name.removeprefix(scope), variable)
        for name, variable in variables.items()
        if name.startswith(scope)
    ]


def init_from_checkpoint(ckpt_dir_or_file: PathLike, assignment_map: Any) -> None:
    """Reads the values now, and makes them what the variables' initializers give."""
    items = assignment_map.items() if isinstance(assignment_map, Mapping) else assignment_map
    pairs = [pair for item in sorted(items, key=lambda x: x[0]) for pair in _pair_names(*item)]
    reader = load_checkpoint(ckpt_dir_or_file)
    try:
        values = reader.read_for(pairs)
    except NotFoundError as error:
        raise ValueError(error.message) from None
    for variable, value in values.items():
        variable.restart_from(value)
