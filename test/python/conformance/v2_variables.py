"""What can be done with a variable, and ways to give it a first value."""

import copy

from observe import data, refusal


def case_parts_are_assigned(tf):
    v = tf.Variable(data(2, 3))
    v[0].assign([1.0, 2.0, 3.0])
    seen = [v.numpy(), tf.function(lambda i: v[i, ::2].assign([7.0, 8.0]))(tf.constant(1))]
    v.scatter_nd_add([[0, 1], [0, 1]], [10.0, 20.0])
    return seen, v, v.sparse_read([1])


def case_an_assignment_gives_the_variable(tf):
    v = tf.Variable(1.0)
    return tf.function(lambda: v.assign(2.0).assign_add(1.0))(), v.assign(5.0).assign_sub(1.0)


def case_an_operator_does_not_assign(tf):
    v = tf.Variable(1.0)
    try:
        v *= 2
    except RuntimeError:
        return "refused"
    return "accepted"


def case_the_first_call_gives_the_first_value(tf):
    class Centre(tf.Module):
        mean = None

        @tf.function(autograph=False)
        def __call__(self, x):
            if self.mean is None:
                self.mean = tf.Variable(tf.reduce_mean(x))
                self.shift = tf.Variable(tf.zeros([tf.shape(x)[-1]]))
                with tf.init_scope():
                    self.gain = tf.Variable(tf.ones([]) * 2)
            return (x - self.mean + self.shift) * self.gain

    centre = Centre()
    return centre(tf.constant([1.0, 2.0])), centre(tf.constant([3.0, 2.0]))


def case_nested_modules_have_nested_scopes(tf):
    class Node(tf.Module):
        def __init__(self, depth):
            super().__init__()
            with self.name_scope:
                self.w = tf.Variable(1.0, name="w")
                self.child = Node(depth - 1) if depth else None

    root = Node(2)
    twin = copy.deepcopy(root)
    twin.w.assign(2.0)
    return [v.name for v in root.variables], root.child.name_scope.name, root.w, twin.w


def case_initializers_are_callable(tf):
    return (
        tf.constant_initializer([1, 2])([2], tf.int32),
        tf.keras.initializers.Constant(2.0)([1]),
        refusal(tf, lambda: tf.constant_initializer([1, 2])([3])),
        bool(abs(tf.initializers.TruncatedNormal()([500]).numpy()).max() <= 0.1),
    )


def case_a_seeded_initializer_repeats(tf):
    kinds = tf.random_normal_initializer, tf.initializers.GlorotUniform, tf.initializers.Orthogonal
    return [
        [bool((make([3, 3]).numpy() == kind(seed=seed)([3, 3]).numpy()).all()) for seed in (1, 2)]
        for kind in kinds
        for make in [kind(seed=1)]
    ]


def case_hints_change_nothing(tf):
    v = tf.Variable(data(2, 2))
    return v.assign(tf.matmul(v, v, a_is_sparse=True), use_locking=True)


def case_variables_that_start_from_one_draw_agree(tf):
    def gap(make_second):
        made = []

        @tf.function(autograph=False)
        def build(x):
            if not made:
                draw = tf.random.normal([2])
                made.extend([tf.Variable(draw), tf.Variable(make_second(draw, x))])
            return made[0] * x - made[1]

        return build(tf.constant(2.0))

    return gap(lambda draw, x: draw * 2), gap(lambda draw, x: draw * x)
