"""Makes a graph round differently in each run, to show how far rounding can move its results."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ml_dtypes
import tensorflow as tf

from ...check.reference import NEGLIGIBLE, NOISE
from .. import protos
from ..protos import full_name
from ..steady import HALVES

# These only move or choose values, so equal ones stay equal.
_EXACT = re.compile(
    r"(Ref)?(Identity.?|Switch|Merge|Enter|Exit|NextIteration)|_SwitchN|StopGradient|Snapshot|"
    r"(Stateless)?(If|Case|While)|(Stateful)?PartitionedCall|EnsureShape|CheckNumerics.*|"
    r"Reshape|Squeeze|ExpandDims|Transpose|Tile|BroadcastTo|Fill|.*Pad(V2)?|.*Slice|Split.?|"
    r"Concat.*|Pack|Unpack|Gather.*|Reverse.*|Roll|.*ToSpace.*|SpaceTo.*|Select.*|Unique.*|"
    r"Tensor(List|Array).*|Max|Min|Maximum|Minimum|MaxPool.*|TopK.*|Relu6?|Neg|Abs|Variable.*|Assign.*"
)
# Every implementation gives the same halves for these.
_SAME_HALVES = re.compile(
    r"Const|Placeholder.*|ReadVariableOp|ResourceGather.*|Cast|Round|Floor|Ceil"
)
# Past this, many halves are whole numbers by chance.
_WHOLE_HALVES = 16
# A whole number is most often exact, and may be an index. From these it is just a rounded one.
_APPROXIMATE = re.compile(r"Sin|Cos|Tanh|Sigmoid|Erfc?|Exp(m1)?|Softmax|Softplus|Softsign|S?[Ee]lu")


def _shaker(dtype: tf.DType, keeps_whole: bool) -> Any:
    """Returns a FunctionDef that takes a tensor and as many uniform draws."""

    def shake_halves(x: Any, draws: Any) -> Any:
        """Moves each by as much as a rounding may, which takes a quarter to their neighbours."""
        wide, share = tf.cast(x, tf.float32), float(ml_dtypes.finfo(dtype.as_numpy_dtype).eps) / 2
        shaken = tf.cast(wide * (1 + share * (2 * tf.cast(draws, tf.float32) - 1)), dtype)
        is_whole = tf.equal(wide, tf.floor(wide)) & (abs(wide) <= _WHOLE_HALVES)
        return tf.where(is_whole & keeps_whole, x, shaken)

    def shake(x: Any, draws: Any) -> Any:
        if dtype in HALVES:
            return shake_halves(x, draws)
        shaken = x * (1 + NOISE * (2 * draws - 1))
        if keeps_whole:
            return tf.where(tf.equal(x, tf.floor(x)), x, shaken)
        # TensorFlow flushes what underflows to zero, where a library may still tell values apart.
        return shaken + NEGLIGIBLE * draws

    spec = tf.TensorSpec(None, dtype)
    return tf.function(shake, autograph=False).get_concrete_function(spec, spec).function_def


class _Shakes:
    def __init__(self) -> None:
        self.functions: dict[tuple[tf.DType, bool], Any] = {}
        self._seeds = itertools.count(1)

    def _nodes(
        self, source: Any, edge: str, dtype: tf.DType, result: Callable[[str], str]
    ) -> Iterator[Any]:
        kind, seed = (dtype, not _APPROXIMATE.fullmatch(source.op)), next(self._seeds)
        if kind not in self.functions:
            self.functions[kind] = _shaker(*kind)
        name, code = f"{source.name}/noise_{seed}", dtype.as_datatype_enum

        shape = tf.compat.v1.NodeDef(name=f"{name}/shape", op="Shape", input=[edge])
        shape.attr["T"].type, shape.attr["out_type"].type = code, tf.int32.as_datatype_enum
        draws = tf.compat.v1.NodeDef(name=f"{name}/draws", op="RandomUniform")
        draws.input.append(result(shape.name))
        draws.attr["T"].type, draws.attr["dtype"].type = tf.int32.as_datatype_enum, code
        draws.attr["seed"].i, draws.attr["seed2"].i = 1, seed
        call = tf.compat.v1.NodeDef(name=name, op="PartitionedCall")
        call.input.extend([edge, result(draws.name)])
        call.attr["f"].func.name = self.functions[kind].signature.name
        call.attr["Tin"].list.type.extend([code, code])
        call.attr["Tout"].list.type.append(code)
        yield from (shape, draws, call)

    def insert(
        self,
        nodes: Any,
        results: list[str],
        flat: Callable[[str], str],
        result: Callable[[str], str],
    ) -> list[str]:
        """Shakes the tensors that `nodes` and `results` use, and returns the new results.

        `flat` spells an edge as a graph does, and `result` gives the edge of a node's only result.
        """
        producers, added = {node.name: node for node in nodes}, list[Any]()
        shaken: dict[str, str] = {}

        def replace(edge: str) -> str:
            tensor = flat(edge)
            source = None if edge.startswith("^") else producers.get(protos.node_of(tensor))
            if tensor not in shaken and source and not _EXACT.fullmatch(source.op):
                dtype = _dtype_of(source, tensor)
                if _is_rounded(source, dtype):
                    added.extend(self._nodes(source, edge, dtype, result))
                    shaken[tensor] = result(added[-1].name)
            return shaken.get(tensor, edge)

        for node in nodes:
            node.input[:] = [replace(edge) for edge in node.input]
        results = [replace(edge) for edge in results]
        nodes.extend(added)
        return results


def _dtype_of(source: Any, tensor: str) -> tf.DType | None:
    return dict(enumerate(protos.output_types(source))).get(protos.index_of(tensor))


def _is_rounded(source: Any, dtype: tf.DType | None) -> bool:
    if (
        not dtype
        or not dtype.is_floating
        or (dtype in HALVES and _SAME_HALVES.fullmatch(source.op))
    ):
        return False
    return not any(argument.is_ref for argument in protos.op_def(source.op).output_arg)


def _rounds_coarsely(node: Any) -> bool:
    """Whether it gives halves or levels, so that a tiny difference may become a large one."""
    if node.op == "Cast" and node.attr["DstT"].type == tf.int8:
        return bool(tf.as_dtype(node.attr["SrcT"].type).is_floating)
    is_quantizer = node.op.startswith(("FakeQuant", "QuantizeAndDequantize"))
    return is_quantizer or any(attribute.type in HALVES for attribute in node.attr.values())


def find_coarse(graph: Any, tensors: Mapping[str, str]) -> Iterator[str]:
    """Yields the keys of the tensors that hold floats which such a node has a part in."""
    if not any(map(_rounds_coarsely, protos.all_nodes(graph))):
        return
    nodes = protos.by_name(graph)
    for key, tensor in tensors.items():
        dtype = _dtype_of(nodes[protos.node_of(tensor)], tensor)
        upstream = protos.all_nodes(protos.extract(graph, [tensor]))
        if dtype and dtype.is_floating and any(map(_rounds_coarsely, upstream)):
            yield key


def add_noise(graph: Any) -> Any:
    """Returns a copy in which each rounded tensor is shaken on its way to the nodes that use it."""
    noisy, shakes = tf.compat.v1.GraphDef(), _Shakes()
    noisy.CopyFrom(graph)
    shakes.insert(noisy.node, [], full_name, lambda name: name)
    for function in noisy.library.function:
        flat, keys = protos.flat_edges(function), list(function.ret)
        results = shakes.insert(
            function.node_def,
            [function.ret[key] for key in keys],
            lambda edge, flat=flat: flat.get(edge, "^"),  # type: ignore[misc]
            lambda name: f"{name}:output:0",
        )
        function.ret.update(zip(keys, results, strict=True))
    noisy.library.function.extend(shakes.functions.values())
    return noisy
