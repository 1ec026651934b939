"""Random numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import TOKENS, WIDTH, below, normal, sizes
from ..layer import call, layer, op, raw

_SHAPE, _SEED = sizes(TOKENS, WIDTH), below(1000, 2)
_LOGITS, _DECK = normal((1, 32), 50_257), normal((64, 200_000))


def _keyed(name: str, *bounds: int, **attributes: Any) -> Callable[[Any, Any], Any]:
    def draw(first: Any, seed: Any) -> Any:
        key, counter = raw.StatelessRandomGetKeyCounter(seed=seed)
        return call(name, first, key, counter, raw.StatelessRandomGetAlg(), *bounds, **attributes)

    return draw


def _generate(shape: Any) -> Any:
    state = tf.Variable(np.array([1, 2, 3], np.int64))
    return tf.random.Generator(state=state, alg="philox").uniform(shape)


for name in ("StatelessRandomNormal", "StatelessRandomUniform", "StatelessTruncatedNormal"):
    op(name, _SHAPE, _SEED)
    layer(f"{name}V2", _keyed(f"{name}V2"), _SHAPE, _SEED)
op("StatelessRandomUniformInt", _SHAPE, _SEED, 0, 1000)
op("StatelessRandomUniformFullInt", _SHAPE, _SEED, tf.int32)
layer("StatelessRandomUniformIntV2", _keyed("StatelessRandomUniformIntV2", 0, 1000), _SHAPE, _SEED)
layer(
    "StatelessRandomUniformFullIntV2",
    _keyed("StatelessRandomUniformFullIntV2", dtype=tf.int32),
    *(_SHAPE, _SEED),
)
layer(
    "StatelessShuffle StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg "
    "StatelessRandomGetAlg",
    *(_keyed("StatelessShuffle"), _DECK, _SEED),
)
op("StatelessMultinomial", _LOGITS, 1, _SEED)
layer("RngReadAndSkip", _generate, _SHAPE)

for title in ("RandomStandardNormal", "RandomUniform", "TruncatedNormal"):
    op(title, _SHAPE, tf.float32, is_random=True)
op("RandomUniformInt", _SHAPE, 0, 1000, is_random=True)
op("RandomShuffle", _DECK, is_random=True)
op("Multinomial", _LOGITS, 1, is_random=True)
