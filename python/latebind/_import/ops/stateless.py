"""Stateless random ops and `tf.random.Generator`, which give TensorFlow's numbers"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core import dtypes
from ..._core.tensor import Tensor
from ..._ops import arithmetic, shaping
from ..._ops.philox import Stream
from ..fold import fold
from ..nodes import Node, Unsupported
from ..values import Draw, Known, Value, operand, to_dtype
from .table import translates
from .variables import as_variable

# On a CPU, TensorFlow's own choice is Philox.
_PHILOX, _AUTO_SELECT = 1, 3
# A generator skips this many blocks for each number that it draws.
_BLOCKS_PER_NUMBER = 256


def _require_philox(algorithm: Value) -> None:
    if not isinstance(algorithm, Known):
        raise Unsupported("its algorithm must be a constant")
    if algorithm.array not in (_PHILOX, _AUTO_SELECT):
        raise Unsupported("only the algorithm Philox is supported")


def _signed(value: Value) -> Tensor:
    return arithmetic.cast(operand(value), dtypes.int64)


def _stream(key: Value, counter: Value, algorithm: Value) -> Stream:
    _require_philox(algorithm)
    halves = shaping.with_rank(_signed(counter), 1)
    return Stream(shaping.ensure_shape(_signed(key), [1])[0], halves[0], halves[1])


@translates("StatelessRandomGetAlg", is_raw=True)
def _algorithm(node: Node) -> Known:
    return Known(np.array(_PHILOX, np.int32), node.name)


@translates("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", is_raw=True)
def _key(node: Node, seed: Value) -> list[Value]:
    # With a constant key, even a distribution that has no translation is a constant.
    if folded := fold(node, [seed], is_last_resort=False):
        return list(folded)
    stream = Stream.from_seed(operand(seed))
    parts = [stream.key], [stream.low, stream.high]
    return [
        *(arithmetic.cast(shaping.stack(part), dtypes.uint64) for part in parts),
        _algorithm(node),
    ]


def _draws(op: str) -> Callable[[Callable[..., Any]], None]:
    """Registers `op`, which takes a seed, and its V2, which takes a key, counter and algorithm."""

    def register(draw: Callable[..., Any]) -> None:
        @translates(op, is_raw=True)
        def from_seed(node: Node, *operands: Value) -> Any:
            shape, seed, *bounds = map(operand, operands)
            return draw(node, Stream.from_seed(seed), shape, *bounds)

        @translates(f"{op}V2", is_raw=True)
        def from_key(node: Node, shape: Value, *others: Value) -> Any:
            return draw(node, _stream(*others[:3]), operand(shape), *map(operand, others[3:]))

    return register


@_draws("StatelessRandomUniform")
def _uniform(node: Node, stream: Stream, shape: Tensor) -> Draw:
    return Draw(stream.draw("uniform", shape, to_dtype(node["dtype"])), shape)


@_draws("StatelessRandomUniformInt")
def _integers(node: Node, stream: Stream, shape: Tensor, low: Tensor, high: Tensor) -> Tensor:
    return stream.draw("integers", shape, low, high)


@_draws("StatelessRandomUniformFullInt")
def _bits(node: Node, stream: Stream, shape: Tensor) -> Tensor:
    return stream.draw("bits", shape, to_dtype(node["dtype"]))


@_draws("StatelessRandomNormal")
def _normal(node: Node, stream: Stream, shape: Tensor) -> Tensor:
    return stream.draw("normal", shape, to_dtype(node["dtype"]))


@_draws("StatelessTruncatedNormal")
def _truncated_normal(node: Node, stream: Stream, shape: Tensor) -> Tensor:
    return stream.draw("truncated_normal", shape, to_dtype(node["dtype"]))


@translates("StatelessMultinomial")
def _categorical(node: Node, logits: Tensor, count: Tensor, seed: Tensor) -> Tensor:
    return Stream.from_seed(seed).categorical(logits, count, to_dtype(node["output_dtype"]))


@translates("StatelessShuffle", is_raw=True)
def _shuffle(node: Node, x: Value, *generator: Value) -> Tensor:
    return _stream(*generator).shuffle(operand(x))


@translates("RngReadAndSkip", is_raw=True)
def _read_and_skip(node: Node, variable: Value, algorithm: Value, count: Value) -> Tensor:
    """A generator's state is the two halves of its counter, and its key."""
    _require_philox(algorithm)
    state = as_variable(variable).read_value()
    low = state[0] + shaping.ensure_shape(_signed(count), []) * _BLOCKS_PER_NUMBER
    has_wrapped = arithmetic.cast(low, dtypes.uint64) < arithmetic.cast(state[0], dtypes.uint64)
    high = state[1] + _signed(has_wrapped)
    variable.assign(shaping.concat([[low, high], state[2:]], 0))
    return state[:3]
