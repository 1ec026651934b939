"""What all optimizers share: from a loss to gradients, and from those to one op that updates."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .._core import nest
from .._core.convert import invalid, to_tensor
from .._core.errors import located
from .._core.graph import Barrier, Node, name_scope, state
from .._core.locks import updating
from .._core.places import user_place
from .._core.slices import IndexedSlices, stored_values, with_stored_values
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import gradients, graphs, masking, segments, shaping
from .._ops.tape import GradientTape
from .slots import create_slot, graph_of

Gradient = Tensor | IndexedSlices


class AggregationMethod:
    """How TensorFlow would sum gradients. Here it changes nothing."""

    ADD_N, EXPERIMENTAL_TREE, EXPERIMENTAL_ACCUMULATE_N = range(3)
    DEFAULT = ADD_N


def _refuse_all_unconnected(pairs: Sequence[tuple[Any, Variable]]) -> None:
    if all(gradient is None for gradient, _ in pairs):
        names = ", ".join(f"'{variable.name}'" for _, variable in pairs)
        raise located(
            f"No gradients provided for any variable: the loss depends on none of {names} through "
            "ops that have gradients",
            user_place(),
        )


def _to_gradient(given: TensorLike, variable: Variable) -> Gradient:
    if not isinstance(variable, Variable):
        raise TypeError(f"an optimizer updates variables, not {variable!r}")
    is_sparse = isinstance(given, IndexedSlices)
    values = to_tensor(stored_values(given), variable.dtype)
    shape = [None, *variable.shape.as_list()[1:]] if is_sparse else variable.shape
    if not values.shape.is_compatible_with(shape):
        raise invalid(
            f"the variable '{variable.full_name}' has shape {variable.shape}, but its gradient "
            f"has shape {values.shape}"
        )
    if is_sparse and variable.constraint:
        raise RuntimeError(
            f"'{variable.full_name}' has a constraint, so its gradient cannot be sparse"
        )
    if not values.shape.is_fully_defined():
        values = shaping.ensure_shape(values, shape)
    return with_stored_values(given, values)  # type: ignore[no-any-return]


@contextlib.contextmanager
def _after_other_reads() -> Iterator[None]:
    """What a session fetches with an update sees the old values, unless it waits for the update."""
    graph, barrier = state.graph, Barrier()
    if graph is None or graph.keeps_effects:
        with updating:
            yield
        return
    graph.add(barrier)
    with graph.control_dependencies([barrier]):
        yield


def as_ops(updates: Any) -> list[Any]:
    """Outside a Graph an assignment gives its variable, and there is nothing to wait for."""
    return [x for x in nest.flatten(updates) if x is not None and not isinstance(x, Variable)]


class Optimizer:
    """As in TensorFlow, a subclass has `_create_slots`, `_apply_dense` and `_apply_sparse`.

    The hints on locks, gates, devices and the order of sums change no result.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)

    def __init__(self, use_locking: bool, name: str) -> None:
        if not name:
            raise ValueError("an optimizer needs a name")
        self._use_locking, self._name = use_locking, name
        self._slots: dict[str, dict[Variable, Variable]] = {}

    def get_name(self) -> str:
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Variable | None = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike = None,
    ) -> Node | None:
        pairs = self.compute_gradients(loss, var_list=var_list, grad_loss=grad_loss)
        _refuse_all_unconnected(pairs)
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: TensorLike = None,
    ) -> list[tuple[Any, Variable]]:
        """Outside a graph or a function, `loss` must be a callable that computes it."""
        variables = None if var_list is None else nest.flatten(var_list)
        with graph_of(loss, variables):
            if callable(loss):
                with GradientTape() as tape:
                    tape.watch(variables or [])
                    loss = loss()
                variables = list(tape.watched_variables()) if variables is None else variables
                return list(zip(tape.gradient(loss, variables, grad_loss), variables, strict=True))
            if state.graph is None:
                raise RuntimeError("outside a graph or a function, the loss must be a callable")
            if not (dtype := to_tensor(loss).dtype).is_floating:
                raise invalid(f"a loss must be floats, not {dtype.name}")
            variables = graphs.trainable_variables() if variables is None else variables
            if not variables:
                raise invalid("No variables to optimize")
            slopes = gradients.gradients(loss, variables, grad_loss)
            return list(zip(slopes, variables, strict=True))

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        global_step: Variable | None = None,
        name: str | None = None,
    ) -> Node | None:
        """Returns the op that updates the variables, and then adds 1 to `global_step`."""
        given = list(grads_and_vars)
        if not given:
            raise ValueError("No variables provided")
        _refuse_all_unconnected(given)
        if not isinstance(global_step, Variable | None):
            raise TypeError(f"the global step must be a variable, not {global_step!r}")
        with graph_of([variable for _, variable in given]):
            pairs = [(_to_gradient(g, x), x) for g, x in given if g is not None]
            self._create_slots([variable for _, variable in pairs])
            with name_scope(name or self._name) as scope:
                self._prepare()
                with _after_other_reads():
                    updates = as_ops([self._update(*pair) for pair in pairs])
                    if global_step is None:
                        step = self._finish(updates, scope)
                    else:
                        with graphs.control_dependencies([self._finish(updates, "update")]):
                            step = graphs.group(as_ops(global_step.assign_add(1)), name=scope)
            if state.graph:
                state.graph.add_to_collection(graphs.GraphKeys.TRAIN_OP, step)
            return step

    def _update(self, gradient: Gradient, variable: Variable) -> Any:
        if isinstance(gradient, IndexedSlices):
            return self._apply_sparse_duplicate_indices(gradient, variable)
        update = self._apply_dense(gradient, variable)
        if variable.constraint is None:
            return update
        with graphs.control_dependencies(as_ops(update)):
            return variable.assign(variable.constraint(variable))

    def get_slot(self, var: Variable, name: str) -> Variable | None:
        return self._slots.get(name, {}).get(var)

    def get_slot_names(self) -> list[str]:
        return sorted(self._slots)

    def _own_variables(self) -> list[Variable]:
        return [slot for slots in self._slots.values() for slot in slots.values()]

    def variables(self) -> list[Variable]:
        return sorted(self._own_variables(), key=lambda variable: variable.name)

    def _get_or_make_slot(self, var: Variable, val: Any, slot_name: str, op_name: str) -> Variable:
        slots = self._slots.setdefault(slot_name, {})
        if var not in slots:
            slots[var] = create_slot(var, op_name, val)
        return slots[var]

    def _zeros_slot(self, var: Variable, slot_name: str, op_name: str) -> Variable:
        return self._get_or_make_slot(var, 0, slot_name, op_name)

    def _create_slots(self, var_list: list[Variable]) -> None:
        """Makes the slots that the variables do not have yet."""

    def _prepare(self) -> None:
        """Computes what all the updates of one step share."""

    def _apply_dense(self, grad: Tensor, var: Variable) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _apply_dense")

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Any:
        """No row is in `grad` twice."""
        raise NotImplementedError(f"{type(self).__name__} must define _apply_sparse")

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Any:
        rows, positions = masking.unique(grad.indices)
        sums = segments.unsorted_segment_sum(grad.values, positions, shaping.size_of(rows, 0))
        return self._apply_sparse(IndexedSlices(sums, rows, grad.dense_shape), var)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Node | None:
        return graphs.group(update_ops, name=name_scope)
