"""Stands in for TensorFlow's tape while a step is traced, so that Latebind takes the gradients."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ....nodes import GRADIENT_MARK

# Nothing flows back through these, though their results may be floats.
_BARRIERS = ("StopGradient", "ZerosLike", "OnesLike")
_COPIES = ("Identity", "ReadVariableOp")

# The ops that each tensor's gradient comes from.
_Users = dict[Any, list[Any]]


def _carries_gradient(tensor: Any) -> bool:
    kind = tensor.dtype
    return bool(kind.is_floating or kind.is_complex or kind in (tf.resource, tf.variant))


def _find_users(loss: Any) -> _Users:
    users: _Users = defaultdict(list)
    ops, seen = [loss.op], {loss.op}
    for op in ops:
        if op.type == "IdentityN" and "_gradient_op_type" in op.node_def.attr:
            raise ValueError(f"'{op.name}' has a custom gradient, which cannot be imported")
        for tensor in filter(_carries_gradient, () if op.type in _BARRIERS else op.inputs):
            users[tensor.ref()].append(op)
            if tensor.op not in seen:
                seen.add(tensor.op)
                ops.append(tensor.op)
    return users


def _gathers_rows(op: Any) -> bool:
    if op.type not in ("GatherV2", "ResourceGather") or op.get_attr("batch_dims"):
        return False
    return op.type == "ResourceGather" or bool(tf.get_static_value(op.inputs[2]) == 0)


def _find_uses(tensor: Any, users: _Users) -> list[Any]:
    """Returns the ops that compute with a variable's value."""
    return [
        use
        for op in users.get(tensor.ref(), ())
        for use in (_find_uses(op.outputs[0], users) if op.type in _COPIES else [op])
    ]


def _to_slices(variable: Any, gathers: Sequence[Any], gradients: Sequence[Any]) -> Any:
    rows = [tf.reshape(x, [-1, *variable.shape[1:]]) for x in gradients]
    indices = [tf.cast(tf.reshape(op.inputs[1], [-1]), tf.int64) for op in gathers]
    shape = tf.constant(variable.shape.as_list(), tf.int64)
    return tf.IndexedSlices(tf.concat(rows, 0), tf.concat(indices, 0), shape)


def mark_gradients(loss: Any, variables: Sequence[Any]) -> list[Any]:
    """Returns what a tape would, since an optimizer treats each kind in its own way.

    That is None for a variable that the loss does not depend on, and IndexedSlices for one that
    only has rows gathered from it.
    """
    users = _find_users(loss)
    handles = {id(outer): inner for outer, inner in loss.graph.captures}
    # The lookups of each variable that has a gradient, unless that is dense.
    lookups: dict[int, list[Any]] = {}
    sources, likes = [], []
    for position, variable in enumerate(variables):
        handle = handles.get(id(variable.handle))
        if handle is None or not (uses := _find_uses(handle, users)):
            continue
        lookups[position] = uses if all(map(_gathers_rows, uses)) else []
        rows = [op.outputs[0] for op in lookups[position]]
        sources += rows or [handle]
        likes += rows or [variable.read_value()]
    if not sources:
        raise ValueError("the loss does not depend on any of the variables to train")

    marked = tf.identity_n([*likes, *sources, loss], "gradients")
    marked[0].op._set_attr(GRADIENT_MARK, tf.compat.v1.AttrValue(i=len(sources)))
    results = iter(marked)
    gradients: list[Any] = [None] * len(variables)
    for position, gathers in lookups.items():
        own = [next(results) for _ in range(len(gathers) or 1)]
        gradients[position] = _to_slices(variables[position], gathers, own) if gathers else own[0]
    return gradients
