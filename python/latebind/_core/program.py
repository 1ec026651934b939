"""Runs part of a graph in this process.

Variables and large constants are arguments of the compiled code, and the new values of variables
are among its results, so the code stays valid whatever is assigned.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .arrays import Array
from .errors import CompileError, InvalidArgumentError
from .graph import (
    Assign,
    AssignRows,
    Constant,
    EveryRead,
    Gradient,
    Initialize,
    Input,
    Node,
    Read,
    VariableNode,
    find_live,
    in_running_order,
    state,
)
from .locks import updating
from .places import Place, user_place
from .recipes import Initializer
from .recording import ProgramStep, record
from .shapes import Dims
from .tensor import EagerTensor, GraphTensor
from .writer import Declaration, NodeWriter

if TYPE_CHECKING:
    from .._compiler import Value, Writer
    from .._runtime import Instance
    from .variable import Variable

_MAX_INLINE_ELEMENTS = 256


class Store:
    """Where the values of variables are kept: by default, in the variables."""

    def get(self, variable: Variable) -> Array:
        return variable.current_value()

    def put(self, variable: Variable, value: Array) -> None:
        variable.store(value)

    def put_rows(self, variable: Variable, indices: Array, rows: Array) -> None:
        value = self.get(variable).copy()
        value[indices] = rows
        self.put(variable, value)


_OWN_VALUES = Store()


class Program:
    """Computes `outputs` and runs `targets`, given values for `feeds`.

    An initial value may be inside a branch or a loop, and is computed as if it were not.
    """

    def __init__(
        self,
        feeds: Sequence[GraphTensor],
        outputs: Sequence[GraphTensor],
        targets: Sequence[Node] = (),
    ) -> None:
        self.feeds, self.outputs, self.targets = feeds, outputs, targets
        self.live = find_live([*outputs, *targets], feeds)
        nodes = in_running_order(self.live)
        self.regions = {region for node in nodes for region in node.regions}
        self.outermost = [node for node in nodes if node.block not in self.regions]
        given = set(feeds)
        for tensor in (*outputs, *(x for node in nodes for x in node.inputs)):
            if tensor.node is None and tensor.block not in self.regions and tensor not in given:
                place = outputs[0].node.place if outputs[0].node else user_place()
                raise CompileError(
                    f"a variable cannot start from what a loop carries\n  at {place}"
                )
        accesses = [node for node in nodes if isinstance(node, Read | Assign)]
        self.assignments = [node for node in accesses if isinstance(node, Assign)]
        self.assigned = list(dict.fromkeys(node.variable for node in self.assignments))
        self.row_updates = self._find_row_updates(accesses)
        self.initialized = [node.variable for node in nodes if isinstance(node, Initialize)]
        self.unfed = [node for node in nodes if isinstance(node, Input)]
        self.gradients = [node for node in nodes if isinstance(node, Gradient)]
        # A source must be seen from its gradient, though it be a constant in a loop.
        sources = {source.node for node in self.gradients for source in node.sources}
        self.constants = [
            node
            for node in nodes
            if isinstance(node, Constant)
            and (node.value.size > _MAX_INLINE_ELEMENTS or node in sources)
        ]
        # A variable that is always assigned before it is read needs no value.
        first = {node.variable: node for node in reversed(accesses)}
        self.read = [
            variable
            for variable, node in first.items()
            if isinstance(node, Read) or node.block in self.regions
        ]
        self._is_empty = not (outputs or any(node.inputs for node in nodes))
        self._needs_static_shapes = False
        self._codes: dict[tuple[Dims, ...], Instance] = {}

    def _find_row_updates(self, accesses: Sequence[VariableNode]) -> dict[Variable, AssignRows]:
        """Returns the updates that can wait until the code has run, and so spare it a copy."""
        last = {node.variable: node for node in accesses}
        counts = collections.Counter(node.variable for node in self.assignments)
        return {
            variable: node
            for variable, node in last.items()
            if isinstance(node, AssignRows)
            and counts[variable] == 1
            and node.block not in self.regions
        }

    def run(self, feeds: Sequence[Array], store: Store = _OWN_VALUES) -> list[Array]:
        if self._is_empty:
            return []
        # A variable that has no value may have no shape to compile for, so it is refused first.
        for variable in self.read:
            store.get(variable)
        code, count = self._find_code(feeds), len(self.outputs)
        constants = [node.value for node in self.constants]
        with updating if self.assigned else contextlib.nullcontext():
            results = list(code(*feeds, *map(store.get, self.read), *constants).values())
            changes = iter(results[count:])
            for variable in self.assigned:
                if variable in self.row_updates:
                    store.put_rows(variable, next(changes), next(changes))
                else:
                    store.put(variable, next(changes))
        return results[:count]

    @functools.cached_property
    def captures(self) -> list[Constant]:
        """The constants that a tape may be watching."""
        nodes = sorted(self.live, key=lambda node: node.index)
        return [x for x in nodes if isinstance(x, Constant) and x.outputs[0].dtype.is_floating]

    def run_on_tape(
        self, feeds: Sequence[Any], arrays: Sequence[Array], store: Store = _OWN_VALUES
    ) -> list[EagerTensor]:
        """Runs as a step that gradients flow through. `feeds` are where `arrays` came from."""
        if not state.tapes:
            return list(map(EagerTensor, self.run(arrays, store)))
        values = {variable: store.get(variable) for variable in self.read}
        results = list(map(EagerTensor, self.run(arrays, store)))
        inputs = [*feeds, *self.read, *(node.origin for node in self.captures)]
        record(ProgramStep(inputs, results, self, arrays, values))
        return results

    def _find_code(self, feeds: Sequence[Array]) -> Instance:
        if not self._needs_static_shapes:
            shapes = [
                (None,) * value.ndim if tensor.dims is None else tuple(tensor.dims)
                for tensor, value in zip(self.feeds, feeds, strict=True)
            ]
            try:
                return self._compile(tuple(shapes))
            except CompileError:
                # A rank may depend on a size, as that of a reshape on the length of its shape.
                pass
        try:
            code = self._compile(tuple(value.shape for value in feeds))
        except CompileError as error:
            raise InvalidArgumentError(None, None, error.args[0]) from None
        self._needs_static_shapes = True
        return code

    def _compile(self, shapes: tuple[Dims, ...]) -> Instance:
        if shapes not in self._codes:
            from .._compiler import jit
            from .._runtime import Instance

            self._codes[shapes] = Instance(jit(lambda out: _ProgramWriter(out, self).write(shapes)))
        return self._codes[shapes]


class _ProgramWriter(NodeWriter):
    def __init__(self, out: Writer, program: Program) -> None:
        super().__init__(out, program.live)
        self.program = program
        self.names: set[str] = set()
        # A variable is followed as a value, unless a branch or a loop assigns it.
        self.history: dict[Variable, list[Value]] = {}
        self.references: dict[Variable, Value] = {}

    def _add_input(self, name: str, source: GraphTensor | Variable, dims: Dims) -> Value:
        if name in self.names:
            name += f" #{len(self.names)}"
        self.names.add(name)
        origin = source.node if isinstance(source, GraphTensor) else source
        place = origin.place if origin is not None else Place()
        return self.out.input(name, source.dtype, dims, place)

    def _add_reference(self, variable: Variable) -> None:
        shape = [size if isinstance(size, int) else -1 for size in variable.dims]
        name = str(len(self.references))
        declaration = Declaration(name, variable.dtype, shape, Initializer("zeros"))
        self.references[variable] = self.out.variable(declaration, variable.place)
        if variable in self.history:
            self.out.assign(self.references[variable], self.history[variable][-1], variable.place)

    def _read(self, variable: Variable) -> Value:
        if variable not in self.references:
            return self.history[variable][-1]
        return self.out.read(self.references[variable], variable.place)

    def write(self, shapes: Sequence[Dims]) -> None:
        program = self.program
        self.out.begin_entry("run", Place())
        for tensor, dims in zip(program.feeds, shapes, strict=True):
            self.define([tensor], [self._add_input(tensor.name.removesuffix(":0"), tensor, dims)])
        for variable in program.read:
            self.history[variable] = [self._add_input(variable.full_name, variable, variable.dims)]
        for constant in program.constants:
            (tensor,) = constant.outputs
            self.values[tensor] = self._add_input("constant", tensor, tensor.dims)
        for node in program.assignments:
            if node.block in program.regions and node.variable not in self.references:
                self._add_reference(node.variable)

        self.write_nodes(program.outermost, 0)
        results = self.use(program.outputs)
        for variable in program.assigned:
            update = program.row_updates.get(variable)
            results += self.use([update.indices, update.rows]) if update else [self._read(variable)]
        self.out.end_entry([("", result) for result in results])

    def write_constant(self, node: Constant) -> None:
        if node.outputs[0] not in self.values:
            super().write_constant(node)

    def write_variable_node(self, node: VariableNode) -> None:
        variable = node.variable
        if isinstance(node, Read):
            value = self._read(variable)
            if self.differentiates:
                # One read may be a source or a stop, and another not.
                value = self.copy(value, node.place)
            self.values[node.outputs[0]] = value
            if isinstance(node, EveryRead):
                reference = self.references.get(variable)
                self.every_read[node] = [reference] if reference else [*self.history[variable]]
        elif isinstance(node, Assign):
            (value,) = self.use(node.inputs)
            # A variable whose dims were open when this was traced has them by now.
            if self.out.dims(value) != list(variable.dims):
                value = self.copy(value, node.place)
                self.out.restate(value, variable.dims, None)
            self.values[node.outputs[0]] = value = self.as_assigned(value, node.place)
            self.history.setdefault(variable, []).append(value)
            if variable in self.references:
                self.out.assign(self.references[variable], value, node.place)


class _ConnectionFinder(_ProgramWriter):
    are_connected: list[bool]

    def write_gradient(self, node: Gradient) -> list[Value]:
        results = super().write_gradient(node)
        flags = iter(self.out.find_connected(results[0]))
        groups = self.use_sources(node.sources)
        self.are_connected = [any([*itertools.islice(flags, len(group))]) for group in groups]
        return results


def find_connected(node: Gradient) -> list[bool]:
    """Tells for each source whether a target depends on it. Only the compiler knows the ops."""
    from .._compiler import build

    live = find_live([node], ())
    feeds = [x.outputs[0] for x in live if isinstance(x, Input)]
    carried = (x for other in live for x in other.operands if x.node is None)
    feeds += dict.fromkeys(x for x in carried if x.block.is_open)
    are_connected: list[bool] = []

    def write(out: Writer) -> None:
        finder = _ConnectionFinder(out, Program(feeds, node.outputs))
        finder.write([tensor.dims for tensor in feeds])
        are_connected.extend(finder.are_connected)

    build(write)
    return are_connected
