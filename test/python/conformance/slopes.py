"""Takes gradients with a tape, both directly and in a graph."""


def both_ways(tf, function, *arrays):
    """Calls `function` directly, and then as a graph of any sizes."""
    specs = [tf.TensorSpec([None] * array.ndim, array.dtype) for array in arrays]
    traced = tf.function(function, input_signature=specs, autograph=False)
    return [function(*map(tf.constant, arrays)), traced(*arrays)]


def slope(tf, function, *xs, **options):
    with tf.GradientTape() as tape:
        tape.watch(xs)
        y = function(*xs)
    return tape.gradient(y, xs, **options)


def check_slope(tf, function, *arrays, **options):
    return both_ways(tf, lambda *xs: slope(tf, function, *xs, **options), *arrays)
