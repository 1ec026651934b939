"""Runs a cut graph in TensorFlow itself."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from .._core.arrays import Array
from .cut import Cut
from .handover import open_session

Arrays = dict[str, Array]

# A generated input may keep a loop going for ever.
_TIME_LIMIT_MS = 120_000


class Reference:
    def __init__(self, cut: Cut, variables: Mapping[str, Array]) -> None:
        self.cut, self.session = cut, open_session(cut.graph)
        self.first_values, self.assignments = {}, []
        with self.session.graph.as_default() as graph:
            for node in cut.variables:
                handle = graph.get_tensor_by_name(f"{node.name}:0")
                value = tf.compat.v1.placeholder(node.attr["dtype"].type)
                self.first_values[value] = variables[node.name]
                if node.op == "VarHandleOp":
                    self.assignments.append(
                        tf.raw_ops.AssignVariableOp(resource=handle, value=value)
                    )
                else:
                    self.assignments.append(tf.raw_ops.Assign(ref=handle, value=value).op)

    def run(
        self, calls: list[Arrays], change: Callable[[Array], Array] | None = None
    ) -> list[Arrays]:
        """Makes calls in order, starting from the variables' first values.

        `change` is applied to the inputs, the variables and the frozen weights.
        """

        def changed(feeds: Mapping[Any, Array]) -> dict[Any, Array]:
            return {key: change(array) if change else array for key, array in feeds.items()}

        self.session.run(self.assignments, changed(self.first_values))
        weights = changed(self._frozen_weights()) if change else {}
        options, results = tf.compat.v1.RunOptions(timeout_in_ms=_TIME_LIMIT_MS), []
        for inputs in calls:
            feeds = changed({self.cut.inputs[name].tensor: array for name, array in inputs.items()})
            fetches = [self.cut.outputs, self.cut.updates]
            outputs, _ = self.session.run(fetches, feeds | weights, options)
            results.append({name: np.array(array) for name, array in outputs.items()})
        return results

    def _frozen_weights(self) -> Arrays:
        """A constant in a branch or a loop has a control edge, and cannot be fed."""
        return {
            f"{node.name}:0": tf.make_ndarray(node.attr["value"].tensor)
            for node in self.cut.graph.node
            if node.op == "Const"
            and not node.input
            and len(node.attr["value"].tensor.tensor_shape.dim) > 1
            and tf.as_dtype(node.attr["dtype"].type).is_floating
        }
