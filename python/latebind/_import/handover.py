"""Hands GraphDefs to TensorFlow, to run them or to infer their shapes."""

from typing import Any

import tensorflow as tf

from .protos import (
    PLACEHOLDER_OPS,
    Shape,
    attributes,
    by_name,
    extract,
    index_of,
    node_of,
    read_shape,
)
from .soundness import check_node


def _import_checked(graph: Any, tensors: list[str] | None = None) -> Any:
    """TensorFlow aborts the process on some unsound nodes."""
    for nodes in graph.node, *(function.node_def for function in graph.library.function):
        for node in nodes:
            check_node(node)
    return tf.import_graph_def(graph, name="", return_elements=tensors)


def open_session(graph: Any, *, optimizes: bool = True) -> Any:
    """Returns a session of TensorFlow's on a GraphDef."""
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True, device_count={"GPU": 0})
    config.graph_options.rewrite_options.disable_meta_optimizer = not optimizes
    with tf.Graph().as_default():
        _import_checked(graph)
        return tf.compat.v1.Session(config=config)


def stated_shape(graph: Any, tensor: str) -> Shape:
    """Returns what the graph says of a tensor's shape, or else what TensorFlow infers."""
    node = by_name(graph)[node_of(tensor)]
    values = attributes(node)
    if "_output_shapes" in values and index_of(tensor) < len(values["_output_shapes"].list.shape):
        shape = read_shape(values["_output_shapes"].list.shape[index_of(tensor)])
        if shape is not None:
            return shape
    if node.op in PLACEHOLDER_OPS:
        shape = read_shape(values["shape"].shape) if "shape" in values else None
        # Old graphs, and frozen ones that lost their version, write an unknown shape as a scalar's.
        return None if shape == [] and graph.versions.producer <= 21 else shape
    if "output_shapes" in values and index_of(tensor) < len(values["output_shapes"].list.shape):
        return read_shape(values["output_shapes"].list.shape[index_of(tensor)])
    try:
        with tf.Graph().as_default():
            (found,) = _import_checked(extract(graph, [tensor]), [tensor])
    except (tf.errors.OpError, TypeError, ValueError):
        return None
    return None if found.shape.rank is None else list(found.shape.as_list())
