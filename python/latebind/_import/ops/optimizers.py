"""The fused updates of Keras 2's legacy optimizers"""

from collections.abc import Callable, Sequence

from ..._core.emit import emit_all
from ..._core.tensor import Tensor
from ..._ops.creation import ones_like
from ..nodes import Node
from ..values import Value, operand
from .table import translates
from .variables import as_variable

_Update = Callable[..., Sequence[Tensor]]


def _applies(op: str, count: int) -> Callable[[_Update], None]:
    """Registers a function that gives new values for its first `count` operands."""

    def register(update: _Update) -> None:
        @translates(op, is_raw=True)
        def apply(node: Node, *operands: Value) -> list[Value]:
            values = update(node, *map(operand, operands))
            for variable, value in zip(operands[:count], values, strict=True):
                as_variable(variable).assign(value)
            return []

    return register


@_applies("ResourceApplyGradientDescent", 1)
def _descent(node: Node, x: Tensor, rate: Tensor, gradient: Tensor) -> Sequence[Tensor]:
    return emit_all("descent_step", x, gradient, rate)


@_applies("ResourceApplyKerasMomentum", 2)
def _momentum(node: Node, x: Tensor, velocity: Tensor, *others: Tensor) -> Sequence[Tensor]:
    """Keras keeps the velocity in the units of the variable."""
    rate, gradient, momentum = others
    backward, is_nesterov = -ones_like(rate), node["use_nesterov"]
    return emit_all("momentum_step", x, -rate * gradient, velocity, backward, momentum, is_nesterov)


@_applies("ResourceApplyAdam", 3)
def _adam(node: Node, x: Tensor, mean: Tensor, square: Tensor, *others: Tensor) -> Sequence[Tensor]:
    power1, power2, *scalars, gradient = others
    return emit_all("adam_step", x, gradient, mean, square, *scalars, power1, power2)


@_applies("ResourceApplyRMSProp", 3)
def _rms_prop(node: Node, x: Tensor, square: Tensor, *others: Tensor) -> Sequence[Tensor]:
    velocity, *scalars, gradient = others
    return emit_all("rms_prop_step", x, gradient, square, velocity, None, *scalars)


@_applies("ResourceApplyAdadelta", 3)
def _adadelta(node: Node, x: Tensor, square: Tensor, *others: Tensor) -> Sequence[Tensor]:
    square_step, *scalars, gradient = others
    return emit_all("adadelta_step", x, gradient, square, square_step, *scalars)
