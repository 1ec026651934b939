"""A node of a GraphDef, about which TensorFlow's op definitions and kernels can say more."""

import functools
import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager.context import eager_mode

from ...._core.arrays import Array
from ...nodes import MAX_MADE_ELEMENTS, VARIABLE_OPS, Node, Unsupported
from ...values import MAX_INLINE_ELEMENTS
from .. import protos
from ..steady import cast_saturates, saturate

# TensorFlow calls these stateful, but one whose result is unused does nothing.
_ONLY_READ = (*VARIABLE_OPS, "ReadVariableOp", "ResourceGather", "RandomUniform")


def _decode(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "list":
        fields = value.list.ListFields()
        return [_decode_item(fields[0][0].name, x) for x in fields[0][1]] if fields else []
    return _decode_item(kind, getattr(value, kind)) if kind else []


def _read_tensor(tensor: Any) -> Array:
    """TensorFlow leaves out the repeats of the last element, so a few bytes may mean gigabytes."""
    shape = protos.read_shape(tensor.tensor_shape) or []
    if None in shape:
        raise Unsupported("a constant's shape is not static")
    if (count := math.prod(size or 0 for size in shape)) <= MAX_MADE_ELEMENTS + tensor.ByteSize():
        return np.asarray(tf.make_ndarray(tensor))
    raise Unsupported(
        f"it has {count:,} elements, but leaves out more than the limit of {MAX_MADE_ELEMENTS:,}"
    )


def _decode_item(kind: str, item: Any) -> Any:
    decoders = {
        "s": lambda text: text.decode(errors="replace"),
        "type": protos.read_dtype,
        "shape": protos.read_shape,
        "tensor": _read_tensor,
    }
    return decoders[kind](item) if kind in decoders else item


@functools.cache
def _parameters(op: str) -> list[str]:
    return list(inspect.signature(getattr(tf.raw_ops, op)).parameters)


def _run(node: Node, arrays: list[Any]) -> list[Any]:
    if node.op == "Cast" and cast_saturates(node["SrcT"], node["DstT"]):
        return [saturate(arrays[0], node["DstT"])]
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


def _least_size(node: Node, operands: Sequence[Array]) -> int:
    """Asks TensorFlow's shape rules how many elements the results have, without making them."""
    with tf.Graph().as_default():
        tensors = [
            tf.constant(x)
            if x.size <= MAX_INLINE_ELEMENTS
            else tf.compat.v1.placeholder(x.dtype, x.shape)
            for x in operands
        ]
        shapes = [x.shape for x in _run(node, tensors)]
    return sum(math.prod(1 if n is None else n for n in x) for x in shapes if x.rank is not None)


class GraphDefNode(Node):
    """Its attributes are AttrValues, which are decoded only if they are read."""

    def acts(self) -> bool:
        is_unknown = protos.op_def(self.op) is None
        return is_unknown or (protos.is_impure(self.op) and self.op not in _ONLY_READ)

    def decode(self, attribute: Any) -> Any:
        return _decode(attribute)

    def matters(self, attribute: str) -> bool:
        definition = protos.op_def(self.op)
        counts = {x.number_attr for x in (*definition.input_arg, *definition.output_arg)}
        if attribute.startswith("_") or attribute in counts:
            return False
        declared = next((x for x in definition.attr if x.name == attribute), None)
        if declared is None:
            return True
        return "type" not in declared.type and declared.default_value != self.attributes[attribute]

    def evaluate(self, operands: Sequence[Array], limit: int) -> list[Array] | None:
        if not hasattr(tf.raw_ops, self.op) or protos.op_def(self.op).is_stateful:
            return None
        try:
            if _least_size(self, operands) > limit:
                return None
            # The caller may be building a graph of its own.
            with eager_mode():
                results = [np.asarray(x.numpy()) for x in _run(self, [*map(tf.constant, operands)])]
        except (tf.errors.OpError, TypeError, ValueError):
            return None
        return results if sum(array.size for array in results) <= limit else None
