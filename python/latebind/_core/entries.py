"""What an export or a compile is given, as a list of entries."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import nest
from .convert import to_graph
from .emit import find_graph
from .function import ConcreteFunction, Function
from .graph import CallFrame, Graph, Input, Node, VariableNode, find_live, in_running_order
from .module import Module
from .naming import Names
from .places import Place, user_place
from .tensor import GraphTensor
from .variable import Variable


def _by_name(tensors: Any) -> dict[str, Any]:
    if isinstance(tensors, Mapping):
        return dict(tensors)
    leaves = nest.flatten(tensors)
    if not all(isinstance(leaf, GraphTensor | Variable) for leaf in leaves):
        raise TypeError(f"an entry takes the tensors of a graph, not {tensors!r}")
    named = {leaf.name.removesuffix(":0"): leaf for leaf in leaves}
    if len(named) < len(leaves):
        raise ValueError("an entry lists a tensor twice; name each use in a dict")
    return named


class Entry:
    """The part of a TensorFlow 1 graph that computes `outputs` from `inputs`.

    Each is a tensor, a list of them, or a dict that names them. The graph is cut at the inputs,
    which need not be placeholders. Each call also runs `updates`, such as assignments.
    """

    def __init__(self, inputs: Any, outputs: Any, updates: Any = ()) -> None:
        self.inputs, given = _by_name(inputs), _by_name(outputs)
        graph = find_graph([*given.values(), *nest.flatten(updates)])
        if graph is None:
            raise ValueError("an entry needs an output or an update that belongs to a Graph")
        self.graph, self.place = graph, user_place()
        with graph.as_default():
            self.outputs = {name: to_graph(graph, value) for name, value in given.items()}
        self.updates = [graph.as_node(update) for update in nest.flatten(updates)]
        for name, tensor in self.inputs.items():
            if not isinstance(tensor, GraphTensor) or tensor.graph is not graph:
                raise ValueError(f"input '{name}' is not a tensor of the outputs' graph")
            if tensor in graph.unfeedable:
                raise ValueError(f"{tensor!r} cannot be an input: its value is part of the graph")


@dataclass
class EntryGraph:
    name: str
    graph: Graph
    inputs: dict[str, GraphTensor]
    outputs: dict[str, GraphTensor]
    updates: Sequence[Node]
    place: Place

    def __post_init__(self) -> None:
        roots: list[GraphTensor | Node] = [*self.outputs.values(), *self.updates]
        self.live = find_live(roots, self.inputs.values(), declarations=True)
        self.nodes = in_running_order(self.live)
        for node in self.nodes:
            if isinstance(node, Input):
                raise ValueError(
                    f"entry '{self.name}' needs the placeholder '{node.name}' among its inputs"
                )


def output_name(path: Sequence[Any]) -> str:
    """Names an output by its place in what a function returns."""
    prefix = () if path and isinstance(path[0], str) else ("output",)
    return "_".join(map(str, (*prefix, *(path or (0,)))))


def _output_names(outputs: Any) -> dict[str, GraphTensor]:
    named = {}
    for path, tensor in nest.flatten_with_paths(outputs):
        if tensor is not None:
            name = output_name(path)
            if name in named:
                raise ValueError(f"two outputs would be called '{name}'")
            named[name] = tensor
    return named


def _trace(name: str | None, model: Any, input_signature: Any) -> EntryGraph:
    if isinstance(model, EntryGraph):
        return model
    if isinstance(model, Entry):
        return EntryGraph(
            name or "call", model.graph, model.inputs, model.outputs, model.updates, model.place
        )
    if not isinstance(model, ConcreteFunction):
        if not callable(model):
            raise TypeError(f"cannot export {model!r}; give a function, a Module or an Entry")
        if input_signature is not None:
            model = Function(model, input_signature)
        if not isinstance(model, Function):
            model = Function(model)
        if model.input_signature is None and any(
            parameter.default is inspect.Parameter.empty
            for parameter in model.parameters.parameters.values()
        ):
            raise TypeError(
                f"the arguments of '{model.name}' are not known; give it an input_signature, or "
                "export the result of get_concrete_function"
            )
        model = model.get_concrete_function()
    return EntryGraph(
        name or (model.name if model.name.isidentifier() and model.name[:2] != "__" else "call"),
        model.graph,
        {tensor.op.name.removeprefix(model.graph.scope_prefix): tensor for tensor in model.inputs},
        _output_names(model.structured_outputs),
        model.graph.body.effects,
        model.function.place,
    )


def _functions_of(module: Module) -> dict[str, Function]:
    """Returns the methods and attributes that are functions with a signature."""
    names = [n for n in dir(module) if isinstance(inspect.getattr_static(module, n), Function)]
    functions = {"call" if name == "__call__" else name: getattr(module, name) for name in names}
    return {name: f for name, f in functions.items() if f.input_signature is not None}


class Entries:
    """The entries of `model`, with the variables that they use and the names of those."""

    def __init__(self, model: Any, input_signature: Any = None) -> None:
        modules = [model] if isinstance(model, Module) else []
        if modules and input_signature is None:
            model = _functions_of(model) or model
        if isinstance(model, Mapping):
            given = list(model.items())
        else:
            given = [(None, x) for x in (model if isinstance(model, list | tuple) else [model])]
        if input_signature is not None and all(
            isinstance(item, Entry | ConcreteFunction) for _, item in given
        ):
            raise TypeError(
                "an Entry or a concrete function has its inputs; give no input_signature"
            )
        self.entries = [_trace(name, item, input_signature) for name, item in given]
        names = [entry.name for entry in self.entries]
        if not names or len(set(names)) < len(names):
            raise ValueError(
                f"the entries need names that differ, not {names}; give them in a dict"
            )

        nodes = [node for entry in self.entries for node in entry.nodes]
        frames = dict.fromkeys(frame for node in nodes for frame in node.frames)
        modules += [frame.module for frame in frames if isinstance(frame, CallFrame)]
        used = {node.variable for node in nodes if isinstance(node, VariableNode)}
        self.variables = sorted(used, key=lambda variable: variable.serial)
        self.names = Names(modules, used)
