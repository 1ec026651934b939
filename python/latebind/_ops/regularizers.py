"""Regularizers: callables from a variable to a penalty that is added to the loss."""

import dataclasses
import math

from .._core.convert import to_tensor
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, reductions


class Regularizer:
    def __call__(self, x: TensorLike) -> Tensor:
        return to_tensor(0.0)


@dataclasses.dataclass(eq=False)
class L1L2(Regularizer):
    """`l1 * sum(abs(x)) + l2 * sum(x * x)`"""

    l1: float = 0.0
    l2: float = 0.0

    def __post_init__(self) -> None:
        if not math.isfinite(self.l1 + self.l2):
            raise ValueError(f"the factors of a penalty must be finite: {self.l1}, {self.l2}")

    def __call__(self, x: TensorLike) -> Tensor:
        terms = [
            float(factor) * reductions.reduce_sum(measure(x))
            for factor, measure in ((self.l1, arithmetic.abs), (self.l2, arithmetic.square))
            if factor
        ]
        return arithmetic.add_n(terms) if terms else creation.zeros([], to_tensor(x).dtype)


class L1(L1L2):
    def __init__(self, l1: float = 0.01, *, l: float | None = None) -> None:  # noqa: E741
        super().__init__(l1=l1 if l is None else l)


class L2(L1L2):
    def __init__(self, l2: float = 0.01, *, l: float | None = None) -> None:  # noqa: E741
        super().__init__(l2=l2 if l is None else l)


def l1_l2(l1: float = 0.01, l2: float = 0.01) -> L1L2:
    return L1L2(l1, l2)
