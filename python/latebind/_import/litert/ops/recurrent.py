"""The fused recurrent layers. Each gives its outputs, and then its new states."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...._core.convert import to_tensor
from ...._core.emit import emit, emit_all
from ...._core.tensor import Tensor
from ...._ops import arithmetic, functional, linalg, nn, reductions, shaping
from ...nodes import Node, Unsupported
from ...ops.table import translates
from ..model import Quantization
from .layers import add_bias, get_activation

# An operand that may be left out.
_Optional = Any
_States = tuple[Tensor, ...]
# Runs one direction over an input that has time first. Returns the outputs and the last states.
_Layer = Callable[[Tensor, bool], tuple[Tensor, _States]]

_LAYER_NORM_EPSILON = 1e-8


def _times(x: Tensor, weights: Tensor) -> Tensor:
    return linalg.matmul(x, weights, transpose_b=True)


def _rounded(x: Tensor, grid: Quantization | None, read_as: Quantization | None = None) -> Tensor:
    """`read_as` gives the levels another meaning than they were made with."""
    if grid is None:
        return x
    levels = emit("quantize", x, *map(to_tensor, grid[:2]))
    return emit("dequantize", levels, *map(to_tensor, (read_as or grid)[:2]))


def _clipped(x: Tensor, limit: float) -> Tensor:
    return arithmetic.clip_by_value(x, -limit, limit) if limit > 0 else x


def _scan(step: Callable[[_States, Any], _States], x: Any, starts: _States, reverse: bool) -> Any:
    sequences = functional.scan(step, x, starts, reverse=reverse)
    return sequences[0], tuple(sequence[0 if reverse else -1] for sequence in sequences)


def _as_rows(state: Tensor, weights: Tensor, axis: int) -> Tensor:
    """A file may give a state any shape of the right size."""
    return shaping.reshape(state, [-1, shaping.size_of(weights, axis)])


class _LstmWeights(NamedTuple):
    """The gates are the input, forget, cell and output gates. The first may be left out."""

    kernels: Sequence[_Optional]
    recurrent_kernels: Sequence[_Optional]
    # The cell gate has none.
    peepholes: Sequence[_Optional]
    biases: Sequence[_Optional]
    projection: _Optional
    projection_bias: _Optional
    # The scales of layer normalizations.
    norms: Sequence[_Optional]

    @staticmethod
    def of(x: Sequence[_Optional], norms: Sequence[_Optional] = ()) -> "_LstmWeights":
        peepholes = [x[8], x[9], None, x[10]]
        return _LstmWeights(x[:4], x[4:8], peepholes, x[11:15], x[15], x[16], norms or [None] * 4)

    @property
    def is_plain(self) -> bool:
        return self.kernels[0] is not None and self.projection is None and self.norms[1] is None


def _lstm_step(
    node: Node, weights: _LstmWeights, grids: Any, states: _States, projected: Sequence[Tensor]
) -> _States:
    """`projected` has the input times the kernel, for each gate that has one."""
    (hidden, cell), activate = states, get_activation(node["fused_activation_function"])

    def add_up(gate: int, seen_cell: Tensor) -> Any:
        total = projected[gate - 4] + _times(hidden, weights.recurrent_kernels[gate])
        if weights.peepholes[gate] is not None:
            total += seen_cell * weights.peepholes[gate]
        if weights.norms[gate] is not None:
            moments = nn.moments(total, [-1], keepdims=True)
            total = nn.batch_normalization(
                total, *moments, None, weights.norms[gate], _LAYER_NORM_EPSILON
            )
        return add_bias(total, weights.biases[gate])

    forget = arithmetic.sigmoid(add_up(1, cell))
    enter = 1 - forget if weights.kernels[0] is None else arithmetic.sigmoid(add_up(0, cell))
    cell = _clipped(forget * cell + enter * activate(add_up(2, cell)), node["cell_clip"])
    cell = _rounded(cell, grids[1])
    hidden = arithmetic.sigmoid(add_up(3, cell)) * activate(cell)
    if weights.projection is None:
        # LiteRT copies the levels to the state, though a converter gives that another scale.
        return _rounded(hidden, node.get("hidden_grid", None), read_as=grids[0]), cell
    hidden = _times(_rounded(hidden, node.get("hidden_grid", None)), weights.projection)
    hidden = _clipped(add_bias(hidden, weights.projection_bias), node["proj_clip"])
    return _rounded(hidden, grids[0]), cell


def _lstm_layer(node: Node, weights: _LstmWeights, states: Sequence[Tensor], grids: Any) -> _Layer:
    hidden = _as_rows(states[0], weights.recurrent_kernels[1], 1)
    cell = _as_rows(states[1], weights.recurrent_kernels[1], 0)

    def run_fused(x: Tensor, reverse: bool) -> tuple[Tensor, _States]:
        layer = {
            "kernel": shaping.transpose(shaping.concat(weights.kernels, 0)),
            "recurrent_kernel": shaping.transpose(shaping.concat(weights.recurrent_kernels, 0)),
            "bias": shaping.concat(weights.biases, 0),
            "hidden": hidden,
            "reverse": reverse,
        }
        peepholes = [x for x in weights.peepholes if x is not None]
        options = {
            "cell": cell,
            "peepholes": shaping.stack(peepholes) if peepholes else None,
            "cell_clip": node["cell_clip"] if node["cell_clip"] > 0 else None,
        }
        outputs, *last, _ = emit_all("lstm", x, layer, options)
        return outputs, tuple(last)

    def run_stepwise(x: Tensor, reverse: bool) -> Any:
        projected = [_times(x, kernel) for kernel in weights.kernels if kernel is not None]
        step = functools.partial(_lstm_step, node, weights, grids)
        return _scan(step, projected, (hidden, cell), reverse)

    is_fused = weights.is_plain and node["fused_activation_function"] == "TANH" and not any(grids)
    return run_fused if is_fused else run_stepwise


def _rnn_layer(node: Node, operands: Sequence[Tensor], grid: Quantization | None) -> _Layer:
    kernel, recurrent_kernel, bias, hidden = operands
    activate = get_activation(node["fused_activation_function"])

    def step(states: _States, projected: Tensor) -> _States:
        return (_rounded(activate(projected + _times(states[0], recurrent_kernel)), grid),)

    def run(x: Tensor, reverse: bool) -> Any:
        start = _as_rows(hidden, kernel, 0)
        return _scan(step, add_bias(_times(x, kernel), bias), (start,), reverse)

    return run


def _run(node: Node, x: Tensor, states: Sequence[Tensor], *layers: _Layer) -> list[Tensor]:
    """A second layer runs backward. An input with no dim of time is a single step."""
    is_step = "SEQUENCE" not in node.op
    is_swapped = not is_step and not node["time_major"]
    x = x[None] if is_step else shaping.transpose(x, [1, 0, 2]) if is_swapped else x
    runs = [layer(x, position == 1) for position, layer in enumerate(layers)]
    outputs = [
        y[0] if is_step else shaping.transpose(y, [1, 0, 2]) if is_swapped else y for y, _ in runs
    ]
    if node.get("merge_outputs", False):
        outputs = [shaping.concat(outputs, 2)]
    ends = zip((y for _, last in runs for y in last), states, strict=True)
    return [*outputs, *(shaping.reshape(new, shaping.shape(old)) for new, old in ends)]


def _refuse_auxiliary(operands: Sequence[_Optional]) -> None:
    if any(x is not None and x.shape.num_elements() != 0 for x in operands):
        raise Unsupported("an auxiliary input is not supported")


# The projection's clip means nothing without a projection.
@translates("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM", ignoring=["proj_clip"])
def _lstm(node: Node, x: Tensor, *operands: _Optional) -> list[Tensor]:
    weights, states = _LstmWeights.of(operands, operands[19:]), operands[17:19]
    return _run(node, x, states, _lstm_layer(node, weights, states, node["grids"]))


@translates("BIDIRECTIONAL_SEQUENCE_LSTM", ignoring=["proj_clip"])
def _lstm_both_ways(node: Node, x: Tensor, *operands: _Optional) -> list[Tensor]:
    _refuse_auxiliary(operands[38:])
    states, grids = operands[34:38], node["grids"]
    forward = _lstm_layer(node, _LstmWeights.of(operands), states[:2], grids[:2])
    backward = _lstm_layer(node, _LstmWeights.of(operands[17:]), states[2:], grids[2:])
    return _run(node, x, states, forward, backward)


@translates("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_RNN")
def _rnn(node: Node, x: Tensor, *operands: _Optional) -> list[Tensor]:
    _refuse_auxiliary(operands[8:])
    layers = [_rnn_layer(node, operands[4 * i :][:4], grid) for i, grid in enumerate(node["grids"])]
    return _run(node, x, operands[3:8:4], *layers)


@translates("SVDF")
def _svdf(node: Node, x: Tensor, *operands: _Optional) -> list[Tensor]:
    """Each filter weighs its latest features, and each unit adds up `rank` filters."""
    feature_weights, time_weights, bias, state = operands
    filters, memory = shaping.sizes_of(time_weights)
    features = _rounded(_times(x, feature_weights), node["grids"][0])
    past = shaping.reshape(state, [-1, filters, memory])[:, :, 1:]
    window = shaping.concat([past, features[:, :, None]], 2)
    terms = shaping.reshape(
        window * time_weights, [-1, filters // node["rank"], node["rank"] * memory]
    )
    sums = add_bias(reductions.reduce_sum(terms, 2), bias)
    activate = get_activation(node["fused_activation_function"])
    # LiteRT's integer kernel requires RELU, and then leaves it to the range of the output.
    outputs = sums if node["grids"][0] else activate(sums)
    return [outputs, shaping.reshape(window, shaping.shape(state))]
