"""Functions that have gradients of their own."""

import numpy as np
from observe import data, refusal
from slopes import both_ways, check_slope, slope


def case_custom_gradient(tf):
    @tf.custom_gradient
    def log1pexp(x):
        e = tf.exp(x)
        return tf.math.log(1 + e), lambda g: g * (1 - 1 / (1 + e))

    def twice(x):
        return slope(tf, log1pexp, x)[0]

    return check_slope(tf, log1pexp, np.float32([0, 100])), check_slope(tf, twice, data(2))


def case_custom_gradient_of_several(tf):
    @tf.custom_gradient
    def pair(x, y, n, *, scale):
        return (x * y, tf.round(x), n), lambda a, b, _: (a * scale + b, None, None)

    def model(x, y):
        return pair(x, y, tf.constant(1), scale=3.0)[0]

    x, y = tf.constant(data(2)), tf.constant(data(2, seed=1))
    return slope(tf, model, x, y)


def case_custom_gradient_with_variables(tf):
    w = tf.Variable([1.0, 2.0])

    @tf.custom_gradient
    def scale(x):
        return x * w, lambda g, variables: (g * 5, [g * x * 7])

    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = scale(scale(x)) * w
        return tape.gradient(y, [x, w])

    return both_ways(tf, model, data(2))


def case_custom_gradient_of_a_variable_argument(tf):
    w = tf.Variable([1.0, 2.0])
    clip = tf.custom_gradient(lambda x: (tf.identity(x), lambda g: tf.clip_by_norm(g, 1.0)))

    def model(x):
        with tf.GradientTape() as tape:
            y = clip(w) * x * 9
        return tape.gradient(y, w)

    return both_ways(tf, model, data(2))


def case_custom_gradient_must_take_its_variables(tf):
    w = tf.Variable(1.0)
    scale = tf.custom_gradient(lambda x: (x * w, lambda g: g))
    return refusal(tf, lambda: scale(tf.constant(1.0)), "variables")


def case_custom_gradient_takes_a_gradient(tf):
    @tf.custom_gradient
    def recomputed(x):
        return tf.tanh(x), lambda g: slope(tf, tf.tanh, x, output_gradients=g * 2)[0]

    return check_slope(tf, lambda x: recomputed(recomputed(x)), data(3))


def case_custom_gradient_has_a_custom_gradient(tf):
    @tf.custom_gradient
    def cube(x):
        @tf.custom_gradient
        def first(x):
            return 3 * x * x, lambda g: g * 100

        return x * x * x, lambda g: g * first(x)

    return check_slope(tf, lambda x: slope(tf, cube, x)[0], data(2))


def case_custom_gradient_in_a_loop(tf):
    w = tf.Variable([1.0, 2.0])

    @tf.custom_gradient
    def scale(x):
        y = tf.sin(x * w)
        return y, lambda g, variables: (g * y, [g * x])

    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.foldl(lambda h, row: scale(h + row), x)
        return [tf.convert_to_tensor(g) for g in tape.gradient(y, [x, w])]

    return both_ways(tf, model, data(4, 2))


def case_custom_gradient_of_a_method(tf):
    class Reverser(tf.Module):
        @tf.custom_gradient
        def __call__(self, x):
            return tf.identity(x), lambda g: -g

    return check_slope(tf, lambda x: Reverser()(x) * x, data(2))


def case_gradient_passes_through(tf):
    return check_slope(tf, lambda x: tf.grad_pass_through(tf.round)(x * 3) * x, data(3))
