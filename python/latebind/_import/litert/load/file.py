"""Reads a .tflite file, and makes sure that its parts fit together."""

import contextlib
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from flatbuffers import flexbuffers

from ...._core.arrays import Array
from ...._core.shapes import Size
from ...errors import listing
from ...nodes import check_nesting
from ..model import (
    DETECTION_OP,
    IDENTIFIER,
    ElementType,
    FileTensor,
    Graph,
    LoadedModel,
    Operator,
    Signature,
)
from ..schema import Damaged, FileBytes, get_bytes, get_op, listed, name_of, schema, unpack
from .constants import read_constant, to_numpy_dtype
from .scales import read_quantization

_VERSION = 3
_MAX_RANK = 32

_ENUM_OPTIONS = {
    "fused_activation_function": schema.ActivationFunctionType,
    "mode": schema.MirrorPadMode,
    "padding": schema.Padding,
}
_GRAPH_OPTIONS = {
    "CALL_ONCE": ["init_subgraph_index"],
    "IF": ["then_subgraph_index", "else_subgraph_index"],
    "STABLEHLO_COMPOSITE": ["decomposition_subgraph_index"],
    "STABLEHLO_REDUCE_WINDOW": ["body_subgraph_index"],
    "STABLEHLO_SCATTER": ["update_computation_subgraph_index"],
    "WHILE": ["cond_subgraph_index", "body_subgraph_index"],
}


def _text(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace").replace("\0", "")


def _item(items: Any, index: int, kind: str) -> Any:
    if not 0 <= index < len(items or ()):
        raise Damaged(f"it refers to {kind} {index}, which it does not have")
    return items[index]


def _read_dtype(code: int) -> ElementType:
    name = name_of(schema.TensorType, code).lower()
    holder = to_numpy_dtype(name)
    return ElementType(name, 0 if holder is None else holder.itemsize)


def _read_options(table: Any) -> dict[str, Any]:
    options = {}
    for field, value in vars(table).items() if table else ():
        name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", field)
        if name in _ENUM_OPTIONS and isinstance(value, int):
            value = name_of(_ENUM_OPTIONS[name], value)
        if value is not None:
            options[name] = value.tolist() if isinstance(value, np.ndarray) else value
    return options


def _read_custom_options(operator: Any) -> dict[str, Any]:
    try:
        return dict(flexbuffers.Loads(bytes(listed(operator.customOptions))))
    except (struct.error, LookupError, TypeError, ValueError, RecursionError):
        raise Damaged("the options of a custom op cannot be read") from None


@contextlib.contextmanager
def _blaming(tensor: FileTensor) -> Iterator[None]:
    try:
        yield
    except Damaged as fault:
        raise Damaged(f"the tensor '{tensor.name}' {fault}") from None


def _check_order(graph: Graph) -> None:
    """Each tensor must be made once, before it is used."""
    made = {*graph.inputs, *(x for x in graph.tensors if x.value is not None or x.is_variable)}

    def use(tensors: Sequence[FileTensor | None]) -> None:
        for tensor in tensors:
            if tensor and tensor not in made and tensor.dtype.size:
                raise Damaged(f"nothing gives the tensor '{tensor.name}' a value")

    for operator in graph.operators:
        use(operator.inputs)
        for tensor in operator.outputs:
            if tensor in made and not tensor.is_variable:
                raise Damaged(f"the tensor '{tensor.name}' is given a value twice")
            made.add(tensor)
    use(graph.outputs)


def _by_name(tensors: list[FileTensor], keys: list[tuple[int, str]]) -> dict[str, FileTensor]:
    """Names each tensor by the signature's key for it, or else by its own name."""
    named: dict[str, FileTensor] = {}
    for tensor in tensors:
        own = (key for index, key in keys if index == tensor.index and key and key not in named)
        name = next(own, tensor.name.removesuffix(":0"))
        while name in named:
            name += "_"
        named[name] = tensor
    return named


class _Reader:
    def __init__(self, data: FileBytes) -> None:
        self._data, self._model = data, unpack(data)
        self._graphs: dict[int, Graph] = {}
        # The graphs that are being read, each for an op of the one before.
        self._callers: list[int] = []
        if self._model.version != _VERSION:
            raise Damaged(f"it has version {self._model.version} of the schema, not {_VERSION}")

    def _read_tensor(self, index: int, given: Any) -> FileTensor:
        name, shape = _text(given.name) or f"tensor_{index}", listed(given.shape)
        if len(shape) > _MAX_RANK or min(shape, default=0) < 0:
            raise Damaged(f"the tensor '{name}' has an impossible shape")
        stated = listed(given.shapeSignature)
        stated = stated if len(stated) == len(shape) else shape
        dims: list[Size] = [None if x < 0 else size for x, size in zip(stated, shape, strict=True)]
        dtype = _read_dtype(given.type)
        return FileTensor(index, name, dtype, shape, dims, given.isVariable, given.buffer)

    def _read_value(self, given: Any, tensor: FileTensor) -> Array | None:
        if getattr(given, "externalBuffer", 0):
            raise ValueError(f"the tensor '{tensor.name}' is in another file, which is not read")
        if not tensor.dtype.size or tensor.is_variable:
            return None
        buffer = _item(self._model.buffers, given.buffer, "buffer") if given.buffer else None
        data = get_bytes(buffer or schema.BufferT(), self._data)
        if not data.size and 0 not in tensor.shape:
            return None
        with _blaming(tensor):
            return read_constant(data, tensor.dtype.name, tensor.shape, given.sparsity)

    def _read_tensors(self, graph: Any) -> list[FileTensor]:
        stored = listed(graph.tensors)
        tensors = [self._read_tensor(*item) for item in enumerate(stored)]
        computed = {i for x in listed(graph.operators) for i in listed(x.outputs)}
        computed.update(listed(graph.inputs))
        for given, tensor in zip(stored, tensors, strict=True):
            tensor.value = None if tensor.index in computed else self._read_value(given, tensor)
        for given, tensor in zip(stored, tensors, strict=True):
            with _blaming(tensor):
                tensor.quantization = read_quantization(given.quantization, tensor, tensors)
        return tensors

    def _read_operator(self, index: int, given: Any, tensors: list[FileTensor]) -> Operator:
        code = _item(self._model.operatorCodes, given.opcodeIndex, "op code")
        op = get_op(code)
        options = _read_options(given.builtinOptions or given.builtinOptions2)
        if op == "CUSTOM":
            op = f"CUSTOM {_text(code.customCode)}"
            options = _read_custom_options(given) if op == DETECTION_OP else {}
        graphs = [self._read_graph(options.pop(name, -1)) for name in _GRAPH_OPTIONS.get(op, ())]
        inputs = [None if i == -1 else _item(tensors, i, "tensor") for i in listed(given.inputs)]
        outputs = [_item(tensors, i, "tensor") for i in listed(given.outputs)]
        inner = [_item(tensors, i, "tensor") for i in listed(given.intermediates)]
        return Operator(index, op, inputs, outputs, inner, options, graphs)

    def _read_graph(self, index: int) -> Graph:
        if index in self._callers:
            raise Damaged(f"its graph {index} runs itself")
        if index not in self._graphs:
            check_nesting(len(self._callers))
            given = _item(self._model.subgraphs, index, "graph")
            tensors = self._read_tensors(given)
            self._callers.append(index)
            operators = [
                self._read_operator(*x, tensors) for x in enumerate(listed(given.operators))
            ]
            self._callers.pop()
            inputs = [_item(tensors, i, "tensor") for i in listed(given.inputs)]
            outputs = [_item(tensors, i, "tensor") for i in listed(given.outputs)]
            self._graphs[index] = Graph(index, tensors, inputs, outputs, operators)
            _check_order(self._graphs[index])
        return self._graphs[index]

    def _read_signature(self, given: Any) -> Signature:
        graph = self._read_graph(given.subgraphIndex)
        inputs, outputs = (
            [(x.tensorIndex, _text(x.name)) for x in listed(side)]
            for side in (given.inputs, given.outputs)
        )
        named = _by_name(graph.inputs, inputs), _by_name(graph.outputs, outputs)
        stated = [{key: index for index, key in side} for side in (inputs, outputs)]
        is_named = stated == [{name: x.index for name, x in side.items()} for side in named]
        return Signature(graph, *named, is_named=is_named and bool(given.signatureKey))

    def read(self, wanted: Sequence[str]) -> LoadedModel:
        stored = {_text(x.signatureKey): x for x in listed(self._model.signatureDefs)}
        if unknown := [key for key in wanted if key not in stored]:
            known = listing(list(stored) or ["none"])
            raise ValueError(f"the model has no signature '{unknown[0]}'; it has:{known}")
        stored = stored or {"": schema.SignatureDefT()}
        chosen = {key: self._read_signature(stored[key]) for key in wanted or stored}
        return LoadedModel(chosen, [key for key in stored if key not in chosen])


def load(path: Path, wanted: Sequence[str]) -> LoadedModel:
    """`wanted` has the keys of the signatures that the user named."""
    data = FileBytes.read(path)
    if not data.startswith(IDENTIFIER, 4):
        raise ValueError(f"'{path}' is not a LiteRT model: it lacks the mark TFL3")
    try:
        return _Reader(data).read(wanted)
    except Damaged as fault:
        raise ValueError(f"'{path}' is truncated or damaged: {fault}") from None
