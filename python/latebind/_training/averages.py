"""Moving averages of variables and tensors."""

from collections.abc import Iterable
from typing import Any

from .._core import dtypes
from .._core.convert import to_tensor
from .._core.graph import Node, name_scope
from .._core.scopes import get_variable, variable_scope
from .._core.tensor import GraphTensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, graphs, shaping
from .._ops.initializers import Zeros
from .optimizer import as_ops
from .slots import create_slot, creating_beside, graph_of, name_of

_Averaged = Variable | GraphTensor


def move_average(average: Variable, sample: TensorLike, decay: TensorLike) -> Any:
    """Keeps a share `decay` of the average, and takes the rest from `sample`."""
    share = arithmetic.cast(shaping.with_rank(to_tensor(1.0 - decay), 0), average.dtype)
    return average.assign_sub((average - sample) * share)


class _Debiased:
    """Corrects an average for having started from zeros."""

    def __init__(self, average: Variable) -> None:
        self.average = average
        with creating_beside(average), variable_scope(average.full_name):
            self.biased, self.count = (
                get_variable(name, shape, average.dtype, Zeros(), trainable=False)
                for name, shape in (("biased", average.shape), ("local_step", []))
            )

    def move(self, sample: TensorLike, decay: TensorLike) -> Any:
        weight = 1.0 - arithmetic.cast(decay, self.average.dtype) ** self.count.assign_add(1.0)
        return self.average.assign(move_average(self.biased, sample, decay) / weight)


class ExponentialMovingAverage:
    """The average of a variable starts from its value, and that of a tensor from zeros."""

    def __init__(
        self,
        decay: TensorLike,
        num_updates: TensorLike = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self.name = name
        self._averages: dict[_Averaged, Variable] = {}
        self._debiased: dict[_Averaged, _Debiased] = {}

    def _create_average(self, value: _Averaged) -> None:
        if not value.dtype.is_floating:
            raise TypeError(f"only floats can be averaged, not {value!r}")
        is_variable = isinstance(value, Variable)
        self._averages[value] = create_slot(value, self.name, value if is_variable else 0)
        if is_variable and value.graph:
            value.graph.add_to_collection(graphs.GraphKeys.MOVING_AVERAGE_VARIABLES, value)

    def _move(self, value: _Averaged, decay: TensorLike) -> Any:
        if isinstance(value, Variable) or not self._zero_debias:
            return move_average(self._averages[value], value, decay)
        if value not in self._debiased:
            self._debiased[value] = _Debiased(self._averages[value])
        return self._debiased[value].move(value, decay)

    def apply(self, var_list: Iterable[_Averaged] | None = None) -> Node | None:
        """Returns the op that moves the averages. By default they are of all that is trainable."""
        values = list(graphs.trainable_variables() if var_list is None else var_list)
        with graph_of(values):
            for value in values:
                if value not in self._averages:
                    self._create_average(value)
            with name_scope(self.name) as scope:
                decay = to_tensor(self._decay, dtypes.float32)
                if self._num_updates is not None:
                    count = arithmetic.cast(self._num_updates, dtypes.float32)
                    decay = arithmetic.minimum(decay, (1.0 + count) / (10.0 + count))
                return graphs.group(as_ops([self._move(x, decay) for x in values]), name=scope)

    def average(self, var: _Averaged) -> Variable | None:
        return self._averages.get(var)

    def average_name(self, var: _Averaged) -> str:
        average = self.average(var)
        return f"{name_of(var)}/{self.name}" if average is None else average.full_name

    def variables_to_restore(
        self, moving_avg_variables: Iterable[Variable] | None = None
    ) -> dict[str, Variable]:
        """Returns the map with which a `Saver` gives variables the values of their averages."""
        if moving_avg_variables is None:
            moving_avg_variables = graphs.trainable_variables() + graphs.moving_average_variables()
        averaged = {self.average_name(variable): variable for variable in moving_avg_variables}
        taken = set(averaged.values())
        return {x.full_name: x for x in graphs.global_variables() if x not in taken} | averaged
