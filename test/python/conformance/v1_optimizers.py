"""The optimizers, the schedules, the averages and the losses of TensorFlow 1."""

import numpy as np
from observe import data, described, fixed, refusal, run, seeded


def every_optimizer(tf):
    train = tf.train
    return [
        train.GradientDescentOptimizer(0.1),
        train.MomentumOptimizer(0.1, 0.8),
        train.AdamOptimizer(0.1, beta1=0.7, epsilon=0.01),
        train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
        train.AdagradOptimizer(0.1, 0.3),
        train.AdadeltaOptimizer(0.9, 0.8, 0.01),
        train.FtrlOptimizer(0.3, l1_regularization_strength=0.9, l2_regularization_strength=0.1),
        train.FtrlOptimizer(0.3, -0.4, l2_shrinkage_regularization_strength=0.2, beta=0.5),
        train.ProximalGradientDescentOptimizer(0.1, 0.9, 0.3),
        train.ProximalAdagradOptimizer(0.1, 0.2, 0.9, 0.3),
    ]


def train_each(tf, read, feeds):
    updates, optimizers = [], every_optimizer(tf)
    for number, optimizer in enumerate(optimizers):
        w = tf.get_variable(f"w{number}", [4, 2], initializer=fixed(tf, 4, 2))
        updates.append(optimizer.minimize(tf.reduce_sum(tf.square(read(w) - 0.5))))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for feed in feeds:
            session.run(updates, feed)
        values = session.run({v.name: v for v in tf.global_variables()})
    slots = [[x.get_name(), x.get_slot_names(), described(x.variables())] for x in optimizers]
    return values, slots, [v.name for v in tf.global_variables()]


def case_dense_updates(tf):
    return train_each(tf, lambda w: w * [1.0, 2.0], [{}] * 3)


def case_sparse_updates(tf):
    ids = tf.placeholder(tf.int32, [None])
    feeds = [{ids: [2, 0, 2]}, {ids: [1]}, {ids: []}, {ids: [0]}]
    return train_each(tf, lambda w: tf.nn.embedding_lookup(w, ids), feeds)


def case_names_of_slots(tf):
    with tf.variable_scope("net"):
        w = tf.get_variable("w", [2])
    b = tf.Variable([1.0], dtype=tf.float64)
    loss = tf.reduce_sum(w) + tf.to_float(b[0])
    first, second = tf.train.AdamOptimizer(), tf.train.AdamOptimizer()
    names = [first.minimize(loss).name, first.minimize(loss, name="again").name]
    with tf.name_scope("train"):
        names.append(second.minimize(loss, tf.train.create_global_step()).name)
    with tf.variable_scope("outer"):
        tf.train.MomentumOptimizer(0.1, 0.9, name="M").minimize(loss, var_list=[w])
    return (
        names,
        described(tf.global_variables()),
        [second.get_slot(w, "v").name, second.get_slot(w, "none")],
        len(tf.get_collection(tf.GraphKeys.TRAIN_OP)),
    )


def case_clipped_gradients_and_constraints(tf):
    table = tf.get_variable("table", initializer=data(5, 2))
    w = tf.get_variable("w", initializer=data(2, 1), constraint=lambda x: tf.maximum(x, 0.3))
    unused = tf.get_variable("unused", initializer=1.0)
    loss = tf.reduce_sum(tf.square(tf.matmul(tf.gather(table, [1, 3, 1]), w) - 3.0))
    rate = tf.placeholder(tf.float32)
    optimizer = tf.train.GradientDescentOptimizer(rate)
    slopes, variables = zip(*optimizer.compute_gradients(loss), strict=True)
    clipped, norm = tf.clip_by_global_norm(slopes, 0.5)
    others = [tf.clip_by_norm(slopes[0], 0.1), tf.clip_by_value(slopes[0], -0.6, 0.6)]
    update = optimizer.apply_gradients(zip(clipped, variables, strict=True))
    kinds = [x is None or isinstance(x, tf.IndexedSlices) for x in (*clipped, *others)]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        seen = session.run([update, norm, [x.values for x in others]], {rate: 0.5})
        return kinds, seen, session.run([table, w, unused])


def case_an_update_inside_a_branch(tf):
    w, step = tf.Variable(1.0), tf.Variable(0, trainable=False)
    flag, optimizer = tf.placeholder(tf.bool, []), tf.train.GradientDescentOptimizer(0.25)
    pairs = optimizer.compute_gradients(w * w)
    update = tf.cond(flag, lambda: optimizer.apply_gradients(pairs, step), tf.no_op)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for value in (True, False, True):
            session.run(update, {flag: value})
        return session.run(w), tf.train.global_step(session, step)


def case_an_optimizer_of_the_program(tf):
    class Signed(tf.train.Optimizer):
        def _create_slots(self, var_list):
            for variable in var_list:
                self._zeros_slot(variable, "sum", self._name)

        def _apply_dense(self, grad, var):
            total = tf.assign_add(self.get_slot(var, "sum"), grad)
            return tf.group(tf.assign_sub(var, 0.25 * tf.sign(total)))

    w = tf.Variable([1.0, -1.0], name="w")
    update = Signed(False, "Signed").minimize(tf.reduce_sum(w * w))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(update)
        return session.run({v.name: v for v in tf.global_variables()})


def case_refusals(tf):
    descent, x = tf.train.GradientDescentOptimizer(0.1), tf.placeholder(tf.float32, [2])
    seen = [refusal(tf, lambda: descent.minimize(tf.reduce_sum(x)), "No variables")]
    w = tf.get_variable("w", [2])

    def shared():
        with tf.variable_scope(tf.get_variable_scope(), reuse=True):
            tf.train.AdamOptimizer().minimize(tf.reduce_sum(w))

    tf.train.create_global_step()
    return seen + [
        refusal(tf, lambda: descent.minimize(tf.to_int32(w[0])), "int32"),
        refusal(tf, lambda: descent.apply_gradients([]), "No variables"),
        refusal(tf, lambda: descent.apply_gradients([(None, w)]), "No gradients", "w"),
        refusal(tf, lambda: descent.apply_gradients([(tf.ones([3]), w)]), "shape"),
        refusal(tf, lambda: tf.train.AdagradOptimizer(0.1, 0.0), "initial_accumulator_value"),
        refusal(tf, lambda: tf.train.FtrlOptimizer(0.1, 0.5), "learning_rate_power"),
        refusal(tf, lambda: tf.train.piecewise_constant(0, [1, 2], [0.1, 0.2]), "boundaries"),
        refusal(tf, tf.train.create_global_step, "global_step"),
        refusal(tf, shared, "w/Adam"),
    ]


def case_the_global_step_is_found_by_name(tf):
    before = tf.train.get_global_step()
    step = tf.Variable(3, name="global_step", trainable=False)
    return before, tf.train.get_or_create_global_step().name == step.name


def case_schedules(tf):
    step, train = tf.placeholder(tf.int64, []), tf.train
    rates = [
        train.exponential_decay(0.5, step, 4, 0.9, staircase=True),
        train.natural_exp_decay(0.5, step, 4, 0.3),
        train.inverse_time_decay(np.float64(0.5), step, 4, 0.3, staircase=True),
        train.piecewise_constant(step, [3, 10], [1.0, 0.5, 0.1]),
        train.polynomial_decay(0.5, step, 10, 0.1, power=2.0),
        train.polynomial_decay(0.5, step, 4, cycle=True),
        train.cosine_decay(0.5, step, 10, alpha=0.1),
        train.cosine_decay_restarts(0.5, step, 4, m_mul=0.5, alpha=0.1),
        train.cosine_decay_restarts(0.5, step, 4, t_mul=1.0),
        train.linear_cosine_decay(0.5, step, 10, 1.5, 0.2),
        train.noisy_linear_cosine_decay(0.5, step, 10, initial_variance=0.0),
    ]
    with tf.Session() as session:
        return [session.run(rates, {step: value}) for value in (0, 3, 4, 10, 13)], rates[0].name


def case_averages_of_tensors(tf):
    x, w = tf.placeholder(tf.float32, [2]), tf.Variable([1.0, 2.0], name="w")
    doubled = tf.multiply(x, 2.0, name="doubled")
    plain = tf.train.ExponentialMovingAverage(0.75, name="plain")
    debiased = tf.train.ExponentialMovingAverage(0.75, zero_debias=True)
    early = plain.average_name(w), plain.average(w)
    updates = [plain.apply([doubled, w]), debiased.apply([doubled])]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        w.load([3.0, 3.0])
        for seed in range(3):
            session.run(updates, {x: data(2, seed=seed)})
        values = session.run({v.name: v for v in tf.global_variables()})
    restored = {name: v.name for name, v in plain.variables_to_restore().items()}
    return early, values, restored, [v.name for v in tf.moving_average_variables()]


def case_losses(tf):
    losses, got = tf.losses, tf.placeholder(tf.float32, [None, 3])
    wanted, rows = (data(4, 3, seed=1) > 0).astype("float32"), [[2.0], [0.0], [1.0], [0.5]]
    values = [
        losses.absolute_difference(wanted, got, rows),
        losses.huber_loss(wanted, got, delta=0.5, reduction=losses.Reduction.SUM),
        losses.hinge_loss(wanted, got, [[1.0, 0.0, 3.0]], reduction=losses.Reduction.MEAN),
        losses.log_loss(wanted, tf.sigmoid(got), rows, reduction="weighted_sum_over_batch_size"),
        losses.mean_squared_error(wanted.astype("int32"), got, 0.0),
        losses.cosine_distance(wanted, got, axis=1, weights=rows),
        losses.mean_pairwise_squared_error(wanted, got, 2.0),
        losses.sigmoid_cross_entropy(wanted, got, label_smoothing=0.2),
        losses.softmax_cross_entropy(np.eye(4, 3), got, [1.0, 0.0, 2.0, 1.0], 0.1),
        losses.sparse_softmax_cross_entropy([[0], [2], [1], [1]], got, rows),
    ]
    each = losses.mean_squared_error(wanted, got, rows, loss_collection=None, reduction="none")
    total = losses.get_total_loss()
    return (
        run(tf, [values, each, total, tf.gradients(total, got)], {got: data(4, 3)}),
        [len(losses.get_losses()), len(losses.get_losses("huber_loss")), values[0].name],
        refusal(tf, lambda: losses.mean_squared_error(wanted, got, [1.0, 2.0, 3.0]), "broadcast"),
        refusal(tf, lambda: losses.mean_squared_error(wanted[:, :1], got), "incompatible"),
    )


def case_old_cross_entropy_gives_labels_no_gradient(tf):
    labels, logits = tf.constant([[0.2, 0.8]]), tf.constant([[1.0, 2.0]])
    old = tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    new = tf.nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=logits)
    return [tf.gradients(loss, labels)[0] is None for loss in (old, new)]


def case_regularizers(tf):
    regularizers, x = tf.keras.regularizers, tf.constant(data(4, 3))
    none = tf.losses.get_regularization_loss()
    with tf.variable_scope("a", initializer=seeded, regularizer=regularizers.l2(0.5)):
        tf.get_variable("w", [2])
        tf.get_variable("spared", [2], regularizer=lambda _: None)
        tf.nn.dynamic_rnn(tf.nn.rnn_cell.BasicRNNCell(2), x[None], dtype=tf.float32)
    for _ in range(2):
        with tf.variable_scope("b", initializer=seeded, reuse=tf.AUTO_REUSE):
            tf.layers.dense(
                x,
                2,
                kernel_regularizer=regularizers.l1_l2(0.1, 0.2),
                activity_regularizer=regularizers.l1(0.3),
                name="shared",
            )
    each = [sum(tf.losses.get_regularization_losses(scope)) for scope in ("a", "b/shared/kernel")]
    count = len(tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES))
    return count, run(tf, [none, each, tf.losses.get_regularization_loss()])


def case_sampled_losses(tf):
    weights, biases = tf.Variable(data(6, 3)), tf.Variable(data(6, seed=1))
    given = [weights, biases, np.array([[1, 4], [0, 2]]), tf.constant(data(2, 3, seed=2)), 3, 6, 2]
    sampled = np.array([4, 5, 3]), data(2, 2) / 4 + 0.5, data(3) / 4 + 0.5
    losses = [
        tf.nn.nce_loss(*given, sampled),
        tf.nn.nce_loss(*given, sampled, remove_accidental_hits=True),
        tf.nn.sampled_softmax_loss(*given, sampled),
    ]
    slopes = tf.gradients(losses, [weights, biases])
    counts = [
        sampler(given[2], 2, 5, False, 6).true_expected_count
        for sampler in (tf.nn.log_uniform_candidate_sampler, tf.nn.uniform_candidate_sampler)
    ]
    distinct = tf.sort(tf.nn.log_uniform_candidate_sampler(given[2], 2, 6, True, 6)[0])
    return (
        [isinstance(slope, tf.IndexedSlices) for slope in slopes],
        run(tf, [losses, [tf.convert_to_tensor(slope) for slope in slopes], counts, distinct]),
    )


def case_moments_averaged_inside_a_branch(tf):
    x, training = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.bool)
    moments, averages = tf.nn.moments(x, [0]), tf.train.ExponentialMovingAverage(0.5)

    def learn():
        with tf.control_dependencies([averages.apply(moments)]):
            return [tf.identity(moment) for moment in moments]

    used = tf.cond(training, learn, lambda: [averages.average(moment) for moment in moments])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        seen = [session.run(used, {x: data(3, 2), training: flag}) for flag in (True, False)]
    return seen, [v.name for v in tf.global_variables()]


def case_slices_scattered_into_a_variable(tf):
    w, rows = tf.Variable(data(3, 2)), tf.IndexedSlices(tf.ones([2, 2]), tf.constant([2, 2]))
    return run(tf, w.scatter_sub(rows))
