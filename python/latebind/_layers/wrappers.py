"""Cells that add something to another cell, and have no scope of their own."""

from collections.abc import Callable
from typing import Any

from .._core import nest
from .._core.convert import to_tensor
from .._core.emit import emit
from .._core.recipes import first_key
from .._core.session import get_default_graph
from .._core.tensor import Tensor, TensorLike
from .._ops import graphs, legacy, random, shaping
from .._ops.tensor_array import TensorArray
from .base import Layer
from .cells import LSTMStateTuple, RNNCell, require_cell, zeros_of_size


class _Wrapper(RNNCell):
    def __init__(self, cell: Any, **options: Any) -> None:
        super().__init__(**options)
        require_cell(cell)
        self.cell = cell

    def _inner_layers(self) -> list[Layer]:
        return [self.cell] if isinstance(self.cell, Layer) else []

    @property
    def state_size(self) -> Any:
        return self.cell.state_size

    @property
    def output_size(self) -> Any:
        return self.cell.output_size

    def zero_state(self, batch_size: TensorLike, dtype: Any) -> Any:
        return self.cell.zero_state(batch_size, dtype)


def _spare_memory(part: Any) -> Any:
    """By default, dropout leaves an LSTM's cell and any list alone."""
    if isinstance(part, LSTMStateTuple):
        return LSTMStateTuple(c=False, h=True)
    return not isinstance(part, TensorArray)


def _choose_leaves(visitor: Callable[[Any], Any], state: Any) -> list[bool]:
    """`visitor` says of a part whether to enter it, or says so of each of its items."""
    choice = visitor(state)
    if not nest.is_nested(state) or choice is False:
        return [bool(choice)] * len(nest.flatten(state))
    if choice is True:
        choice = nest.map_items(lambda _: True, state)
    chosen = []
    for enters, item in zip(nest.flatten(choice), nest.flatten_up_to(choice, state), strict=True):
        chosen += _choose_leaves(visitor, item) if enters else [False] * len(nest.flatten(item))
    return chosen


class DropoutWrapper(_Wrapper):
    """With `variational_recurrent`, one run drops the same units at each step and in each row."""

    def __init__(
        self,
        cell: Any,
        input_keep_prob: TensorLike = 1.0,
        output_keep_prob: TensorLike = 1.0,
        state_keep_prob: TensorLike = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(cell, dtype=dtype, **options)
        self._seed, self._visitor = seed, dropout_state_filter_visitor or _spare_memory
        given = {"input": input_keep_prob, "output": output_keep_prob, "state": state_keep_prob}
        self._keep_probs = {}
        for role, share in given.items():
            is_number = isinstance(share, int | float)
            if is_number and not 0 <= share <= 1:
                raise ValueError(f"{role}_keep_prob must be between 0 and 1, not {share}")
            if not is_number or share < 1:
                self._keep_probs[role] = share
        self._noise: dict[str, list[Tensor]] = {}
        if variational_recurrent:
            if dtype is None or ("input" in self._keep_probs and input_size is None):
                raise ValueError(
                    "variational_recurrent needs a dtype, and the input_size if it drops inputs"
                )
            sizes = {"input": input_size, "output": cell.output_size, "state": cell.state_size}
            self._noise = {role: self._draw_noise(role, sizes[role]) for role in self._keep_probs}

    @property
    def wrapped_cell(self) -> Any:
        return self.cell

    def _seed_for(self, role: str, number: int) -> int | None:
        return None if self._seed is None else first_key(self._seed, role, number)

    def _draw_noise(self, role: str, sizes: Any) -> list[Tensor]:
        with get_default_graph().as_default():
            return [
                random.uniform(row.shape, dtype=row.dtype, seed=self._seed_for(role, number))
                for number, row in enumerate(nest.flatten(zeros_of_size(sizes, [1], self.dtype)))
            ]

    def _drop(self, role: str, values: Any) -> Any:
        if role not in self._keep_probs:
            return values
        share, leaves = self._keep_probs[role], nest.flatten(values)
        chosen = _choose_leaves(self._visitor, values) if role == "state" else [True] * len(leaves)
        for number in (number for number, is_chosen in enumerate(chosen) if is_chosen):
            x = to_tensor(leaves[number])
            if role in self._noise:
                rate = 1 - shaping.with_rank(to_tensor(share, x.dtype), 0)
                leaves[number] = emit("dropout", x, self._noise[role][number], rate)
            else:
                leaves[number] = legacy.dropout(x, share, seed=self._seed_for(role, number))
        return nest.pack_sequence_as(values, leaves)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        with get_default_graph().as_default():
            output, state = self.cell(self._drop("input", inputs), state, scope=scope)
            return self._drop("output", output), self._drop("state", state)


def _add_alike(x: Tensor, y: Tensor) -> Any:
    x.shape.assert_is_compatible_with(y.shape)
    return x + y


class ResidualWrapper(_Wrapper):
    """Adds the cell's inputs to its outputs, or combines them with `residual_fn`."""

    def __init__(
        self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None, **options: Any
    ) -> None:
        super().__init__(cell, **options)
        self._combine = residual_fn or (lambda x, y: nest.map_structure(_add_alike, x, y))

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        outputs, state = self.cell(inputs, state, scope=scope)
        return self._combine(inputs, outputs), state


class DeviceWrapper(_Wrapper):
    """The device must be a CPU."""

    def __init__(self, cell: Any, device: str, **options: Any) -> None:
        super().__init__(cell, **options)
        self._device = device

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        with graphs.device(self._device):
            return self.cell(inputs, state, scope=scope)
