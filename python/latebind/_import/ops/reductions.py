"""Reductions, scans and sorting"""

from collections.abc import Callable
from typing import Any

from ..._core.convert import static_ints
from ..._core.emit import emit
from ..._core.tensor import Tensor
from ..._ops import arithmetic, reductions, scatter, sorting
from ..nodes import Node
from ..values import Value, to_dtype
from .table import same_as, translates


def _reduces(op: str, reduce: Callable[..., Any]) -> None:
    @translates(op)
    def apply(node: Node, x: Value, axes: Tensor) -> Any:
        # An axis may be named twice.
        unique = {
            axis % x.shape.rank if x.shape.rank else axis for axis in static_ints(axes, "axis")
        }
        return reduce(x, sorted(unique), node["keep_dims"])


_reduces("All", reductions.reduce_all)
_reduces("Any", reductions.reduce_any)
_reduces("EuclideanNorm", reductions.reduce_euclidean_norm)
_reduces("Max", reductions.reduce_max)
_reduces("Mean", reductions.reduce_mean)
_reduces("Min", reductions.reduce_min)
_reduces("Prod", reductions.reduce_prod)
_reduces("Sum", reductions.reduce_sum)

same_as(
    __name__, {"Cumsum": reductions.cumsum, "Cumprod": reductions.cumprod}, "exclusive", "reverse"
)
same_as(__name__, {"InvertPermutation": scatter.invert_permutation})


@translates("ArgMax", "ArgMin")
def _position(node: Node, x: Tensor, axis: Tensor) -> Tensor:
    find = reductions.argmax if node.op == "ArgMax" else reductions.argmin
    return find(x, axis, to_dtype(node["output_type"]))


# Results that need not be sorted may be.
@translates("TopK", "TopKV2", ignoring=["sorted"])
def _top_k(node: Node, x: Tensor, k: Tensor | None = None) -> list[Tensor]:
    values, indices = sorting.top_k(x, node["k"] if k is None else k)
    return [values, arithmetic.cast(indices, to_dtype(node.dtypes[1]))]


@translates("InTopK", "InTopKV2")
def _in_top_k(node: Node, predictions: Tensor, targets: Tensor, k: Tensor | None = None) -> Tensor:
    return sorting.in_top_k(targets, predictions, node["k"] if k is None else k)


@translates("LowerBound", "UpperBound")
def _bound(node: Node, sequence: Tensor, values: Tensor) -> Tensor:
    side = "left" if node.op == "LowerBound" else "right"
    return sorting.searchsorted(sequence, values, side, to_dtype(node["out_type"]))


@translates("NthElement")
def _nth(node: Node, x: Tensor, n: Tensor) -> Tensor:
    return emit("nth_element", x, n, bool(node["reverse"]))
