"""TensorFlow 1's optimizers. Each names its slots and settings, and the builder has its step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.convert import to_tensor
from .._core.emit import emit_all
from .._core.graph import Graph, Node
from .._core.slices import IndexedSlices
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, creation, graphs, indexing, masking, scatter, segments, shaping
from .optimizer import Optimizer, as_ops
from .slots import creating_beside


class _Slot(NamedTuple):
    name: str
    start: float = 0
    # What the slot's variable is called after that of the model, if not the optimizer's name.
    suffix: str | None = None


def _require_sign(is_right: bool, name: str, wanted: str, value: Any) -> None:
    if not is_right:
        raise ValueError(f"{name} must be {wanted}, not {value}")


class _BuiltinOptimizer(Optimizer):
    """A setting is a number, a scalar tensor, or a callable that gives one at each step."""

    # The function of the builder. It takes the variable, its gradient, the slots and the settings.
    _function: str
    _slot_kinds: Sequence[_Slot] = ()

    def __init__(self, use_locking: bool, name: str, *settings: Any) -> None:
        super().__init__(use_locking, name)
        self._settings = settings
        # Programs often fetch the rate, and TensorFlow has both names for it.
        self._learning_rate = self._lr = settings[0]

    def _create_slots(self, var_list: list[Variable]) -> None:
        for variable in var_list:
            for name, start, suffix in self._slot_kinds:
                self._get_or_make_slot(variable, float(start), name, suffix or self._name)

    def _prepare(self) -> None:
        values = [to_tensor(x() if callable(x) else x) for x in self._settings]
        self._scalars = [shaping.with_rank(value, 0) for value in values]

    def _step(
        self, x: Tensor, gradient: Tensor, slots: list[Tensor], scalars: list[Tensor]
    ) -> Sequence[Tensor]:
        """Returns the new value, and then the new slots."""
        return emit_all(self._function, x, gradient, *slots, *scalars)

    def _step_from(self, old: Sequence[Tensor], gradient: Tensor) -> Sequence[Tensor]:
        scalars = [arithmetic.cast(scalar, gradient.dtype) for scalar in self._scalars]
        return self._step(old[0], gradient, list(old[1:]), scalars)

    def _with_slots(self, variable: Variable) -> list[Variable]:
        return [variable, *(self._slots[kind.name][variable] for kind in self._slot_kinds)]

    def _apply_dense(self, grad: Tensor, var: Variable) -> Any:
        variables = self._with_slots(var)
        values = self._step_from([variable.read_value() for variable in variables], grad)
        return [variable.assign(value) for variable, value in zip(variables, values, strict=True)]

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Any:
        """A row that is read twice is updated twice alike, so no size depends on the indices."""
        indices, groups = grad.indices, masking.unique(grad.indices).idx
        sums = segments.unsorted_segment_sum(grad.values, groups, shaping.size_of(indices, 0))
        variables = self._with_slots(var)
        old = [indexing.gather(variable, indices) for variable in variables]
        new = self._step_from(old, indexing.gather(sums, groups))
        return [x.replace_rows(indices, rows) for x, rows in zip(variables, new, strict=True)]


class GradientDescentOptimizer(_BuiltinOptimizer):
    _function = "descent_step"

    def __init__(
        self, learning_rate: TensorLike, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name, learning_rate)


class MomentumOptimizer(_BuiltinOptimizer):
    _function, _slot_kinds = "momentum_step", [_Slot("momentum")]

    def __init__(
        self,
        learning_rate: TensorLike,
        momentum: TensorLike,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name, learning_rate, momentum)
        self._use_nesterov = bool(use_nesterov)

    def _step(
        self, x: Tensor, gradient: Tensor, slots: list[Tensor], scalars: list[Tensor]
    ) -> Sequence[Tensor]:
        return emit_all(self._function, x, gradient, *slots, *scalars, self._use_nesterov)


class AdamOptimizer(_BuiltinOptimizer):
    """As in TensorFlow, the moments of all rows decay and move them, even in a sparse update."""

    _function, _slot_kinds = "adam_step", [_Slot("m"), _Slot("v")]

    def __init__(
        self,
        learning_rate: TensorLike = 0.001,
        beta1: TensorLike = 0.9,
        beta2: TensorLike = 0.999,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name, learning_rate, beta1, beta2, epsilon)
        self._powers_by_graph: dict[Graph | None, list[Variable]] = {}
        # Each beta, raised to the number of the next step.
        self._powers: list[Variable] = []

    def _create_slots(self, var_list: list[Variable]) -> None:
        first = var_list[0]
        if first.graph not in self._powers_by_graph:
            with creating_beside(first):
                self._powers_by_graph[first.graph] = [
                    Variable(beta, trainable=False, name=f"beta{number}_power")
                    for number, beta in enumerate(self._settings[1:3], 1)
                ]
        self._powers = self._powers_by_graph[first.graph]
        super()._create_slots(var_list)

    def _get_beta_accumulators(self) -> list[Variable]:
        return self._powers

    def _own_variables(self) -> list[Variable]:
        return super()._own_variables() + self._powers

    def _step(
        self, x: Tensor, gradient: Tensor, slots: list[Tensor], scalars: list[Tensor]
    ) -> Sequence[Tensor]:
        powers = [arithmetic.cast(power, x.dtype) for power in self._powers]
        return super()._step(x, gradient, slots, scalars + powers)

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Any:
        whole = scatter.scatter_rows(creation.zeros_like(var), grad.indices, grad.values, "sum")
        return self._apply_dense(whole, var)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Node | None:
        with graphs.control_dependencies(update_ops):
            pairs = zip(self._powers, self._scalars[1:3], strict=True)
            raised = [power.assign(power * beta) for power, beta in pairs]
        return super()._finish(update_ops + as_ops(raised), name_scope)


class RMSPropOptimizer(_BuiltinOptimizer):
    _function = "rms_prop_step"

    def __init__(
        self,
        learning_rate: TensorLike,
        decay: TensorLike = 0.9,
        momentum: TensorLike = 0.0,
        epsilon: TensorLike = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name, learning_rate, decay, momentum, epsilon)
        self._slot_kinds = [_Slot("rms", 1), *[_Slot("mg")] * bool(centered), _Slot("momentum")]

    def _step(
        self, x: Tensor, gradient: Tensor, slots: list[Tensor], scalars: list[Tensor]
    ) -> Sequence[Tensor]:
        """The builder has the optional mean last, but its name comes from being second."""
        square, *mean, velocity = slots
        x, square, velocity, *mean = emit_all(
            self._function, x, gradient, square, velocity, mean[0] if mean else None, *scalars
        )
        return x, square, *mean, velocity


def _accumulator(start: float) -> _Slot:
    _require_sign(start > 0, "initial_accumulator_value", "positive", start)
    return _Slot("accumulator", start)


class AdagradOptimizer(_BuiltinOptimizer):
    _function = "adagrad_step"

    def __init__(
        self,
        learning_rate: TensorLike,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        no_epsilon = 0.0
        super().__init__(use_locking, name, learning_rate, no_epsilon)
        self._slot_kinds = [_accumulator(initial_accumulator_value)]


class AdadeltaOptimizer(_BuiltinOptimizer):
    _function, _slot_kinds = "adadelta_step", [_Slot("accum"), _Slot("accum_update")]

    def __init__(
        self,
        learning_rate: TensorLike = 0.001,
        rho: TensorLike = 0.95,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name, learning_rate, rho, epsilon)


class ProximalGradientDescentOptimizer(_BuiltinOptimizer):
    _function = "proximal_descent_step"

    def __init__(
        self,
        learning_rate: TensorLike,
        l1_regularization_strength: TensorLike = 0.0,
        l2_regularization_strength: TensorLike = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        penalties = l1_regularization_strength, l2_regularization_strength
        super().__init__(use_locking, name, learning_rate, *penalties)


class ProximalAdagradOptimizer(_BuiltinOptimizer):
    _function = "proximal_adagrad_step"

    def __init__(
        self,
        learning_rate: TensorLike,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: TensorLike = 0.0,
        l2_regularization_strength: TensorLike = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        penalties = l1_regularization_strength, l2_regularization_strength
        super().__init__(use_locking, name, learning_rate, *penalties)
        self._slot_kinds = [_accumulator(initial_accumulator_value)]


class FtrlOptimizer(_BuiltinOptimizer):
    _function = "ftrl_step"

    def __init__(
        self,
        learning_rate: TensorLike,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float | None = None,
    ) -> None:
        penalties = {
            "l1_regularization_strength": l1_regularization_strength,
            "l2_regularization_strength": l2_regularization_strength,
            "l2_shrinkage_regularization_strength": l2_shrinkage_regularization_strength,
        }
        power, start = learning_rate_power, initial_accumulator_value
        _require_sign(power <= 0, "learning_rate_power", "negative or zero", power)
        for key, value in (penalties | {"initial_accumulator_value": start}).items():
            _require_sign(value >= 0, key, "positive or zero", value)
        super().__init__(use_locking, name, learning_rate, power, *penalties.values(), beta or 0.0)
        self._slot_kinds = [_Slot("accum", start, accum_name), _Slot("linear", 0, linear_name)]
