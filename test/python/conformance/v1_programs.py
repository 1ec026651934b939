"""Whole training programs, as people wrote them for TensorFlow 1, on small made-up data."""

import tempfile

import numpy as np
from observe import data, described, seeded


def make_digits(count, seed):
    """Noisy copies of four 6x6 patterns, and which each is."""
    labels = np.random.RandomState(seed).randint(4, size=count)
    return data(4, 36)[labels] + data(count, 36, seed=seed + 1), labels


def case_perceptron_evaluated_with_its_averages(tf):
    def infer(x, regularizer=None):
        for name, width in (("layer1", 12), ("layer2", 4)):
            with tf.variable_scope(name):
                w = tf.get_variable("w", [x.get_shape()[1], width], None, seeded, regularizer)
                b = tf.get_variable("b", [width], initializer=tf.constant_initializer(0.1))
                logits = tf.nn.xw_plus_b(x, w, b)
                x = tf.nn.relu(logits)
        return logits

    def train(folder):
        x, y = tf.placeholder(tf.float32, [None, 36]), tf.placeholder(tf.int64, [None])
        step = tf.Variable(0, trainable=False)
        tf.losses.sparse_softmax_cross_entropy(y, infer(x, tf.keras.regularizers.l2(1e-3)))
        loss = tf.losses.get_total_loss()
        rate = tf.train.exponential_decay(0.2, step, 10, 0.5, staircase=True)
        with tf.control_dependencies([tf.train.MomentumOptimizer(rate, 0.5).minimize(loss, step)]):
            update = tf.train.ExponentialMovingAverage(0.9, step).apply()
        saver, losses = tf.train.Saver(), []
        with tf.Session() as session:
            tf.global_variables_initializer().run()
            for i in range(30):
                images, labels = make_digits(16, i)
                losses.append(session.run([update, loss], {x: images, y: labels})[1])
                if i % 10 == 9:
                    saver.save(session, f"{folder}/model.ckpt", global_step=step)
        return losses[::5]

    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            losses = train(folder)
        images, labels = make_digits(50, 99)
        logits = infer(tf.constant(images))
        accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32))
        saver = tf.train.Saver(tf.train.ExponentialMovingAverage(0.9).variables_to_restore())
        with tf.Session() as session:
            path = tf.train.get_checkpoint_state(folder).model_checkpoint_path
            saver.restore(session, path)
            return losses, path.split("-")[-1], session.run([accuracy, logits[0]])


def case_convolutions_with_batch_normalization(tf):
    x, y = tf.placeholder(tf.float32, [None, 36]), tf.placeholder(tf.int32, [None])
    training = tf.placeholder_with_default(False, [])
    with tf.variable_scope("net", initializer=seeded):
        net = tf.reshape(x, [-1, 6, 6, 1])
        for filters in (3, 5):
            net = tf.layers.conv2d(net, filters, 3, padding="same", use_bias=False)
            net = tf.nn.relu(tf.layers.batch_normalization(net, momentum=0.8, training=training))
            net = tf.layers.max_pooling2d(net, 2, 2, "same")
        logits = tf.layers.dense(tf.layers.flatten(net), 4)
    loss = tf.losses.softmax_cross_entropy(tf.one_hot(y, 4), logits)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        update = tf.train.AdamOptimizer(0.03, epsilon=1e-4).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        losses = []
        for i in range(16):
            images, labels = make_digits(8 + i, i)
            losses.append(session.run([loss, update], {x: images, y: labels, training: True})[0])
        return losses[::3], loss.eval({x: images, y: labels})


def case_character_model(tf):
    text = "the rain in spain stays mainly in the plain " * 3
    letters = sorted(set(text))
    ids = np.array([letters.index(letter) for letter in text]).reshape(2, -1)
    x, y = (tf.placeholder(tf.int32, [None, None]) for _ in range(2))
    keep = tf.placeholder(tf.float32)
    cells = tf.nn.rnn_cell
    with tf.variable_scope("model", initializer=seeded):
        cell = cells.MultiRNNCell(
            [cells.DropoutWrapper(cells.BasicLSTMCell(8), output_keep_prob=keep) for _ in range(2)]
        )
        start = cell.zero_state(tf.shape(x)[0], tf.float32)
        inputs = tf.nn.embedding_lookup(tf.get_variable("embedding", [len(letters), 5]), x)
        outputs, last = tf.nn.dynamic_rnn(cell, inputs, initial_state=start)
        logits = tf.layers.dense(outputs, len(letters))
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
    rate, variables = tf.Variable(0.0, trainable=False), tf.trainable_variables()
    slopes, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 0.2)
    update = tf.train.RMSPropOptimizer(rate).apply_gradients(zip(slopes, variables, strict=True))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        losses = []
        for epoch in range(4):
            rate.load(0.3 * 0.7**epoch)
            state = session.run(start, {x: ids})
            for i in range(0, 60, 12):
                feed = {x: ids[:, i : i + 12], y: ids[:, i + 1 : i + 13], start: state, keep: 1.0}
                value, state, _ = session.run([loss, last, update], feed)
            losses.append(value)
        return losses, state[1].h, described(variables)


def case_word_vectors(tf):
    """The samples are random, so this observes only that words of one topic come together."""
    tf.set_random_seed(1)
    words, topics, random = 40, 4, np.random.RandomState(0)
    x, y = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.int32, [None, 1])
    with tf.device("/cpu:0"):
        vectors = tf.Variable(tf.random_uniform([words + 1, 8], -0.1, 0.1))
        weights = tf.Variable(tf.truncated_normal([words, 8], stddev=0.3))
        biases = tf.Variable(tf.zeros([words]))
        inputs = tf.nn.embedding_lookup(vectors, x)
    loss = tf.reduce_mean(tf.nn.nce_loss(weights, biases, y, inputs, 8, words))
    update = tf.train.AdagradOptimizer(0.5).minimize(loss)
    with tf.Session() as session:
        tf.global_variables_initializer().run()
        before = vectors.eval()
        for _ in range(300):
            centres = random.randint(words, size=64)
            near = (centres + topics * random.randint(words, size=64)) % words
            session.run(update, {x: centres, y: near[:, None]})
        after = vectors.eval()
    units = after[:words] / np.linalg.norm(after[:words], axis=1, keepdims=True)
    nearest = np.argsort(-units @ units.T)[:, 1]
    return (nearest % topics).tolist(), bool((after[words] == before[words]).all())
