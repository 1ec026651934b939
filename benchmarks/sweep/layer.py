"""A layer of the sweep, and its TensorFlow graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from .inputs import Input, Size

raw, v1 = tf.raw_ops, tf.compat.v1


@dataclass(frozen=True)
class Graph:
    graph: Any
    inputs: list[str]
    outputs: list[str]

    def start(self, config: Any = None) -> Any:
        """Returns a session whose variables and tables are ready."""
        session = v1.Session(graph=self.graph, config=config)
        keys = v1.GraphKeys
        session.run([x.initializer for x in self.graph.get_collection(keys.GLOBAL_VARIABLES)])
        session.run(self.graph.get_collection(keys.TABLE_INITIALIZERS))
        return session


@dataclass(frozen=True)
class Layer:
    name: str
    # The ops that this layer stands for. One that is not in its graph is another version of one
    # that is, with the same translation.
    ops: list[str]
    function: Callable[..., Any]
    inputs: Sequence[Input]
    # Whether each runtime draws its own numbers.
    is_random: bool

    def make_arrays(self, size: Size) -> list[Any]:
        random = np.random.default_rng(0)
        return [np.asarray(make(random, size)) for make in self.inputs]

    def build(self, *sizes: Size) -> Graph:
        """Returns a graph in which the dims that differ among `sizes` are dynamic."""
        with tf.Graph().as_default() as graph:
            inputs = []
            for i, arrays in enumerate(zip(*map(self.make_arrays, sizes), strict=True)):
                dims = zip(*(array.shape for array in arrays), strict=True)
                shape = [values[0] if len(set(values)) == 1 else None for values in dims]
                inputs.append(v1.placeholder(arrays[0].dtype, shape, f"input_{i}"))
            results = tf.nest.flatten(self.function(*inputs), expand_composites=True)
            outputs = [tf.identity(x, f"output_{i}") for i, x in enumerate(results)]
        return Graph(graph, [x.name for x in inputs], [x.name for x in outputs])


LAYERS: dict[str, Layer] = {}


def layer(
    title: str, function: Callable[..., Any], *inputs: Input, is_random: bool = False
) -> None:
    """Adds a layer. `title` lists its ops, and may end in a variant, as in "Sum: columns"."""
    ops, _, variant = title.partition(": ")
    name = "-".join([ops.split()[0], *variant.split()])
    if name in LAYERS:
        raise ValueError(f"there are two layers named {name}")
    LAYERS[name] = Layer(name, ops.split(), function, inputs, is_random)


def op(title: str, *inputs: Input | Any, is_random: bool = False, **attributes: Any) -> None:
    """Adds a layer of one op. Its operands are `inputs`, which may also be constants."""
    name = title.split()[0].rstrip(":")

    def function(*tensors: Any) -> Any:
        given = iter(tensors)
        return call(name, *(next(given) if callable(x) else x for x in inputs), **attributes)

    layer(title, function, *filter(callable, inputs), is_random=is_random)


def call(name: str, *operands: Any, **attributes: Any) -> Any:
    """Calls a raw op, which itself takes its operands only by name."""
    return getattr(raw, name).__wrapped__(*operands, **attributes)
