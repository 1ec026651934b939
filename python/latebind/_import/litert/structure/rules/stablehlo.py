"""StableHLO's ops, but for its composite."""

from ....nodes import Unsupported
from ..step import Step, computes_as, lowers, moves_as

_KINDS = {"ADD": "sum", "MAXIMUM": "max", "MINIMUM": "min", "MUL": "prod", "MULTIPLY": "prod"}

computes_as(
    {
        "STABLEHLO_ADD": "AddV2",
        "STABLEHLO_MAXIMUM": "Maximum",
        "STABLEHLO_MINIMUM": "Minimum",
        "STABLEHLO_MULTIPLY": "Mul",
    }
)
moves_as({op: op for op in ("STABLEHLO_GATHER", "STABLEHLO_PAD")})


@lowers("STABLEHLO_REDUCE_WINDOW", "STABLEHLO_SCATTER")
def _combine(step: Step) -> list[str]:
    """Its graph takes the old value and a new one. The kind None means that the new one wins."""
    (graph,) = step.operator.graphs
    kind = None
    if graph.outputs != graph.inputs[1:]:
        last, *others = graph.operators[::-1]
        kind = _KINDS.get(last.op.removeprefix("STABLEHLO_"))
        if (
            others
            or not kind
            or (set(last.inputs), last.outputs) != ({*graph.inputs}, graph.outputs)
        ):
            raise Unsupported("it must combine values by one sum, product, minimum or maximum")
    return step.compute(step.operator.op, step.real_inputs(), kind=kind)
