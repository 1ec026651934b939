"""Runs a cell over a sequence: in a loop of any length, or unrolled over a list."""

from collections.abc import Sequence
from typing import Any

from .._core import dtypes, nest
from .._core.convert import invalid, rank_of, to_tensor
from .._core.scopes import variable_scope
from .._core.tensor import Tensor, TensorLike
from .._ops import arithmetic, control_flow, creation, logic, reductions, shaping, sorting
from .._ops.tensor_array import TensorArray
from .._ops.tensor_list import static_shape
from .cells import require_cell, zeros_of_size


def _first_state(cell: Any, given: Any, batch: TensorLike, dtype: Any) -> Any:
    require_cell(cell)
    if given is not None:
        return given
    if dtype is None:
        raise ValueError("if there is no initial_state, you must give a dtype")
    return cell.zero_state(batch, dtype)


def _to_lengths(sequence_length: TensorLike, x: Tensor, batch_axis: int) -> Tensor | None:
    if sequence_length is None:
        return None
    lengths, batch = arithmetic.cast(sequence_length, dtypes.int32), x.shape.as_list()[batch_axis]
    if not lengths.shape.is_compatible_with([batch]):
        raise invalid(
            f"sequence_length must have a length for each row of the batch, but it has shape "
            f"{lengths.shape} and the inputs have shape {x.shape}"
        )
    # A vector of one length must not be broadcast.
    return shaping.reshape(shaping.with_rank(lengths, 1), [shaping.size_of(x, batch_axis)])


def _step(cell: Any, inputs: Any, state: Any, time: TensorLike, lengths: Tensor | None) -> Any:
    """A row that is past its length gives zeros, and keeps its state."""
    output, new_state = cell(inputs, state)
    if lengths is None:
        return output, new_state
    is_running = time < lengths

    def choose(new: Any, old: Any) -> Any:
        has_rows = not isinstance(new, TensorArray) and to_tensor(new).ndim != 0
        return logic.where_v1(is_running, new, old) if has_rows else new

    return (
        nest.map_structure(lambda y: choose(y, creation.zeros_like(y)), output),
        nest.map_structure(choose, new_state, state, check_types=False),
    )


def _swap_time_and_batch(x: Tensor) -> Tensor:
    return shaping.transpose(x, [1, 0, *range(2, rank_of(x))])


def _to_sequence(inputs: TensorLike) -> Tensor:
    x = to_tensor(inputs)
    if x.ndim is None or x.ndim < 3:
        raise invalid(
            f"the inputs must have rank at least 3, for the batch, the time and the features, but "
            f"they have shape {x.shape}"
        )
    return x


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: TensorLike = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Returns the outputs of all steps, and the last state. The loop ends with the longest row."""
    with variable_scope(scope or "rnn"):
        sequences = [_to_sequence(x) for x in nest.flatten(inputs)]
        lengths = _to_lengths(sequence_length, sequences[0], int(time_major))
        sequences = sequences if time_major else [*map(_swap_time_and_batch, sequences)]
        steps, batch = shaping.sizes_of(sequences[0])[:2]
        start = _first_state(cell, initial_state, batch, dtype)
        dtype = dtype or to_tensor(nest.flatten(start)[0]).dtype
        blank = zeros_of_size(cell.output_size, [steps, batch], dtype)
        sources, results = (
            [TensorArray(x.dtype, steps).unstack(x) for x in tensors]
            for tensors in (sequences, nest.flatten(blank))
        )
        shapes = [x.shape for x in nest.flatten(blank)]

        def turn(time: Tensor, results: list[TensorArray], state: Any) -> Any:
            now = nest.pack_sequence_as(inputs, [source.read(time) for source in sources])
            output, state = _step(cell, now, state, time, lengths)
            pairs = list(zip(results, nest.flatten(output), strict=True))
            # The state may tell the size of the batch where the inputs do not.
            for number, (_, y) in enumerate(pairs):
                shapes[number] = shapes[number].merge_with([None, *static_shape(y.shape)])
            return time + 1, [result.write(time, y) for result, y in pairs], state

        end = (
            steps if lengths is None else arithmetic.minimum(steps, reductions.reduce_max(lengths))
        )
        _, results, last = control_flow.while_loop(
            lambda time, *_: time < end, turn, (0, results, start)
        )
        outputs = [
            shaping.ensure_shape(result.stack(), shape)
            for result, shape in zip(results, shapes, strict=True)
        ]
        outputs = outputs if time_major else [*map(_swap_time_and_batch, outputs)]
        return nest.pack_sequence_as(blank, outputs), last


def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: TensorLike = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Returns a list with the output for each of `inputs`, and the last state."""
    if not isinstance(inputs, list | tuple):
        raise TypeError("the inputs must be a sequence, such as tf.unstack gives")
    if not inputs:
        raise ValueError("the inputs must not be empty")
    with variable_scope(scope or "rnn") as entered:
        first = to_tensor(nest.flatten(inputs)[0])
        state = _first_state(cell, initial_state, shaping.size_of(first, 0), dtype)
        lengths, outputs = _to_lengths(sequence_length, first, 0), []
        for time, now in enumerate(inputs):
            output, state = _step(cell, now, state, time, lengths)
            outputs.append(output)
            entered.reuse_variables()
        return outputs, state


def _reverse(sequences: Any, lengths: TensorLike, time_axis: int) -> Any:
    def reverse(x: TensorLike) -> Tensor:
        if lengths is None:
            return shaping.reverse(x, [time_axis])
        return sorting.reverse_sequence(x, lengths, time_axis, 1 - time_axis)

    return nest.map_structure(reverse, sequences)


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: TensorLike = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    """Returns the outputs of both directions, and the last states of both."""

    def run(name: str, cell: Any, x: Any, start: Any) -> tuple[Any, Any]:
        return dynamic_rnn(
            cell, x, sequence_length, start, dtype, time_major=time_major, scope=name
        )

    def reverse(x: Any) -> Any:
        return _reverse(x, sequence_length, 0 if time_major else 1)

    with variable_scope(scope or "bidirectional_rnn"):
        forward, last_fw = run("fw", cell_fw, inputs, initial_state_fw)
        backward, last_bw = run("bw", cell_bw, reverse(inputs), initial_state_bw)
        return (forward, reverse(backward)), (last_fw, last_bw)


def _reverse_list(steps: Sequence[Any], lengths: TensorLike) -> list[Any]:
    if lengths is None:
        return list(reversed(steps))
    stacked = nest.map_structure(lambda *parts: shaping.stack(parts), *steps)
    columns = map(shaping.unstack, nest.flatten(_reverse(stacked, lengths, 0)))
    return [nest.pack_sequence_as(stacked, parts) for parts in zip(*columns, strict=True)]


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: TensorLike = None,
    scope: Any = None,
) -> tuple[list[Any], Any, Any]:
    """Returns each step's outputs of both directions side by side, and the two last states."""
    lengths = sequence_length
    with variable_scope(scope or "bidirectional_rnn"):
        forward, last_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, lengths, "fw")
        mirrored = _reverse_list(inputs, lengths)
        backward, last_bw = static_rnn(cell_bw, mirrored, initial_state_bw, dtype, lengths, "bw")
        outputs = nest.map_structure(
            lambda *pair: shaping.concat(pair, 1), forward, _reverse_list(backward, lengths)
        )
        return outputs, last_fw, last_bw
