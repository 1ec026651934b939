"""Files of arrays by name: safetensors and npz."""

import errno
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import dtypes
from .arrays import Array
from .dtype_table import ROWS
from .files import PathLike

if TYPE_CHECKING:
    from .._runtime import StoredTensor

_DTYPES = {row.safetensors: row.name for row in ROWS}
_STORED_DTYPES = {row.name: row.safetensors for row in ROWS}
_NPZ_ERRORS = (ValueError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def _write_safetensors(arrays: Mapping[str, Array], path: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    if "__metadata__" in arrays:
        raise ValueError("a safetensors file cannot hold a variable called '__metadata__'")
    # save_file copies no array, but makes a file that only its owner can read.
    path.touch()
    mode = path.stat().st_mode
    try:
        save_file(dict(arrays), path)
    except SafetensorError as error:
        raise OSError(errno.EIO, str(error)) from None
    path.chmod(mode)


def write_arrays(arrays: Mapping[str, Array], path: Path) -> None:
    if not is_npz(path):
        _write_safetensors(arrays, path)
        return
    # np.savez would take some names for its own options.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)


class _LazyArrays(Mapping[str, Array]):
    """Reads an array only when it is asked for, so that the others may be of any kind."""

    def __init__(self, path: Path, names: Iterable[str], read: Callable[[str], Array]) -> None:
        self._path, self._names, self._read = path, dict.fromkeys(names), read

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            raise KeyError(name)
        try:
            return self._read(name)
        except _NPZ_ERRORS as error:
            raise ValueError(f"cannot read '{name}' in '{self._path}': {error}") from None


def _read_stored(tensor: "StoredTensor") -> Array:
    # An imported model may have complex variables, in the parts that are not compiled.
    dtype = "complex64" if tensor.dtype == "C64" else _DTYPES.get(tensor.dtype)
    if dtype is None:
        raise ValueError(f"no variable takes its type, {tensor.dtype}")
    return np.frombuffer(tensor.read(), dtype).reshape(tensor.shape)


def _in_native_order(array: Array) -> Array:
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def _read_saved(array: Array) -> Array:
    """NumPy has no code for bfloat16, and saves its elements as pairs of plain bytes."""
    return array.view(dtypes.bfloat16.numpy) if array.dtype == "V2" else _in_native_order(array)


def read_arrays(path: Path) -> Mapping[str, Array]:
    """Opens an .npz file, or safetensors as the compiler does."""
    if not path.exists():
        raise FileNotFoundError(f"there is no file '{path}'")
    if not is_npz(path):
        from .._runtime import read_weights

        tensors = read_weights(path)
        return _LazyArrays(path, tensors, lambda name: _read_stored(tensors[name]))
    try:
        archive = np.lib.npyio.NpzFile(path)  # type: ignore[arg-type]
    except _NPZ_ERRORS as error:
        raise ValueError(f"cannot read the weights file '{path}': {error}") from None
    return _LazyArrays(path, archive, lambda name: _read_saved(np.asarray(archive[name])))


def explain_missing(path: PathLike, missing: list[str], unused: Iterable[str]) -> str:
    """Says that a file lacks variables, and which of its `unused` tensors may be meant for them."""
    from .._runtime import explain_missing_weights

    return "\n  ".join(explain_missing_weights(os.fsencode(f"'{path}'"), missing, sorted(unused)))


class Weights(NamedTuple):
    """As the compiler takes them."""

    # The user's own, or "" for those that the model names.
    path: PathLike = ""
    # Each tensor's type, shape and bytes, if the compiler cannot read the file itself.
    contents: dict[str, tuple[str, tuple[int, ...], Array]] | None = None

    @classmethod
    def of(cls, path: PathLike, arrays: Mapping[str, Array]) -> "Weights":
        return cls(path, {name: _as_stored(arrays, name) for name in arrays})


def _as_stored(arrays: Mapping[str, Array], name: str) -> tuple[str, tuple[int, ...], Array]:
    """What cannot be read is an error only if a variable turns out to need it."""
    nothing = np.empty(0, np.uint8)
    try:
        array = arrays[name]
    except ValueError:
        return "a pickled or damaged array", (), nothing
    if array.dtype.name not in _STORED_DTYPES:
        return array.dtype.name, (), nothing
    data = _in_native_order(array).reshape(-1).view(np.uint8)
    return _STORED_DTYPES[array.dtype.name], array.shape, data
