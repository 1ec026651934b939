"""Traces a Keras model, as it runs for inference, to a graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.autograph.core import ag_ctx

from ....._core.arrays import Array
from ....._core.shapes import Dims
from ....program import ENTRY_NAME
from ...model import LiveModel, LoadedModel, Signature, cause
from ...protos import by_name, constant, fill_tables_first
from .call import Function, has_incidental_batch, ways_to_call
from .cut import LayerCut
from .patches import allowing_any_name, folding_time_into_batch, node_name, reading_statistics
from .variables import VariableNames, optimizer_variables, unwrap


def _spec(name: str, stated: Any, wanted: Dims, free_batch: int | None) -> Any:
    """A dim that the user overrides is traced as dynamic, which Keras's own checks allow."""
    shape = list(stated.shape)
    if wanted is not None and len(wanted) == len(shape):
        shape = [size if size == new else None for size, new in zip(shape, wanted, strict=True)]
    elif shape[:1] == [free_batch]:
        shape[0] = None
    return tf.TensorSpec(shape, stated.dtype, node_name(name))


def _trace(keras: Any, model: Any, function: Function, specs: Iterable[Any]) -> Any:
    def call(*tensors: Any) -> Any:
        # Keras 2 then has AutoGraph convert the `if` and `for` of the author's own layers.
        with ag_ctx.ControlStatusCtx(ag_ctx.Status.ENABLED), reading_statistics(keras, model):
            return function.call(*tensors)

    with allowing_any_name(), folding_time_into_batch(keras, model):
        return tf.function(call, autograph=False).get_concrete_function(*specs)


def _keeps_rows(traced: Any, batch: int) -> bool:
    """Whether the model has state for each row of the batch."""
    assignments = [x for x in traced.graph.get_operations() if x.type.startswith("Assign")]
    handles = {id(inner): id(outer) for outer, inner in traced.graph.captures}
    assigned = {handles.get(id(x.inputs[0])) for x in assignments}
    return any(id(x.handle) in assigned and x.shape[:1] == [batch] for x in traced.variables)


def _trace_first(
    keras: Any, model: Any, ways: Iterable[tuple[Function, Any]], inputs: Mapping[str, Dims]
) -> tuple[Function, Any]:
    """Returns the first function that the model accepts, and its trace.

    Each comes with the size of a batch that need not be kept, or None.
    """
    errors = []
    for function, batch in ways:
        for free_batch in dict.fromkeys([batch, None]):
            specs = [_spec(n, x, inputs.get(n), free_batch) for n, x in function.inputs.items()]
            try:
                traced = _trace(keras, model, function, specs)
            # Keras raises every kind.
            except Exception as error:
                errors += [] if free_batch else [error]
                continue
            if not (free_batch and _keeps_rows(traced, free_batch)):
                return function, traced
    raise ValueError(f"Keras cannot trace the model: {cause(errors[0])}")


def _incidental_batch(model: Any, whole: Function) -> Any:
    sizes = [spec.shape[0] for spec in whole.inputs.values() if spec.shape.rank and spec.shape[0]]
    return sizes[0] if sizes and has_incidental_batch(model) else None


def build_keras(keras: Any, model: Any, build_config: Any, inputs: Mapping[str, Dims]) -> bool:
    """Has a model that states no inputs make its variables. Returns whether it lacked any."""
    cut, weight_count = LayerCut(keras, model, inputs, []), len(model.weights)
    ways = ((whole, None) for whole in ways_to_call(model, build_config, inputs))
    _trace_first(keras, model, ways, cut.inputs)
    return len(model.weights) > weight_count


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


def _bind_captures(graph: Any, function: Any, model: Any, names: VariableNames) -> dict[str, Any]:
    """Turns the placeholders of what was captured into variables, tables and constants.

    Returns the variables by the names of their nodes.
    """
    nodes, variables = by_name(graph), {}
    # A function does not list a variable that only an optimizer's fused op takes.
    slots = optimizer_variables(model.optimizer) if getattr(model, "optimizer", None) else []
    by_handle = {id(x.handle): x for x in (*function.variables, *map(unwrap, slots))}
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
        node.op, variables[node.name] = "VarHandleOp", variable
        node.attr["shared_name"].s = names.of(variable).encode()
        node.attr["dtype"].type = variable.dtype.as_datatype_enum
        node.attr["shape"].shape.CopyFrom(variable.shape.as_proto())
    fill_tables_first(graph, fillers)
    return variables


def load_traced(
    model: Any,
    function: Any,
    signatures: dict[str, Signature],
    call_original: Callable[[dict[str, Array]], dict[str, Array]],
    names: VariableNames,
) -> LoadedModel:
    graph = function.graph.as_graph_def()
    variables = _bind_captures(graph, function, model, names)

    def read_variables(nodes: Sequence[Any]) -> dict[str, Array]:
        return {node.name: np.asarray(variables[node.name].numpy()) for node in nodes}

    trainable = {id(unwrap(x)) for x in model.trainable_weights}
    return LoadedModel(
        graph,
        read_variables,
        signatures,
        non_trainable={name for name, x in variables.items() if id(x) not in trainable},
        has_one_batch=True,
        live=LiveModel(call_original, variables),
    )


class Traced(NamedTuple):
    loaded: LoadedModel
    # The way to call the model, and TensorFlow's trace of that.
    chosen: Function
    function: Any
    names: VariableNames


def trace_keras(
    keras: Any,
    model: Any,
    build_config: Any,
    inputs: Mapping[str, Dims],
    outputs: Sequence[str],
    note_variables: Callable[[Iterable[Any]], None] | None = None,
) -> Traced:
    """`inputs` and `outputs` are what the user named, which may be layers.

    `note_variables` is told the variables that a call can change, before any call.
    """
    cut, weight_count = LayerCut(keras, model, inputs, outputs), len(model.weights)
    wholes = ways_to_call(model, build_config, inputs)
    ways = ((cut.apply(whole), _incidental_batch(model, whole)) for whole in wholes)
    chosen, function = _trace_first(keras, model, ways, cut.inputs)
    if len(model.weights) > weight_count:
        raise ValueError(f"the model '{model.name}' was not built, so it lacks its weights")
    if note_variables:
        note_variables(function.variables)
    input_names = list(chosen.inputs)

    def call_original(arrays: dict[str, Array]) -> dict[str, Array]:
        with allowing_any_name(), reading_statistics(keras, model):
            results = chosen.call(*[tf.constant(arrays[name]) for name in input_names])
        return {name: np.asarray(x) for name, x in results.items()}

    signature = Signature(
        {name: x.name for name, x in zip(input_names, function.inputs, strict=False)},
        {name: x.name for name, x in function.graph.structured_outputs.items()},
    )
    names = VariableNames(model)
    loaded = load_traced(model, function, {ENTRY_NAME: signature}, call_original, names)
    loaded.parts = cut.parts
    return Traced(loaded, chosen, function, names)
