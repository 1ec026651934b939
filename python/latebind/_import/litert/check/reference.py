"""LiteRT as the check's reference."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ...check.process import Child, Died
from ...check.reference import Arrays, Call, Rejected, TimedOut, Traits
from ..cut import Cut
from ..model import FileTensor, Graph, Operator, walk
from .interpreter import Interpreted
from .route import Route

_RANDOM = re.compile(r"RANDOM_.*|MULTINOMIAL")
# These round nothing, so a model whose only quantized tensors are theirs computes in floats.
_WIDENING = ("DENSIFY", "DEQUANTIZE", "EMBEDDING_LOOKUP", "GATHER")
# A new child has to import LiteRT and read the file.
_STARTING_SECONDS = 10

_QUANTIZED = (
    "The model is quantized, so a result may differ by one level, and by a few times as much as "
    "LiteRT's own does when it rounds differently."
)


def _rounds(operator: Operator) -> bool:
    tensors = filter(None, (*operator.inputs, *operator.outputs))
    is_quantized = any(tensor.quantization for tensor in tensors)
    has_levels = operator.op == "FAKE_QUANT" or (is_quantized and operator.op not in _WIDENING)
    return has_levels or _takes_halves(operator)


def _takes_halves(operator: Operator) -> bool:
    """Only XNNPACK has kernels for most such ops."""
    has_halves = any(x and x.dtype.name == "float16" for x in operator.inputs)
    return has_halves and operator.op not in (*_WIDENING, "CAST")


def _find_step(output: FileTensor, graph: Graph) -> float:
    """Returns the distance between an output's levels, or 0 if it has none."""
    if output.quantization:
        return 1
    makers = (x for x in graph.operators if output in x.outputs and x.op == "DEQUANTIZE")
    source = next((x.inputs[0] for x in makers), None)
    return float(source.quantization.scale.max()) if source and source.quantization else 0


def _find_traits(cuts: Sequence[Cut], operators: Sequence[Operator]) -> Traits:
    ops = {operator.op for operator in operators}
    has_variables = any(x and x.is_variable for operator in operators for x in operator.inputs)
    steps = {
        (cut.name, name): _find_step(output, cut.graph)
        for cut in (cuts if any(map(_rounds, operators)) else ())
        for name, output in cut.outputs.items()
    }
    return Traits(
        has_state=has_variables or "ASSIGN_VARIABLE" in ops,
        is_random=any(map(_RANDOM.fullmatch, ops)),
        has_loops="WHILE" in ops,
        # Nearly every kernel clamps its result, for the sake of its fused activation.
        is_loose_on_nan=True,
        caveat=_QUANTIZED if steps else "",
        steps=steps,
    )


class LiteRtReference:
    def __init__(self, path: Path, cuts: Sequence[Cut]) -> None:
        operators = [x for graph in walk(cut.graph for cut in cuts) for x in graph.operators]
        self._traits = _find_traits(cuts, operators)
        routes = {cut.name: Route.of(cut, self._traits.is_random) for cut in cuts}
        self._arguments = (
            path,
            routes,
            any(map(_rounds, operators)),
            any(map(_takes_halves, operators)),
        )
        self._child: Child | None = None

    def traits(self) -> Traits:
        return self._traits

    def _call(self, method: str, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        if self._child is None:
            self._child = Child(Interpreted, *self._arguments)
            seconds = seconds and seconds + _STARTING_SECONDS
        try:
            return cast(list[Arrays], self._child.call(method, calls, seconds=seconds))
        except TimedOut:
            self.close()
            raise
        except Died as death:
            self.close()
            raise Rejected(f"it ends its process ({death})") from None

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._call("run", calls, seconds)

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        return self._call("run_noisy", calls, seconds)

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
