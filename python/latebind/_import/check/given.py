"""The inputs that the user gives the check."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..._core.arrays import Array, kind_of
from ..._core.description import EntryInfo, TensorInfo
from ..._core.weights import read_arrays
from .reference import Call


class GivenInputs:
    """Arrays named as the inputs are, or as `ENTRY.INPUT`. A lone one is for any lone input."""

    def __init__(self, path: Path, flag: str = "--verify-with") -> None:
        if path.suffix != ".npz":
            raise ValueError(f"{flag} takes an .npz file, not '{path}'")
        self.path = path
        self._arrays = {name.removesuffix(":0"): x for name, x in read_arrays(path).items()}

    def calls(self, entries: Sequence[EntryInfo]) -> list[Call]:
        return [
            Call(entry.name, {info.name: self._find(entry, info) for info in entry.inputs})
            for entry in entries
        ]

    def _find(self, entry: EntryInfo, info: TensorInfo) -> Array:
        names = [f"{entry.name}.{info.name}", info.name]
        names += list(self._arrays) if len(self._arrays) == len(entry.inputs) == 1 else []
        array = next((self._arrays[name] for name in names if name in self._arrays), None)
        if array is None:
            raise ValueError(
                f"'{self.path}' has no array for the input '{info.name}'; it has {[*self._arrays]}"
            )
        dims = info.shape or []
        has_shape = len(dims) == array.ndim and all(
            isinstance(dim, str) or dim == size for dim, size in zip(dims, array.shape, strict=True)
        )
        if has_shape and kind_of(array) in "biuf":
            with np.errstate(all="ignore"):
                converted = array.astype(info.dtype)
            # Only a float may be rounded.
            if kind_of(converted) == "f" or (converted == array).all():
                return converted
        raise ValueError(
            f"the input '{info.name}' is {info.type}, but in '{self.path}' it is {array.dtype} of "
            f"shape {array.shape}"
        )
