"""What a tape records."""

import numpy as np
from observe import data
from slopes import both_ways, check_slope, slope


def describe(tf, gradient):
    if isinstance(gradient, tf.IndexedSlices):
        return [tf.shape(gradient.indices), tf.convert_to_tensor(gradient)]
    return gradient


def case_only_what_is_watched_has_a_gradient(tf):
    def model(x, y):
        with tf.GradientTape() as tape:
            tape.watch(x)
            middle, unwatched = x * y, y * 2
            z = middle * middle * unwatched
        return tape.gradient(z, [x, y, middle, unwatched, z])

    return both_ways(tf, model, data(2), data(2, seed=1))


def case_watching_starts_late(tf):
    def model(x):
        with tf.GradientTape() as tape:
            early = x * x
            tape.watch(x)
            y = early * x
        return tape.gradient(y, x)

    return both_ways(tf, model, data(2))


def case_ops_outside_the_block_are_constants(tf):
    def model(x):
        before = x * x
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = tf.cond(tf.size(x) > 0, lambda: before * 2 * x, lambda: x)
            with tape.stop_recording():
                paused = tf.sin(x)
            z = paused * x
        return [tape.gradient(target, x) for target in (y, z, y * 2, x)]

    return both_ways(tf, model, data(2))


def case_tape_is_entered_twice_and_reset(tf):
    def model(x):
        tape = tf.GradientTape(persistent=True)
        with tape:
            tape.watch(x)
            y = x * x
        with tape:
            z = y * x
        first = tape.gradient(z, x)
        with tape:
            tape.reset()
            z = y * x
        return first, tape.gradient(z, x)

    return both_ways(tf, model, data(2))


def case_tape_is_spent(tf):
    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = x * x
    first = tape.gradient(y, x)
    try:
        return tape.gradient(y, x)
    except RuntimeError:
        return first


def case_nests_seeds_and_zeros(tf):
    def model(x, y):
        with tf.GradientTape() as tape:
            tape.watch({"x": x, "y": y})
            targets = [x * x, tf.sin(x)]
        sources = {"x": x, "more": (y, x)}
        return tape.gradient(targets, sources, [x + 1, x], unconnected_gradients="zero")

    return both_ways(tf, model, data(2), data(3))


def case_variables_are_watched_on_request(tf):
    a, b = tf.Variable(2.0, name="a"), tf.Variable(3.0, name="b")
    fixed = tf.Variable(4.0, trainable=False, name="fixed")

    def model():
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch([a, fixed])
            y = a * b * fixed
        return tape.gradient(y, [a, b, fixed]), tf.constant(len(tape.watched_variables()))

    return both_ways(tf, model)


def case_variable_as_a_target_and_an_argument(tf):
    v = tf.Variable([1.0, 2.0])
    square = tf.function(lambda x: x * x, input_signature=[tf.TensorSpec([None])])

    def model():
        with tf.GradientTape(persistent=True) as tape:
            targets = square(v), v[1], tf.stack([v, v]), tf.identity(v), v.read_value()
        return [tape.gradient(target, v) for target in targets]

    return both_ways(tf, model)


def case_variable_is_assigned_under_the_tape(tf):
    v = tf.Variable([1.0, 2.0])

    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = v * v * x
            v.assign(v * x)
            y += v * v
        v.assign_add(x)
        return tape.gradient(y, [v, x])

    return both_ways(tf, model, data(2))


def case_two_steps_in_one_function(tf):
    v = tf.Variable([1.0, 2.0])

    def model(x):
        for _ in range(2):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(v * v * x)
            v.assign_sub(0.1 * tape.gradient(loss, v))
        return v + 0

    return both_ways(tf, model, data(2))


def case_function_under_a_tape(tf):
    v, count, captured = tf.Variable([1.0, 2.0]), tf.Variable(0.0), tf.constant([3.0, 4.0])

    @tf.function
    def model(x, unused):
        count.assign_add(1.0)
        return {"y": tf.sin(x * v) * captured * count, "n": tf.size(x), "same": x}

    x, unused = tf.constant(data(2)), tf.constant(1.0)
    with tf.GradientTape() as outer:
        with tf.GradientTape() as tape:
            tape.watch([x, captured])
            outer.watch(x)
            results = model(model(x, unused)["y"], unused)
            y = results["y"] + results["same"]
        first = tape.gradient(y, [x, v, captured])
    return first, outer.gradient(first[1], [x, v]), count


def case_function_takes_a_list_as_a_tensor(tf):
    square = tf.function(lambda x: x * x, input_signature=[tf.TensorSpec([2])])
    return slope(tf, lambda x: square([x, x * 2]), tf.constant(3.0))


def case_source_is_the_same_as_another_tensor(tf):
    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            copies = [tf.tile(x, [1]), tf.pad(x, [[0, 0]]), tf.reverse(x, [0]), tf.split(x, 1)[0]]
            y = tf.add_n(copies) * x
        return tape.gradient(y, copies)

    return both_ways(tf, model, data(2))


def case_captured_tensor_is_watched_in_a_function(tf):
    captured = tf.constant([3.0, 4.0])

    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(captured)
            y = tf.cond(x[0] > 0, lambda: captured * x, lambda: x) * captured
        return tape.gradient(y, captured)

    return both_ways(tf, model, data(2))


def case_constant_is_watched(tf):
    def model():
        x, same = tf.constant(2.0), tf.constant(2.0)
        zeros = tf.zeros([2])
        with tf.GradientTape() as tape:
            tape.watch([x, zeros])
            y = tf.fill([2], x) * tf.exp(zeros) * same + tf.stack([x, x]) + tf.pow(same, x)
            y += tf.cast(tf.cast(x, tf.float64), tf.float32) + tf.convert_to_tensor(x)
        return tape.gradient(y, [x, zeros])

    return both_ways(tf, model)


def case_third_derivative(tf):
    def derive(function):
        return lambda x: slope(tf, function, x)[0]

    return both_ways(tf, derive(derive(derive(lambda x: tf.sin(x) * x))), data(3))


def case_persistent_tape_records_its_own_gradient(tf):
    def model(x):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            first = tape.gradient(x * x * x, x)
        return first, tape.gradient(first, x)

    return both_ways(tf, model, data(2))


def case_gradient_of_a_seed(tf):
    def model(x, seed):
        return slope(tf, lambda seed: slope(tf, tf.sin, x, output_gradients=seed)[0], seed)

    return both_ways(tf, model, data(2), data(2, seed=1))


def case_gradient_of_a_line_is_zero(tf):
    def first(x):
        return slope(tf, lambda x: x * 3, x)[0]

    return check_slope(tf, first, data(2), unconnected_gradients="zero")


def case_inner_tape_is_outside_the_outer(tf):
    def model(x):
        with tf.GradientTape() as inner:
            inner.watch(x)
            y = tf.sin(x)
        with tf.GradientTape() as outer:
            outer.watch(x)
            z = inner.gradient(y, x) * x
        return outer.gradient(z, x)

    return both_ways(tf, model, data(2))


def case_gradient_penalty(tf):
    w = tf.Variable(data(3, 2))

    def model(x):
        with tf.GradientTape() as tape:
            (of_x,) = slope(tf, lambda x: tf.nn.softplus(x @ w), x)
            penalty = tf.square(tf.norm(of_x, axis=1) - 1)
        return tape.gradient(penalty, w)

    return both_ways(tf, model, data(4, 3))


def case_jacobians(tf):
    def model(x):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = tf.nn.softmax(x)[:, :2]
            total = tf.reduce_sum(y)
        return tape.jacobian(y, x), tape.batch_jacobian(y, x), tape.jacobian(total, x)

    return both_ways(tf, model, data(2, 3))


def case_complex_sources_and_targets(tf):
    def model(x, y):
        z = tf.complex(x, y)
        with tf.GradientTape(persistent=True) as tape:
            tape.watch([z, x])
            size, square = tf.abs(z * z + 1), z * z * tf.complex(x, x)
        found = [tape.gradient(size, z), *tape.gradient(square, [z, x], output_gradients=z)]
        found.append(tape.gradient(square, z))
        return [[tf.math.real(part), tf.math.imag(part)] for part in found]

    return both_ways(tf, model, data(2), data(2, seed=1))


def case_rows_of_a_table(tf):
    table = tf.Variable(data(4, 2))

    def model(ids):
        with tf.GradientTape(persistent=True) as tape:
            once = tf.gather(table, ids) ** 2
            twice = tf.reduce_sum(once) * tf.nn.embedding_lookup(table, [1])
            whole = tf.reduce_sum(once) + table
            columns = tf.gather(table, [1], axis=1)
        return [describe(tf, tape.gradient(y, table)) for y in (once, twice, whole, columns)]

    return both_ways(tf, model, np.int32([[2, 0], [2, 3]]))


def case_rows_update_a_table(tf):
    table = tf.Variable(data(4, 2))

    def model(ids):
        with tf.GradientTape() as tape:
            y = tf.gather(table, ids) ** 2
        rows = tape.gradient(y, table)
        table.assign_sub(0.25 * tf.convert_to_tensor(rows))
        table.assign_add(tf.reduce_sum(rows.values) * tf.ones([4, 2]))
        return table + 0, rows.values, rows.indices, rows.dense_shape

    return both_ways(tf, model, np.int32([2, 0, 2]))


def case_second_derivative_of_rows(tf):
    table = tf.Variable(data(4, 2))

    def model(ids):
        with tf.GradientTape() as outer:
            with tf.GradientTape() as tape:
                y = tf.gather(table, ids) ** 3
            rows = tape.gradient(y, table)
            z = tf.reduce_sum(rows.values**2) + tf.reduce_sum(tf.convert_to_tensor(rows) ** 2)
        return tf.convert_to_tensor(outer.gradient(z, table))

    return both_ways(tf, model, np.int32([2, 0, 2]))


def case_gradient_with_respect_to_rows(tf):
    table = tf.Variable(data(4, 2))

    def model(ids):
        with tf.GradientTape() as tape:
            y = tf.gather(table, ids) ** 2
        rows = tf.convert_to_tensor(tape.gradient(y, table))
        return slope(tf, lambda rows: tf.sin(table - rows * 2), rows)

    return both_ways(tf, model, np.int32([2, 0, 2]))


def case_gradients_in_a_function(tf):
    @tf.function
    def model(a):
        b = 2 * a
        y = a * b
        return [
            tf.gradients(y, [a, b]),
            tf.gradients(y, [a, b], stop_gradients=[b]),
            tf.gradients([y, b], a, [a, None]),
            tf.gradients(b, y, unconnected_gradients="zero"),
            tf.gradients(tf.gradients(y * y, a), a),
        ]

    return model(data(2))


def case_gradients_stop_at_a_variable_read(tf):
    v = tf.Variable([1.0, 2.0])

    @tf.function
    def model():
        read = v.read_value()
        return tf.gradients(read * v, [v, read]), tf.gradients(read * v, v, stop_gradients=[read])

    return model()


def case_halves(tf):
    def model(x):
        results = []
        for dtype in (tf.float16, tf.bfloat16):
            (of_x,) = slope(tf, lambda x: tf.reduce_mean(tf.nn.relu(x @ x)), tf.cast(x, dtype))
            results += [tf.constant(of_x.dtype == dtype), tf.cast(of_x, tf.float32)]
        return results

    return both_ways(tf, model, np.float32([[1, -2], [0.5, 3]]))


def case_dropout_keeps_its_mask(tf):
    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.nn.dropout(x, 0.5)
        return tf.reduce_all(tf.equal(tape.gradient(y, x), y))

    x = tf.ones([64])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(lambda x: tf.nn.dropout(x, 0.5))(x)
    same = tf.reduce_all(tf.equal(tape.gradient(y, x), y))
    return both_ways(tf, model, np.ones(64, "float32")), same


def case_random_numbers_follow_their_parameters(tf):
    def model(mean, spread):
        normal = tf.random.stateless_normal([3], [1, 2], mean, spread)
        return normal + tf.random.stateless_uniform([3], [1, 2], mean, spread)

    drawn = check_slope(tf, lambda mean: tf.random.normal([3], mean), np.float32(1))
    return check_slope(tf, model, np.float32(1), np.float32(2)), drawn
