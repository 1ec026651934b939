"""Traces a Keras model, as it runs for inference, to a graph."""

import contextlib
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ..._core.arrays import Array
from ..._core.syntax import Dims
from ..model import LoadedModel, Signature, cause
from ..protos import by_name, constant, fill_tables_first


def _input_name(tensor: Any) -> str:
    return str(tensor.name).partition(":")[0].partition("/")[0]


def _cut_at_layers(
    keras: Any, model: Any, inputs: Collection[str], outputs: Sequence[str]
) -> tuple[Any, list[str], list[str]]:
    """Returns the model between the layers that are named, and the names of its two sides."""
    layers = {layer.name: layer for layer in model.layers}
    sources = {_input_name(tensor): tensor for tensor in model.inputs}
    results = getattr(model, "output_names", None) or [model.layers[-1].name]
    cuts = {name: layers[name].output for name in inputs if name in layers.keys() - sources.keys()}
    ends = {name: layers[name].output for name in outputs if name in layers}
    if not cuts and ends.keys() <= set(results):
        return model, list(sources), list(results)
    if len(ends) < len(outputs) or not ends:
        ends = dict(zip(results, model.outputs, strict=True)) | ends
    if cuts:
        sources = {name: tensor for name, tensor in sources.items() if name in inputs} | cuts
    return keras.Model(list(sources.values()), ends), list(sources), []


def _name_outputs(results: Any, names: Sequence[str]) -> dict[str, Any]:
    if isinstance(results, Mapping):
        groups = dict(results)
    elif len(names) == len(leaves := tf.nest.flatten(results)) == len(set(names)):
        groups = dict(zip(names, leaves, strict=True))
    else:
        groups = {"output": results}
    named: dict[str, Any] = {}
    for name, group in groups.items():
        leaves = tf.nest.flatten(group)
        named |= {f"{name}_{i}" if len(leaves) > 1 else name: x for i, x in enumerate(leaves)}
    return named


def _spec(tensor: Any, wanted: Dims) -> Any:
    """A dim that the user overrides is traced as dynamic, which Keras's own checks allow."""
    shape = list(tensor.shape)
    if wanted is not None and len(wanted) == len(shape):
        shape = [size if size == new else None for size, new in zip(shape, wanted, strict=True)]
    return tf.TensorSpec(shape, tensor.dtype, _input_name(tensor))


def _call_on_steps(layer: Any, inputs: Any, training: Any = None, mask: Any = None) -> Any:
    def reshape(x: Any, first: list[Any], axis: int) -> Any:
        """Replaces the dims before `axis`."""
        rest = [tf.shape(x)[i] if n is None else n for i, n in enumerate(x.shape) if i >= axis]
        return tf.reshape(x, [*first, *rest])

    batch, steps = tf.shape(inputs)[0], inputs.shape[1] or tf.shape(inputs)[1]
    options = {"training": training} if layer._call_has_training_arg else {}
    if layer._call_has_mask_arg and mask is not None:
        options["mask"] = reshape(mask, [batch * steps], 2)
    return reshape(layer.call(reshape(inputs, [batch * steps], 2), **options), [batch, steps], 1)


@contextlib.contextmanager
def _folding_time_into_batch(keras: Any, model: Any) -> Iterator[None]:
    """Traced as it is, Keras 3's TimeDistributed has a copy of its layer for each step, or for a
    dynamic length takes as many steps as the batch has rows."""
    wrappers = [
        layer
        for layer in model._flatten_layers()
        if type(layer) is keras.layers.TimeDistributed
        and keras.__name__ == "keras"
        and not getattr(layer.layer, "stateful", False)
    ]
    with contextlib.ExitStack() as stack:
        for wrapper in wrappers:
            stack.callback(setattr, wrapper, "call", wrapper.call)
            wrapper.call = functools.partial(_call_on_steps, wrapper.layer)
        yield


def _bind_table(graph: Any, node: Any, table: Any) -> str:
    """Returns the name of a new node that fills the table."""
    filler = graph.node.add(name=f"{node.name}/fill", op="LookupTableImportV2", input=[node.name])
    node.op = "HashTableV2"
    node.ClearField("attr")
    for side, attribute, value in zip(
        ("key", "value"), ("Tin", "Tout"), table.export(), strict=True
    ):
        graph.node.append(constant(f"{node.name}/{side}s", value.numpy()))
        filler.input.append(graph.node[-1].name)
        filler.attr[attribute].type = node.attr[f"{side}_dtype"].type = value.dtype.as_datatype_enum
    return str(filler.name)


def _bind_captures(graph: Any, function: Any, model: Any) -> dict[str, Any]:
    """Turns the placeholders of what was captured into variables, tables and constants.

    Returns the variables by the names of their nodes.
    """
    nodes, variables, taken = by_name(graph), {}, set[str]()
    paths = {id(x.value): x.path for x in model.variables if hasattr(x, "path")}
    by_handle = {id(variable.handle): variable for variable in function.variables}
    lookups: list[Any] = [getattr(layer, "lookup_table", None) for layer in model._flatten_layers()]
    tables = {id(x.resource_handle): x for x in lookups if hasattr(x, "resource_handle")}
    fillers = []
    for captured, placeholder in function.graph.captures:
        node, variable = nodes[placeholder.op.name], by_handle.get(id(captured))
        if variable is None and captured.dtype == tf.resource:
            fillers.append(_bind_table(graph, node, tables[id(captured)]))
            continue
        if variable is None:
            node.CopyFrom(constant(node.name, captured.numpy()))
            continue
        node.ClearField("attr")
        name = stem = paths.get(id(variable), variable.name.removesuffix(":0"))
        while name in taken:
            name = f"{stem}_{len(taken)}" if name == stem else f"{name}_"
        taken.add(name)
        node.op, variables[node.name] = "VarHandleOp", variable
        node.attr["shared_name"].s = name.encode()
        node.attr["dtype"].type = variable.dtype.as_datatype_enum
        node.attr["shape"].shape.CopyFrom(variable.shape.as_proto())
    fill_tables_first(graph, fillers)
    return variables


def trace_keras(
    keras: Any, model: Any, inputs: Mapping[str, Dims], outputs: Sequence[str]
) -> LoadedModel:
    """`inputs` and `outputs` are what the user named, which may be layers."""
    if not getattr(model, "inputs", None):
        raise ValueError(
            f"the model '{model.name}' is a subclass or is not built, so it states no inputs. "
            "Save keras.Model(x, model(x)) for an x from keras.Input, or export a SavedModel"
        )
    try:
        model, input_names, output_names = _cut_at_layers(keras, model, inputs, outputs)
        specs = [_spec(x, inputs.get(n)) for n, x in zip(input_names, model.inputs, strict=True)]
        structure = getattr(model, "_inputs_struct", getattr(model, "_nested_inputs", None))

        def call(*tensors: Any) -> Any:
            given = tf.nest.pack_sequence_as(structure, list(tensors))
            return _name_outputs(model(given, training=False), output_names)

        with _folding_time_into_batch(keras, model):
            function = tf.function(call, autograph=False).get_concrete_function(*specs)
    # Keras raises every kind.
    except Exception as error:
        raise ValueError(f"Keras cannot trace the model: {cause(error)}") from None

    graph = function.graph.as_graph_def()
    variables = _bind_captures(graph, function, model)

    def read_variables(nodes: Sequence[Any]) -> list[Array]:
        return [np.asarray(variables[node.name].numpy()) for node in nodes]

    def call_original(arrays: dict[str, Array]) -> dict[str, Array]:
        results = call(*[tf.constant(arrays[name]) for name in input_names])
        return {name: np.asarray(x) for name, x in results.items()}

    signature = Signature(
        {name: x.name for name, x in zip(input_names, function.inputs, strict=False)},
        {name: x.name for name, x in function.graph.structured_outputs.items()},
    )
    return LoadedModel(
        graph, read_variables, signature, has_one_batch=True, call_original=call_original
    )
