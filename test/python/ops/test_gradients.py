"""The gradient of each op: in a function of any sizes, directly, twice, and in halves."""

import latebind
import numpy as np
import pytest
from against_tensorflow import assert_same, data, tensorflow, trace
from gradient_table import TABLE
from latebind._core.emit import emit
from latebind._core.errors import CompileError
from sampling import sample_size


def weigh(tf, y):
    """Sums with uneven weights, so that no two elements share a gradient by accident."""
    if y.dtype.is_complex:
        y = tf.stack([tf.math.real(y), tf.math.imag(y)])
    weights = tf.cast(tf.range(tf.size(y)) * 5 % 7 - 2, y.dtype) / 4
    return tf.reduce_sum(y * tf.reshape(weights, tf.shape(y)))


def derive(function, unconnected="none"):
    def slopes(tf, *xs):
        with tf.GradientTape() as tape:
            tape.watch(xs)
            losses = [weigh(tf, y) for y in function(tf, *xs)]
        found = tape.gradient(losses, xs, unconnected_gradients=unconnected)
        return [None if slope is None else tf.convert_to_tensor(slope) for slope in found]

    return slopes


def evaluate(expression):
    return lambda tf, *xs: [eval(expression, dict(zip("xy", xs, strict=False), tf=tf))]


def call_directly(tf, function, arrays):
    return function(tf, *map(tf.constant, arrays))


def check(function, calls, tolerance=1e-4):
    traced = trace(latebind, function, calls)
    for call in calls:
        want = call_directly(tensorflow, function, call)
        assert_same(traced(*call), want, tolerance, f"for {[x.shape for x in call]}, gradient")


def sample(every, first=0):
    return list(TABLE)[first :: sample_size(every, whole=1)]


# These are spelled from other ops, whose gradients would be wrong at some points.
SPELLED = ("no_nan", "xlog", "xdivy", "sign(", "cumprod", "clip_by_norm", "abs(tf.c", "weighted")


@pytest.mark.parametrize(
    "expression", [x for x in TABLE if x in sample(30) or any(word in x for word in SPELLED)]
)
def test_in_a_function(expression):
    check(derive(evaluate(expression)), TABLE[expression])


@pytest.mark.parametrize("expression", [x for x in sample(60, first=1) if "compat.v1" not in x])
def test_directly(expression):
    function, call = derive(evaluate(expression)), TABLE[expression][0]
    assert_same(*(call_directly(tf, function, call) for tf in (latebind, tensorflow)), 1e-4)


# TensorFlow has a second derivative of each of these.
@pytest.mark.parametrize(
    "expression",
    [
        "tf.nn.gelu(x)",
        "tf.nn.sparse_softmax_cross_entropy_with_logits(tf.argmax(x, 1), y)",
        "tf.math.reduce_logsumexp(x, -1)",
        "tf.gather(x, [[2, 0], [1, 1]], axis=1)",
        'tf.nn.conv2d(x, y, 2, "SAME")',
    ],
)
def test_second_derivative(expression):
    def squared(tf, *xs):
        return [y * y for y in evaluate(expression)(tf, *xs)]

    check(derive(derive(squared, "zero"), "zero"), TABLE[expression][:2], 1e-3)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_halves_follow_floats(dtype):
    def model(tf, x, y):
        images = tf.nn.max_pool2d(tf.nn.gelu(tf.nn.conv2d(x, y, 1, "SAME")), 2, 2, "SAME")
        return [tf.reduce_mean(tf.scan(lambda h, row: tf.tanh(h + row), images[0]), 0)]

    def in_halves(tf, *xs):
        slopes = derive(model)(tf, *(tf.cast(x, dtype) for x in xs))
        assert all(slope.dtype.name == dtype for slope in slopes)
        return [tf.cast(slope, tf.float32) for slope in slopes]

    call = [np.round(x * 8) / 8 for x in (data(1, 4, 4, 2), data(2, 2, 2, 3, seed=1))]
    want = call_directly(tensorflow, derive(model), call)
    assert_same(trace(latebind, in_halves, [call])(*call), want, 0.02)


def test_what_tensorflow_takes_as_constant_has_its_true_gradient():
    def model(tf, x):
        return [tf.pad([1.0], [[1, 0]], constant_values=x), tf.one_hot(0, 2, x, 3 * x)]

    # The weights are -0.5 and 0.75.
    assert_same(call_directly(latebind, derive(model), [2.0]), [np.float32(-0.5 - 0.5 + 3 * 0.75)])


@pytest.mark.parametrize(
    ("wrap", "line"), [(lambda function: function, "tape.gradient"), (latebind.function, "peaks =")]
)
def test_an_op_with_no_gradient_is_an_error_at_a_line_of_the_user(wrap, line):
    def slope(x):
        with latebind.GradientTape() as tape:
            tape.watch(x)
            peaks = emit("scan", "max", x, 0)
        return tape.gradient(peaks, x)

    errors = CompileError, latebind.errors.InvalidArgumentError
    with pytest.raises(errors, match=r"'late.scan' has no gradient") as caught:
        wrap(slope)(latebind.constant([1.0, 2.0]))
    assert line in str(caught.value)


def test_a_tape_of_direct_calls_refuses_a_graph():
    x = latebind.ones([2])
    with latebind.GradientTape() as tape:
        tape.watch(x)
        y = x * x
    with pytest.raises(CompileError, match="cannot give a gradient in a graph"):
        latebind.function(lambda: tape.gradient(y, x))()


def test_an_exported_step_trains_as_direct_calls_do(tmp_path):
    class Trainer(latebind.Module):
        def __init__(self):
            super().__init__()
            self.table, self.w = (latebind.Variable(data(*shape)) for shape in [(5, 3), (3, 1)])

        def __call__(self, ids):
            with latebind.GradientTape() as tape:
                loss = latebind.reduce_mean((latebind.gather(self.table, ids) @ self.w - 1) ** 2)
            slopes = tape.gradient(loss, self.variables)
            for variable, slope in zip(self.variables, slopes, strict=True):
                variable.assign_sub(0.1 * slope)
            return loss

    spec = latebind.TensorSpec([None], "int32")
    latebind.export(Trainer(), tmp_path / "step.mlir", input_signature=[spec])
    latebind.compile(tmp_path / "step.mlir", tmp_path / "libstep.so")
    library, trainer = latebind.load(tmp_path / "libstep.so"), Trainer()
    for ids in map(np.int32, ([1, 3, 1], [3], [0, 1])):
        assert_same(library(ids)["output_0"], trainer(latebind.constant(ids)))
