"""Sessions, feeds, names and control dependencies."""

import numpy as np
from observe import data, refusal, run


def case_names_and_printing(tf):
    x = tf.placeholder(tf.float32, [None, 2])
    with tf.name_scope("layer") as scope:
        ops = [x + 1, x + 1, tf.matmul(x, tf.eye(2)), tf.nn.relu(x, name="out"), tf.reduce_sum(x)]
    v = tf.Variable(1.0, name="v")
    return scope, [op.name for op in ops], str(x), repr(x), repr(x.shape), v.name


def case_fetches_and_feeds_by_name_and_nest(tf):
    x = tf.placeholder(tf.float32, [None], name="x")
    middle = x * 2
    y = tf.identity(middle + 1, name="y")
    with tf.Session() as session:
        return (
            session.run({"a": "y:0", "b": [y, (tf.no_op(), x)]}, {"x:0": [1, 2]}),
            y.eval({middle: [5.0]}),
            refusal(tf, lambda: session.run("nothing:0"), "nothing"),
            refusal(tf, lambda: session.run(3)),
        )


def case_an_unranked_feed_takes_any_rank(tf):
    x, shape = tf.placeholder(tf.float32), tf.placeholder(tf.int32, [None])
    y = [tf.reduce_sum(x * 2, -1), tf.reshape(x, shape), tf.squeeze(x), tf.one_hot(shape, 2)]
    return [run(tf, y, {x: data(*s), shape: s[::-1]}) for s in ([3], [2, 1, 2])]


def case_a_default_gives_way_to_a_feed(tf):
    n = tf.placeholder_with_default(2, [])
    y = tf.ones([n])
    return str(y.shape), run(tf, y), run(tf, y, {n: 3})


def case_control_dependencies_order_a_read(tf):
    v = tf.Variable(1)
    with tf.control_dependencies([tf.assign(v, v * 3)]):
        after = v.read_value() + 0
    with tf.Session() as session:
        session.run(v.initializer)
        return [session.run(x) for x in (after, after, v + 0, tf.group(after), v)]


def case_one_variable_starts_from_another(tf):
    first = tf.Variable(tf.random_normal([3]) ** 2)
    second = tf.Variable(first.initialized_value() * 2)
    a, b = run(tf, [first, second])
    return bool((2 * a == b).all())


def case_a_graph_seed_repeats_in_a_new_session(tf):
    unseeded = tf.random_uniform([4])
    tf.set_random_seed(1)
    draws = [unseeded, tf.random_uniform([4]), tf.get_variable("v", [4])]
    repeats = [bool((a == b).all()) for a, b in zip(run(tf, draws), run(tf, draws), strict=True)]
    with tf.Session() as session:
        return repeats, bool((session.run(draws[1]) == session.run(draws[1])).all())


def case_old_keywords(tf):
    x = tf.constant([1, 2, 3], tf.float32, [2, 3])
    return run(
        tf,
        [
            [x, tf.reduce_max(x, reduction_indices=1, keep_dims=True), tf.argmax(x, dimension=1)],
            [tf.expand_dims(x, dim=0), tf.nn.softmax(x, dim=0), tf.nn.dropout(x, keep_prob=1.0)],
            [tf.where([True, False], x, -x), tf.div(7, 2), tf.to_int32(x), tf.log(x)],
        ],
    )


def case_dimensions_do_arithmetic(tf):
    batch, width = tf.placeholder(tf.float32, [None, 6]).shape
    x = tf.reshape(tf.zeros([2, width]), [width // 2, -1])
    return str(batch * 2), int(width * width), width == 6, int(np.prod(x.shape)), x.shape[1].value


def case_scaled_initializers(tf):
    kinds = [tf.glorot_normal_initializer(), tf.variance_scaling_initializer(2.0)]
    kinds += [tf.initializers.he_uniform(), tf.orthogonal_initializer()]
    values = run(
        tf, [tf.get_variable(f"v{i}", [400, 250], initializer=k) for i, k in enumerate(kinds)]
    )
    stddevs = [(2 / 650) ** 0.5, (2 / 400) ** 0.5, (2 / 400) ** 0.5, 1 / 20]
    return [bool(abs(x.std() / want - 1) < 0.02) for x, want in zip(values, stddevs, strict=True)]


def case_a_scope_is_entered_twice(tf):
    scope, names = tf.variable_scope("a"), []
    for name in "jk":
        with scope as entered:
            names.append(tf.get_variable(name, []).op.name)
    with tf.variable_scope("ab"):
        tf.get_local_variable("k", [])
    return names, [v.name for v in entered.global_variables() + tf.local_variables()]


def case_a_template_shares_after_its_first_call(tf):
    def scale(x, by):
        return x * tf.get_variable("w", initializer=lambda: tf.constant(by))

    first, second = (tf.make_template("t", scale, by=by) for by in (2.0, 5.0))
    return run(tf, [first(1.0), first(3.0), second(1.0)]), [v.name for v in tf.global_variables()]


def case_custom_getters_nest(tf):
    def scaling(factor, offset):
        return lambda getter, name, **options: getter(name, **options) * factor + offset

    with (
        tf.variable_scope("a", custom_getter=scaling(2, 0)),
        tf.variable_scope("b", custom_getter=scaling(1, 10)),
    ):
        return run(tf, tf.get_variable("k", initializer=3.0)), tf.global_variables()[0].name


def case_initializers_take_their_old_arguments(tf):
    def counting(shape, dtype, partition_info):
        return tf.range(shape[0], dtype=dtype)

    kinds = [counting, tf.zeros_initializer(tf.float32), tf.constant_initializer(2, tf.float32)]
    return run(tf, [tf.get_variable(f"v{i}", [2], initializer=k) for i, k in enumerate(kinds)])


def case_several_results_share_a_name(tf):
    x = tf.placeholder(tf.float32, [None, 2])
    parts = tf.split(x, [1, -1], name="parts")
    return [str(part) for part in parts], run(tf, "parts:1", {x: data(3, 2)})


def case_a_static_shape_needs_no_feed(tf):
    x = tf.placeholder(tf.float32, [3, 2])
    return run(tf, [tf.shape(x) * 2, tf.size(x), tf.rank(tf.placeholder(tf.float32, [None]))])


def case_ids_are_dealt_to_tables(tf):
    tables = [tf.constant(data(2, 2)), tf.constant(data(1, 2, seed=1))]
    return run(tf, [tf.nn.embedding_lookup(tables, [0, 1, 2], way) for way in ("mod", "div")])


def case_rows_of_a_variable_are_assigned(tf):
    v = total = tf.Variable([1.0, 2.0])
    total += 1
    return [run(tf, x) for x in (tf.scatter_sub(v, [1, 1], [3.0, 4.0]), v[0].assign(5.0), total)]


def case_variables_that_start_from_one_draw_agree(tf):
    draw = tf.random_normal([3, 2])
    first = tf.Variable(draw * 2)
    others = [tf.Variable(x) for x in (draw, tf.transpose(draw), first.initial_value)]
    a, b, c, d = run(tf, [first, *others])
    return [bool(np.allclose(a, x)) for x in (2 * b, 2 * c.T, d, b)]


def case_an_initializer_runs_outside_its_loop(tf):
    def step(i, total):
        w = tf.get_variable("w", [2, 2], initializer=tf.initializers.identity())
        return i + 1, total + w * tf.Variable(lambda: tf.range(2.0) + 1)

    return run(tf, tf.while_loop(lambda i, _: i < 2, step, (0, tf.zeros([2, 2]))))
