"""Programs that give the gradients of another program's outputs."""

from dataclasses import dataclass

import numpy as np

from .program import Program, make_namespace


def shaped_wave(tf, like, phase):
    """Returns numbers from -1 to 1, with the shape and dtype of `like`."""
    steps = (tf.range(tf.size(like)) % 1009 * (7 + phase * 2) + phase) % 61 - 30
    return tf.reshape(tf.cast(steps, like.dtype) / 32, tf.shape(like))


@dataclass
class GradientProgram(Program):
    """For each output `v`, `dv` joins its gradients with respect to the inputs and constants."""

    @property
    def outputs(self):
        return [f"d{name}" for name in super().outputs]

    def run(self, tf, inputs, disturb=lambda name, value: value):
        sources = {name: [x] for name, x in inputs.items() if x.dtype.is_floating}
        sources |= {name: [] for name in self.lines}

        def watch(constant):
            tape.watch(constant)
            sources[name].append(constant)
            return constant

        values = make_namespace(tf, self.name, watch) | inputs
        with tf.GradientTape(persistent=True) as tape:
            tape.watch([x for group in sources.values() for x in group])
            for name, line in self.lines.items():
                values[name] = disturb(name, eval(line, values))

        def differentiate(last):
            y, needed = values[last], self.find_needed(last)
            xs = [x for name in sources if name in needed for x in sources[name]]
            slopes = [tf.zeros([1])]
            if y.dtype.is_floating and xs:
                seed = shaped_wave(tf, y, 1)
                slopes += tape.gradient(y, xs, seed, unconnected_gradients="zero")
            return tf.concat([tf.cast(tf.reshape(x, [-1]), tf.float32) for x in slopes], 0)

        return {output: differentiate(output[1:]) for output in self.outputs}


@dataclass
class NudgedProgram(Program):
    """Moves every input and constant by `t` in float64, and gives a loss and its slope in `t`."""

    @classmethod
    def from_program(cls, program):
        def widen(text):
            if text.startswith("tf.one_hot"):
                return f"tf.cast({text}, tf.float64)"
            return text.replace("float32", "float64")

        inputs = {name: (widen(dtype), dims) for name, (dtype, dims) in program.inputs.items()}
        calls = [{x: call[x].astype(inputs[x][0]) for x in inputs} for call in program.calls]
        lines = {name: widen(line) for name, line in program.lines.items()}
        return cls(program.seed, inputs | {"t": ("float64", [])}, lines, calls)

    @property
    def name(self):
        return f"nudged{self.seed}"

    def run(self, tf, inputs):
        t, phases = inputs["t"], iter(range(2, 1000))

        def nudge(x):
            return x + t * shaped_wave(tf, x, next(phases)) if x.dtype.is_floating else x

        with tf.GradientTape() as tape:
            tape.watch(t)
            values = make_namespace(tf, self.name, nudge)
            values |= {name: nudge(x) for name, x in inputs.items()}
            for name, line in self.lines.items():
                values[name] = eval(line, values)
            # Some ops make float32 of integers, and those have no slope.
            ys = [values[name] for name in self.outputs if values[name].dtype == t.dtype]
            loss = sum((tf.reduce_sum(y * shaped_wave(tf, y, 1)) for y in ys), t * 0)
        return {"loss": loss, "slope": tape.gradient(loss, t)}

    def check_differences(self, run):
        # The inputs are on a grid, where kinks and ties are common. This is well off it.
        middle, step = 0.0123, 1e-7
        for call in self.calls:
            before, here, after = (run(**call, t=np.float64(middle + i * step)) for i in (-1, 0, 1))
            left, right = np.diff([x["loss"] for x in (before, here, after)]) / step
            # The two differ at a jump or a kink, or if the loss has too few digits.
            if np.isfinite(here["slope"]) and np.isclose(left, right, 1e-4, 1e-4):
                np.testing.assert_allclose(here["slope"], (left + right) / 2, 2e-4, 2e-4)
