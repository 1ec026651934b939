"""Recurrent cells. Each computes one step, from an input and a state to an output and a state."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._core import dtypes, nest
from .._core.convert import invalid, to_tensor
from .._core.emit import find_graph
from .._core.errors import refuse
from .._core.graph import state as building
from .._core.scopes import get_variable_scope, variable_scope
from .._core.session import get_default_graph
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, creation, linalg, nn, shaping
from .base import Layer, as_activation, known_size


class LSTMStateTuple(NamedTuple):
    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        if self.c.dtype != self.h.dtype:
            raise TypeError(f"the state has two dtypes, {self.c.dtype!r} and {self.h.dtype!r}")
        return self.c.dtype


def zeros_of_size(sizes: Any, leading: Sequence[TensorLike], dtype: Any) -> Any:
    """Returns zeros for each size or shape in the nest `sizes`, with the dims `leading` first."""
    with (building.graph or find_graph(leading) or get_default_graph()).as_default():
        first = [
            arithmetic.cast(shaping.reshape(x, []), dtypes.int32) if isinstance(x, Tensor) else x
            for x in leading
        ]
        return nest.map_structure(
            lambda size: creation.zeros([*first, *TensorShape(size).as_list()], dtype), sizes
        )


def require_cell(cell: Any) -> None:
    needed = "output_size", "state_size", "zero_state", "__call__"
    if missing := [name for name in needed if name not in dir(cell)]:
        raise TypeError(f"{cell!r} is not an RNNCell: it has no {missing[0]}")


class RNNCell(Layer):
    """A subclass has `state_size`, `output_size` and `call`, which may use `get_variable`."""

    @property
    def state_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define state_size")

    @property
    def output_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define output_size")

    def zero_state(self, batch_size: TensorLike, dtype: Any) -> Any:
        return zeros_of_size(self.state_size, [batch_size], dtype)

    def get_initial_state(
        self, inputs: TensorLike = None, batch_size: TensorLike = None, dtype: Any = None
    ) -> Any:
        if inputs is not None:
            x = to_tensor(inputs)
            batch_size, dtype = shaping.size_of(x, 0), x.dtype
        if batch_size is None or dtype is None:
            raise ValueError("an initial state needs the inputs, or else a batch_size and a dtype")
        return self.zero_state(batch_size, dtype)

    def _keep_variable(self, getter: Callable[..., Variable], **request: Any) -> Variable:
        variable = getter(**request)
        self._variables[variable] = None
        return variable

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        outer = get_variable_scope() if scope is None else scope
        with variable_scope(outer, custom_getter=self._keep_variable) as entered:
            return super().__call__(inputs, state, scope=None if scope is None else entered)


class _GatedCell(RNNCell):
    """A cell whose gates are dense layers on the input and the hidden state side by side."""

    _ranks = 2, 2

    def __init__(self, num_units: int, activation: Any, reuse: Any, **options: Any) -> None:
        super().__init__(_reuse=reuse, **options)
        self._num_units, self._activation = num_units, as_activation(activation, "tanh")

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        return Layer.__call__(self, inputs, state, scope=scope)

    def _add_gates(
        self, prefix: str, input_shape: Any, count: int, kernel: Any = None, bias: Any = "zeros"
    ) -> tuple[Variable, Variable]:
        """Makes the kernel and the bias of `count` gates, from the initializers of those names."""
        if self.dtype and not dtypes.as_dtype(self.dtype).is_floating:
            raise invalid(f"'{self.name}' takes floats, not {self.dtype}; use tf.cast")
        rows = known_size(TensorShape(input_shape), -1, self) + self.output_size
        columns = count * self._num_units
        return (
            self.add_weight(prefix + "kernel", [rows, columns], initializer=kernel),
            self.add_weight(prefix + "bias", [columns], initializer=bias),
        )


def _sum_gates(inputs: Tensor, hidden: TensorLike, kernel: Variable, bias: Variable) -> Tensor:
    return nn.bias_add(linalg.matmul(shaping.concat([inputs, hidden], 1), kernel), bias)


class BasicRNNCell(_GatedCell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_gates("", input_shape, 1)
        self.built = True

    def call(self, inputs: Tensor, state: TensorLike) -> tuple[Tensor, Tensor]:
        hidden = self._activation(_sum_gates(inputs, state, self._kernel, self._bias))
        return hidden, hidden


class GRUCell(_GatedCell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    def build(self, input_shape: Any) -> None:
        kernel, bias = self._kernel_initializer, self._bias_initializer
        self._gates = self._add_gates("gates/", input_shape, 2, kernel, bias or "ones")
        self._candidate = self._add_gates("candidate/", input_shape, 1, kernel, bias or "zeros")
        self.built = True

    def call(self, inputs: Tensor, state: TensorLike) -> tuple[Tensor, Tensor]:
        gates = arithmetic.sigmoid(_sum_gates(inputs, state, *self._gates))
        reset, update = shaping.split(gates, 2, 1)
        candidate = self._activation(_sum_gates(inputs, reset * state, *self._candidate))
        hidden = update * state + (1 - update) * candidate
        return hidden, hidden


def _clip(x: Tensor, limit: TensorLike) -> Tensor:
    return x if limit is None else arithmetic.clip_by_value(x, -limit, limit)


class LSTMCell(_GatedCell):
    """An LSTM that may have peepholes, clip its cell and project its output."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: TensorLike = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: TensorLike = None,
        num_unit_shards: None = None,
        num_proj_shards: None = None,
        forget_bias: TensorLike = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        refuse(num_unit_shards=num_unit_shards, num_proj_shards=num_proj_shards)
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)
        self._use_peepholes, self._cell_clip = use_peepholes, cell_clip
        self._num_proj, self._proj_clip = num_proj, proj_clip
        self._initializer, self._forget_bias = initializer, forget_bias
        self._state_is_tuple = state_is_tuple

    @property
    def output_size(self) -> Any:
        return self._num_proj or self._num_units

    @property
    def state_size(self) -> Any:
        sizes = LSTMStateTuple(self._num_units, self.output_size)
        return sizes if self._state_is_tuple else sum(sizes)

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_gates("", input_shape, 4, self._initializer)
        self._peepholes = {
            gate: self.add_weight(f"w_{gate}_diag", [self._num_units], None, self._initializer)
            for gate in ("fio" if self._use_peepholes else "")
        }
        if self._num_proj:
            shape = [self._num_units, self._num_proj]
            self._projection = self.add_weight("projection/kernel", shape, None, self._initializer)
        self.built = True

    def _open(self, gate: str, total: Tensor, cell: TensorLike) -> Tensor:
        peephole = self._peepholes.get(gate)
        return arithmetic.sigmoid(total if peephole is None else total + peephole * cell)

    def call(self, inputs: Tensor, state: Any) -> tuple[Tensor, Any]:
        if not self._state_is_tuple:
            state = shaping.split(state, [self._num_units, self.output_size], 1)
        cell, hidden = state
        totals = _sum_gates(inputs, hidden, self._kernel, self._bias)
        admit, candidate, forget, show = shaping.split(totals, 4, 1)
        kept = self._open("f", forget + self._forget_bias, cell) * cell
        added = self._open("i", admit, cell) * self._activation(candidate)
        cell = _clip(kept + added, self._cell_clip)
        hidden = self._open("o", show, cell) * self._activation(cell)
        if self._num_proj:
            hidden = _clip(linalg.matmul(hidden, self._projection), self._proj_clip)
        state = LSTMStateTuple(cell, hidden)
        return hidden, state if self._state_is_tuple else shaping.concat(state, 1)


class BasicLSTMCell(LSTMCell):
    def __init__(
        self,
        num_units: int,
        forget_bias: TensorLike = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        options.update(activation=activation, reuse=reuse, name=name, dtype=dtype)
        super().__init__(
            num_units, forget_bias=forget_bias, state_is_tuple=state_is_tuple, **options
        )


class MultiRNNCell(RNNCell):
    """A stack of cells, each of which takes the output of the one before."""

    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not isinstance(cells, list | tuple):
            raise TypeError(f"expected a list of cells, not {cells!r}")
        if not cells:
            raise ValueError("a MultiRNNCell needs at least one cell")
        for cell in cells:
            require_cell(cell)
        if not state_is_tuple and any(nest.is_nested(cell.state_size) for cell in cells):
            raise ValueError("a cell has a tuple for its state, so state_is_tuple must be set")
        self._cells, self._state_is_tuple = cells, state_is_tuple

    def _inner_layers(self) -> list[Layer]:
        return [cell for cell in self._cells if isinstance(cell, Layer)]

    @property
    def state_size(self) -> Any:
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._state_is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        return self._cells[-1].output_size

    def zero_state(self, batch_size: TensorLike, dtype: Any) -> Any:
        if not self._state_is_tuple:
            return super().zero_state(batch_size, dtype)
        return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        if not self._state_is_tuple:
            state = shaping.split(state, [cell.state_size for cell in self._cells], 1)
        if not nest.is_nested(state) or len(state) != len(self._cells):
            raise invalid(f"expected a state for each of {len(self._cells)} cells, not {state!r}")
        states = list(state)
        for number, cell in enumerate(self._cells):
            with variable_scope(f"cell_{number}"):
                inputs, states[number] = cell(inputs, states[number])
        return inputs, tuple(states) if self._state_is_tuple else shaping.concat(states, 1)
