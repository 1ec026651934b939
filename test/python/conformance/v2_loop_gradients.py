"""Gradients through branches, loops and lists."""

import numpy as np
from observe import data


def check(tf, function, *calls, variables=(), order=1):
    """Compiles once. A dim is dynamic if the calls differ in it."""

    def derive(function):
        def slopes(*xs):
            real = [x for x in xs if x.dtype.is_floating]
            with tf.GradientTape() as tape:
                tape.watch(real)
                loss = [tf.reduce_sum(tf.sin(y)) for y in tf.nest.flatten(function(*xs))]
            found = tape.gradient(loss, [*real, *variables], unconnected_gradients="zero")
            return [tf.convert_to_tensor(slope) for slope in found]

        return slopes

    calls = [list(map(np.asarray, call)) for call in calls]
    specs = []
    for arrays in zip(*calls, strict=True):
        dims = zip(*[array.shape for array in arrays], strict=True)
        specs.append(
            tf.TensorSpec([x[0] if len(set(x)) == 1 else None for x in dims], arrays[0].dtype)
        )
    for _ in range(order):
        function = derive(function)
    traced = tf.function(function, input_signature=specs, autograph=False)
    return [traced(*call) for call in calls]


def repeat(tf, count, step, *values, shapes=None):
    def body(i, *values):
        return i + 1, *tf.nest.flatten(step(i, *values))

    shapes = shapes and tuple(map(tf.TensorShape, [[], *shapes]))
    return tf.while_loop(lambda i, *_: i < count, body, (0, *values), shapes)[1:]


COUNTS = [(data(2), np.int32(count)) for count in (3, 0, 1)]
SEQUENCES = [data(3, 2, 2)], [data(1, 1, 2)]


def case_branches_differ_in_size(tf):
    def model(x, flag):
        return tf.cond(flag, lambda: tf.exp(x[1:]) * x[0], lambda: tf.tanh(tf.tile(x, [2])))

    return check(tf, model, (data(3), True), (data(2), False))


def case_nested_branches_read_variables(tf):
    a, b = tf.Variable(data(2)), tf.Variable(data(2, seed=1))

    def model(x, n):
        branches = [lambda: x * a, lambda: tf.exp(b * x), lambda: tf.ones([2])]
        return tf.cond(n > 2, lambda: a * b, lambda: tf.switch_case(n, branches) * a)

    return check(tf, model, *[(data(2), np.int32(n)) for n in range(4)], variables=[a, b])


def case_branch_that_is_not_taken_cannot_fail(tf):
    def model(x):
        return tf.cond(tf.size(x) > 2, lambda: tf.exp(x[2:] * x[2]), lambda: x * x)

    return check(tf, model, [data(4)], [data(1)], [data(0)])


def case_branch_keeps_what_depends_on_data(tf):
    def model(x):
        return tf.cond(x[0] > 0, lambda: tf.exp(tf.boolean_mask(x, x > 0.15)), lambda: x)

    return check(tf, model, [data(5)], [-data(3)])


def case_second_derivative_of_a_branch(tf):
    def model(x, flag):
        return tf.cond(flag, lambda: tf.exp(x * x), lambda: tf.tanh(x[1:]))

    return check(tf, model, (data(3), True), (data(2), False), order=2)


def case_loop_swaps_and_drops_values(tf):
    def model(x, n):
        return repeat(tf, n, lambda i, a, b, c, d: (b, a * b, x, d), x, tf.ones([2]), x * x, x)

    return check(tf, model, *COUNTS)


def case_loop_ends_on_a_value(tf):
    def model(x):
        return tf.while_loop(lambda y: tf.reduce_sum(y) < 4, lambda y: [y * (1 + x * x)], [x * x])

    return check(tf, model, [data(3)], [np.float32([3, 1])])


def case_loop_counts_in_other_ways(tf):
    def model(x, n):
        def step(by):
            return lambda i, y: (i + by, tf.sin(y) * tf.cast(i, tf.float32))

        return [
            tf.while_loop(lambda i, _: i > 0, step(-1), (n, x))[1],
            tf.while_loop(lambda i, _: i < n, step(2), (-1, x))[1],
            tf.while_loop(lambda i, _: i < n, step(1), (-2, x), maximum_iterations=4)[1],
            tf.while_loop(lambda i, _: i < 2.5, step(1), (x[0], x)),
        ]

    return check(tf, model, *COUNTS)


def case_loop_stops_long_before_its_limit(tf):
    def model(x, n):
        limit = np.iinfo("int32").max
        functions = lambda i, _: i < n, lambda i, y: (i + 1, tf.exp(-y))
        return tf.while_loop(*functions, (0, x), maximum_iterations=limit)[1]

    return check(tf, model, *COUNTS)


def case_nested_loops(tf):
    w = tf.Variable(data(2, 2))

    def model(x, n):
        def outer(i, y):
            return repeat(tf, i + 1, lambda j, z: tf.tanh(z @ w + y), y)

        return repeat(tf, n, outer, x[None])

    return check(tf, model, *COUNTS, variables=[w])


def case_branch_in_a_loop_in_a_branch(tf):
    def model(x, n):
        def step(i, y):
            return tf.cond(i % 2 < 1, lambda: tf.exp(y) * x, lambda: tf.sin(y))

        return tf.cond(n > 0, lambda: repeat(tf, n, step, x)[0], lambda: x * x)

    return check(tf, model, *COUNTS)


def case_loop_grows_and_shrinks(tf):
    def model(x, n):
        def grow(i, y):
            return tf.concat([tf.sin(y), x * y[-1]], 0)

        (long,) = repeat(tf, n, grow, x, shapes=[[None]])
        return repeat(tf, n, lambda i, y: y[1:] * y[:-1], long, shapes=[[None]])

    return check(tf, model, *COUNTS)


def case_loop_broadcasts_what_it_carries(tf):
    def model(x, y, n):
        return repeat(tf, n, lambda i, z: tf.sin(z * y), x)

    calls = [(data(a), data(b), np.int32(n)) for a, b, n in [(1, 3, 2), (3, 1, 2), (1, 2, 0)]]
    return check(tf, model, *calls)


def case_second_derivative_of_a_loop(tf):
    w = tf.Variable(data(2, 2))

    def model(xs):
        return repeat(tf, tf.shape(xs)[0], lambda i, h: tf.tanh(h @ w + xs[i]), xs[0])

    return check(tf, model, *SEQUENCES, variables=[w], order=2)


def case_second_derivative_of_a_growing_loop(tf):
    def model(x, n):
        return repeat(tf, n, lambda i, y: tf.concat([tf.sin(y), x], 0), x, shapes=[[None]])

    return check(tf, model, *COUNTS, order=2)


def case_loop_assigns_what_it_reads(tf):
    v = tf.Variable([1.0, 2.0])

    def model(x, n):
        def step(i, y):
            y = y * v
            v.assign(v * 0.5 + x)
            return y + tf.sin(v)

        return repeat(tf, n, step, x * v)

    return check(tf, model, *COUNTS, variables=[v]), v


def case_training_in_a_loop(tf):
    w = tf.Variable(data(2, 1))

    @tf.function(autograph=False)
    def train(xs):
        def step(i, h):
            with tf.GradientTape() as tape:
                tape.watch(h)
                loss = tf.reduce_mean(tf.square(xs[i] @ w - h))
            of_w, of_h = tape.gradient(loss, [w, h])
            w.assign_sub(0.5 * of_w)
            return h - 0.25 * of_h

        return repeat(tf, 3, step, 1.0)

    return train(data(3, 4, 2)), w


def case_through_descent_in_a_loop(tf):
    def model(x, n):
        def step(i, y):
            with tf.GradientTape() as tape:
                tape.watch(y)
                loss = tf.cos(y * x)
            return y - 0.5 * tape.gradient(loss, y)

        return repeat(tf, n, step, x)

    return check(tf, model, *COUNTS)


def case_gradient_in_a_branch(tf):
    w = tf.Variable(data(2))

    def model(x, n):
        scaled = x * w

        def descend():
            with tf.GradientTape() as tape:
                tape.watch(x)
                loss = tf.cos(scaled * x * w)
            return tf.add_n(tape.gradient(loss, [x, w]))

        return tf.cond(n > 0, descend, lambda: x)

    return check(tf, model, *COUNTS[:2], variables=[w])


def case_loop_gathers_from_a_table(tf):
    table = tf.Variable(data(4, 2))

    def model(x, n):
        return repeat(tf, n, lambda i, y: y * tf.gather(table, [i, 1])[0] + table[3 - i], x)

    return check(tf, model, *COUNTS, variables=[table])


def case_loop_reads_columns(tf):
    table = tf.Variable(data(2, 3))

    def model(xs):
        def step(i, h):
            return tf.tanh(h * xs[:, i] + tf.gather(xs, 0, axis=1) * table[:, i])

        return repeat(tf, tf.shape(xs)[1], step, xs[:, 0])

    return check(tf, model, *SEQUENCES, variables=[table])


def case_map_scan_and_fold(tf):
    def model(xs):
        return [
            tf.map_fn(lambda x: tf.map_fn(lambda row: row * tf.reduce_max(x), x), xs),
            tf.scan(lambda h, x: tf.tanh(h * x), xs),
            tf.scan(lambda h, x: h * x + 1, xs, xs[0], reverse=True),
            tf.foldr(lambda h, x: h * x, xs),
        ]

    return check(tf, model, *SEQUENCES)


def case_second_derivative_of_a_scan(tf):
    return check(tf, lambda xs: tf.scan(lambda h, x: tf.tanh(h * x), xs), *SEQUENCES, order=2)


def case_loop_without_back_propagation(tf):
    return check(tf, lambda xs: xs * tf.map_fn(tf.exp, xs, back_prop=False), *SEQUENCES)


def case_tensor_array(tf):
    def model(xs):
        array = tf.TensorArray(tf.float32, 3, clear_after_read=False).write(0, xs[0] * 2)
        array = array.scatter([2, 1], tf.stack([xs[-1], array.read(0) * xs[0]]))
        rows = tf.TensorArray(tf.float32, tf.shape(xs)[0]).unstack(xs)
        return array.stack(), array.gather([2, 1]), array.concat(), rows.read(0)

    return check(tf, model, *SEQUENCES)


def case_tensor_array_grows_in_a_loop(tf):
    def model(x, n):
        def step(i, array):
            return i + 1, array.write(i + 1, tf.exp(array.read(i)) * x)

        array = tf.TensorArray(tf.float32, 0, dynamic_size=True, clear_after_read=False)
        return tf.while_loop(lambda i, _: i < n, step, (0, array.write(0, x)))[1].stack()

    return check(tf, model, *COUNTS), check(tf, model, *COUNTS, order=2)


def case_tensor_array_gets_its_shape_in_a_loop(tf):
    def model(xs):
        def step(i, array):
            return i + 1, array.write(i, tf.exp(xs[i]))

        array = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        return tf.while_loop(lambda i, _: i < tf.shape(xs)[0], step, (0, array))[1].stack()

    return check(tf, model, *SEQUENCES)


def case_tensor_array_of_uneven_elements(tf):
    def model(x):
        def step(i, array):
            return i + 1, array.write(i, tf.exp(x[: i + 1]))

        array = tf.TensorArray(tf.float32, tf.size(x), infer_shape=False, element_shape=[None])
        return tf.while_loop(lambda i, _: i < tf.size(x), step, (0, array))[1].concat()

    return check(tf, model, [data(3)], [data(1)])


def case_masked_recurrent_cell(tf):
    w, bias = tf.Variable(data(4, 4)), tf.Variable(data(4, seed=1))

    def model(xs):
        def step(h, x):
            gate, fresh = tf.split(tf.concat([x, h], 1) @ w + bias, 2, 1)
            return tf.where(x[:, :1] > 0, h + tf.sigmoid(gate) * tf.tanh(fresh), h)

        return tf.scan(step, xs, tf.zeros_like(xs[0]))

    return check(tf, model, *SEQUENCES, variables=[w, bias])


def case_loop_shares_a_matrix_with_the_rest(tf):
    def model(xs):
        w = tf.transpose(xs[0]) @ xs[0]

        def step(i, h):
            return tf.tanh(tf.matmul(h, w, transpose_b=True) + xs[i] @ w + xs[0] @ w) @ w

        return repeat(tf, tf.shape(xs)[0] - 1, step, xs[0] @ w)

    return check(tf, model, *SEQUENCES)


def case_loop_reads_along_several_axes(tf):
    def model(xs):
        def step(i, h):
            picked = tf.gather_nd(xs, [[i, 0], [0, 0]])
            h += tf.cond(i > 0, lambda: xs[i, 0] * xs[-1, -1, i % 2], lambda: picked[0])
            return tf.tanh(h + picked[1] + xs[0, 0] + tf.reduce_sum(xs[i:, ::-1, 1:]))

        return repeat(tf, tf.shape(xs)[0], step, tf.zeros([2]))

    return check(tf, model, *SEQUENCES), check(tf, model, *SEQUENCES, order=2)


def case_loop_fills_in_a_table(tf):
    def model(xs):
        def step(i, table):
            table = tf.tensor_scatter_nd_update(table, [[i, 0]], [tf.sin(table[i - 1, -1])])
            table = tf.tensor_scatter_nd_max(table, [[0, 0, 1]], [table[i, 0, 0] * 3])
            return tf.tensor_scatter_nd_add(table, [[i, 0, 1], [0, 0, 0]], table[i, 0] ** 2)

        return repeat(tf, tf.shape(xs)[0], step, xs)

    return model(tf.constant(data(3, 2, 2))), check(tf, model, *SEQUENCES)
