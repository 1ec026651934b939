"""Gives the reference one answer where TensorFlow's depends on the device and the threads."""

import functools
import re
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from . import protos

HALVES = (tf.float16, tf.bfloat16)
# On a CPU, TensorFlow may take the steps of these ops in 16 bits, where 2048 + 1 is 2048.
_HAS_STEPS = re.compile(
    r"Sum|Mean|Prod|EuclideanNorm|L2Loss|Cum(sum|prod)|.*Segment(Sum|Mean|Prod)|AvgPool(3D)?|"
    r"Conv[23]D(BackpropInput(V2)?)?|DepthwiseConv2dNative|MatMul|BatchMatMul(V2)?|Einsum|"
    r"(Log)?Softmax|LRN|Softplus|Softsign|Elu|Selu"
)


def needs_one_thread(graph: Any) -> bool:
    """Each thread that draws classes starts at its own place in the stream."""
    return any(node.op == "StatelessMultinomial" for node in protos.all_nodes(graph))


def cast_saturates(source: Any, target: Any) -> bool:
    """For a float out of range, TensorFlow's answer varies with the CPU and the element's place."""
    return bool(source.is_floating and target.is_integer)


def saturate(x: Any, target: Any) -> Any:
    """Casts floats to the integers `target` as Latebind does."""
    x = tf.cast(x, tf.float32) if x.dtype in HALVES else x
    is_too_large = x >= float(target.max + 1)
    fitting = tf.where(is_too_large | tf.math.is_nan(x), tf.zeros_like(x), x)
    truncated = tf.cast(tf.maximum(fitting, float(target.min)), target)
    return tf.where(is_too_large, tf.constant(target.max, target), truncated)


def _get_dtypes(cast: Any) -> tuple[Any, Any]:
    return tf.as_dtype(cast.attr["SrcT"].type), tf.as_dtype(cast.attr["DstT"].type)


def _is_saturating_cast(node: Any) -> bool:
    return node.op == "Cast" and cast_saturates(*_get_dtypes(node))


def _rounds_within(node: Any) -> bool:
    return bool(_HAS_STEPS.fullmatch(node.op)) and node.attr["T"].type in HALVES


def is_unsteady(graph: Any) -> bool:
    return any(_is_saturating_cast(x) or _rounds_within(x) for x in protos.all_nodes(graph))


@functools.cache
def _trace_saturate(source: Any, target: Any) -> Any:
    function = tf.function(lambda x: saturate(x, target), autograph=False)
    return function.get_concrete_function(tf.TensorSpec(None, source)).function_def


def _saturate_casts(graph: Any) -> None:
    """Has `saturate` do the work of each cast from a float to an integer."""
    functions: dict[str, Any] = {}
    # A function names a node's result otherwise than a graph does.
    scopes = [(graph.node, ""), *((x.node_def, ":output:0") for x in graph.library.function)]
    for nodes, suffix in scopes:
        for cast in list(filter(_is_saturating_cast, nodes)):
            source, target = _get_dtypes(cast)
            function = _trace_saturate(source, target)
            functions[function.signature.name] = function
            call = nodes.add(
                name=f"{cast.name}/saturated", op="PartitionedCall", input=cast.input[:1]
            )
            call.attr["f"].func.name = function.signature.name
            call.attr["Tin"].list.type.append(source.as_datatype_enum)
            call.attr["Tout"].list.type.append(target.as_datatype_enum)
            # The cast stays for its readers, and changes nothing.
            cast.input[0] = call.name + suffix
            cast.attr["SrcT"].type = target.as_datatype_enum
    graph.library.function.extend(functions.values())


def _make_cast(name: str, edge: str, source: int, target: int) -> Any:
    cast = tf.compat.v1.NodeDef(name=name, op="Cast", input=[edge])
    cast.attr["SrcT"].type, cast.attr["DstT"].type = source, target
    return cast


def _find_float_inputs(node: Any) -> Iterator[int]:
    first = 0
    for argument in protos.op_def(node.op).input_arg:
        count = node.attr[argument.number_attr].i if argument.number_attr else 1
        if argument.type_attr == "T":
            yield from range(first, first + count)
        first += count


def _widen_steps(nodes: Any, in_function: bool) -> dict[str, str]:
    """Puts casts around each such op on halves. Returns the new names of the edges that change."""

    def edge(node: Any) -> str:
        result = protos.op_def(node.op).output_arg[0].name
        return f"{node.name}:{result}:0" if in_function else str(node.name)

    renamed, single = {}, tf.float32.as_datatype_enum
    for node in list(filter(_rounds_within, nodes)):
        name, old, half = node.name, edge(node), node.attr["T"].type
        for i in _find_float_inputs(node):
            nodes.append(_make_cast(f"{name}/wide_{i}", node.input[i], half, single))
            node.input[i] = edge(nodes[-1])
        node.name, node.attr["T"].type = f"{name}/wide", single
        nodes.append(_make_cast(name, edge(node), single, half))
        renamed[old] = edge(nodes[-1])
    for node in nodes:
        node.input[:] = [renamed.get(x, x) for x in node.input]
    return renamed


def make_steady(graph: Any) -> None:
    """Has the graph saturate its casts and compute on halves in float32, as Latebind does."""
    _widen_steps(graph.node, in_function=False)
    for function in graph.library.function:
        renamed = _widen_steps(function.node_def, in_function=True)
        function.ret.update({key: renamed.get(x, x) for key, x in function.ret.items()})
    _saturate_casts(graph)
