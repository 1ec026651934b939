"""The schema that comes with LiteRT, and how a file is unpacked with it."""

import functools
import struct
from pathlib import Path
from typing import Any, Self

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ..._core.arrays import Array

__all__ = ["Damaged", "FileBytes", "get_bytes", "get_op", "listed", "name_of", "schema", "unpack"]


class Damaged(Exception):
    """The file contradicts itself."""


class FileBytes(bytearray):
    """The schema's code takes a string by slicing, which would not notice the end of the file."""

    @classmethod
    def read(cls, path: Path) -> Self:
        data = cls(path.stat().st_size)
        with path.open("rb") as file:
            file.readinto(data)
        return data

    def __getitem__(self, key: Any) -> Any:
        # A NUL follows each string.
        if isinstance(key, slice) and (key.stop or 0) >= len(self):
            raise IndexError
        return super().__getitem__(key)


def unpack(data: bytes | bytearray) -> Any:
    """Returns a ModelT, whose arrays are views of `data`."""
    try:
        return schema.ModelT.InitFromPackedBuf(data)
    except (struct.error, IndexError, TypeError, ValueError):
        raise Damaged("a part of it lies outside the file") from None


def listed(vector: Any) -> list[Any]:
    """A vector may be an array, a list, or absent."""
    return vector.tolist() if isinstance(vector, np.ndarray) else list(vector or ())


@functools.cache
def name_of(enum: type, value: int) -> str:
    names = (name for name, x in vars(enum).items() if x == value and name.isupper())
    return next(names, f"{enum.__name__} {value}")


def get_op(code: Any) -> str:
    """Older files have the number of a builtin in a field of one byte."""
    return name_of(schema.BuiltinOperator, max(code.builtinCode, code.deprecatedBuiltinCode))


def get_bytes(buffer: Any, data: bytes | bytearray) -> Array:
    """Returns a view. A file that may pass 2 GB has its buffers after the flatbuffer."""
    if buffer.offset <= 1:
        return np.zeros(0, np.uint8) if buffer.data is None else np.asarray(buffer.data, np.uint8)
    if buffer.offset + buffer.size > len(data):
        raise Damaged("its weights go on past the end of the file")
    return np.frombuffer(data, np.uint8, buffer.size, buffer.offset)
