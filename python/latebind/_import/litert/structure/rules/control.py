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


def _check_counts(step: Step, arguments: int, results: list[int]) -> None:
    counts = [(len(x.inputs), len(x.outputs)) for x in step.operator.graphs]
    if counts != [(arguments, count) for count in results]:
        raise Unsupported("its graphs do not have as many inputs and outputs as it has")


@lowers("IF")
def _branch(step: Step) -> list[str]:
    _check_counts(step, len(step.inputs) - 1, [len(step.outputs)] * 2)
    condition, *arguments = step.stored_inputs()
    return step.move("If", [step.nodes.scalar(condition, step.input(0).dtype), *arguments])


@lowers("WHILE")
def _loop(step: Step) -> list[str]:
    _check_counts(step, len(step.outputs), [1, len(step.inputs)])
    return step.move("While", step.stored_inputs())


@lowers("STABLEHLO_COMPOSITE")
def _composite(step: Step) -> list[str]:
    """Its graph says what it means, whatever its name is."""
    _check_counts(step, len(step.inputs), [len(step.outputs)])
    step.options.clear()
    return step.move("PartitionedCall", step.stored_inputs())
