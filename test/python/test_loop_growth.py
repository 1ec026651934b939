"""A loop that touches a few rows in each turn costs only those rows, and so does its gradient."""

import json

import latebind as tf
import numpy as np
import pytest
from latebind._runtime import run_files


def over_time(x, step, start=None):
    start = tf.zeros([2, 8]) if start is None else start
    last = tf.shape(x)[1] - 1
    return tf.while_loop(lambda t, _: t < last, lambda t, h: (t + 1, step(t, h)), (0, start))[1]


def column_in_a_branch(x):
    return over_time(x, lambda t, h: tf.cond(t % 2 > 0, lambda: tf.tanh(h + x[:, t]), lambda: h))


def column_in_an_inner_loop(x):
    def twice(t, h):
        return tf.while_loop(lambda i, _: i < 2, lambda i, g: (i + 1, tf.tanh(g + x[:, t])), (0, h))

    return over_time(x, lambda t, h: twice(t, h)[1])


def several_indices(x):
    return over_time(
        x, lambda t, h: tf.tanh(h + x[0, t] + x[:, 0] + tf.gather_nd(x, [[1, t], [0, t + 1]]))
    )


def table_that_is_filled_in(x):
    def step(t, table):
        rows = tf.stack([tf.tanh(table[0, t]), tf.tanh(table[1, t])])
        return tf.tensor_scatter_nd_update(table, [[1, t + 1], [0, t + 1]], rows)

    return over_time(x, step, x)


def array_that_grows(x):
    empty = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    return over_time(x, lambda t, array: array.write(t, tf.tanh(x[:, t])), empty).stack()


@pytest.mark.parametrize(
    "model",
    [
        column_in_a_branch,
        column_in_an_inner_loop,
        several_indices,
        table_that_is_filled_in,
        array_that_grows,
    ],
)
def test_bytes_grow_with_the_length(model, tmp_path):
    def slope(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = tf.reduce_sum(tf.square(model(x)))
        return tape.gradient(loss, x)

    library, inputs, trace = tmp_path / "libm.so", tmp_path / "x.npy", tmp_path / "trace.json"
    tf.compile(slope, library, input_signature=[tf.TensorSpec([2, None, 8])], profile=True)

    def count_bytes(length):
        np.save(inputs, np.ones((2, length, 8), "f4"))
        run_files(library, "", [f"x={inputs}"], [], 1, False, True, trace)
        events = json.loads(trace.read_text())["traceEvents"]
        return sum(event.get("args", {}).get("bytes", 0) for event in events if event["ph"] == "X")

    assert 3 < count_bytes(256) / count_bytes(64) < 5
