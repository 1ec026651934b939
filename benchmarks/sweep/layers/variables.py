"""Variables, as TensorFlow 2's resources and as TensorFlow 1's references."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import Input, below, distinct, normal, then, uniform, weights
from ..layer import call, layer, raw, v1

_ROWS, _WIDTH, _CHANGED = 4096, 128, (1, 1024)
_IDS, _UPDATES = distinct(_ROWS, _CHANGED), uniform(0.9999, 1.0001, _CHANGED, _WIDTH)
_NESTED_IDS = then(_IDS, lambda x: x[:, None])


def _table(is_resource: bool) -> Any:
    return v1.Variable(weights(_ROWS, _WIDTH), use_resource=is_resource)


def _updates(reference: str, resource: str, operands: Callable[..., Any], *inputs: Input) -> None:
    """Adds an update in both its forms. Each layer returns one row of the new value."""

    def update(name: str, is_resource: bool) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            table = _table(is_resource)
            done = call(name, table.handle if is_resource else table._ref(), *operands(*arguments))
            with tf.control_dependencies([done]):
                return tf.gather(table if is_resource else done, [0])

        return function

    layer(reference, update(reference, False), *inputs)
    layer(resource, update(resource, True), *inputs)


def _whole(rows: Any) -> Any:
    return [weights(_ROWS, _WIDTH) * tf.reduce_max(rows)]


for kind in ("", "Add", "Sub"):
    _updates(f"Assign{kind}", f"Assign{kind}VariableOp", _whole, _UPDATES)
for kind in ("Add", "Max", "Min", "Mul", "Sub", "Update"):
    _updates(f"Scatter{kind}", f"ResourceScatter{kind}", lambda *xs: xs, _IDS, _UPDATES)
for kind in ("NdAdd", "NdSub", "NdUpdate"):
    _updates(f"Scatter{kind}", f"ResourceScatter{kind}", lambda *xs: xs, _NESTED_IDS, _UPDATES)
_updates(
    *("StridedSliceAssign", "ResourceStridedSliceAssign"),
    lambda rows: ([0], tf.shape(rows)[:1], [1], rows),
    _UPDATES,
)


def _read_resource(x: Any) -> Any:
    bias = v1.Variable(weights(_WIDTH), use_resource=True)
    return x + bias, raw.VariableShape(input=bias.handle), bias.is_initialized()


def _read_references(x: Any) -> Any:
    bias = v1.Variable(weights(_WIDTH), use_resource=False)
    return x + bias, v1.is_variable_initialized(bias)


layer(
    "ReadVariableOp VarHandleOp VariableShape VarIsInitializedOp",
    _read_resource,
    normal((1, 4096), _WIDTH),
)
layer("VariableV2 Variable IsVariableInitialized", _read_references, normal((1, 4096), _WIDTH))
layer("ResourceGather", lambda ids: _table(True).sparse_read(ids), below(_ROWS, (16, 4096)))
layer(
    "ResourceGatherNd",
    lambda ids: _table(True).gather_nd(ids),
    below(_ROWS, (16, 4096), 1, dtype=np.int64),
)


def _applies(name: str, slots: int, before: list[float], after: list[float]) -> None:
    """Adds an optimizer's update, whose scalars stand before and after the gradient."""

    def function(rows: Any) -> Any:
        table = _table(True)
        others = [v1.Variable(tf.ones(table.shape), use_resource=True) for _ in range(slots)]
        handles = [x.handle for x in (table, *others)]
        with tf.control_dependencies([call(name, *handles, *before, *_whole(rows), *after)]):
            return tf.gather(table, [0])

    layer(name, function, _UPDATES)


_applies("ResourceApplyGradientDescent", 0, [0.01], [])
_applies("ResourceApplyKerasMomentum", 1, [0.01], [0.9])
_applies("ResourceApplyAdam", 2, [0.9, 0.999, 0.001, 0.9, 0.999, 1e-7], [])
_applies("ResourceApplyRMSProp", 2, [0.001, 0.9, 0.5, 1e-7], [])
_applies("ResourceApplyAdadelta", 2, [0.001, 0.95, 1e-7], [])
