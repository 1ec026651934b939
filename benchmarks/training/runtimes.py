"""Loads a model and its optimizer in each runtime, with a step for each batch."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from compare import runtimes

from .rows import LEARNING_RATE


class Trainer(NamedTuple):
    steps: Sequence[Callable[[], Any]]
    # Takes a step on the first batch, and returns its loss.
    find_loss: Callable[[], float]
    count_allocations: Callable[[], int] | None = None


def latebind(path: Path, x: Any, y: Any, threads: int) -> Trainer:
    inputs = {
        "x": runtimes.aligned(x.shape[1:], x.dtype),
        "y": runtimes.aligned(y[0].shape, y.dtype),
    }
    model = runtimes.latebind(path, inputs, threads, entry="train")
    harness = runtimes.open_harness()
    first, second = (harness.input(index).contents for index in range(2))

    def bind(images: int, labels: int) -> Any:
        first.data, second.data = images, labels
        return model.call()

    steps = [
        functools.partial(bind, a.ctypes.data, b.ctypes.data) for a, b in zip(x, y, strict=True)
    ]
    first.data, second.data = steps[0].args
    return Trainer(steps, lambda: float(model.outputs()[0]), model.count_allocations)


def tensorflow(path: Path, x: Any, y: Any, threads: int, *, xla: bool = False) -> Trainer:
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    import keras

    model = keras.saving.load_model(path)

    def step(x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = model.loss(y, model(x, training=True))
        model.optimizer.apply(tape.gradient(loss, model.trainable_variables))
        return loss

    batches = [[tf.constant(a), tf.constant(b)] for a, b in zip(x, y, strict=True)]
    traced = tf.function(step, jit_compile=xla).get_concrete_function(*batches[0])
    steps = [functools.partial(traced._call_flat, x, traced.captured_inputs) for x in batches]
    return Trainer(steps, lambda: float(steps[0]()))


def pytorch(path: Path, x: Any, y: Any, threads: int, *, compiles: bool = False) -> Trainer:
    import torch

    from . import torch_models

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    model = getattr(torch_models, path.stem)(map(torch.from_numpy, np.load(path).values()))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, LEARNING_RATE, fused=True)

    def find_loss(x: Any, y: Any) -> Any:
        return torch.nn.functional.cross_entropy(model(x), y)

    forward = torch.compile(find_loss) if compiles else find_loss

    def step(x: Any, y: Any) -> Any:
        optimizer.zero_grad()
        loss = forward(x, y)
        loss.backward()
        optimizer.step()
        return loss

    batches = zip(torch.from_numpy(x), torch.from_numpy(y).long(), strict=True)
    steps = [functools.partial(step, *batch) for batch in batches]
    numbers = itertools.count(1)

    def take_checked_step() -> float:
        # Keras adds its epsilon before it corrects the bias, and PyTorch after.
        optimizer.param_groups[0]["eps"] = 1e-7 / math.sqrt(1 - 0.999 ** next(numbers))
        return float(steps[0]().detach())

    return Trainer(steps, take_checked_step)


class Runtime(NamedTuple):
    title: str
    # That of the file which it loads.
    suffix: str
    load: Callable[[Path, Any, Any, int], Trainer]


PEERS = {
    "tensorflow": Runtime("TensorFlow", ".keras", tensorflow),
    "xla": Runtime("XLA", ".keras", functools.partial(tensorflow, xla=True)),
    "pytorch": Runtime("PyTorch", ".npz", pytorch),
    "inductor": Runtime("torch.compile", ".npz", functools.partial(pytorch, compiles=True)),
}
RUNTIMES = {"latebind": Runtime("Latebind", ".so", latebind), **PEERS}
