"""Computes what can be known while importing, so that it needs no translation."""

import functools
import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from . import protos
from .nodes import MAX_MADE_ELEMENTS, Node
from .values import MAX_INLINE_ELEMENTS, Known, Value


@functools.cache
def _parameters(op: str) -> list[str]:
    return list(inspect.signature(getattr(tf.raw_ops, op)).parameters)


def _run(node: Node, arrays: list[Any]) -> list[Any]:
    definition, parameters = protos.op_def(node.op), _parameters(node.op)
    keywords = {name: node[name] for name in parameters if name in node.attributes}
    for argument, parameter in zip(definition.input_arg, parameters, strict=False):
        if argument.number_attr or argument.type_list_attr:
            count = node[argument.number_attr or argument.type_list_attr]
            count = count if isinstance(count, int) else len(count)
            keywords[parameter], arrays = arrays[:count], arrays[count:]
        else:
            keywords[parameter], *arrays = arrays
    return list(tf.nest.flatten(getattr(tf.raw_ops, node.op)(**keywords)))


def _least_size(node: Node, operands: Sequence[Known]) -> int:
    """Asks TensorFlow's shape rules how many elements the results have, without making them."""
    with tf.Graph().as_default():
        tensors = [
            tf.constant(x.array)
            if x.array.size <= MAX_INLINE_ELEMENTS
            else tf.compat.v1.placeholder(x.array.dtype, x.array.shape)
            for x in operands
        ]
        shapes = [x.shape for x in _run(node, tensors)]
    return sum(math.prod(1 if n is None else n for n in x) for x in shapes if x.rank is not None)


def fold(node: Node, operands: Sequence[Value], is_last_resort: bool) -> list[Known] | None:
    """Has TensorFlow run a node whose operands are all known, whatever its op.

    `is_last_resort` says that the op has no translation. Strings are left alone, since an op might
    take one for the name of a file.
    """
    if not operands or not all(isinstance(x, Known) and x.array.dtype != object for x in operands):
        return None
    if node.has_effect or not hasattr(tf.raw_ops, node.op) or protos.op_def(node.op).is_stateful:
        return None
    if any(dtype in (tf.variant, tf.resource, tf.string) for dtype in node.dtypes):
        return None
    # Weights stay under their names, and the compiler folds them.
    if not is_last_resort and any(x.is_weight and x.array.dtype.kind == "f" for x in operands):
        return None
    limit = MAX_MADE_ELEMENTS if is_last_resort else MAX_INLINE_ELEMENTS
    limit = max(limit, 2 * sum(x.array.size for x in operands))
    try:
        if _least_size(node, operands) > limit:
            return None
        results = [np.asarray(x) for x in _run(node, [tf.constant(x.array) for x in operands])]
    except (tf.errors.OpError, TypeError, ValueError):
        return None
    if sum(array.size for array in results) > limit:
        return None
    return [Known(x, f"{node.name}_{i}" if i else node.name) for i, x in enumerate(results)]
