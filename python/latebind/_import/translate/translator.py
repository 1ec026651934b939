"""Builds a model with the front end, by running a graph's nodes on the front end's values."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..._core.convert import to_graph
from ..._core.entries import EntryGraph
from ..._core.errors import summary_of
from ..._core.function import Trace, add_input
from ..._core.places import Place, located_at
from ..._core.shapes import TensorSpec
from ..._core.tensor import Tensor
from ..._core.variable import Variable
from ..check.samples import Hints
from ..errors import ChoiceNeeded
from ..fold import fold
from ..nodes import VARIABLE_OPS, Body, Node, Unsupported
from ..ops import TABLE
from ..ops.control import CONTROL_FLOW
from ..ops.list_kinds import mark_uneven_lists
from ..ops.xla import refuse_xla_draws
from ..program import Entry, Program, StoredVariable
from ..values import (
    NUMERIC_DTYPES,
    Failed,
    UnsupportedDType,
    Value,
    as_known,
    check_dtype,
    operand,
    to_dtype,
)
from .hints import HintFinder
from .idioms import match_idiom
from .squeezed import SqueezedTensors

# The ways in which a translation fails on operands that it cannot take, or on a malformed node.
_REFUSALS = (
    Unsupported,
    ValueError,
    TypeError,
    NotImplementedError,
    LookupError,
    AttributeError,
    ArithmeticError,
)


class _Problems:
    def __init__(self) -> None:
        # The names of the nodes that have each problem.
        self.nodes: dict[str, dict[str, None]] = defaultdict(dict)

    @contextlib.contextmanager
    def noting(self, name: str, op: str) -> Iterator[None]:
        """Locates what is built inside at a node, and goes on after a problem with it."""
        try:
            with located_at(Place(name=name)):
                yield
        except UnsupportedDType as error:
            self.nodes[str(error)][name] = None
        except _REFUSALS as error:
            self.nodes[f"{op}: {summary_of(error)}"][name] = None

    def report(self) -> None:
        lines = []
        for problem, (first, *others) in self.nodes.items():
            more = f" and {len(others)} more" if others else ""
            lines.append(f"\n  {problem}\n    at node '{first}'{more}")
        if lines:
            raise ChoiceNeeded(
                f"Latebind cannot compile these parts of the model:{''.join(lines)}\n"
                "To leave them out, cut the graph: after them with --input TENSOR, or before them "
                "with --output TENSOR"
            )


class _Translator:
    def __init__(self, variables: dict[str, Value], problems: _Problems, hints: HintFinder) -> None:
        self.variables, self.problems, self.hints = variables, problems, hints
        self.squeezed = SqueezedTensors()

    def run(self, body: Body, arguments: Sequence[Value], results: Collection[int]) -> list[Value]:
        """Returns the body's results. Those whose positions are not in `results` may be None."""
        values = dict(zip(body.parameters, arguments, strict=True))
        nodes, wanted = body.plan(results)
        for node in nodes:
            positions = [i for i, tensor in enumerate(node.outputs) if tensor in wanted]
            outputs: Sequence[Value] = [Failed] * len(node.outputs)
            with self.problems.noting(node.name, node.op):
                operands = [values.get(tensor) for tensor in node.inputs]
                outputs = self._run_node(node, operands, positions)
                self.squeezed.follow(node, operands, outputs)
                self.hints.follow(node, operands, outputs)
            values.update(zip(node.outputs, outputs, strict=False))
        return [values.get(tensor) for tensor in body.results]

    def _run_node(self, node: Node, operands: list[Value], wanted: list[int]) -> Sequence[Value]:
        if node.problem:
            raise Unsupported(node.problem)
        refuse_xla_draws(node)
        if node.op in CONTROL_FLOW:
            return CONTROL_FLOW[node.op](self.run, node, operands, wanted)
        if node.op in VARIABLE_OPS:
            to_dtype(node["dtype"])
            if node.name not in self.variables:
                raise Unsupported("a variable cannot be made inside a function")
            return [self.variables[node.name]]
        return self._translate(node, operands, wanted)

    def _translate(self, node: Node, operands: list[Value], wanted: list[int]) -> Sequence[Value]:
        entry = TABLE.get(node.op)
        if not (entry and entry.is_raw):
            if folded := fold(node, operands, is_last_resort=entry is None):
                return folded
            if (result := match_idiom(node, operands)) is not None:
                return [result]
        if entry is None:
            raise Unsupported("the op is not supported")
        has_failed = any(x is Failed for x in operands)
        if has_failed or not entry.is_raw:
            for position in wanted:
                check_dtype(node.dtypes[position])
        if has_failed:
            return [Failed] * len(node.outputs)

        results = entry.apply(node, operands)
        if missing := [i for i in wanted if i >= len(results)]:
            raise Unsupported(f"its output {missing[0]} is not supported")
        return [as_known(value, node.name) for value in results]


def _make_variables(stored: Mapping[str, StoredVariable]) -> dict[str, Value]:
    shared: dict[str, Variable] = {}
    variables = {}
    for node, (name, array, is_trainable) in stored.items():
        if name not in shared and array.dtype.name in NUMERIC_DTYPES:
            with located_at(Place(name=node)):
                shared[name] = Variable(array, is_trainable, name=name)
        variables[node] = shared.get(name)
    return variables


def _translate_entry(
    entry: Entry, variables: dict[str, Value], problems: _Problems
) -> tuple[EntryGraph, Hints]:
    graph, body = Trace(), entry.body
    inputs: dict[str, Value] = dict.fromkeys(entry.inputs, Failed)
    outputs = {}
    with graph.as_default():
        for name, source in entry.inputs.items():
            with problems.noting(name, "input"):
                spec = TensorSpec(source.dims, to_dtype(source.dtype))
                inputs[name] = add_input(graph, spec, source.node)
        translator = _Translator(variables, problems, HintFinder(inputs))
        values = translator.run(body, list(inputs.values()), range(len(body.results)))
        results = dict(zip(entry.outputs, values, strict=True))
        for name, result in results.items():
            with problems.noting(name, "output"):
                if result is not Failed:
                    outputs[name] = to_graph(graph, _as_output(operand(result)))
    built = EntryGraph(entry.name, graph, inputs, outputs, graph.body.effects, Place())
    return built, translator.hints.finish(results)


@dataclass
class Translation:
    entries: list[EntryGraph]
    # What the check should know of each entry's inputs.
    hints: dict[str, Hints]


def translate(program: Program) -> Translation:
    variables, problems = _make_variables(program.variables), _Problems()
    translation = Translation([], {})
    for entry in program.entries:
        mark_uneven_lists(entry.body)
        found = _Problems()
        graph, hints = _translate_entry(entry, variables, found)
        # What an assertion only shows, such as a formatted string, is no reason to refuse a model.
        if found.nodes and entry.body.drop_assertion_data():
            found = _Problems()
            graph, hints = _translate_entry(entry, variables, found)
        for problem, names in found.nodes.items():
            problems.nodes[problem].update(names)
        translation.entries.append(graph)
        translation.hints[entry.name] = hints
    problems.report()
    return translation


def _as_output(value: Value) -> Tensor:
    if not isinstance(value, Tensor):
        raise Unsupported("it is complex or a list, and only a real tensor can be returned")
    return value
