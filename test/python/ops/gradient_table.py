"""A use of each op that has a gradient, as an expression of `x`, `y` and `z`."""

import numpy as np
from against_tensorflow import data

# Each expression, and the arrays of each call. A dim is dynamic if the calls differ in it.
TABLE = {}


def add(calls, expressions):
    for expression in filter(None, map(str.strip, expressions.splitlines())):
        assert expression not in TABLE
        TABLE[expression] = calls


def draw(*calls):
    return [[data(*shape, seed=seed) for seed, shape in enumerate(call)] for call in calls]


def tied(*calls):
    """Many of the elements are equal, and many are zero."""
    return [[np.round(array * 2) + 0 for array in call] for call in draw(*calls)]


KINKS = np.float32([-100, -6, -1, -0.5, 0, 0.5, 1, 2, 6, 100])
FUNCTIONS = """abs negative sign square sqrt exp sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh sigmoid floor round identity stop_gradient zeros_like math.ceil math.rint math.log
    math.log1p math.expm1 math.rsqrt math.erf math.erfc math.reciprocal math.reciprocal_no_nan
    math.log_sigmoid nn.relu nn.relu6 nn.crelu nn.elu nn.selu nn.gelu nn.silu nn.leaky_relu
    nn.softplus nn.softsign nn.l2_loss"""
add([[KINKS], [data(3)], [data(0)]], "\n".join(f"tf.{name}(x)" for name in FUNCTIONS.split()))
add(
    [[KINKS], [data(3)]],
    """
    tf.nn.gelu(x, approximate=True)
    tf.nn.silu(x, 0.5)
    tf.nn.leaky_relu(x, 2.0)
    x**2 + x**3 + x**0 + x**1
    x**0.5
    2.0 ** (x / 8)
    tf.clip_by_value(x, -1.0, 2.0)
    tf.cast(tf.cast(x, tf.float64) * 3, tf.float32)
    tf.cast(tf.cast(x, tf.int32), tf.float32)
    tf.cast(x > 0, tf.float32)
    tf.saturate_cast(tf.cast(x, tf.float64), tf.float32)
    tf.debugging.check_numerics(x, "x")
    tf.ensure_shape(x, [None])
    tf.scalar_mul(3.0, x)
    tf.identity_n([x, x * x])[1]
    tf.convert_to_tensor([x[0], 2.0, x[1]])
    tf.fill([2, 3], x[1])
    tf.linspace(x[0], x[1], 5)
    tf.nn.dropout(x, 0.0)
    """,
)

GRID = np.float32([-2, -1, 0, 0.5, 1, 3])
OPERATORS = """add subtract multiply divide maximum minimum pow atan2 truncatediv
    math.floormod math.floordiv math.squared_difference math.divide_no_nan math.multiply_no_nan
    math.xdivy"""
PAIRS = [array.reshape(6, 6) for array in np.meshgrid(GRID, GRID)]
add(
    [PAIRS, *draw([(3, 1), (1, 2)], [(1, 2), (3, 2)], [(0, 2), (1, 1)])],
    "\n".join(f"tf.{name}(x, y)" for name in OPERATORS.split()),
)
add(
    [PAIRS, *draw([(3, 2), (3, 2)], [(0, 2), (0, 2)])],
    """
    tf.add_n([x, y, x])
    tf.math.xlogy(x, y * y + 0.5)
    tf.math.xlog1py(x, y * y)
    tf.math.xlogy(tf.stop_gradient(x), y)
    tf.math.xlog1py(tf.stop_gradient(x), y)
    tf.where(x > 0, x, y)
    tf.where(x[:, :1] > 0, x[:1], y)
    tf.clip_by_value(x, y, 1.0)
    tf.clip_by_value(x, -1.0, y)
    tf.nn.sigmoid_cross_entropy_with_logits(x, y)
    tf.nn.weighted_cross_entropy_with_logits(x, y, 3.0)
    tf.nn.log_poisson_loss(x, y)
    tf.nn.log_poisson_loss(tf.abs(x) + 0.5, y, compute_full_loss=True)
    tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(x), y)
    tf.nn.softmax_cross_entropy_with_logits(x, y)
    tf.nn.sparse_softmax_cross_entropy_with_logits(tf.argmax(x, 1), y)
    tf.abs(tf.complex(x, y))
    tf.math.angle(tf.complex(x, y))
    tf.concat([x, y, x], 0)
    tf.concat([x, y[:, :1]], -1)
    tf.stack([x, y], -1)
    tf.linalg.global_norm([x, y])
    tf.clip_by_global_norm([x, y], 1.0)[0][1]
    """,
)

REDUCTIONS = "sum mean prod max min logsumexp euclidean_norm variance std"
MATRICES = [*draw([(4, 6)]), *tied([(5, 4)]), [np.zeros((3, 4), "float32")]]
add(
    [*MATRICES, *draw([(0, 4)], [(1, 1)])],
    "\n".join(
        f"tf.math.reduce_{name}(x{axes})"
        for name in REDUCTIONS.split()
        for axes in ("", ", -1", ", 0, keepdims=True")
    ),
)
add(
    [*MATRICES, *draw([(0, 4)])],
    """
    tf.nn.softmax(x)
    tf.nn.softmax(x * 100, 0)
    tf.nn.log_softmax(x)
    tf.cumsum(x, 1)
    tf.cumsum(x, 0, exclusive=True, reverse=True)
    tf.math.cumprod(x, 1)
    tf.math.cumprod(x, -1, exclusive=True, reverse=True)
    tf.norm(x)
    tf.norm(x, 1, 1)
    tf.norm(x, 3, 1)
    tf.norm(x, float("inf"), 1)
    tf.linalg.normalize(x, axis=1)[0]
    tf.math.l2_normalize(x, 1)
    tf.clip_by_norm(x, 2.0)
    tf.clip_by_norm(x, 2.0, [1])
    tf.stack(tf.nn.moments(x, [1]))
    tf.nn.batch_normalization(x, *tf.nn.moments(x, [1], keepdims=True), x[:, :1], x[:, 1:2], 0.1)
    tf.sort(x)
    tf.math.top_k(x, 2)[0]
    tf.transpose(x)
    tf.reshape(x, [-1, 2])
    tf.squeeze(x[:, None], 1)
    tf.tile(x, [2, 3])
    tf.broadcast_to(x[:, :1], [2, tf.shape(x)[0], 3])
    tf.reverse(x, [0, 1])
    tf.roll(x, 2, 1)
    tf.pad(x, [[1, 0], [2, 3]])
    tf.split(x, 2, 1)[1]
    tf.split(x, [1, -1, 2], 1)[1]
    tf.repeat(x, 2, 1)
    tf.boolean_mask(x, x > 0)
    tf.boolean_mask(x, x[:, 0] > 0)
    tf.linalg.diag(x)
    tf.linalg.diag_part(x)
    tf.linalg.trace(x)
    tf.signal.fftshift(x)
    tf.signal.frame(x, 3, 2, pad_end=True)
    x[1:, ::2]
    x[::-1, -2]
    x[-2:, None, 3:0:-2]
    x[5:2]
    x[..., 1:3] * x[..., :2]
    x[: tf.shape(x)[0] // 2, tf.shape(x)[1] - 3 :]
    """,
)
add(
    MATRICES,
    """
    tf.norm(x, 1, [0, 1])
    tf.norm(x, "fro", [0, 1])
    x[tf.shape(x)[0] - 2]
    x[-1] * x[0]
    tf.sort(x, 0, "DESCENDING")
    tf.pad(x, [[1, 0], [2, 3]], "REFLECT")
    tf.pad(x, [[0, 2], [2, 3]], "SYMMETRIC")
    tf.linalg.band_part(x, 1, 0)
    tf.clip_by_global_norm([x, x[0]], 1.0)[0][0]
    tf.slice(x, [1, 1], [-1, 2])
    tf.strided_slice(x, [0, 3], [3, 0], [2, -1])
    tf.unstack(x[:3], 3)[1]
    tf.repeat(x[:3], [2, 0, 1], 0)
    tf.stack(tf.meshgrid(x[0], x[1]))
    tf.reverse_sequence(x[:3], [2, 0, 4], 1, 0)
    tf.gather(x, [2, 0, 2])
    tf.gather(x, 1)
    tf.gather(x, [[2, 0], [1, 1]], axis=1)
    tf.gather(x[:2], [[2, 0], [1, 1]], batch_dims=1)
    tf.gather_nd(x, [[2, 0], [1, 1], [2, 0]])
    tf.gather_nd(x, [[2], [2]])
    tf.gather_nd(x[:2], [[2], [0]], batch_dims=1)
    tf.nn.embedding_lookup(x, [[2, 0], [1, 2]])
    tf.nn.embedding_lookup(x, [2, 0, 2], max_norm=1.0)
    tf.nn.embedding_lookup([x, x * 2], [3, 0, 4])
    tf.scatter_nd([[3], [1], [3]], x[:3, 0], [5])
    tf.tensor_scatter_nd_update(x, [[2], [0]], x[:2] * 2)
    tf.tensor_scatter_nd_add(x, [[2, 1], [2, 1]], x[0, :2])
    tf.tensor_scatter_nd_sub(x, [[2], [2]], x[:2])
    tf.tensor_scatter_nd_max(x, [[2], [2]], x[:2])
    tf.tensor_scatter_nd_min(x, [[2], [0]], x[:2])
    tf.dynamic_partition(x[:3], [1, 0, 1], 2)[1]
    tf.dynamic_stitch([[2, 0], [1]], [x[:2], x[2:3]])
    tf.linalg.set_diag(x[:3, :3], x[0, :3])
    tf.linalg.tensor_diag(x[0])
    tf.linalg.cross(x[:2, :3], x[1:3, 1:4])
    tf.sparse.segment_sum(x, [0, 2, 2], [0, 0, 2])
    tf.sparse.segment_mean(x, [0, 2, 2], [0, 0, 2])
    tf.sparse.segment_sqrt_n(x, [0, 2, 2], [0, 0, 2])
    tf.sparse.to_dense(tf.SparseTensor([[0, 1], [2, 0]], x[0, :2], [3, 2]), x[1, 1])
    tf.sparse.sparse_dense_matmul(tf.SparseTensor([[0, 1], [2, 0]], x[0, :2], [3, 3]), x[:3])
    tf.sparse.to_dense(tf.sparse.transpose(tf.sparse.from_dense(x)))
    tf.signal.overlap_and_add(x[:, :4] + tf.zeros([1, 4]), 2)
    """,
)
for name in "sum", "mean", "prod", "max", "min":
    add(MATRICES, f"tf.math.segment_{name}(x[:3], [0, 0, 2])")
for name in "sum", "mean", "prod", "max", "min", "sqrt_n":
    rows = "tf.concat([x[:3], x[:1]], 0)"
    add(MATRICES, f"tf.math.unsorted_segment_{name}({rows}, [1, -1, 1, 0], 2)")

add(
    draw([(2, 3, 4), (2, 4, 5)], [(1, 2, 3), (3, 3, 1)], [(2, 0, 3), (1, 3, 2)]),
    """
    x @ y
    x[0] @ y
    x @ y[0]
    tf.matmul(y, x, True, True)
    tf.matmul(x, x, transpose_a=True)
    tf.matmul(x, x[0], transpose_b=True)
    tf.matmul(y, y[0], transpose_a=True)
    tf.linalg.matvec(x, y[..., 0])
    tf.tensordot(x, y, [[2], [1]])
    tf.einsum("...ij,...jk->...ki", x, y)
    tf.einsum("aij,bjk->ib", x, y)
    tf.einsum("bij,bkj,bil->bkl", x, x, x)
    tf.einsum("bii->b", x @ tf.linalg.matrix_transpose(x))
    tf.nn.bias_add(x, y[0, :, 0])
    """,
)

add(
    draw([(3, 8), (3, 8)], [(1, 8), (1, 8)]),
    """
    tf.signal.fft(tf.complex(x, y))
    tf.signal.ifft(tf.complex(x, y)[:, :7])
    tf.signal.rfft(x)
    tf.signal.rfft(x, [11])
    tf.signal.rfft(x, [64])
    tf.signal.irfft(tf.complex(x, y))
    tf.signal.irfft(tf.complex(x, y)[:, :5])
    tf.signal.fft2d(tf.reshape(tf.complex(x, y), [-1, 2, 4]))
    tf.signal.rfft2d(tf.reshape(x, [-1, 2, 4]))
    tf.signal.irfft2d(tf.reshape(tf.complex(x, y)[:, :6], [-1, 2, 3]))
    tf.signal.stft(x, 4, 2)
    tf.signal.inverse_stft(tf.signal.stft(x, 4, 2), 4, 2)
    tf.signal.dct(x, norm="ortho")
    tf.signal.idct(x)
    tf.signal.mfccs_from_log_mel_spectrograms(x)
    tf.exp(tf.complex(x, y)) / tf.math.conj(tf.complex(y, x))
    tf.math.log(tf.complex(x, y))
    tf.matmul(tf.complex(x, y), tf.complex(y, x), adjoint_b=True)
    tf.cast(x, tf.complex64) * (1 + 2j)
    """,
)

IMAGES = [*draw([(2, 6, 7, 4), (3, 2, 4, 2)]), *tied([(1, 5, 6, 4), (3, 2, 4, 2)])]
add(
    IMAGES,
    """
    tf.nn.conv2d(x, y, 1, "SAME")
    tf.nn.conv2d(x, y, 2, "SAME")
    tf.nn.conv2d(x, y, [3, 2], "VALID")
    tf.nn.conv2d(x, y[:1, :1], 2, "VALID")
    tf.nn.conv2d(x, y, 2, [[0, 0], [3, 1], [0, 2], [0, 0]])
    tf.nn.atrous_conv2d(x, y, 2, "SAME")
    tf.nn.convolution(x, y, dilations=2)
    tf.nn.conv1d(x[0], y[0], 2, "SAME")
    tf.nn.conv3d(x[None], y[None], [1, 1, 2, 1, 1], "SAME")
    tf.nn.depthwise_conv2d(x, y, [1, 1, 1, 1], "SAME")
    tf.nn.depthwise_conv2d(x, y[..., :1], [1, 2, 2, 1], "SAME")
    tf.nn.depthwise_conv2d(x, y, [1, 1, 1, 1], "VALID", dilations=[2, 2])
    tf.nn.separable_conv2d(x, y[..., :1], y[:1, :1], [1, 2, 2, 1], "VALID")
    tf.nn.conv2d_transpose(x[..., :2], y, tf.shape(x) * [1, 2, 2, 1], 2)
    tf.nn.conv2d_transpose(x[..., :2], y, tf.shape(x) + [0, 2, 1, 0], 1, "VALID")
    tf.nn.conv1d_transpose(x[0, ..., :2], y[0], tf.shape(x[0]) * [1, 3, 1], 3)
    tf.nn.max_pool2d(x, 2, 2, "VALID")
    tf.nn.max_pool2d(x, 3, 2, "SAME")
    tf.nn.max_pool2d(x, [1, 2], 3, "SAME")
    tf.nn.max_pool2d(x, 3, 1, [[0, 0], [1, 1], [0, 2], [0, 0]])
    tf.nn.max_pool1d(x[0], 3, 1, "SAME")
    tf.nn.max_pool3d(x[None], [1, 2, 2], 1, "SAME")
    tf.nn.avg_pool2d(x, 2, 2, "VALID")
    tf.nn.avg_pool2d(x, 3, 2, "SAME")
    tf.nn.avg_pool3d(x[None], [1, 2, 3], 2, "SAME")
    tf.nn.pool(x, [2, 2], "MAX", dilations=[2, 2])
    tf.nn.pool(x, [2, 2], "AVG", dilations=[2, 1])
    tf.nn.lrn(x, 1, 1.0, 0.5, 0.75)
    tf.compat.v1.nn.fused_batch_norm(x, y[0, 0, :, 0], y[1, 0, :, 0])[0]
    tf.nn.depth_to_space(x, 2)
    tf.nn.space_to_depth(x[:, :4, :6], 2)
    tf.space_to_batch(x[:, :4, :5], [2, 2], [[0, 0], [0, 1]])
    tf.image.resize(x, [9, 4])
    tf.image.resize(x, [9, 4], "nearest")
    tf.image.resize(x, [9, 4], "bicubic")
    tf.image.resize(x, [3, 4], antialias=True)
    tf.image.resize(x, [9, 4], "lanczos3")
    tf.compat.v1.image.resize_bilinear(x, [9, 4], align_corners=True)
    tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 1, 1, 1], "SAME")
    tf.image.per_image_standardization(x)
    tf.image.rgb_to_grayscale(x[..., :3])
    tf.image.flip_left_right(x)
    tf.image.resize_with_crop_or_pad(x, 8, 3)
    """,
)
