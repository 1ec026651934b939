"""Traces one step of training a Keras model, with Keras's own loss and optimizer, to a graph."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.autograph.core import ag_ctx

from ....options import Training
from ....program import TRAIN_ENTRY_NAME
from ...model import LoadedModel, Signature, Step, cause
from ...protos import node_of
from .freezing import choose_variables, training_only
from .graph import Traced, load_traced
from .labels import Labels, find_labels
from .patches import (
    allowing_any_name,
    as_only_keras,
    folding_time_into_batch,
    node_name,
    reading_statistics,
    replacing,
)
from .tape import mark_gradients
from .variables import optimizer_variables, unwrap


def seed_layers(model: Any, seed: int) -> None:
    """Gives the layers that draw numbers a state that the library can follow.

    No file has that state. Keras 3 takes it from the clock unless a layer has a seed, and Keras 2
    keeps it inside TensorFlow's kernels unless a layer has a generator.
    """
    rng = np.random.default_rng(seed)
    for layer in model._flatten_layers():
        own = getattr(layer, "seed", None)
        start = int(rng.integers(1 << 30)) if own is None else own
        for generator in getattr(layer, "_seed_generators", ()):
            if generator._initial_seed is None:
                generator.state.assign([rng.integers(1 << 30), 0])
        if generator := getattr(layer, "_random_generator", None):
            generator._generator = tf.random.Generator.from_seed(start, "philox")
            generator._rng_type, generator._built = generator.RNG_STATEFUL, True


def _apply(model: Any, x: Any, y: Any) -> Any:
    """Does what `train_step` does, without the metrics."""
    optimizer, weights = model.optimizer, model.trainable_weights
    takes_flag = getattr(model, "_call_has_training_arg", True)
    predicted = model(x, training=True) if takes_flag else model(x)
    if y is None and not model.losses:
        raise ValueError("the model has no loss; name one, as in --loss mse")
    loss = model.compute_loss(x, y, predicted)
    if hasattr(optimizer, "get_scaled_loss"):
        raise ValueError("Keras 2's LossScaleOptimizer is not supported; name another optimizer")
    scaled = optimizer.scale_loss(loss) if hasattr(optimizer, "scale_loss") else loss
    gradients = mark_gradients(scaled, list(map(unwrap, weights)))
    pairs = zip(gradients, weights, strict=True)
    optimizer.apply_gradients([pair for pair in pairs if pair[0] is not None])
    return loss


def _drop_metrics(loaded: LoadedModel, model: Any) -> None:
    """Keras keeps a running mean of each loss, which the library has no use for."""
    assert loaded.live
    totals = {id(unwrap(x)) for metric in model.metrics for x in metric.variables}
    handles = {name for name, x in loaded.live.variables.items() if id(x) in totals}
    nodes = loaded.graph.node
    edges = {f"^{x.name}" for x in nodes if not handles.isdisjoint(map(node_of, x.input))}
    for node in nodes:
        node.input[:] = [edge for edge in node.input if edge not in edges]


def _name_state(model: Any) -> dict[int, str]:
    """Names what only a step uses. Keras's own names depend on what else the process has made."""
    optimizer = model.optimizer
    rate = getattr(optimizer, "_learning_rate", None)
    rate = getattr(optimizer, "_hyper", {}).get("learning_rate", rate)
    names = {id(unwrap(x)): x.name.removesuffix(":0") for x in optimizer_variables(optimizer)}
    names[id(unwrap(rate))] = "learning_rate"
    names = {key: f"optimizer/{name}" for key, name in names.items()}
    for layer in model._flatten_layers():
        older = getattr(getattr(layer, "_random_generator", None), "_generator", None)
        for generator in filter(None, [*getattr(layer, "_seed_generators", ()), older]):
            names[id(unwrap(generator.state))] = f"{layer.name}/seed"
    return names


class _Step:
    """The model as a function of flat inputs and labels."""

    def __init__(self, keras: Any, model: Any, traced: Traced, variables: Sequence[Any]) -> None:
        self.keras, self.model, self.traced, self.variables = keras, model, traced, variables
        specs = traced.function.structured_input_signature[0]
        own = list(traced.chosen.inputs)
        # The names that the entry `predict` has for them.
        self.originals = {"x": own[0]} if len(own) == 1 else {name: name for name in own}
        self.labels = self._find_labels(specs)
        if clash := self.labels.specs.keys() & self.originals.keys():
            raise ValueError(f"an input is called '{min(clash)}', which is the name of the labels")
        self.specs = dict(zip(self.originals, specs, strict=True)) | self.labels.specs

    def _find_labels(self, specs: Sequence[Any]) -> Labels:
        found = []

        def look(*tensors: Any) -> None:
            found.append(find_labels(self.model, self.model(self.traced.chosen.pack(*tensors))))

        self.wrap(look).get_concrete_function(*specs)
        return found[0]

    @contextlib.contextmanager
    def _tracing(self) -> Iterator[None]:
        with (
            as_only_keras(self.keras),
            allowing_any_name(),
            training_only(self.model, self.variables),
            ag_ctx.ControlStatusCtx(ag_ctx.Status.ENABLED),
            reading_statistics(self.keras, self.model),
            # Or the two graphs would have nodes of one name for different variables.
            tf.name_scope(TRAIN_ENTRY_NAME),
        ):
            yield

    def wrap(self, function: Callable[..., Any]) -> Any:
        def call(*tensors: Any) -> Any:
            with self._tracing():
                return function(*tensors)

        return tf.function(call, autograph=False)

    def _pack(self, tensors: Sequence[Any]) -> tuple[Any, Any]:
        values = dict(zip(self.specs, tensors, strict=True))
        y = tf.nest.map_structure(values.get, self.labels.names) if self.labels.specs else None
        return self.traced.chosen.pack(*tensors[: len(self.originals)]), y

    def trace(self) -> Any:
        specs = [tf.TensorSpec.from_spec(x, node_name(f"train_{n}")) for n, x in self.specs.items()]
        step = self.wrap(lambda *tensors: {"loss": _apply(self.model, *self._pack(tensors))})
        with folding_time_into_batch(self.keras, self.model):
            return step.get_concrete_function(*specs)

    def run_own(self, *tensors: Any) -> Any:
        """Runs Keras's own step, and returns the loss."""
        x, y = self._pack(tensors)
        self.model.reset_metrics()
        with replacing(self.model, "compute_metrics", lambda *_, **__: {}):
            self.model.train_step((x,) if y is None else (x, y))
        return next(x for x in self.model.metrics if x.name == "loss").result()


def trace_step(keras: Any, model: Any, traced: Traced, training: Training) -> Step:
    """`traced` is the model as it runs for inference."""
    if not traced.chosen.pack:
        raise ValueError("--train needs the whole model, so --input cannot cut it at a layer")
    if type(model).train_step is not keras.Model.train_step:
        raise ValueError(
            f"--train: '{model.name}' has a train_step of its own, which is not supported"
        )
    variables = choose_variables(model, training.variables)
    try:
        step = _Step(keras, model, traced, variables)
        function = step.trace()
    # Keras raises every kind.
    except Exception as error:
        raise ValueError(f"--train: {cause(error)}") from None

    traced.names.prefer(_name_state(model))
    signature = Signature(
        {name: x.name for name, x in zip(step.specs, function.inputs, strict=False)},
        {"loss": function.graph.structured_outputs["loss"].name},
    )
    own = functools.cache(
        lambda: step.wrap(step.run_own).get_concrete_function(*step.specs.values())
    )

    def call_original(arrays: dict[str, Any]) -> dict[str, Any]:
        return {"loss": np.asarray(own()(*[tf.constant(arrays[name]) for name in step.specs]))}

    loaded = load_traced(
        model, function, {TRAIN_ENTRY_NAME: signature}, call_original, traced.names
    )
    _drop_metrics(loaded, model)
    return Step(loaded, step.originals, step.labels.infos)
