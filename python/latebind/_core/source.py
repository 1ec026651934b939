"""Writes entries as a model that reads like its source, with its modules and scopes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .._compiler import Reuse
from . import syntax
from .entries import Entries, EntryGraph
from .graph import Assign, CallFrame, Declare, Node, Read, ScopeFrame, VariableNode
from .module import Module
from .places import Place
from .syntax import Value, quote
from .unique import UniqueNames
from .variable import Variable
from .writer import Source, Writer, input_parameter


@dataclass(eq=False)
class _Instance:
    module: Module
    path: str
    # The instance whose body makes this one, or None if the entries do.
    parent: _Instance | None
    place: Place
    # What the instance is called where it is made.
    value: str
    children: list[_Instance] = field(default_factory=list)
    # From a method's text to its name. Calls that trace alike share a method.
    methods: dict[str, str] = field(default_factory=dict)
    method_names: UniqueNames = field(default_factory=UniqueNames)


class _Model:
    """What all the entries share."""

    def __init__(self, entries: Entries, initializers: Mapping[Variable, str]) -> None:
        self.names, self.initializers = entries.names, initializers
        self.instances: dict[int, _Instance] = {}
        self.outermost: list[_Instance] = []
        # From a class's name and the text of a module's body to the module's name.
        self.definitions: dict[tuple[str, str], str] = {}
        self.symbols = UniqueNames(graph.name for graph in entries.entries)
        self.created: set[Variable] = set()

    def find_instance(self, frame: CallFrame, caller: _Instance | None) -> _Instance | None:
        """Returns the instance to call, unless another place makes it and the call is inlined."""
        path = self.names.path_of(frame.module)
        if id(frame.module) not in self.instances:
            if caller and not path.startswith(caller.path + "/"):
                return None
            siblings = caller.children if caller else self.outermost
            siblings.append(
                _Instance(frame.module, path, caller, frame.place, f"%m{len(siblings)}")
            )
            self.instances[id(frame.module)] = siblings[-1]
        instance = self.instances[id(frame.module)]
        return instance if instance.parent is caller else None

    def make(self, instance: _Instance) -> str:
        """Returns the op that makes `instance`, whose methods must all be written."""
        lines = [self.make(child) for child in instance.children]
        lines += [f"late.method @{quote(name)}{text}" for text, name in instance.methods.items()]
        key = type(instance.module).__name__, "\n".join(lines)
        if key not in self.definitions:
            self.definitions[key] = self.symbols.claim(key[0])
        name = instance.path[len(instance.parent.path) + 1 :] if instance.parent else instance.path
        return (
            f"{instance.value} = late.instance {quote(name)} of @{quote(self.definitions[key])} "
            f"{syntax.location(instance.place)}"
        )


class _Entry:
    """What an entry shares with the methods that it calls."""

    def __init__(self, model: _Model, graph: EntryGraph) -> None:
        self.model, self.live = model, graph.live
        # The outermost instances that the entry calls, in order.
        self.called: dict[_Instance, None] = {}
        # The scope that the text has open, as the compiler will see it.
        self.scope_name, self.reuse = "", Reuse.off
        self.last_use: dict[Source, float] = {}
        for node in graph.nodes:
            results = [result for region in node.regions for result in region.results]
            sources: list[Source] = [*node.inputs, *results, *filter(None, [node.declaration])]
            for source in sources:
                self.last_use[source] = node.index
        self.last_use.update(dict.fromkeys(graph.outputs.values(), math.inf))


class _Body(Writer):
    """Writes an entry, or one call of a method of `instance` from `caller`."""

    def __init__(
        self, entry: _Entry, instance: _Instance | None = None, caller: _Body | None = None
    ) -> None:
        super().__init__(entry.live)
        self.entry, self.model, self.instance, self.caller = entry, entry.model, instance, caller
        self.prefix = instance.path + "/" if instance else ""
        # The variables that are declared first, so that every region sees them.
        self.head: list[str] = []
        self.references: dict[Variable, Value] = {}
        self.parameters: list[Value] = []
        self.arguments: list[Value] = []

    def _pass_in(self, argument: Value) -> Value:
        self.arguments.append(argument)
        self.parameters.append(self.new_value(argument.type))
        return self.parameters[-1]

    def use(self, source: Source) -> Value:
        if source not in self.values:
            assert self.caller
            self.values[source] = self._pass_in(self.caller.use(source))
        return self.values[source]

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
        return [s for s in sources if self.entry.last_use.get(s, -1) > nodes[-1].index]

    def _receive(self, sources: Sequence[Source], inner: Sequence[Value]) -> list[Value]:
        results = [self.new_value(value.type) for value in inner]
        self.values.update(zip(sources, results, strict=True))
        return results

    def _write_call(self, frame: CallFrame, nodes: Sequence[Node], depth: int) -> None:
        prefix = self.model.names.path_of(frame.module) + "/"
        declares_only_its_own = all(
            self.model.names.variables[node.variable].startswith(prefix)
            for node in nodes
            if isinstance(node, Declare) and not node.variable.is_from_get_variable
        )
        instance = self.model.find_instance(frame, self.instance) if declares_only_its_own else None
        if instance is None:
            self.write_nodes(nodes, depth)
            return
        if not self.instance:
            self.entry.called[instance] = None

        body, sources = _Body(self.entry, instance, self), self._used_after(nodes)
        body.write_nodes(nodes, depth)
        returned = [body.use(source) for source in sources]
        body.write_line(syntax.terminator("late.return", returned), nodes[-1].place)
        parameters = [f"{value.name}: {value.type} loc(unknown)" for value in body.parameters]
        head = f"({', '.join(parameters)}) -> ({syntax.types(returned)}) {{"
        text = "\n".join([head, *body.head, *body.lines, "} " + syntax.location(nodes[0].place)])
        if text not in instance.methods:
            name = frame.method.strip("_") or "call"
            instance.methods[text] = instance.method_names.claim(name)

        results = self._receive(sources, returned)
        call = (
            f"late.call {instance.value} @{quote(instance.methods[text])}"
            f"({syntax.names(body.arguments)}) : ({syntax.types(body.arguments)}) -> "
            f"({syntax.types(results)})"
        )
        self.write_line(syntax.assignment(results, call), frame.place)

    def _write_scope(self, frame: ScopeFrame, nodes: Sequence[Node], depth: int) -> None:
        entry = self.entry
        outer = entry.scope_name, entry.reuse
        prefix = entry.scope_name + "/" if entry.scope_name else ""
        is_absolute = frame.is_absolute or not frame.name.startswith(prefix)
        name = f"absolute {quote(frame.name)}" if is_absolute else quote(frame.name[len(prefix) :])
        entry.scope_name = frame.name
        if is_absolute or frame.reuse is not Reuse.off:
            entry.reuse = frame.reuse

        lines, self.lines = self.lines, []
        self.write_nodes(nodes, depth)
        sources = self._used_after(nodes)
        self._close_scope(lines, name, frame.reuse, sources, frame.place)
        entry.scope_name, entry.reuse = outer

    def _close_scope(
        self, before: list[str], name: str, reuse: Reuse, sources: Sequence[Source], place: Place
    ) -> None:
        """Wraps the lines written since `before` in a scope that yields `sources`."""
        yielded = [self.use(source) for source in sources]
        self.write_line(syntax.terminator("late.yield", yielded), place)
        results = self._receive(sources, yielded)
        head = f"late.scope {name}" + (f" reuse({reuse.name})" if reuse is not Reuse.off else "")
        head += f" -> {syntax.types(results)}" if results else ""
        before += [syntax.assignment(results, head + " {"), *self.lines]
        self.lines = before
        self.write_line("}", place)

    # Variables

    def _declaration(self, op: str, name: str, variable: Variable, sizes: list[str]) -> Value:
        """Writes a declaration. The open dims are `sizes`, or else left to an earlier one."""
        reference = self.new_value(f"!late.ref<{variable.dtype.mlir}>")
        shape = [
            str(size) if isinstance(size, int) else sizes.pop(0) if sizes else "-1"
            for size in (variable.declared_dims if sizes else variable.dims)
        ]
        initializer = self.model.initializers.get(variable)
        init = f" init({initializer})" if initializer else ""
        local = " local" if variable.is_local else ""
        declaration = f"{op}{local} {quote(name)} shape({', '.join(shape)}){init}"
        self.lines.append(f"{reference.name} = {declaration} : {reference.type}")
        return reference

    def _reference(self, variable: Variable) -> Value:
        """Declares a variable of known shape in the innermost instance that has it."""
        if variable not in self.references:
            name = self.model.names.variables[variable]
            if self.caller and not name.startswith(self.prefix):
                self.references[variable] = self._pass_in(self.caller._reference(variable))
            else:
                self.references[variable] = self._declaration(
                    "late.variable", name.removeprefix(self.prefix), variable, []
                )
                self.head.append(f"{self.lines.pop()} {syntax.location(variable.place)}")
        return self.references[variable]

    def _write_declare(self, node: Declare) -> None:
        variable, entry = node.variable, self.entry
        name = self.model.names.variables[variable]
        sizes = [self.use(size).name for size in node.inputs]
        op, prefix, outside = "late.variable", self.prefix, None
        if variable.is_from_get_variable:
            op, prefix = "late.get_variable", entry.scope_name + "/" if entry.scope_name else ""
            is_new = variable not in self.model.created
            self.model.created.add(variable)
            if not is_new and entry.reuse is Reuse.off and node.reuse is Reuse.on:
                self.write_line("late.reuse_variables", node.place)
                entry.reuse = Reuse.on
            # Pruning, or another entry, may have changed which request comes first.
            if entry.reuse is (Reuse.on if is_new else Reuse.off) or not name.startswith(prefix):
                prefix, outside, self.lines = "", self.lines, []
        elif not name.startswith(prefix):
            self.values[node] = self._reference(variable)
            return

        self.values[node] = self._declaration(op, name.removeprefix(prefix), variable, sizes)
        self.write_line(self.lines.pop(), node.place)
        if outside is not None:
            self._close_scope(outside, 'absolute ""', Reuse.auto, [node], node.place)

    def write_variable_node(self, node: VariableNode) -> None:
        if isinstance(node, Declare):
            self._write_declare(node)
            return
        if not isinstance(node, Read | Assign):
            raise ValueError("an entry cannot run an initializer; a library starts initialized")
        declaration = node.declaration
        reference = self.use(declaration) if declaration else self._reference(node.variable)
        if isinstance(node, Read):
            self.write_read(reference, self.define(node.outputs[0]), node.place)
        else:
            self.values[node.outputs[0]] = value = self.use(node.inputs[0])
            self.write_assign(reference, value, node.place)


def write_source(
    entries: Entries, initializers: Mapping[Variable, str], weights: str | None
) -> str:
    """Returns the model's text. `weights` is the name of the file beside it that it needs."""
    model = _Model(entries, initializers)
    written = []
    for graph in entries.entries:
        body = _Body(_Entry(model, graph))
        inputs = [
            input_parameter(body.define(tensor), name, tensor.dims, tensor.op.place)
            for name, tensor in graph.inputs.items()
        ]
        body.write_block(graph.graph.body)
        results = [body.use(tensor) for tensor in graph.outputs.values()]
        body.write_line(syntax.terminator("return", results), graph.place)
        outputs = [
            f"{value.type} {{late.name = {quote(name)}}}"
            for name, value in zip(graph.outputs, results, strict=True)
        ]
        head = f"func.func @{quote(graph.name)}({', '.join(inputs)}) -> ({', '.join(outputs)}) {{"
        written.append((graph, head, body))

    functions = []
    for graph, head, body in written:
        functions += [head, *map(model.make, body.entry.called), *body.head, *body.lines]
        functions.append("} " + syntax.location(graph.place))
    definitions = [
        f"late.module @{quote(name)} {{\n{text}\n}} loc(unknown)"
        for (_, text), name in model.definitions.items()
    ]
    attributes = f"attributes {{late.weights = {quote(weights)}}} " if weights else ""
    return "\n".join([f"module {attributes}{{", *definitions, *functions, "} loc(unknown)"])
