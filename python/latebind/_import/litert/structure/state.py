"""Finds a model's variables, and the values that they start with."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ...._core.arrays import Array
from ...._core.unique import UniqueNames
from ...nodes import Unsupported
from ...program import StoredVariable
from ...values import NUMERIC_DTYPES
from ..model import FileTensor, Graph, Operator, walk

# No bytes of the file stand behind a state of zeros.
_MAX_ELEMENTS = 1 << 28


def _zeros(tensor: FileTensor) -> Array:
    if tensor.dtype.name not in NUMERIC_DTYPES or math.prod(tensor.shape) > _MAX_ELEMENTS:
        raise Unsupported(f"its state cannot be {tensor.dtype.name} of shape {tensor.shape}")
    zero = tensor.quantization.zero_point if tensor.quantization else 0
    return np.full(tensor.shape, zero, tensor.dtype.name)


def _resource_name(handle: Operator) -> str:
    parts = (handle.options.get(part, b"") for part in ("container", "shared_name"))
    text = b"/".join(part for part in parts if part).decode(errors="replace")
    return text.replace("\0", "") or "variable"


def _list_assignments(graph: Graph) -> Iterator[tuple[str, FileTensor]]:
    names = {
        y: _resource_name(x) for x in graph.operators if x.op == "VAR_HANDLE" for y in x.outputs
    }
    for operator in graph.operators:
        handle, value = (*operator.inputs, None, None)[:2]
        if operator.op == "ASSIGN_VARIABLE" and handle in names and value:
            yield names[handle], value


def _evaluate(tensor: FileTensor, graph: Graph) -> Array:
    """A first value is a constant, which a converter may have stored in another type."""
    if tensor.value is not None:
        return tensor.value
    maker = next((x for x in graph.operators if tensor in x.outputs), None)
    source = maker.inputs[0] if maker and maker.inputs and "QUANTIZE" in maker.op else None
    if source is None or source.is_variable:
        raise Unsupported("its first value is not a constant")
    value = _evaluate(source, graph).astype(np.float32)
    if grid := source.quantization:
        value = (value - grid.zero_point) * grid.scale
    if grid := tensor.quantization:
        limits = np.iinfo(grid.zero_point.dtype)
        value = np.clip(np.round(value / grid.scale) + grid.zero_point, limits.min, limits.max)
    return value.astype(tensor.dtype.name)


class State:
    def __init__(self, graphs: Iterable[Graph]) -> None:
        self.variables: dict[str, StoredVariable] = {}
        self._graphs = walk(graphs)
        self._names: dict[FileTensor | str, str] = {}
        self._claim = UniqueNames().claim

    def _add(self, key: FileTensor | str, name: str, value: Array) -> None:
        name = self._names[key] = self._claim(name)
        self.variables[name] = StoredVariable(name, value, is_trainable=False)

    def _find_first_value(self, resource: str) -> Array:
        """CALL_ONCE gives it. Without that, a call must assign the variable before it reads it."""
        for once in (y for x in self._graphs for y in x.operators if y.op == "CALL_ONCE"):
            if value := dict(_list_assignments(once.graphs[0])).get(resource):
                return _evaluate(value, once.graphs[0])
        for name, value in (x for graph in self._graphs for x in _list_assignments(graph)):
            if name == resource:
                return _zeros(value)
        raise Unsupported(f"nothing assigns the variable '{resource}'")

    def of_handle(self, handle: Operator) -> StoredVariable:
        resource = _resource_name(handle)
        if resource not in self._names:
            self._add(resource, resource, self._find_first_value(resource))
        return self.variables[self._names[resource]]

    def of_tensor(self, tensor: FileTensor) -> StoredVariable:
        if tensor not in self._names:
            graphs = (x for x in self._graphs if any(tensor in op.outputs for op in x.operators))
            graph = next(graphs, None)
            value = _evaluate(tensor, graph) if graph else _zeros(tensor)
            self._add(tensor, tensor.short_name, value)
        return self.variables[self._names[tensor]]
