"""Each family of TensorFlow's ops, with their attributes, against TensorFlow."""

import latebind
import numpy as np
import pytest
import tensorflow as tf
from imported import RNG, assert_matches, check_function, compiled, freeze, normal, unchecked
from tensorflow import raw_ops as raw

v1 = tf.compat.v1


def integers(high, *shape, dtype=np.int32):
    return RNG.integers(0, high, shape).astype(dtype)


def test_elementwise(tmp_path):
    def function(x, y, i):
        unit, j = tf.sigmoid(x), i - 7
        unary = "Abs Asinh Atan Ceil Cos Cosh Erf Erfc Exp Expm1 Floor Inv IsFinite IsInf IsNan Neg"
        unary += " Digamma Lgamma Reciprocal Rint Round Sign Sin Sinh Square Tan Tanh"
        positive = "Acos Asin Atanh Log Log1p Rsqrt Sqrt"
        binary = (
            "Add AddV2 Atan2 Div DivNoNan FloorDiv FloorMod Greater GreaterEqual Less LessEqual"
        )
        binary += " Maximum Minimum Mod Mul MulNoNan SquaredDifference Sub Xdivy Equal NotEqual"
        whole = "Div FloorDiv FloorMod TruncateDiv TruncateMod"
        return {
            **{op: getattr(raw, op)(x=x) for op in unary.split()},
            **{op: getattr(raw, op)(x=unit) for op in positive.split()},
            **{op: getattr(raw, op)(x=x, y=y) for op in binary.split()},
            **{op: getattr(raw, op)(x=x, y=unit) for op in ("Xlogy", "Xlog1py")},
            **{f"int{op}": getattr(raw, op)(x=j, y=3) for op in whole.split()},
            "acosh": tf.acosh(1 + unit),
            "pow": unit**y,
            "clip": raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=0.2),
            "logic": tf.logical_not(x > 0) & (y > 0) | (x > 1),
            "near": raw.ApproximateEqual(x=x, y=x * x, tolerance=0.3),
            "lenient": raw.NotEqual(x=i, y=3, incompatible_shape_error=False),
            "select": v1.where(x[:, 0] > 0, x, -x) + tf.where(y > 0, x, 1.0),
            "add_n": tf.add_n([x, x, unit]),
            "cast": tf.cast(tf.cast(x * 3, tf.int64), tf.float64),
            "buckets": raw.Bucketize(input=x, boundaries=[-1, 0, 0.5]),
            "quantized": tf.quantization.fake_quant_with_min_max_args(x, -1.1, 2, 4, True),
            "per_channel": tf.quantization.fake_quant_with_min_max_vars_per_channel(
                x, -abs(y), abs(y) + 1
            ),
            "checked": tf.ensure_shape(
                tf.debugging.check_numerics(tf.stop_gradient(x), "x"), [None, 5]
            ),
        }

    check_function(
        function, tmp_path, *[(normal(n, 5), normal(5), integers(15, n)) for n in (1, 9)]
    )


@pytest.mark.parametrize("narrow", [False, True])
def test_fake_quantization_between_two_steps(tmp_path, narrow):
    def function(x):
        options = {"inputs": x, "narrow_range": narrow}
        return {
            "args": raw.FakeQuantWithMinMaxArgs(min=-3, max=3, **options),
            "vars": raw.FakeQuantWithMinMaxVars(min=-3, max=3, **options),
            "channels": raw.FakeQuantWithMinMaxVarsPerChannel(min=[-3], max=[3], **options),
        }

    middles = np.float32((np.arange(-127, 127) + 0.5) * 6 / (255 - narrow))
    near = middles.view(np.int32)[:, None] + np.arange(-40, 40, dtype=np.int32)
    check_function(function, tmp_path, (near.view(np.float32).reshape(-1, 1),))


def test_constants_are_folded_while_the_caller_builds_a_graph(tmp_path):
    matrix, x, library = normal(3, 3), normal(2, 3), tmp_path / "libmodel.so"
    traced, _ = freeze(
        lambda x: {"y": x @ tf.linalg.qr(matrix).q}, [([2, 3], "float32")], tmp_path / "graph.pb"
    )
    with tf.Graph().as_default() as graph:
        latebind.compile(tmp_path / "graph.pb", library, outputs=["out/y"])
    assert not graph.get_operations()
    assert_matches(latebind.load(library)(x), traced(tf.constant(x))["y"])


def test_reductions_and_activations(tmp_path):
    def function(x, labels):
        rows, ordered = x[:, 0], tf.sort(x[:, 1])
        activations = "elu selu relu relu6 softplus softsign softmax log_softmax leaky_relu l2_loss"
        return {
            **{
                op: getattr(raw, op)(input=x, axis=[0, -1], keep_dims=op < "Mi")
                for op in ("EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum")
            },
            **{name: getattr(tf.nn, name)(x * 4) for name in activations.split()},
            "no_axes": tf.reduce_sum(x, []),
            "all": tf.reduce_all(x > -1, 1) | tf.reduce_any(x > 1, 1),
            "positions": tf.argmax(x, 1, tf.int32) + tf.cast(tf.argmin(x, -2), tf.int32),
            "scans": tf.cumsum(x, 1, True) + tf.math.cumprod(x, 0, reverse=True),
            "top_values": tf.math.top_k(x, 2).values,
            "top_indices": tf.math.top_k(x, 3, index_type=tf.int64).indices,
            "nth": raw.NthElement(input=x, n=1, reverse=True),
            "in_top_k": tf.math.in_top_k(labels, rows, 2),
            "inverse": tf.math.invert_permutation(tf.argsort(rows[0])),
            "bounds": tf.searchsorted(ordered, rows) + tf.searchsorted(ordered, x[:, 1], "right"),
            "bias_first": tf.nn.bias_add(x, normal(3), "NCHW"),
            "entropy": tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(x[:, 1]), rows),
            "sparse_entropy": tf.nn.sparse_softmax_cross_entropy_with_logits(labels, rows),
        }

    check_function(function, tmp_path, *[(normal(n, 3, 5), integers(5, n)) for n in (1, 4)])


def test_arrays(tmp_path):
    def function(x, ids):
        batch, length, _ = tf.unstack(tf.shape(x))
        parts = tf.dynamic_partition(ids, ids % 2, 2)
        places = tf.dynamic_partition(tf.range(batch), ids % 2, 2)
        return {
            "slices": x[::-1, None, 1:-1, ..., 2],
            "slice": tf.slice(x, [0, 1, 0], [-1, length - 2, 3]),
            "reshape": tf.reshape(tf.transpose(x, [1, 0, 2]), [length, -1]),
            "squeeze": tf.squeeze(tf.expand_dims(x, -2), [2]),
            "squeeze_all": tf.squeeze(x[0, None, :, None]),
            "concat": raw.Concat(concat_dim=2, values=tf.split(x, [1, -1, 2], 2)[::-1]),
            "stack": tf.stack(tf.split(x, 2, -1), 1),
            "pads": tf.pad(
                tf.pad(x, [[0, 1], [1, 0], [0, 0]]), [[0, 0]] * 2 + [[1, 2]], constant_values=2
            ),
            "mirror": tf.pad(
                tf.pad(x, [[0, 0], [2, 1], [0, 0]], "REFLECT"), [[1, 0]] * 3, "SYMMETRIC"
            ),
            "tile": tf.tile(x, [2, 1, batch]),
            "broadcast": tf.broadcast_to(x, tf.broadcast_dynamic_shape(tf.shape(x), [2, 1, 1, 1])),
            "fills": tf.fill([batch, 1, 1], 2.0) + tf.zeros_like(x) + raw.OnesLike(x=x),
            "sizes": tf.stack([tf.size(x), raw.Rank(input=x), tf.shape_n([x, -x])[1][0]]),
            "range": raw.LinSpace(start=0.0, stop=x[0, 0, 0], num=length),
            "one_hot": tf.one_hot(ids, 3, 2.0, -1.0, axis=0),
            "gather": tf.gather(x, ids, axis=2, batch_dims=1),
            "gather_nd": tf.gather_nd(x, tf.stack([ids * 0, ids], 1)),
            "reverse": raw.Reverse(tensor=tf.reverse(x, [1]), dims=[True, False, False]),
            "sequence": tf.reverse_sequence(x, ids, 1),
            "roll": tf.roll(x, [1, -2], [1, 2]),
            "unravel": tf.unravel_index(ids, [2, 3]),
            "where": tf.where(x > 1),
            "mask": tf.boolean_mask(x, ids > 0),
            "unique": tf.concat(tf.unique_with_counts(ids), 0),
            "difference": tf.concat(v1.setdiff1d(ids, [1]), 0),
            "stitch": tf.dynamic_stitch(places, parts),
            "update": raw.TensorStridedSliceUpdate(
                input=x, begin=[0, 1], end=[1, 3], strides=[1, 1], value=x[:1, :2] * 2
            ),
        }

    calls = [(normal(n, length, 4), integers(4, n)) for n, length in ((1, 4), (5, 6))]
    check_function(function, tmp_path, *calls)


def test_matrices(tmp_path):
    def function(x):
        matrix = x[:, 0]
        return {
            "matmul": tf.matmul(matrix, matrix, transpose_a=True),
            "batched": tf.matmul(x, x[:1], adjoint_b=True),
            "einsum": tf.einsum("bij,jk->bki", x, normal(3, 2)),
            "tensordot": tf.tensordot(x, normal(3, 3, 2), 2),
            "band": tf.linalg.band_part(x, 1, 0),
            "diag": tf.linalg.diag(matrix, padding_value=2) + tf.linalg.set_diag(x, matrix),
            "diag_part": tf.linalg.diag_part(x) + tf.linalg.cross(matrix, x[:, 1]),
            "tensor_diag": tf.linalg.tensor_diag_part(tf.linalg.tensor_diag(x[0])),
            "eye": tf.eye(tf.shape(x)[0]),
            "folded": x @ tf.linalg.qr(normal(3, 3)).q,
            "inverse": tf.linalg.inv(x, adjoint=True),
            "solve": tf.linalg.solve(x, x[..., :2] + 1),
            "triangular": tf.linalg.triangular_solve(x[0], x, lower=False),
            "determinant": tf.stack([tf.linalg.det(x), *tf.linalg.slogdet(x)]),
            "cholesky": tf.linalg.cholesky(tf.matmul(x, x, adjoint_b=True) + tf.eye(3)),
        }

    check_function(function, tmp_path, (normal(1, 3, 3),), (normal(4, 3, 3),))


def test_windows(tmp_path):
    def function(x):
        batch, height, width, _ = tf.unstack(tf.shape(x))
        explicit, volume = [[0, 0], [1, 2], [0, 1], [0, 0]], x[..., None]
        statistics = [normal(4), normal(4), normal(4), abs(normal(4))]
        training = raw.FusedBatchNormV3(
            x=x, scale=normal(4), offset=normal(4), mean=[], variance=[], is_training=True
        )
        return {
            "strided": tf.nn.conv2d(x, normal(3, 2, 4, 5), 2, "SAME"),
            "explicit": tf.nn.conv2d(x, normal(2, 2, 4, 3), 1, explicit, dilations=2),
            "atrous": tf.nn.atrous_conv2d(x, normal(2, 2, 4, 3), 2, "SAME"),
            "conv1d": tf.nn.conv1d(x[:, 0], normal(3, 4, 2), 2, "VALID"),
            "any_rank": raw.Conv(
                input=x, filter=normal(2, 2, 4, 1), strides=[1, 2, 1, 1], padding="SAME"
            ),
            "conv3d": tf.nn.conv3d(volume, normal(2, 2, 2, 1, 2), [1, 1, 2, 1, 1], "SAME"),
            "depthwise": tf.nn.depthwise_conv2d(x, normal(3, 3, 4, 2), [1, 2, 2, 1], "SAME"),
            "transposed": tf.nn.conv2d_transpose(
                x, normal(3, 3, 2, 4), [batch, 2 * height, 2 * width, 2], 2
            ),
            "max": tf.nn.max_pool2d(x, 3, 2, explicit),
            "max_v2": raw.MaxPoolV2(input=x, ksize=[1, 2, 2, 1], strides=[1] * 4, padding="SAME"),
            "channels": raw.MaxPool(
                input=x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID"
            ),
            "average": tf.nn.avg_pool2d(x, 3, 2, "SAME"),
            "average3d": tf.nn.avg_pool3d(volume, 2, 2, "VALID"),
            "patches": tf.image.extract_patches(
                x, [1, 2, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"
            ),
            "blocks": tf.nn.space_to_depth(tf.nn.depth_to_space(x, 2)[:, :4, :4], 4),
            "norm": v1.nn.fused_batch_norm(x, *statistics, 0.01, is_training=False)[0],
            **{f"training{i}": training[i] for i in range(3)},
            "dilation": tf.nn.dilation2d(
                x, normal(2, 3, 4), [1, 2, 1, 1], "SAME", "NHWC", [1, 1, 2, 1]
            ),
            "argmax": tf.nn.max_pool_with_argmax(x, 3, 2, "SAME", include_batch_in_index=True)[1],
            "fused": raw.FusedResizeAndPadConv2D(
                input=x[:1],
                size=[6, 7],
                paddings=explicit,
                filter=normal(2, 2, 4, 1),
                mode="REFLECT",
                strides=[1] * 4,
                padding="VALID",
            ),
            "lrn": tf.nn.local_response_normalization(x, 1, 2.0, 0.5, 0.75),
        }

    check_function(function, tmp_path, (normal(1, 5, 8, 4),), (normal(2, 10, 7, 4),))


def test_channels_first(tmp_path):
    """TensorFlow may lack these kernels on a CPU, so the answers come from the other layout."""
    filters, statistics = normal(3, 3, 2, 4), [abs(normal(4)) for _ in range(4)]

    def network(x, layout):
        x = tf.nn.conv2d(x, filters, 2, "SAME", layout)
        x = v1.nn.fused_batch_norm(x, *statistics, data_format=layout, is_training=False)[0]
        return tf.nn.depth_to_space(tf.nn.max_pool2d(x, 2, 1, "SAME", layout), 2, layout)

    path, x = tmp_path / "graph.pb", normal(2, 7, 6, 2)
    _, flags = freeze(
        lambda x: {"y": network(x, "NCHW")}, [([None, 2, None, None], "float32")], path
    )
    want = tf.transpose(network(x, "NHWC"), [0, 3, 1, 2])
    assert_matches(unchecked(path, *flags)(x.transpose(0, 3, 1, 2)), want)


def test_images(tmp_path):
    def function(x):
        size, colors = tf.shape(x)[1:3] * 2 - 3, tf.sigmoid(x)
        boxes = [[0.1, 0.2, 0.8, 0.9], [-0.2, 0.9, 0.7, 0.1]]
        return {
            "aligned": v1.image.resize_bilinear(x, size, align_corners=True),
            "legacy": v1.image.resize_nearest_neighbor(x, size),
            **{
                m: tf.image.resize(x, [4, 9], m) for m in ("bilinear", "nearest", "bicubic", "area")
            },
            "antialiased": tf.image.resize(x, [3, 4], "bicubic", antialias=True),
            "contrast": tf.image.adjust_contrast(x, 1.5),
            "hsv": tf.image.rgb_to_hsv(colors),
            "rgb": tf.image.hsv_to_rgb(colors),
            "hue": tf.image.adjust_hue(x, -0.3),
            "saturation": tf.image.adjust_saturation(x, 1.4),
            "standard": tf.image.per_image_standardization(x),
            "crop": tf.image.crop_and_resize(x, boxes, [0, 0], [3, 4], extrapolation_value=2),
            "crop_nearest": tf.image.crop_and_resize(x, boxes, [0, 0], [1, 3], "nearest"),
        }

    check_function(function, tmp_path, (normal(1, 5, 8, 3),), (normal(2, 10, 7, 3),))


def test_scatters_and_sparse(tmp_path):
    def function(x, ids):
        ordered, sparse = tf.sort(ids), tf.sparse.from_dense(tf.nn.relu(x))
        rows, column = tf.range(tf.size(ids))[::-1], ids[:, None]
        kinds = ("sum", "prod", "min", "max")
        lookups = tf.sparse.from_dense(tf.cast(tf.nn.relu(x), tf.int64) % 4)
        return {
            **{k: getattr(tf.math, f"segment_{k}")(x, ordered) for k in (*kinds, "mean")},
            **{f"any_{k}": getattr(tf.math, f"unsorted_segment_{k}")(x, ids, 5) for k in kinds},
            **{
                f"rows_{k}": getattr(tf.sparse, f"segment_{k}")(x, rows, ordered)
                for k in ("sum", "mean", "sqrt_n")
            },
            **{
                f"into_{k}": getattr(tf, f"tensor_scatter_nd_{k}")(normal(4, 3), column, x)
                for k in ("add", "sub", "min", "max")
            },
            "update": tf.tensor_scatter_nd_update(x, [[0, 1]], [5.0]),
            "scatter": tf.scatter_nd(column, x, [4, 3]),
            "counts": tf.math.bincount(ids),
            "row_counts": tf.math.bincount(tf.stack([ids, ids // 2]), axis=-1, binary_output=True),
            "product": tf.sparse.sparse_dense_matmul(sparse, x, adjoint_a=True),
            "dense": tf.sparse.to_dense(tf.sparse.transpose(sparse * x[0] / 2), -1),
            "reshaped": tf.sparse.to_dense(tf.sparse.reshape(sparse, [-1])),
            "added": tf.sparse.add(sparse, x),
            "reduced": tf.sparse.reduce_sum(sparse, 1),
            "softmax": tf.sparse.softmax(sparse).values,
            "lookup": tf.nn.safe_embedding_lookup_sparse(tf.constant(normal(4, 2)), lookups),
        }

    check_function(function, tmp_path, *[(normal(n, 3) * 2 + 1, integers(4, n)) for n in (2, 9)])


def test_audio(tmp_path):
    def function(x):
        spectrum = tf.signal.stft(x, 48, 16, 64)
        power = raw.AudioSpectrogram(
            input=tf.transpose(x), window_size=100, stride=40, magnitude_squared=True
        )
        pair = tf.unstack(tf.reshape(x[:, :24], [2, -1, 12]))
        turned = tf.signal.ifft(tf.math.conj(tf.signal.fft(tf.complex(*pair))))
        return {
            "magnitude": abs(spectrum),
            "inverse": tf.signal.inverse_stft(spectrum * tf.exp(1j * spectrum / 20), 48, 16, 64),
            "parts": tf.math.real(turned) * tf.math.imag(turned) + tf.math.angle(turned),
            "planes": tf.signal.irfft2d(tf.signal.rfft2d(tf.reshape(x[:, :24], [-1, 4, 6]))),
            "power": power,
            "mfcc": raw.Mfcc(spectrogram=power, sample_rate=16000, filterbank_channel_count=20),
        }

    check_function(function, tmp_path, (normal(1, 128),), (normal(3, 300),))


def test_branches_loops_and_lists(tmp_path):
    def function(x, n):
        def grow(i, rows):
            return i + 1, tf.concat([rows, rows[-1:] * 0.5], 0)

        def collect(i, items):
            return i + 1, tf.cond(
                i % 2 == 0, lambda: items.write(items.size(), x * 2), lambda: items
            )

        shapes = (tf.TensorShape([]), tf.TensorShape([None, 3]))
        items = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        listed = tf.TensorArray(tf.float32, tf.shape(x)[0]).unstack(x)
        return {
            "cond": tf.cond(n > 2, lambda: x[:1], lambda: tf.exp(x)),
            "case": tf.switch_case(n, [lambda: x, lambda: -x, lambda: x * x]),
            "grown": tf.while_loop(lambda i, _: i < n, grow, (0, x[:1]), shapes)[1],
            "collected": tf.while_loop(lambda i, _: i < n, collect, (0, items))[1].concat(),
            "scan": tf.scan(lambda total, row: tf.tanh(total + row), x, reverse=True),
            "nested": tf.map_fn(lambda row: tf.foldl(tf.subtract, row), x),
            "gathered": listed.scatter([0], x[-1:] + 1).gather([0, 0]),
            "called": tf.function(lambda y: y + 1)(x),
        }

    calls = [(normal(rows, 3), np.int32(n)) for rows, n in ((1, 1), (4, 5))]
    check_function(function, tmp_path, *calls)


def test_decoding(tmp_path):
    def function(logits):
        lengths = tf.shape(logits)[0] - [0, 2]
        (labels,), cost = tf.nn.ctc_greedy_decoder(logits, lengths)
        return {"labels": tf.sparse.to_dense(labels, -1), "cost": cost}

    check_function(function, tmp_path, *[(normal(n, 2, 3),) for n in (3, 20)])


def test_a_nan_reaches_only_what_depends_on_it(tmp_path):
    def function(x, matrix, right):
        filters = np.float32([[[np.inf], [1]], [[2], [3]]])
        return {
            "dilated": tf.nn.dilation2d(x, filters[::-1], [1] * 4, "SAME", "NHWC", [1] * 4),
            **{
                f"solved_{lower}_{adjoint}": tf.linalg.triangular_solve(
                    matrix, right, lower, adjoint
                )
                for lower in (False, True)
                for adjoint in (False, True)
            },
        }

    x, right = normal(1, 4, 4, 1), normal(5, 2)
    x[0, 1, 1] = right[2, 0] = np.nan
    check_function(function, tmp_path, (x, normal(5, 5) + 9 * np.eye(5, dtype="f4"), right))


def test_pooling_with_positions_on_nans(tmp_path):
    def function(x):
        values, positions = tf.nn.max_pool_with_argmax(x, 3, 2, "SAME", include_batch_in_index=True)
        return {"values": values, "positions": positions}

    x = RNG.choice(
        np.float32([np.nan, -np.inf, np.inf, 1, 2]), (3, 6, 7, 2), p=[0.3, 0.5, 0.02, 0.09, 0.09]
    )
    check_function(
        function, tmp_path, (x,), (np.full_like(x, np.nan),), (np.full_like(x, -np.inf),)
    )


def test_derivatives(tmp_path):
    def function(x):
        y = tf.nn.bias_add(tf.concat([tf.tanh(x), tf.sigmoid(x[:, 1:])], 1) @ normal(5, 3), x[0])
        y = (
            tf.nn.elu(y)
            + tf.nn.relu(y) * tf.nn.leaky_relu(y)
            + tf.sqrt(tf.nn.softplus(y)) * normal(3)
        )
        y += tf.nn.relu6(y) * tf.math.rsqrt(y * y + 1) + tf.math.reciprocal(y * y + 1)
        return {"dx": tf.gradients(y, x)[0]}

    check_function(function, tmp_path, (normal(1, 3),), (normal(4, 3),))


def test_block_cells(tmp_path):
    def function(x, state):
        cells = {"cs_prev": state, "h_prev": -state, "w": normal(7, 16), "b": normal(16)}
        cells |= {name: normal(4) for name in ("wci", "wcf", "wco")}
        limit = tf.shape(x, tf.int64)[0] - 1
        gru = {"w_ru": normal(7, 8), "w_c": normal(7, 4), "b_ru": normal(8), "b_c": normal(4)}
        block = raw.BlockLSTM(seq_len_max=limit, x=x, **cells, use_peephole=True, cell_clip=0.5)
        return {
            "cell": tf.stack(raw.LSTMBlockCell(x=x[0], **cells, forget_bias=0.5)),
            "block": tf.stack([block.cs, block.h]),
            "block_gates": tf.stack(block)[:, :limit],
            "block_v2": raw.BlockLSTMV2(seq_len_max=limit, x=x, **cells).h,
            "gru": tf.stack(raw.GRUBlockCell(x=x[0], h_prev=state, **gru)),
        }

    check_function(
        function, tmp_path, *[(normal(t, n, 3), normal(n, 4)) for t, n in ((2, 1), (6, 3))]
    )


@pytest.mark.parametrize("mode", ["lstm", "gru"])
def test_cudnn_layers_match_their_keras_forms(tmp_path, mode):
    import tf_keras

    kind = tf_keras.layers.LSTM if mode == "lstm" else tf_keras.layers.GRU
    layers = [tf_keras.layers.Bidirectional(kind(4, return_sequences=True)) for _ in range(2)]
    stack, x = tf_keras.Sequential(layers), normal(2, 5, 3)
    stack.build(x.shape)
    stack.set_weights([normal(*w.shape) for w in stack.weights])
    # Keras lays its weights out so for cuDNN, whose GRU has the reset gate first.
    order, matrices, biases = [0, 1, 2, 3] if mode == "lstm" else [1, 0, 2], [], []
    for side in [side for x in layers for side in (x.forward_layer, x.backward_layer)]:
        kernel, recurrent, bias = side.get_weights()
        pair = bias if mode == "gru" else [bias * 0.25, bias * 0.75]
        matrices += [
            np.split(w, len(order), 1)[i].T.ravel() for w in (kernel, recurrent) for i in order
        ]
        biases += [np.split(b, len(order))[i] for b in pair for i in order]

    def function(x):
        zeros = tf.zeros([4, tf.shape(x)[1], 4])
        options = {"rnn_mode": mode, "direction": "bidirectional", "is_training": False}
        flat = np.concatenate(matrices + biases)
        return {"y": raw.CudnnRNN(input=x, input_h=zeros, input_c=zeros, params=flat, **options)[0]}

    _, flags = freeze(function, [([None, None, 3], "float32")], tmp_path / "graph.pb")
    model = compiled(tmp_path / "graph.pb", *flags, verdict="cannot run the model here")
    assert_matches(model(x.transpose(1, 0, 2)), tf.transpose(stack(x), [1, 0, 2]))


def test_random_ops_have_their_distributions(tmp_path):
    def function(x):
        shape = tf.shape(x)
        return {
            "uniform": tf.random.uniform(shape, 2, 4),
            "normal": tf.random.normal(shape, 3, 2, seed=1),
            "truncated": tf.random.truncated_normal(shape, 3),
            "integers": tf.random.uniform(shape, 1, 6, tf.int32),
            "classes": tf.random.categorical(tf.math.log([[1e-9, 1e-9, 0.5, 1e-9, 0.5]]), shape[0]),
            "shuffled": tf.random.shuffle(tf.linspace(0.0, 6.0, shape[0])),
            "dropout": tf.nn.dropout(x + 3, 0.5),
        }

    traced, flags = freeze(function, [([None], "float32")], tmp_path / "graph.pb")
    model = compiled(tmp_path / "graph.pb", *flags, verdict="its outputs are random")
    x = np.zeros(20000, np.float32)
    for name, want in traced(tf.constant(x)).items():
        got = model(x)[f"out/{name}"]
        assert got.mean() == pytest.approx(3, abs=0.1), name
        assert got.std() == pytest.approx(np.std(want), rel=0.05), name
