"""Keras's own step of training, as the check's reference."""

import contextlib
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from ...._core.arrays import Array
from ...check.reference import Arrays, Rejected
from .. import protos
from ..cut.entries import Cut, variables_of
from ..model import LoadedModel, cause
from .reference import find_traits


class KerasTrainer:
    def __init__(self, model: LoadedModel, predict: Cut, train: Cut) -> None:
        step = model.step
        assert model.live and step and step.model.live
        self.inputs, self.labels = step.inputs, step.labels
        self._predict, self._step = model.live.call, step.model.live.call
        self._variables, self.first_state = {}, {}
        # --weights gives its values to the second of these.
        for owner, live, cut in (step.model, step.model.live, train), (model, model.live, predict):
            values = owner.read_variables(nodes := variables_of([cut]))
            for node in nodes:
                self._variables[protos.variable_name(node)] = live.variables[node.name]
                self.first_state[protos.variable_name(node)] = values[node.name]
        self.is_random = find_traits(train.graph, [train]).is_random

    @contextlib.contextmanager
    def _starting_from(self, state: Arrays) -> Iterator[None]:
        for name, value in state.items():
            self._variables[name].assign(value)
        try:
            with tf.device("CPU"):
                yield
        # Keras raises every kind.
        except Exception as error:
            raise Rejected(cause(error)) from None

    def predict(self, state: Arrays, inputs: Arrays) -> Arrays:
        with self._starting_from(state):
            return self._predict(inputs)

    def step(self, state: Arrays, inputs: Arrays) -> tuple[Array, Arrays]:
        with self._starting_from(state):
            loss = self._step(inputs)["loss"]
        return loss, {name: np.array(x.numpy()) for name, x in self._variables.items()}
