"""Random numbers, which have TensorFlow's distributions but are not its numbers"""

from typing import Any

from ..._core.tensor import Tensor
from ..._ops import random
from ..nodes import Node
from ..values import Draw, Value, operand, to_dtype
from .table import translates


def _seed(node: Node) -> int | None:
    return (node["seed"] * 1_000_003 + node["seed2"]) % 2**63 or None


@translates("RandomUniform")
def _uniform(node: Node, shape: Tensor) -> Draw:
    return Draw(random.uniform(shape, dtype=to_dtype(node["dtype"]), seed=_seed(node)), shape)


@translates("RandomUniformInt")
def _integers(node: Node, shape: Tensor, low: Tensor, high: Tensor) -> Tensor:
    return random.uniform(shape, low, high, low.dtype, _seed(node))


@translates("RandomStandardNormal", "TruncatedNormal")
def _normal(node: Node, shape: Tensor) -> Tensor:
    draw = random.truncated_normal if node.op == "TruncatedNormal" else random.normal
    return draw(shape, dtype=to_dtype(node["dtype"]), seed=_seed(node))


@translates("Multinomial")
def _categorical(node: Node, logits: Tensor, count: Tensor) -> Tensor:
    return random.categorical(logits, count, to_dtype(node["output_dtype"]), _seed(node))


# Here a generator's key is the seed itself, and its counter and algorithm are nothing.
@translates("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", is_raw=True)
def _key(node: Node, seed: Value) -> list[Value]:
    return [operand(seed), None, None]


@translates("StatelessRandomGetAlg", is_raw=True)
def _algorithm(node: Node) -> list[Value]:
    return [None]


@translates("StatelessRandomUniform", "StatelessRandomUniformV2")
def _stateless_uniform(node: Node, shape: Tensor, seed: Tensor, *_: Any) -> Draw:
    return Draw(random.stateless_uniform(shape, seed, dtype=to_dtype(node["dtype"])), shape)


@translates("StatelessRandomUniformInt", "StatelessRandomUniformIntV2")
def _stateless_integers(node: Node, shape: Tensor, seed: Tensor, *operands: Any) -> Tensor:
    low, high = operands[-2:]
    return random.stateless_uniform(shape, seed, low, high, low.dtype)


@translates("StatelessRandomNormal", "StatelessRandomNormalV2")
def _stateless_normal(node: Node, shape: Tensor, seed: Tensor, *_: Any) -> Tensor:
    return random.stateless_normal(shape, seed, dtype=to_dtype(node["dtype"]))


@translates("StatelessTruncatedNormal", "StatelessTruncatedNormalV2")
def _stateless_truncated(node: Node, shape: Tensor, seed: Tensor, *_: Any) -> Tensor:
    return random.stateless_truncated_normal(shape, seed, dtype=to_dtype(node["dtype"]))


@translates("RandomShuffle")
def _shuffle(node: Node, x: Tensor) -> Tensor:
    return random.shuffle(x, _seed(node))
