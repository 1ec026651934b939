"""The ordinary surface of tf, tf.math, tf.nn and tf.linalg, called directly and in a function."""

import collections

import numpy as np
from observe import data, refusal

IDS = np.array([[2, 0], [1, 2]], "int32")
WIDE = np.array([0.0, 1e-6, -0.5, 1.0, 3.0, -89.0, 1e20, np.inf, np.nan], "float32")


def traced(tf, body, *arrays):
    specs = [tf.TensorSpec([None] * a.ndim, a.dtype) for a in arrays]
    return tf.function(body, input_signature=specs, autograph=False)(*arrays)


def both(tf, body, *arrays):
    return body(*map(tf.constant, arrays)), traced(tf, body, *arrays)


def case_trigonometry(tf):
    names = ["asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh", "sign"]
    wide = traced(tf, lambda x: [getattr(tf, name)(x) for name in names], WIDE)
    return wide, traced(tf, lambda x: [tf.tan(x), tf.atan2(x, x - 0.5)], data(5))


def case_safe_arithmetic(tf):
    def body(x, y):
        m = tf.math
        return [
            [f(x, y) for f in (m.divide_no_nan, m.multiply_no_nan, m.xlogy, m.xdivy)],
            [f(x) for f in (m.is_nan, m.is_inf, m.is_finite, m.log_sigmoid, m.reciprocal, m.erfc)],
        ]

    return traced(tf, body, WIDE, np.array([0, 1, 0, 2, 3, 0, 1, 0, 0], "float32"))


def case_integer_arithmetic(tf):
    def body(a, b):
        return a ** abs(b), tf.truncatediv(a, b), tf.truncatemod(a, b), tf.sign(a), tf.round(a)

    return traced(tf, body, np.array([7, -7, 2, -1], "int32"), np.array([2, 3, -9, 71], "int32"))


def case_operators(tf):
    def body(x):
        flags = x > 0
        return 1 - x, 2 / x, 2**x, x % 0.3, -x, x == x[0], ~flags ^ (x < 0.5), data(2, 2) @ x

    return both(tf, body, data(2, 3))


def case_conversions(tf):
    x = tf.constant([1.0, 2.0])
    values = [
        1,
        1.0,
        True,
        2**40,
        [1, 2.5],
        np.float64(1),
        np.arange(2),
        [np.ones(1)],
        [],
        range(2),
    ]
    return (
        [tf.convert_to_tensor(value).dtype.name for value in values],
        [x + np.ones(2), np.ones(2, "float32") * x, tf.convert_to_tensor([x[0], 3])],
        [tf.constant(2, tf.float64, [2]), tf.constant([1, 2], shape=[2, 1]), tf.add(1.0, 2)],
        refusal(tf, lambda: tf.constant([1, 2]) * 0.5),
        refusal(tf, lambda: tf.constant(1.5, tf.int32)),
        refusal(tf, lambda: tf.constant([[1], [2, 3]])),
        refusal(tf, lambda: tf.constant(None)),
        refusal(tf, lambda: tf.constant([1, 2, 3], shape=[2, 2])),
        refusal(tf, lambda: tf.exp(1)),
    )


def case_printing(tf):
    values = [tf.constant(1), tf.constant(0.5), tf.constant([True]), tf.eye(2)]
    others = [tf.Variable(2.0), tf.Variable([[1], [2]], name="v"), tf.TensorShape([None, 2])]
    others += [tf.TensorShape(None), tf.TensorSpec([None], name="x"), tf.float32]
    return [(str(x), repr(x)) for x in values + others], f"{values[1]:.2f}", int(values[0])


def case_python_protocols(tf):
    x = tf.constant([[1, 2], [3, 4]])
    return (
        len(x),
        list(x),
        bool(x[0, 0] < 2),
        [5, 6][x[0, 0]],
        np.array(x),
        x.ndim,
        x.shape == [2, 2],
    )


def case_ranges(tf):
    def body(n):
        return [
            [tf.range(n), tf.range(n, 0, -2), tf.range(0.5, tf.cast(n, tf.float32), 0.75)],
            [tf.range(n, dtype=tf.float32), tf.linspace(0.0, 1.0, n), tf.eye(2, n, [1])],
            [tf.linspace([0.0, 1.0], 5.0, n, axis=-1), tf.fill([n, 1], 7), tf.ones(n, tf.bool)],
        ]

    return (
        both(tf, body, np.array(3, "int32")),
        tf.range(3, dtype=tf.int64),
        tf.linspace(2.0, 3.0, 1),
    )


def case_masks_and_grids(tf):
    def body(ids):
        return [
            [tf.one_hot(ids, 3, 5, -1, axis) for axis in (0, 1)],
            [tf.sequence_mask(ids), tf.sequence_mask(ids, 3, tf.float32), tf.zeros_like(ids)],
            tf.meshgrid(ids[0], tf.range(3)),
        ]

    return traced(tf, body, IDS)


def case_rearranging(tf):
    def body(x):
        return [
            [tf.transpose(x), tf.squeeze(x[:1], 0), tf.reverse(x, [-1]), tf.roll(x, -4, 1)],
            [tf.repeat(x, 2, 0), tf.repeat(x, [0, 2, 1], 1), tf.repeat(x, 2), tf.tile(x, [2, 1])],
            [tf.unstack(x, 3, 1), tf.split(x, [1, -1], 1), tf.size(x), tf.rank(x)],
            [tf.pad(x, [[1, 0], [2, 1]], mode) for mode in ("REFLECT", "SYMMETRIC", "CONSTANT")],
        ]

    return both(tf, body, data(2, 3))


def case_bad_rearranging_is_refused(tf):
    bodies = [
        lambda x: tf.split(x, 2, 1),
        lambda x: tf.unstack(x, 3),
        lambda x: tf.slice(x, [1, 1], [1, 3]),
        lambda x: tf.pad(x, [[2, 0], [0, 0]], "REFLECT"),
        lambda x: tf.gather_nd(x, [[0, 3]]),
        lambda x: tf.nn.bias_add(x, [1.0]),
        lambda x: x[2],
    ]
    x = data(2, 3)
    return [
        (refusal(tf, lambda f=f: f(tf.constant(x))), refusal(tf, lambda f=f: traced(tf, f, x)))
        for f in bodies
    ]


def case_slices_and_gathers(tf):
    def body(x, ids):
        n, ids = ids[1, 0], tf.ensure_shape(ids, [None, 2])
        return [
            [x[n], x[:, n:], x[..., :-n], tf.slice(x, [0, n, 0], [2, -1, 1])],
            tf.strided_slice(x, [1, 0], [0, 3], [1, 2], end_mask=1),
            [tf.gather_nd(x, ids), tf.gather(x[:2], ids, batch_dims=1)],
            [tf.gather_nd(x[:2], ids[..., None], 1), tf.nn.embedding_lookup(x, ids[0], 0.5)],
        ]

    return both(tf, body, data(3, 3, 2), IDS)


def case_more_reductions(tf):
    def body(x):
        m = tf.math
        return [
            [m.reduce_std(x, 0), m.reduce_variance(x), m.reduce_logsumexp(100 * x, 1)],
            [m.count_nonzero(x > 0, 0), tf.reduce_any(x > 0.4, 1), tf.nn.moments(x, [1])],
            [tf.cumsum(x, 1, True, True), m.cumprod(x, -1, True), tf.add_n([x, x, x])],
            [tf.norm(x), tf.norm(x, 1, 0), tf.norm(x, np.inf, (0, 1)), tf.norm(x, 3, -1)],
        ]

    return traced(tf, body, data(2, 3))


def case_matrices(tf):
    def body(x):
        la = tf.linalg
        return [
            [la.matrix_transpose(x), la.matvec(x, x[:, 0]), la.diag_part(x), la.trace(x)],
            [la.diag(x[0]), la.set_diag(x, x[..., 0]), la.band_part(x, 0, 1)],
            [la.l2_normalize(x, -1), tf.clip_by_norm(x, 1.0), tf.clip_by_value(x, 0, 0.5)],
        ]

    return traced(tf, body, data(2, 2, 3))


def case_einsum_forms(tf):
    def body(a, b):
        return [
            [tf.einsum("ij,jk", a, b), tf.einsum("ii", b), tf.einsum("ii->i", b)],
            [tf.einsum("ij->", a), tf.einsum("ij,kj,kl->li", a, b, b)],
            [tf.einsum("i,j->ji", a[0], b[0]), tf.einsum("...j,...j->...", a[:, None], b)],
            [tf.tensordot(a, b, 1), tf.tensordot(a[0], b[0], 0), tf.tensordot(b, b, 2)],
        ]

    return both(tf, body, data(2, 3), data(3, 3, seed=1))


def case_layers_and_losses(tf):
    def body(x, ids):
        nn, targets = tf.nn, tf.one_hot(ids, 3)
        return [
            [f(7 * x) for f in (nn.selu, nn.silu, nn.softsign, nn.relu6, nn.crelu, nn.l2_loss)],
            [nn.bias_add(x, x[0]), nn.bias_add(x[..., None], x[0], "NCHW"), nn.softmax(x, 0)],
            nn.batch_normalization(x, x[0], abs(x[1]), x[1], None, 1e-3),
            nn.softmax_cross_entropy_with_logits(targets, x),
            nn.sparse_softmax_cross_entropy_with_logits(ids, x),
            nn.sigmoid_cross_entropy_with_logits(targets, x),
        ]

    return traced(tf, body, data(2, 3), IDS[0])


def case_random_draws(tf):
    def body(shape):
        r = tf.random
        draws = [r.normal(shape, 1, 2), r.truncated_normal(shape), r.uniform(shape, -1, 3)]
        draws += [r.uniform(shape, 2, 5, tf.int32), tf.nn.dropout(tf.ones(shape), 0.75)]
        return draws + [r.categorical([[0.0, 1.0]], shape[0]), r.stateless_normal(shape, [1, 2])]

    call = tf.function(body, input_signature=[tf.TensorSpec([1], tf.int32)])
    first, second = ([x.numpy() for x in call([400_000])] for _ in range(2))
    moments = [(1, 2), (0, 0.8796), (1, 1.1547), (3, 0.8165), (1, 1.732), (0.731, 0.443), (0, 1)]
    return [
        (x.dtype.name, np.allclose([x.mean(), x.std()], want, atol=0.02), bool((x == y).all()))
        for x, y, want in zip(first, second, moments, strict=True)
    ]


def case_a_seed_repeats_the_draws(tf):
    draw = tf.function(lambda: tf.random.uniform([4]))

    def draws(seed):
        tf.random.set_seed(seed)
        return [tf.random.normal([4]).numpy().tolist(), draw().numpy().tolist()]

    return draws(1) == draws(1), draws(1) == draws(2)


def case_function_arguments_and_results(tf):
    Pair = collections.namedtuple("Pair", "left right")
    traces = []

    @tf.function(autograph=False)
    def f(pair, scale=2, *rest, **named):
        traces.append(scale)
        return {"sum": pair.left + pair.right * scale, "none": None, "more": (rest, named, 1.5)}

    one = tf.constant(1)
    results = [f(Pair(one, one)), f(Pair(one, one + 1), scale=2), f(Pair(one, one), 3, one, k=one)]
    concrete = tf.function(lambda x, n: x * n).get_concrete_function(tf.TensorSpec([None]), 3.0)
    return results, traces, concrete(tf.ones([2]))


def case_functions_nest_and_keep_their_effects(tf):
    class Counter(tf.Module):
        def __init__(self):
            self.count = tf.Variable(0)

        @tf.function
        def step(self, by):
            self.count.assign_add(by)

        @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
        def __call__(self, by):
            self.step(by)
            self.step(1)
            return self.count

    a, b = Counter(), Counter()
    return a(5), a(5), b(1), a.count.assign_sub(2).numpy()


def case_a_function_creates_variables_only_once(tf):
    return refusal(tf, tf.function(lambda: tf.Variable(1.0) + 1), "first call")


def case_a_traced_tensor_is_no_bool(tf):
    return refusal(tf, lambda: traced(tf, lambda x: x if x[0] > 0 else -x, data(1)), "bool")


def case_nests(tf):
    nest, value = tf.nest, {"b": (1, [2, 3]), "a": 4}
    return (
        nest.flatten(value),
        nest.pack_sequence_as(value, list("wxyz")),
        nest.map_structure(lambda x, y: x * y, value, value),
        refusal(tf, lambda: nest.assert_same_structure([1], (1,))),
    )


def case_a_size_that_must_match_does_not_broadcast(tf):
    bodies = [
        lambda x: tf.add_n([x, x[:1]]),
        lambda x: tf.einsum("ij,ij->ij", x, x[:1]),
        lambda x: tf.einsum("ii", x),
        lambda x: tf.tensordot(x, tf.transpose(x), [[0, 1], [1, 0]]),
        lambda x: tf.split(x[:0], 2, 1),
    ]
    return [refusal(tf, lambda f=f: traced(tf, f, data(2, 3))) for f in bodies]


def case_erfc_keeps_its_digits(tf):
    x, scale = np.array([-1, 1.9, 2, 4, 6]), np.array([1, 1e2, 1e2, 1e7, 1e16])
    return [traced(tf, tf.math.erfc, x.astype(t)).numpy() * scale for t in ("float32", "float64")]


def case_rarer_ops(tf):
    def body(x):
        la, m = tf.linalg, tf.math
        return [
            [la.diag(x[0], k=-1), la.diag_part(x, k=1), la.cross(x, x[::-1]), la.tensor_diag(x[0])],
            [m.reciprocal_no_nan(x * 0), m.xlog1py(x, x), m.zero_fraction(tf.nn.relu(x - 0.2))],
            [tf.clip_by_global_norm([x, 2 * x], 1.0), tf.saturate_cast(x * 1e3, tf.uint8)],
            [tf.nn.weighted_cross_entropy_with_logits(abs(x), x, 2.0), x[x > 0.2]],
            [tf.sort(tf.random.shuffle(x[0])), tf.broadcast_dynamic_shape(tf.shape(x), [4, 1, 1])],
        ]

    shapes = tf.TensorShape([None, 1]), tf.TensorShape([3])
    return traced(tf, body, data(2, 3)), tf.broadcast_static_shape(*shapes).as_list()


def case_assertions(tf):
    check = tf.debugging
    bodies = [
        lambda x: check.assert_near(x, x + 1e-7),
        lambda x: check.assert_near(x, x + 1e-3),
        lambda x: check.assert_positive(x),
        lambda x: check.assert_rank(x, 1),
        lambda x: check.check_numerics(x / 0, "here"),
        lambda x: tf.Assert(x[0, 0] > 0, [x]),
    ]
    return [refusal(tf, lambda f=f: f(tf.constant(data(2, 3)))) for f in bodies]


def case_truncating_the_least_integer(tf):
    x, y = np.array([-(2**31), 7, -7], "int32"), np.array([3, -(2**31), -(2**31)], "int32")
    return traced(tf, lambda x, y: [tf.truncatediv(x, y), tf.truncatemod(x, y)], x, y)


def case_arguments_of_other_types(tf):
    z = tf.complex([0.0, 1.0], 0.0)
    return [
        [tf.sequence_mask([1.0, 2.5], 3), tf.sequence_mask([1.0, 2.5]), tf.repeat(3, 2, axis=0)],
        [tf.tensordot(data(2, 3), data(3), np.int64(1)), tf.truncatediv([7.5, -7.5], 2.0)],
        [len(z), [bool(item) for item in z], tf.is_tensor(z)],
    ]
