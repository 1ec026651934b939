"""Checkpoints, which hold the values of variables."""

import contextlib
import glob
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import trackable_object_graph_pb2

from ...._core.arrays import Array, widen_halves
from ...._core.weights import explain_missing
from .. import protos
from ..detect import read_start
from ..model import cause

_OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE"


def _check_files(prefix: Path) -> None:
    index = Path(f"{prefix}.index")
    data = [Path(name) for name in glob.glob(f"{glob.escape(str(prefix))}.data-*-of-*")]
    if prefix.is_file() and not index.exists():
        read_start(prefix)
        return
    if not data:
        raise ValueError(f"the checkpoint's data is missing: there is no '{prefix}.data-*' file")
    if not index.is_file():
        raise ValueError(f"the checkpoint's index is missing: there is no '{index}'")
    for file in (index, *data):
        if file is index or file.stat().st_size:
            read_start(file)


@contextlib.contextmanager
def reading(prefix: Path) -> Iterator[None]:
    """Words the errors of TensorFlow's readers."""
    _check_files(prefix)
    try:
        yield
    except (tf.errors.OpError, RuntimeError, IndexError, ValueError) as error:
        damage = tf.errors.DataLossError | tf.errors.OutOfRangeError | IndexError
        problem = "is truncated or damaged" if isinstance(error, damage) else "cannot be read"
        raise ValueError(f"the checkpoint '{prefix}' {problem}: {cause(error)}") from None


def list_keys(prefix: Path) -> set[str]:
    with reading(prefix):
        return set(tf.train.load_checkpoint(str(prefix.absolute())).get_variable_to_dtype_map())


def read_checkpoint(prefix: Path) -> dict[str, Array]:
    """Returns the numeric tensors by name.

    TensorFlow 2 saves a variable by its path from the root object. Here it has that path, and its
    own name too unless another variable has the same.
    """
    with reading(prefix):
        reader = tf.train.load_checkpoint(str(prefix.absolute()))
        dtypes = reader.get_variable_to_dtype_map()
        arrays = {
            key.removesuffix(VALUE_SUFFIX): np.asarray(reader.get_tensor(key))
            for key, dtype in dtypes.items()
            if dtype.is_floating or dtype.is_integer or dtype.is_bool
        }
        objects = trackable_object_graph_pb2.TrackableObjectGraph.FromString(
            reader.get_tensor(_OBJECT_GRAPH) if _OBJECT_GRAPH in dtypes else b""
        )
    saved = [attribute for node in objects.nodes for attribute in node.attributes]
    counts = Counter(attribute.full_name for attribute in saved)
    for attribute in saved:
        path = attribute.checkpoint_key.removesuffix(VALUE_SUFFIX)
        if attribute.full_name and counts[attribute.full_name] == 1 and path in arrays:
            arrays.setdefault(attribute.full_name, arrays[path])
    return arrays


def pick(
    arrays: Mapping[str, Array], variables: Sequence[Any], file: Path, keys: Mapping[str, str] = {}
) -> dict[str, Array]:
    """Returns the values of variables by the names of their nodes.

    Each is in `arrays` under its own name, unless `keys` has another for its node.
    """
    values, names = {}, [protos.variable_name(node) for node in variables]
    for node, name in zip(variables, names, strict=True):
        key = keys.get(node.name, name)
        if key not in arrays and key != name:
            raise ValueError(
                f"'{file}' has no value for the variable '{name}', which the graph's saver calls "
                f"'{key}'"
            )
        if key not in arrays:
            missing = [name for name in names if name not in arrays]
            raise ValueError(explain_missing(file, missing, arrays.keys() - names))
        dtype = tf.as_dtype(node.attr["dtype"].type)
        shape, value = tf.TensorShape(node.attr["shape"].shape), arrays[key]
        value = widen_halves(value) if dtype == tf.float32 else value
        # Old graphs write an unknown shape as a scalar's.
        shape = tf.TensorShape(None) if node.op == "Variable" and not shape.rank else shape
        if tf.as_dtype(value.dtype) != dtype or not shape.is_compatible_with(value.shape):
            raise ValueError(
                f"the variable '{name}' is {dtype.name} of shape {shape}, but in '{file}' it is "
                f"{value.dtype} of shape {value.shape}"
            )
        values[node.name] = value
    return values
