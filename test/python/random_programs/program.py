"""A program as lines of Python, which run on TensorFlow and on Latebind alike."""

import re
from dataclasses import dataclass, replace

import latebind
import ml_dtypes
import numpy as np
from latebind._core.emit import emit

HALVES = ("float16", "bfloat16")


def is_float(dtype):
    return "float" in str(dtype)


def widen(array):
    return array.astype(np.float32) if array.dtype.name in HALVES else array


def get_last_place(dtype):
    """Returns the share of a half that its last place is at most worth, and else 0."""
    return float(ml_dtypes.finfo(dtype).eps) if dtype.name in HALVES else 0


def numbers(seed, *shape, dtype="float32"):
    """Returns small multiples of a quarter, whose sums and products are exact."""
    drawn = np.random.default_rng(seed).integers(-8, 9, shape)
    if dtype == "bool":
        return np.asarray(drawn > 0)
    return np.asarray(drawn / 4 if is_float(dtype) else drawn).astype(dtype)


def make_namespace(tf, prefix, prepare=lambda constant: constant):
    """Returns the names that a program's lines may use. Each constant goes through `prepare`."""
    v1 = tf.compat.v1

    def with_features(x, count):
        return tf.ensure_shape(x, [None] * (len(x.shape) - 1) + [count])

    class Dense(tf.Module):
        def __init__(self, width):
            super().__init__()
            self.width, self.w = width, None

        def __call__(self, x, seed):
            if self.w is None:
                self.w = tf.Variable(numbers(seed, x.shape[-1], self.width, dtype=x.dtype.name))
            return tf.matmul(x, self.w)

    modules = {}

    def module_layer(x, features, width, seed):
        layer = modules.setdefault((features, width), Dense(width))
        return layer(with_features(x, features), seed)

    def scoped_layer(x, features, width, seed):
        x = with_features(x, features)
        initializer = v1.constant_initializer(numbers(seed, features, width))
        with v1.variable_scope(prefix, reuse=v1.AUTO_REUSE), v1.variable_scope(f"in{features}"):
            w = v1.get_variable(f"out{width}", [x.shape[-1], width], x.dtype, initializer)
        return tf.matmul(x, w)

    def constant(seed, *shape, dtype="float32"):
        return prepare(tf.constant(numbers(seed, *shape, dtype=dtype)))

    def recur(x, width, seed):
        """Runs a recurrent cell along the first dim of [steps, rows, features]."""
        w = constant(seed, x.shape[-1] + width, width, dtype=x.dtype.name) / 8

        def step(i, h):
            return i + 1, tf.tanh(tf.matmul(tf.concat([x[i], h], 1), w))

        start = 0, tf.zeros([tf.shape(x)[1], width], x.dtype)
        return tf.while_loop(lambda i, h: i < tf.shape(x)[0], step, start)[1]

    def through_levels(x, scale, zero, dtype):
        """TensorFlow has no ops that round to levels as the dialect does."""
        if tf is latebind:
            parameters = tf.constant(scale, x.dtype), tf.constant(zero, dtype)
            return emit("dequantize", emit("quantize", x, *parameters), *parameters)
        limits = np.iinfo(dtype)
        return tf.clip_by_value(tf.round(x / scale), limits.min - zero, limits.max - zero) * scale

    helpers = with_features, module_layer, scoped_layer, constant, recur, through_levels
    return {"tf": tf} | {helper.__name__: helper for helper in helpers}


def names_in(expression):
    return re.findall(r"\b[xv]\d+\b", expression)


@dataclass
class Program:
    seed: int
    # The dtype and dims of each input.
    inputs: dict
    # The expression that gives each value.
    lines: dict
    # For each call, every input and TensorFlow's answer for every line.
    calls: list

    @property
    def name(self):
        return f"p{self.seed}"

    @property
    def outputs(self):
        used = {name for line in self.lines.values() for name in names_in(line)}
        return [name for name in self.lines if name not in used]

    def run(self, tf, inputs):
        values = make_namespace(tf, self.name) | inputs
        for name, line in self.lines.items():
            values[name] = eval(line, values)
        return {name: values[name] for name in self.outputs}

    def find_needed(self, last):
        """Returns the names that `last` needs, and the lines that may have made its variables."""
        needed = {last}
        for name, line in reversed(self.lines.items()):
            if name in needed or ("_layer" in line and int(name[1:]) < int(last[1:])):
                needed.update([name], names_in(line))
        return needed

    def ending_at(self, last):
        needed = self.find_needed(last)
        return replace(self, lines={k: v for k, v in self.lines.items() if k in needed})

    def __str__(self):
        used = {name for line in self.lines.values() for name in names_in(line)}
        text = [f"# Seed {self.seed}, as a {type(self).__name__}"]
        for name, (dtype, dims) in self.inputs.items():
            if name in used:
                shapes = ", ".join(str(call[name].shape) for call in self.calls)
                text.append(f"{name} = tf.TensorSpec({dims}, tf.{dtype})  # Called with {shapes}")
        return "\n".join(text + [f"{name} = {line}" for name, line in self.lines.items()])
