"""Grows a program whose gradients TensorFlow can take, and rounding does not upset."""

from dataclasses import replace

import numpy as np
import tensorflow as tf
from tensorflow.python.ops.variable_scope import EagerVariableStore

from .derived import GradientProgram, NudgedProgram
from .generate import Generator, is_close, magnitude
from .lines import Unsuitable, Writer, require
from .program import HALVES


class GradientWriter(Writer):
    """Leaves out what has no gradient in TensorFlow, or a gradient that is not the derivative."""

    def write_quantized(self):
        raise Unsuitable

    def write_resize(self):
        line = super().write_resize()
        require("area" not in line)
        return line

    def write_loss(self):
        line = super().write_loss()
        # TensorFlow takes the labels of a softmax to add up to 1.
        require("nn.softmax_cross" not in line or line.endswith(", -1)"))
        return line.replace("tf.sigmoid", "tf.nn.softmax")


class GradientGenerator(Generator):
    writer_type = GradientWriter
    dtypes = ["float32"] * 8 + ["float64", "int32"]
    special_share = 0
    longest = 12

    def __init__(self, seed):
        super().__init__(seed)
        self.program = GradientProgram(**vars(self.program))
        # These join the calls at the end, so that no line takes them as operands.
        self.slopes = [{} for _ in self.program.calls]

    def generate(self):
        program = super().generate()
        calls = [call | slopes for call, slopes in zip(program.calls, self.slopes, strict=True)]
        return replace(program, calls=calls)

    def differentiate(self, program, call, error):
        def disturb(name, value):
            if name in self.exact or not value.dtype.is_floating:
                return value
            signs = np.random.default_rng(len(name)).choice([-1, 1], value.shape)
            return value + signs * error * (1 + magnitude(value.numpy()))

        inputs = {name: tf.constant(call[name]) for name in program.inputs}
        try:
            with EagerVariableStore().as_default():
                return program.run(tf, inputs, disturb)
        except LookupError:
            raise Unsuitable from None

    def check_line(self, name, line, results):
        require(all(np.isfinite(x).all() and x.dtype.name not in HALVES for x in results))
        program = replace(self.program, lines=self.program.lines | {name: line}).ending_at(name)
        for call, answers in zip(program.calls, self.slopes, strict=True):
            slopes, *others = (
                self.differentiate(program, call, error)[f"d{name}"].numpy()
                for error in (0, 1e-6, -1e-6)
            )
            require(np.isfinite(slopes).all() and all(is_close(x, slopes) for x in others))
            answers[f"d{name}"] = slopes


def generate(seed):
    program = GradientGenerator(seed).generate()
    # A resize gives float32, which is too coarse for differences.
    if any("resize" in line for line in program.lines.values()):
        return [program]
    return [program, NudgedProgram.from_program(program)]
