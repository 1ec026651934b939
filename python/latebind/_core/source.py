"""Writes entries as a model that reads like its source, with its modules and scopes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .._compiler import ModuleInstance, Naming, Reuse, Value, Writer
from .entries import Entries, EntryGraph
from .graph import (
    Assign,
    CallFrame,
    Declare,
    EveryRead,
    Frame,
    Node,
    Read,
    ScopeFrame,
    VariableNode,
)
from .places import Place
from .recipes import Initializer
from .variable import Variable
from .writer import Declaration, NodeWriter, Source


@dataclass(eq=False)
class _Instance:
    path: str
    # The instance whose body makes this one, or None if the entries do.
    parent: _Instance | None
    built: ModuleInstance


@dataclass
class _Body:
    """The entry, or one call of a method of `instance`."""

    instance: _Instance | None = None
    call: CallFrame | None = None
    # The variables that are declared first, so that every region sees them.
    references: dict[Variable, Value] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        return self.instance.path + "/" if self.instance else ""


class _Model:
    """What all the entries share."""

    def __init__(
        self, out: Writer, entries: Entries, initializers: Mapping[Variable, Initializer]
    ) -> None:
        self.out, self.names, self.initializers = out, entries.names, initializers
        self.instances: dict[int, _Instance] = {}
        self.created: set[Variable] = set()

    def find_instance(self, frame: CallFrame, caller: _Body) -> _Instance | None:
        """Returns the instance to call, unless another place makes it and the call is inlined."""
        path, parent = self.names.path_of(frame.module), caller.instance
        if id(frame.module) not in self.instances:
            if not path.startswith(caller.prefix):
                return None
            built = self.out.instance(
                path.removeprefix(caller.prefix),
                type(frame.module).__name__,
                parent.built if parent else None,
                frame.place,
            )
            self.instances[id(frame.module)] = _Instance(path, parent, built)
        instance = self.instances[id(frame.module)]
        return instance if instance.parent is parent else None

    def describe(self, variable: Variable, prefix: str, sizes: Sequence[Value] = ()) -> Declaration:
        """The open dims are `sizes`, or else left to an earlier declaration."""
        given = iter(sizes)
        return Declaration(
            self.names.variables[variable].removeprefix(prefix),
            variable.dtype,
            [
                size if isinstance(size, int) else next(given, -1)
                for size in (variable.declared_dims if sizes else variable.dims)
            ],
            self.initializers.get(variable),
            variable.is_local,
            bool(variable.trainable),
        )


def _scopes_since(call: CallFrame | None, scope_prefix: str) -> str:
    """Returns the name scopes that were entered during a call, apart from the module's own."""
    for outer in (call.module.name_scope.name, call.scope_prefix) if call else ():
        if scope_prefix.startswith(outer):
            return scope_prefix.removeprefix(outer)
    return scope_prefix


class _EntryWriter(NodeWriter):
    def __init__(self, model: _Model, entry: EntryGraph) -> None:
        super().__init__(model.out, entry.live)
        self.model, self.entry = model, entry
        self.bodies = [_Body()]
        # The scope that is open, as the compiler will see it.
        self.scope_prefix, self.reuse = "", Reuse.off
        self.positions = {node: position for position, node in enumerate(entry.nodes)}
        self.last_use: dict[Source, float] = {}
        for node in entry.nodes:
            sources: list[Source] = [*node.operands, *filter(None, [node.declaration])]
            for source in sources:
                self.last_use[source] = self.positions[node]
        self.last_use.update(dict.fromkeys(entry.outputs.values(), math.inf))

    def write(self) -> None:
        entry = self.entry
        self.out.begin_entry(entry.name, entry.place)
        for name, tensor in entry.inputs.items():
            self.define(
                [tensor], [self.out.input(name, tensor.dtype, tensor.dims, tensor.op.place)]
            )
        self.write_nodes([node for node in entry.nodes if node.block is entry.graph.body], 0)
        self.out.end_entry([(name, self.values[x]) for name, x in entry.outputs.items()])

    # Layers

    def _layer_name(self, frames: Sequence[Frame], scope_prefix: str) -> str:
        """Names a place by the name scopes and inlined modules since its method began.

        The compiler puts the names of the calls before that, so instances can share a method.
        """
        path, caller = "", None
        for frame in frames:
            if isinstance(frame, CallFrame):
                path += _scopes_since(caller, frame.scope_prefix)
                if frame is self.bodies[-1].call:
                    path = ""
                elif caller is None or caller.module is not frame.module:
                    path += self.model.names.path_of(frame.module).rpartition("/")[2] + "/"
                caller = frame
        return (path + _scopes_since(caller, scope_prefix)).removesuffix("/")

    def place_of(self, node: Node) -> Place:
        if node.place.name:
            return node.place
        return node.place._replace(name=self._layer_name(node.frames, node.scope_prefix))

    # Calls and scopes

    def write_nodes(self, nodes: Sequence[Node], depth: int) -> None:
        for frames, run in itertools.groupby(nodes, lambda node: node.frames[depth : depth + 1]):
            if not frames:
                super().write_nodes(list(run), depth)
            elif isinstance(frames[0], CallFrame):
                self._write_call(frames[0], list(run), depth + 1)
            else:
                self._write_scope(frames[0], list(run), depth + 1)

    def _used_after(self, nodes: Sequence[Node]) -> list[Source]:
        sources: list[Source] = []
        for node in nodes:
            sources += [node] if isinstance(node, Declare) else node.outputs
        return [s for s in sources if self.last_use.get(s, -1) > self.positions[nodes[-1]]]

    def _write_body(self, nodes: Sequence[Node], depth: int) -> list[Value]:
        self.write_nodes(nodes, depth)
        return self.use(self._used_after(nodes))

    def _write_call(self, frame: CallFrame, nodes: Sequence[Node], depth: int) -> None:
        names = self.model.names
        prefix = names.path_of(frame.module) + "/"
        declares_only_its_own = all(
            names.variables[node.variable].startswith(prefix)
            for node in nodes
            if isinstance(node, Declare) and not node.variable.is_from_get_variable
        )
        instance = declares_only_its_own and self.model.find_instance(frame, self.bodies[-1])
        if not instance:
            self.write_nodes(nodes, depth)
            return
        scopes = self._layer_name(nodes[0].frames[: depth - 1], frame.scope_prefix)
        layer = f"{scopes}/{instance.path.removeprefix(self.bodies[-1].prefix)}".removeprefix("/")
        self.bodies.append(_Body(instance, frame))
        results = self.out.call_method(
            instance.built,
            frame.method.strip("_") or "call",
            lambda: self._write_body(nodes, depth),
            frame.place._replace(name=layer),
        )
        self.bodies.pop()
        self.values.update(zip(self._used_after(nodes), results, strict=True))

    def _write_scope(self, frame: ScopeFrame, nodes: Sequence[Node], depth: int) -> None:
        outer = self.scope_prefix, self.reuse
        is_absolute = frame.is_absolute or not frame.name.startswith(self.scope_prefix)
        name = frame.name if is_absolute else frame.name.removeprefix(self.scope_prefix)
        self.scope_prefix = frame.name and frame.name + "/"
        if is_absolute or frame.reuse is not Reuse.off:
            self.reuse = frame.reuse
        results = self.out.scope(
            name,
            frame.reuse,
            Naming.absolute if is_absolute else Naming.nested,
            lambda: self._write_body(nodes, depth),
            frame.place,
        )
        self.values.update(zip(self._used_after(nodes), results, strict=True))
        self.scope_prefix, self.reuse = outer

    # Variables

    def _reference(self, variable: Variable) -> Value:
        """Declares a variable of known shape in the innermost instance that has it."""
        name = self.model.names.variables[variable]
        body = next(body for body in reversed(self.bodies) if name.startswith(body.prefix))
        if variable not in body.references:
            body.references[variable] = self.out.declare_first(
                self.model.describe(variable, body.prefix),
                body.instance.built if body.instance else None,
                variable.place,
            )
        return body.references[variable]

    def _get_variable(self, node: Declare) -> Value:
        variable = node.variable
        is_new = variable not in self.model.created
        self.model.created.add(variable)
        if not is_new and self.reuse is Reuse.off and node.reuse is Reuse.on:
            self.out.reuse_variables(node.place)
            self.reuse = Reuse.on

        def get(prefix: str) -> Value:
            declaration = self.model.describe(variable, prefix, self.use(node.inputs))
            return self.out.get_variable(declaration, node.place)

        # Pruning, or another entry, may have changed which request comes first.
        is_allowed = self.reuse is not (Reuse.on if is_new else Reuse.off)
        if is_allowed and self.model.names.variables[variable].startswith(self.scope_prefix):
            return get(self.scope_prefix)
        return self.out.scope("", Reuse.auto, Naming.absolute, lambda: [get("")], node.place)[0]

    def _declare(self, node: Declare) -> Value:
        variable, prefix = node.variable, self.bodies[-1].prefix
        if variable.is_from_get_variable:
            return self._get_variable(node)
        if not self.model.names.variables[variable].startswith(prefix):
            return self._reference(variable)
        declaration = self.model.describe(variable, prefix, self.use(node.inputs))
        return self.out.variable(declaration, node.place)

    def write_variable_node(self, node: VariableNode) -> None:
        if isinstance(node, Declare):
            self.values[node] = self._declare(node)
            return
        if not isinstance(node, Read | Assign):
            raise ValueError("an entry cannot run an initializer; a library starts initialized")
        declaration = node.declaration
        reference = self.values[declaration] if declaration else self._reference(node.variable)
        if isinstance(node, Read):
            self.define(node.outputs, [self.out.read(reference, self.place_of(node))])
            if isinstance(node, EveryRead):
                self.every_read[node] = [reference]
        else:
            value = self.as_assigned(self.values[node.inputs[0]], node.place)
            self.values[node.outputs[0]] = value
            self.out.assign(reference, value, self.place_of(node))


def write_source(
    out: Writer, entries: Entries, initializers: Mapping[Variable, Initializer]
) -> None:
    model = _Model(out, entries, initializers)
    for entry in entries.entries:
        _EntryWriter(model, entry).write()
