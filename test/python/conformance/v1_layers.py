"""tf.layers, and the recurrent cells and the functions that run them."""

import numpy as np
from observe import data, described, refusal, run, seeded


def summed(tf, tensors):
    """A few numbers that depend on every element and on its place."""

    def digest(x):
        flat = tf.reshape(x, [-1])
        places = tf.cast(tf.range(tf.size(flat)) % 7 + 1, x.dtype)
        return [tf.shape(x), tf.reduce_mean(flat * places)]

    return [digest(x) for x in tf.nest.flatten(tensors)]


def shapes(tf, tensors):
    return [x.shape.as_list() for x in tf.nest.flatten(tensors)]


def case_scopes_and_sharing(tf):
    x, layers = tf.placeholder(tf.float32, [None, 3]), tf.layers
    names = [layers.dense(x, 2).name, layers.dense(x, 2, tf.nn.relu, use_bias=False).name]
    for reuse in (False, True):
        with tf.variable_scope("tower", reuse=reuse):
            names.append(layers.dense(layers.dense(x, 4), 2).name)
    layers.dense(x, 2, reuse=True)
    layers.dense(x, 5, name="head", trainable=False)
    layers.dense(x, 5, name="head", reuse=True)
    layer = layers.Dense(6)
    with tf.name_scope("ops"), tf.variable_scope("first"):
        layer(tf.cast(x, tf.float64))
    with tf.variable_scope("second"):
        layer.apply(tf.cast(x, tf.float64))
    return (
        names,
        described(tf.global_variables()),
        [layer.name, layer.scope_name, layer.dtype, layer.count_params(), layer.kernel.name],
        refusal(tf, lambda: layers.dense(x, 5, name="head"), "head/kernel"),
        refusal(tf, lambda: layers.dense(x, 5, name="new", reuse=True), "new/kernel"),
        refusal(tf, lambda: layers.dense(x, 4, name="head", reuse=True), "head/kernel"),
    )


def case_bad_inputs(tf):
    layers, image = tf.layers, tf.zeros([1, 4, 4, 2])
    return [
        refusal(tf, lambda: layers.dense(tf.placeholder(tf.float32, [2, None]), 2)),
        refusal(tf, lambda: layers.dense(tf.zeros([3]), 2)),
        refusal(tf, lambda: layers.dense(tf.zeros([1, 3], tf.int32), 2), "int32"),
        refusal(tf, lambda: layers.dense(image, 2, "no_such"), "no_such"),
        refusal(tf, lambda: layers.conv2d(image[0], 2, 3)),
        refusal(tf, lambda: layers.conv2d(image, 2, 5)),
        refusal(tf, lambda: layers.conv2d(image, 2, (1, 2, 3)), "kernel_size"),
        refusal(tf, lambda: layers.conv2d(image, 2, 3, padding="full"), "padding"),
        refusal(tf, lambda: layers.conv2d(image, 2, 3, data_format="NHWC"), "data_format"),
        refusal(tf, lambda: layers.max_pooling2d(image, 2, None), "strides"),
    ]


def case_a_layer_of_the_program(tf):
    class ScaleBy(tf.layers.Layer):
        def build(self, input_shape):
            self.factor = self.add_weight("factor", [input_shape[-1]], initializer=seeded)

        def call(self, inputs, shift=0.0):
            return inputs * self.factor + shift

    layer = ScaleBy()
    y = layer(layer(tf.constant(data(2, 3))), shift=1.0)
    return run(tf, y), described(layer.trainable_variables), layer.built


def case_windows(tf):
    layers = tf.layers
    image = tf.placeholder_with_default(data(2, 6, 5, 3), [None, 6, 5, 3])
    line, volume = image[:, 0], tf.reshape(image, [-1, 3, 2, 5, 3])
    with tf.variable_scope("net", initializer=seeded):
        ys = [
            layers.dense(image, 2, "tanh", bias_initializer=seeded),
            layers.conv1d(line, 2, 2, padding="causal", dilation_rate=2),
            layers.conv2d(image, 2, (3, 2), 2, "SAME", bias_initializer=None),
            layers.conv3d(volume, 2, 2, activation=tf.nn.relu),
            layers.conv2d_transpose(image, 2, (3, 1), 2),
            layers.conv2d_transpose(image, 2, 3, (2, 1), "same", bias_initializer=seeded),
            layers.conv3d_transpose(volume, 1, 2, 2),
            layers.separable_conv1d(line, 2, 3, 2, "same", depth_multiplier=2),
            layers.separable_conv2d(image, 4, 2, dilation_rate=2),
            layers.max_pooling1d(line, 2, 2, "same"),
            layers.average_pooling2d(image, 3, (2, 1), "same"),
            layers.max_pooling3d(volume, 2, 1),
            layers.flatten(image, data_format="channels_first"),
            layers.flatten(image[:, 0, 0, 0]),
        ]
    first = layers.conv2d(image, 4, 3, data_format="channels_first")
    return shapes(tf, [ys, first]), described(tf.global_variables()), run(tf, summed(tf, ys))


def case_dropout(tf):
    x, training = tf.ones([40, 50]), tf.placeholder_with_default(False, [])
    y = tf.layers.dropout(x, 0.75, [None, 1], training=training)
    with tf.Session() as session:
        dropped = session.run(y, {training: True})
        kept = session.run([y, tf.layers.dropout(x)])
    return np.unique(dropped), np.unique(dropped.std(1)), np.unique(kept)


def case_batch_normalization(tf):
    x, training = tf.placeholder(tf.float32, [None, 2, 3, 2]), tf.placeholder(tf.bool)
    normalize = tf.layers.batch_normalization
    ys = [
        normalize(x, momentum=0.5, training=training, gamma_initializer=seeded),
        normalize(x, momentum=0.5, training=True, fused=False, center=False),
        normalize(x, 2, 0.9, scale=False, training=training, beta_initializer=seeded),
        normalize(x, [1, 3], 0.5, training=True),
        normalize(x[:, 0], 1, 0.5, 1e-6, training=training),
        normalize(x, training=True, trainable=False),
        normalize(x),
    ]
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    fetches = summed(tf, [ys, tf.gradients([tf.sin(y) for y in ys], x)])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        seen = [
            session.run([fetches, updates], {x: data(size, 2, 3, 2), training: flag})[0]
            for size, flag in ((3, True), (2, False))
        ]
        values = session.run(tf.global_variables())
    return len(updates), described(tf.global_variables()), seen, values


def case_cells(tf):
    cells, x = tf.nn.rnn_cell, tf.constant(data(2, 3))
    each = [
        cells.BasicRNNCell(2, tf.nn.relu),
        cells.GRUCell(2),
        cells.GRUCell(2, bias_initializer=seeded),
        cells.BasicLSTMCell(2, 0.5, state_is_tuple=False, activation=tf.nn.softsign),
        cells.LSTMCell(4, True, 0.3, num_proj=2, proj_clip=0.05, name="full"),
        cells.ResidualWrapper(cells.DropoutWrapper(cells.GRUCell(3))),
        cells.MultiRNNCell([cells.GRUCell(2), cells.BasicRNNCell(1)], state_is_tuple=False),
    ]
    results = []
    with tf.variable_scope("net", initializer=seeded):
        for cell in each:
            _, state = cell(x, cell.zero_state(2, tf.float32))
            results.append(cell(x, state))
    return (
        [[cell.state_size, cell.output_size] for cell in each],
        described(tf.global_variables()),
        [v.name for v in each[-1].variables],
        run(tf, results),
    )


def case_stacked_cells_in_both_directions(tf):
    cells = tf.nn.rnn_cell
    x, lengths = tf.placeholder(tf.float32, [None, None, 2]), tf.placeholder(tf.int64, [None])
    forward = cells.MultiRNNCell([cells.LSTMCell(2), cells.GRUCell(3)])
    with tf.variable_scope("net", initializer=seeded):
        results = tf.nn.bidirectional_dynamic_rnn(
            forward, cells.BasicRNNCell(2), x, lengths, dtype=tf.float32, time_major=True
        )
    slopes = tf.gradients(tf.nest.flatten(results), tf.trainable_variables())
    return (
        shapes(tf, results),
        [type(results[1][0][0]).__name__, described(tf.global_variables())],
        run(tf, [results, summed(tf, slopes)], {x: data(4, 3, 2), lengths: [3, 0, 1]}),
    )


def case_unrolled(tf):
    cells, steps = tf.nn.rnn_cell, tf.unstack(tf.constant(data(3, 2, 2)))
    with tf.variable_scope("net", initializer=seeded):
        start = cells.LSTMStateTuple(tf.ones([2, 2]), tf.zeros([2, 2]))
        one = tf.nn.static_rnn(cells.BasicLSTMCell(2), steps, start)
        both = tf.nn.static_bidirectional_rnn(
            cells.GRUCell(1), cells.GRUCell(2), steps, dtype=tf.float32, sequence_length=[2, 3]
        )
    return described(tf.global_variables()), run(tf, [one, both])


def case_a_cell_of_the_program(tf):
    class LeakySum(tf.nn.rnn_cell.RNNCell):
        state_size = 2
        output_size = (2, tf.TensorShape([1, 2]))

        def call(self, inputs, state):
            state = state * tf.get_variable("leak", [2]) + tf.layers.dense(sum(inputs), 2)
            return (state, state[:, None]), state

    x, cell = tf.constant(data(2, 3, 4)), LeakySum()
    with tf.variable_scope("net", initializer=seeded):
        results = tf.nn.dynamic_rnn(cell, (x, x * x), dtype=tf.float32, scope="loop")
        again = tf.nn.dynamic_rnn(cell, (x, x), initial_state=results[1])[1]
    return described(tf.global_variables()), described(cell.variables), run(tf, [results, again])


def case_dropout_around_a_cell(tf):
    cells, x = tf.nn.rnn_cell, tf.ones([3, 4, 2])
    share = tf.placeholder_with_default(0.5, [])
    with tf.variable_scope("net", initializer=seeded):
        wrapped = cells.DropoutWrapper(
            cells.LSTMCell(40), 1.0, share, share, variational_recurrent=True, dtype=tf.float32
        )
        fixed_mask, state = tf.nn.dynamic_rnn(wrapped, x, dtype=tf.float32)
        fresh = cells.DropoutWrapper(cells.GRUCell(40), output_keep_prob=share)
        fresh_mask, _ = tf.nn.dynamic_rnn(fresh, x, dtype=tf.float32)
    masks = [y == 0 for y in run(tf, [fixed_mask, fresh_mask, state.c, state.h])]
    return [[bool(mask.any()), bool((mask == mask[0, 0]).all())] for mask in masks[:2]], [
        bool(mask.any()) for mask in masks[2:]
    ]


def case_bad_sequences(tf):
    cell, x, rnn = tf.nn.rnn_cell.GRUCell(2), tf.zeros([2, 3, 4]), tf.nn.dynamic_rnn
    return [
        refusal(tf, lambda: rnn(cell, x), "dtype"),
        refusal(tf, lambda: rnn(cell, x[0], dtype=tf.float32), "rank at least 3"),
        refusal(tf, lambda: rnn(cell, x, [[1, 2]], dtype=tf.float32), "sequence_length"),
        refusal(tf, lambda: rnn("cell", x, dtype=tf.float32), "RNNCell"),
        refusal(tf, lambda: tf.nn.static_rnn(cell, x, dtype=tf.float32), "sequence"),
        refusal(tf, lambda: tf.nn.rnn_cell.MultiRNNCell([]), "at least one cell"),
        refusal(tf, lambda: tf.nn.rnn_cell.DropoutWrapper(cell, 1.5), "input_keep_prob"),
    ]


def case_what_a_layer_knows_of_itself(tf):
    x = tf.ones([1, 3])
    dense = tf.layers.Dense(2, kernel_regularizer=tf.nn.l2_loss)
    normalize = tf.layers.BatchNormalization()
    for _ in range(2):
        normalize(dense(x), training=True)
    return (
        [len(dense.losses), len(normalize.updates), len(tf.get_collection("update_ops"))],
        [dense.compute_output_shape([None, 3]).as_list(), described(tf.global_variables())],
        described(normalize.non_trainable_variables),
    )
