"""Loops over the first dim of tensors."""

from collections.abc import Callable
from typing import Any

from .._core import dtypes, nest
from .._core.convert import invalid, to_tensor
from .._core.emit import op
from .._core.shapes import TensorSpec
from .._core.tensor import Tensor
from . import logic, shaping
from .control_flow import while_loop
from .tensor_array import TensorArray


class _Steps:
    """A nest of tensors of one length, read a row at a time from either end."""

    def __init__(self, elems: Any, back_prop: bool, reverse: bool = False) -> None:
        self.back_prop = back_prop
        self.elems, self.reverse = nest.map_structure(to_tensor, elems), reverse
        first, *others = nest.flatten(self.elems)
        if any(tensor.ndim == 0 for tensor in (first, *others)):
            raise invalid("cannot loop over a scalar")
        self.count = shaping.size_of(first, 0)
        # The first step carries the checks, so that a session runs them.
        self.zero = to_tensor(0)
        for other in others:
            is_same = logic.same_size(shaping.size_of(other, 0), self.count)
            self.zero = logic.checked(self.zero, is_same, "the tensors differ in length")

    def position(self, step: Any) -> Any:
        return self.count - 1 - step if self.reverse else step

    def __getitem__(self, step: Any) -> Any:
        position = self.position(step)
        return nest.map_structure(lambda tensor: tensor[position], self.elems)

    def loop(self, first: int, body: Callable[[Tensor, Any], Any], values: Any) -> Any:
        return while_loop(
            lambda step, _: step < self.count,
            lambda step, values: (step + 1, body(step, values)),
            (self.zero + first, values),
            back_prop=self.back_prop,
        )[1]

    def write(self, arrays: Any, step: Any, values: Any) -> Any:
        nest.assert_same_structure(arrays, values, check_types=False)
        pairs = zip(nest.flatten(arrays), nest.flatten(values), strict=True)
        position = self.position(step)
        return nest.pack_sequence_as(arrays, [array.write(position, x) for array, x in pairs])


def _stack(arrays: Any) -> Any:
    return nest.map_structure(TensorArray.stack, arrays)


@op("map")
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    steps = _Steps(elems, back_prop)

    def reserve(kind: Any) -> TensorArray:
        if isinstance(kind, TensorSpec):
            return TensorArray(kind.dtype, steps.count, element_shape=kind.shape)
        return TensorArray(dtypes.as_dtype(getattr(kind, "dtype", kind)), steps.count)

    def body(step: Tensor, arrays: Any) -> Any:
        return steps.write(arrays, step, fn(steps[step]))

    kinds = next(x for x in (fn_output_signature, dtype, steps.elems) if x is not None)
    return _stack(steps.loop(0, body, nest.map_structure(reserve, kinds)))


def _start(steps: _Steps, initializer: Any) -> tuple[int, Any]:
    if initializer is None:
        return 1, steps[0]
    return 0, nest.map_structure(to_tensor, initializer)


@op("scan")
def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    steps = _Steps(elems, back_prop, reverse)
    first, start = _start(steps, initializer)
    arrays = nest.map_structure(
        lambda x: TensorArray(x.dtype, steps.count, element_shape=x.shape), start
    )

    def body(step: Tensor, values: Any) -> Any:
        total = fn(values[0], steps[step])
        return total, steps.write(values[1], step, total)

    arrays = steps.write(arrays, 0, start) if first else arrays
    return _stack(steps.loop(first, body, (start, arrays))[1])


def _fold(reverse: bool, default_name: str) -> Callable[..., Any]:
    def fold(
        fn: Callable[[Any, Any], Any],
        elems: Any,
        initializer: Any = None,
        parallel_iterations: int = 10,
        back_prop: bool = True,
        swap_memory: bool = False,
        name: str | None = None,
    ) -> Any:
        steps = _Steps(elems, back_prop, reverse)
        first, start = _start(steps, initializer)
        return steps.loop(first, lambda step, total: fn(total, steps[step]), start)

    return op(default_name, default_name)(fold)


foldl = _fold(False, "foldl")
foldr = _fold(True, "foldr")
