"""Gathers a model's entries and variables."""

from collections.abc import Mapping, Sequence

from ...._core.arrays import Array
from ...nodes import Body, Unsupported
from ...program import Entry, Parameter, Program
from .. import ops  # noqa: F401 (it adds LiteRT's own nodes to the table of translations)
from ..cut import Cut
from ..model import FileTensor, Graph, Operator
from .nodes import NodeList, Shared
from .rules import RULES
from .state import State
from .step import Step


def _lower(step: Step) -> Sequence[str]:
    """What cannot be lowered becomes a node that the translator lists with all its other finds."""
    op, reason = step.operator.op, "the op is not supported"
    try:
        if any(x.is_variable for x in step.outputs) and not step.operator.runs_once:
            raise Unsupported("its output is a variable")
        if op in RULES:
            return RULES[op](step)
    except Unsupported as refusal:
        reason = str(refusal)
    except (LookupError, TypeError, ValueError) as error:
        reason = f"its operands or its options are malformed ({error})"
    operands = [step.nodes.edges.get(x, "") for x in step.inputs if x]
    return step.nodes.refuse(op, operands, [x.dtype for x in step.outputs], reason)


class _Reader:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._bodies: dict[tuple[Graph, bool], Body] = {}

    def _read_inner(self, graph: Graph, is_condition: bool) -> Body:
        if (key := (graph, is_condition)) not in self._bodies:
            self._bodies[key] = self.read(graph, {}, is_condition)
        return self._bodies[key]

    def _add(self, nodes: NodeList, operator: Operator, given: set[FileTensor]) -> None:
        named = [*operator.outputs, *filter(None, operator.inputs)]
        nodes.layer = named[0].short_name if named else operator.op
        edges = _lower(Step(nodes, operator, self._read_inner))
        for tensor, edge in zip(operator.outputs, edges, strict=False):
            if tensor not in given and not tensor.is_variable:
                nodes.edges[tensor] = edge

    def read(
        self, graph: Graph, constants: Mapping[FileTensor, Array], is_condition: bool = False
    ) -> Body:
        nodes = NodeList(self._shared)
        parameters = [nodes.new_edge() for _ in graph.inputs]
        nodes.edges.update(zip(graph.inputs, parameters, strict=True))
        nodes.edges.update({x: nodes.constant(y, x.short_name) for x, y in constants.items()})
        given = set(nodes.edges)
        for operator in graph.operators:
            self._add(nodes, operator, given)
        results = [nodes.stored(tensor) for tensor in graph.outputs]
        if is_condition:
            results = [nodes.scalar(results[0], graph.outputs[0].dtype)]
        effects = [f"^{node.name}" for node in nodes.nodes if node.has_effect]
        return Body(parameters, nodes.nodes, results, effects)


def read_program(cuts: Sequence[Cut]) -> Program:
    state = State(cut.signature.graph for cut in cuts)
    reader, entries = _Reader(Shared(state, {})), []
    for cut in cuts:
        body = reader.read(cut.graph, cut.constants)
        inputs = {name: Parameter(name, x.dtype, cut.dims[name]) for name, x in cut.inputs.items()}
        entries.append(Entry(cut.name, body, inputs, list(cut.outputs)))
    return Program(entries, state.variables)
