"""Collects the nodes of one body, and gives each tensor in the form that an op wants."""

import itertools
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...._core.arrays import Array
from ...nodes import FileDType, Node, Unsupported
from ...program import StoredVariable
from ...values import MAX_INLINE_ELEMENTS, Known, Value
from ..model import FLOAT32, ElementType, FileTensor, Quantization
from .state import State

# These affect only how LiteRT's own kernels round, or repeat what the tensors' types say.
_HINTS = (
    "asymmetric_quantize_inputs",
    "pot_scale_int16",
    "quantized_bias_type",
    "in_data_type",
    "out_data_type",
    "SrcT",
)
_RESOURCE = ElementType("resource", 0)

# The order of a tensor's axes in which an op wants it.
Axes = tuple[int, ...]


class OperatorNode(Node):
    def acts(self) -> bool:
        return not self.outputs

    def matters(self, attribute: str) -> bool:
        """An option that asks for nothing is 0 or empty."""
        return attribute not in _HINTS and bool(self.attributes[attribute])


class _Weights(Known):
    """It goes in the file of weights whatever its dtype, so quantized weights stay integers."""

    def build(self) -> Value:
        return super().build() if self.array.dtype.kind == "c" else self._variable.read_value()


class Shared(NamedTuple):
    """What all the bodies of a model have in common."""

    state: State
    # The constants, so that each is stored once.
    weights: dict[Hashable, Known]


def _arrange(array: Array, axes: Axes) -> Array:
    """An array of another rank is a scalar, or else its op will refuse it."""
    return array.transpose(axes).copy() if axes and array.ndim == len(axes) else array


class NodeList:
    """An edge is the name of a node's output. An operand that is left out has the edge ""."""

    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.nodes: list[Node] = []
        # The edge of each tensor that is given or has been computed.
        self.edges: dict[FileTensor, str] = {}
        # For a tensor that is only a constant made dense or float, that constant.
        self.origins: dict[FileTensor, FileTensor] = {}
        # The name of the next nodes.
        self.layer = ""
        self._numbers = itertools.count()

    def new_edge(self) -> str:
        return f":{next(self._numbers)}"

    def add_all(
        self, op: str, inputs: Sequence[str], dtypes: Sequence[FileDType], /, **attributes: Any
    ) -> list[str]:
        outputs = [self.new_edge() for _ in dtypes]
        node = OperatorNode(self.layer, op, list(inputs), [], outputs, list(dtypes), attributes)
        self.nodes.append(node)
        return list(outputs)

    def add(self, op: str, inputs: Sequence[str], dtype: FileDType, /, **attributes: Any) -> str:
        return self.add_all(op, inputs, [dtype], **attributes)[0]

    def refuse(
        self, op: str, inputs: Sequence[str], dtypes: Sequence[FileDType], reason: str
    ) -> list[str]:
        edges = self.add_all(op, inputs, dtypes)
        self.nodes[-1].problem = reason
        return edges

    def _add_known(self, known: Known) -> str:
        return self.add("CONSTANT", [], ElementType.of(known.array), value=known)

    def constant(self, array: Array, name: str = "") -> str:
        return self._add_known(Known(array, name or f"{self.layer}/constant"))

    def weights(self, array: Array, name: str, key: Hashable) -> str:
        """Adds a constant that becomes a variable. Those with one key become the same one."""
        return self._add_known(self.shared.weights.setdefault(key, _Weights(array, name)))

    def handle(self, variable: StoredVariable) -> str:
        edge = self.add("VarHandleOp", [], _RESOURCE, dtype=ElementType.of(variable.value))
        self.nodes[-1].name = variable.name
        return edge

    def assign(self, tensor: FileTensor, edge: str) -> None:
        if not tensor.is_variable:
            raise Unsupported(f"its state '{tensor.name}' is not a variable")
        self.add_all(
            "AssignVariableOp", [self.handle(self.shared.state.of_tensor(tensor)), edge], []
        )

    def _transpose(self, edge: str, dtype: FileDType, axes: Axes) -> str:
        order = self.constant(np.array(axes, np.int32)) if axes else None
        return self.add("Transpose", [edge, order], dtype) if order else edge

    def stored(self, tensor: FileTensor | None, axes: Axes = ()) -> str:
        """Returns the tensor as the file has it, which for a quantized one is its levels."""
        if tensor is None:
            return ""
        if tensor in self.edges:
            return self._transpose(self.edges[tensor], tensor.dtype, axes)
        if tensor.is_variable:
            handle = self.handle(self.shared.state.of_tensor(tensor))
            return self.add("ReadVariableOp", [handle], tensor.dtype)
        if tensor.value is None:
            reason = f"the dtype {tensor.dtype.name} is not supported"
            return self.refuse("a constant", [], [tensor.dtype], reason)[0]
        array = _arrange(tensor.value, axes)
        if array.size <= (1 if tensor.quantization else MAX_INLINE_ELEMENTS):
            return self.constant(array, tensor.short_name)
        return self.weights(array, tensor.short_name, (*tensor.content_key, axes))

    def origin(self, tensor: FileTensor) -> FileTensor:
        return self.origins.get(tensor, tensor)

    def grid(self, tensor: FileTensor, quantization: Quantization, axes: Axes = ()) -> list[str]:
        """Returns the scale and the zero point."""
        parts = {"scale": quantization.scale, "zero_point": quantization.zero_point}
        name = tensor.short_name
        return [self.constant(_arrange(x, axes), f"{name}/{part}") for part, x in parts.items()]

    def real(self, given: FileTensor | None, axes: Axes = ()) -> str:
        """Returns the numbers that the tensor stands for."""
        if given is None:
            return ""
        tensor = self.origin(given)
        edge, quantization = self.stored(tensor, axes), tensor.quantization
        if quantization:
            grid = self.grid(tensor, quantization, axes)
            return self.add("DEQUANTIZE", [edge, *grid], FLOAT32, block=quantization.block)
        return self.cast(edge, tensor.dtype, given.dtype)

    def cast(self, edge: str, old: FileDType, new: FileDType) -> str:
        return edge if old == new else self.add("Cast", [edge], new, SrcT=old, DstT=new)

    def scalar(self, edge: str, dtype: FileDType) -> str:
        """LiteRT takes any tensor of one element for a scalar."""
        return self.add("Reshape", [edge, self.constant(np.zeros(0, np.int32))], dtype)

    def to_stored(self, edge: str, tensor: FileTensor) -> str:
        """Puts real numbers in the form that `tensor` has."""
        if not tensor.quantization:
            return edge
        return self.add("QUANTIZE", [edge, *self.grid(tensor, tensor.quantization)], tensor.dtype)
