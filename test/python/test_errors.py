"""What Latebind says where TensorFlow's own words cannot be the reference."""

import latebind as tf
import latebind.v1 as v1
import numpy as np
import pytest
from layers import Net, spec
from observe import data


def test_a_reuse_conflict_shows_both_lines():
    with v1.Graph().as_default(), pytest.raises(ValueError) as caught:
        v1.get_variable("w", [1])  # first
        v1.get_variable("w", [1])  # second
    assert "# first" in str(caught.value) and "# second" in str(caught.value)


def test_a_shape_conflict_shows_both_lines():
    with v1.Graph().as_default(), pytest.raises(ValueError) as caught:
        x = v1.placeholder(v1.float32, [None, 7])  # first
        v1.matmul(x, v1.ones([5, 2]))  # second
    assert "# first" in str(caught.value) and "# second" in str(caught.value)


def test_a_failure_while_running_points_at_the_op():
    @tf.function(input_signature=spec(None))
    def pairs(x):
        return tf.reshape(x, [-1, 2])  # here

    with pytest.raises(tf.errors.InvalidArgumentError, match="# here"):
        pairs(data(3))


def test_a_traced_bool_names_the_remedies():
    with pytest.raises(TypeError, match="cond.*while_loop"):
        tf.function(lambda x: 1 if x else 0)(tf.constant(True))


def test_a_trace_must_fit_the_signature():
    function = tf.function(tf.identity, input_signature=spec(None, 2))
    assert function.get_concrete_function(*spec(3, 2)).output_shapes == [None, 2]
    with pytest.raises(TypeError, match=r"must be.*\(None, 2\).*\(3, 3\)"):
        function.get_concrete_function(*spec(3, 3))


def test_a_leaked_tensor_is_refused():
    leaked = []
    tf.function(lambda x: leaked.append(x + 1))(tf.constant(1))
    for use in (lambda: leaked[0] * 2, tf.function(lambda: leaked[0] * 2)):
        with pytest.raises(ValueError, match="another graph"):
            use()


def test_what_is_not_supported_says_so():
    for module in (tf, tf.nn, v1, v1.math):
        with pytest.raises(AttributeError, match="does not support.*py_function"):
            module.py_function  # noqa: B018
    with pytest.raises(NotImplementedError, match="caching_device"):
        tf.Variable(1.0, caching_device="/cpu:0")
    with pytest.raises(TypeError, match="does not support the dtype string"):
        tf.constant("text")


def test_a_loop_and_a_new_batch_size_compile_nothing(monkeypatch):
    from latebind import _compiler

    def step(n):
        y = net(tf.ones([n, 3]) * n)
        return tf.reshape(y[n - 1 :], [-1])[n % 2] + tf.reduce_sum(tf.range(1.0, n + 1))

    net = Net(4, 2)
    step(1)
    monkeypatch.setattr(_compiler, "jit", None)
    assert all(step(n).shape == [] for n in range(2, 9))


def test_a_long_graph_needs_no_deep_stack():
    with v1.Graph().as_default(), v1.Session() as session:
        x = y = v1.placeholder(v1.float32, [])
        for _ in range(3000):
            y = v1.identity(y)
        assert session.run(y, {x: 2}) == 2


HOSTILE = [None, "x", -1, 1 << 70, 1 << 40, 2.5, [], [1 << 40] * 3, [[1], 2], [1] * 20, object()]


@pytest.mark.parametrize(
    "call",
    [
        lambda x, bad: tf.reshape(x, bad),
        lambda x, bad: tf.expand_dims(x, bad),
        lambda x, bad: tf.transpose(x, bad),
        lambda x, bad: tf.reduce_sum(x, bad),
        lambda x, bad: tf.gather(x, [0], axis=bad),
        lambda x, bad: tf.split(x, bad),
        lambda x, bad: tf.einsum(bad, x),
        lambda x, bad: tf.pad(x, [[0, 1], [0, 1]], bad),
        lambda x, bad: tf.zeros(bad),
        lambda x, bad: tf.TensorSpec(bad),
        lambda x, bad: x[bad],
        lambda x, bad: x[::bad],
    ],
)
def test_bad_arguments_raise(call):
    refusals = 0
    for bad in HOSTILE:
        with v1.Graph().as_default():
            try:
                call(tf.constant(np.ones((2, 3), "float32")), bad)
            except (TypeError, ValueError):
                refusals += 1
    assert refusals >= 5


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda x: v1.pad(x, [[2, 0]], "REFLECT"), "larger than the tensor"),
        (lambda x: v1.pow(2, -x), "negative powers"),
    ],
)
def test_a_session_runs_the_checks_inside_an_op(build, words):
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(v1.int32, [None])
        with pytest.raises(tf.errors.InvalidArgumentError, match=words):
            session.run(build(x), {x: [1, 2]})


def test_two_names_for_one_argument():
    with pytest.raises(ValueError, match="both"):
        tf.math.l2_normalize([[1.0]], axis=0, dim=1)


def test_a_direct_call_names_the_real_sizes():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[2, 3\].*\[4, 5\]"):
        tf.matmul(tf.ones([2, 3]), tf.ones([4, 5]))


def test_an_initial_value_cannot_come_from_a_loop():
    def step(x):
        return tf.Variable(x * 2) + x  # here

    with pytest.raises(ValueError, match="(?s)what a loop carries.*# here"):
        tf.function(lambda x: tf.while_loop(lambda x: x < 9, step, [x]))(tf.constant(1))


def test_a_function_that_doubles_itself_is_refused_while_tracing(monkeypatch):
    monkeypatch.setattr("latebind._core.graph._MAX_NODES", 100)

    def double(x, times):
        return double(double(x, times - 1), times - 1) if times else x * x

    with pytest.raises(ValueError, match="more than the limit of 100 ops"):
        tf.function(double).get_concrete_function(tf.TensorSpec([1]), 40)
