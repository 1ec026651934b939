"""A failed assertion shows the values."""

import latebind as tf
import numpy as np
import pytest
from layers import spec

v1 = tf.compat.v1


def failure(call, *arguments):
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        call(*arguments)
    return caught.value.message.splitlines()[0]


def in_session(function):
    def run(x):
        with v1.Graph().as_default(), v1.Session() as session:
            fed = v1.placeholder(tf.float32)
            session.run(function(fed), {fed: x})

    return run


@pytest.mark.parametrize("mode", ["direct", "function", "session", "library"])
def test_a_comparison_shows_the_elements_that_fail(tmp_path, mode):
    def check(x):
        return tf.debugging.assert_less(x, [10.0, 20.0, 30.0], message="too {0} large")

    def model(x):
        check(x)
        return x

    call = {"direct": check, "function": tf.function(model), "session": in_session(check)}.get(mode)
    if mode == "library":
        tf.compile(model, tmp_path / "libm.so", input_signature=spec(None, 3))
        call = tf.load(tmp_path / "libm.so")
    call(np.ones((2, 3), "f4"))
    call(np.ones((0, 3), "f4"))
    assert failure(call, np.array([[1, 2.5, 0.1], [4, 77, np.nan]], "f4")) == (
        "too {0} large: x < y is false: x = [1 2.5 0.1...], y = [10 20 30]; "
        "it fails at the elements [4 5], where x = [77 nan], y = [20 30]"
    )


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: tf.debugging.assert_equal(3, 4), "x == y is false: x = 3, y = 4"),
        (lambda: tf.debugging.assert_positive([1, -2]), "x > 0 is false: x = [1 -2]"),
        (lambda: tf.debugging.assert_near(1.0, 1.5), "x near y is false: x = 1, y = 1.5"),
        (
            lambda: in_session(lambda x: v1.assert_negative([1, 2, 3, 4], summarize=4))(0),
            "x < 0 is false: x = [1 2 3 4]",
        ),
        (
            lambda: tf.debugging.assert_rank([[1, 2]], tf.constant(1)),
            "rank(x) == rank is false: x has shape [1 2], rank = 1",
        ),
    ],
)
def test_each_assertion(call, text):
    assert failure(call) == text


def test_data_of_every_dtype_and_size():
    numbers = [
        np.array([1 / 3, -np.inf, 1e-30], "f4"),
        np.array([[0.1], [0.1 + 0.2]]),
        np.array(-(2**63)),
        np.array([-7], "i4"),
        np.array([255], "u1"),
        np.array([True, False]),
        np.zeros((2, 0), "f4"),
    ]
    assert failure(tf.Assert, False, ["{1}:", *numbers, b"end"]) == (
        "assertion failed: {1}: [0.333333343 -inf 1e-30] [0.1 0.30000000000000004] "
        "-9223372036854775808 [-7] [255] [1 0] [] end"
    )
    for summarize, shown in [(0, 0), (5, 5), (-1, 32)]:
        text = failure(tf.Assert, False, [np.arange(300).reshape(100, 3).T], summarize)
        assert text == f"assertion failed: [{' '.join(str(3 * i) for i in range(shown))}...]"


def test_an_assertion_on_an_input_that_is_bound_to_be_empty(tmp_path):
    def model(x):
        tf.debugging.assert_positive(x)
        return x

    tf.compile(model, tmp_path / "libm.so", input_signature=spec(None), inputs={"x": [0]})
    assert tf.load(tmp_path / "libm.so")(np.ones(0, "f4"))["output_0"].size == 0


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (lambda x: v1.assert_equal(x, 1.0, data=["got", x + 1]), "got [2 3 4...]"),
        (lambda x: v1.assert_less(x, 2.0, [x], 4, "too large"), "too large [1 2 3 4]"),
        (lambda x: v1.assert_none_equal(x, 2.0, data=["a two"]), "a two"),
        (lambda x: v1.assert_negative(x, data=[x[0], "is first"]), "1 is first"),
        (lambda x: v1.assert_near(x, 1.0, data=[x], summarize=1), "[1...]"),
        (lambda x: v1.assert_rank(x, 2, data=[x], summarize=2), "[1 2...]"),
    ],
)
def test_tensorflow_1_shows_the_data_that_it_is_given(check, text):
    assert failure(in_session(check), [1, 2, 3, 4]) == f"assertion failed: {text}"


def test_data_does_not_change_what_holds():
    in_session(lambda x: v1.assert_positive(x, data=[x]))([1, 2])
