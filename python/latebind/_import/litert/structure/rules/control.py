"""Control flow and variables."""

from ....nodes import Unsupported
from ..step import Step, lowers, moves_as

moves_as({"ASSIGN_VARIABLE": "AssignVariableOp", "READ_VARIABLE": "ReadVariableOp"})


@lowers("VAR_HANDLE")
def _handle(step: Step) -> list[str]:
    return [step.nodes.handle(step.nodes.shared.state.of_handle(step.operator))]


@lowers("CALL_ONCE")
def _initialize(step: Step) -> list[str]:
    """What it assigns is already the first value of each variable."""
    return []


def _run_graphs(step: Step, op: str, operands: list[str], result_counts: list[int]) -> list[str]:
    graphs, argument_count = step.operator.graphs, len(operands) - (op == "If")
    counts = [(len(graph.inputs), len(graph.outputs)) for graph in graphs]
    if counts != [(argument_count, count) for count in result_counts]:
        raise Unsupported("its graphs do not have as many inputs and outputs as it has")
    edges = step.move(op, operands)
    node = step.nodes.nodes[-1]
    node.bodies = [step.read_body(x, op == "While" and i == 0) for i, x in enumerate(graphs)]
    return edges


@lowers("IF")
def _branch(step: Step) -> list[str]:
    condition, *arguments = step.stored_inputs()
    condition = step.nodes.scalar(condition, step.input(0).dtype)
    return _run_graphs(step, "If", [condition, *arguments], [len(step.outputs)] * 2)


@lowers("WHILE")
def _loop(step: Step) -> list[str]:
    return _run_graphs(step, "While", step.stored_inputs(), [1, len(step.inputs)])


@lowers("STABLEHLO_COMPOSITE")
def _composite(step: Step) -> list[str]:
    """Its graph says what it means, whatever its name is."""
    step.options.clear()
    return _run_graphs(step, "PartitionedCall", step.stored_inputs(), [len(step.outputs)])
