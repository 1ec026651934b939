"""Convolution, pooling, normalization and the rearranging of blocks."""

import latebind
import numpy as np
import pytest
from against_tensorflow import check, check_session, data, ints

IMAGES = data(2, 7, 8, 4), data(1, 5, 5, 4), data(0, 6, 9, 4)
EXPLICIT = [[0, 0], [1, 2], [0, 1], [0, 0]]


def channels_first(tf, x):
    return tf.transpose(x, [0, len(x.shape) - 1, *range(1, len(x.shape) - 1)])


def test_conv2d():
    def model(tf, x):
        w = data(3, 2, 4, 6, seed=1)
        return [
            tf.nn.conv2d(x, w, 1, "SAME"),
            tf.nn.conv2d(x, w, [2, 3], "SAME"),
            tf.nn.conv2d(x, w, [1, 2, 1, 1], EXPLICIT),
            tf.nn.conv2d(x, w[:, :, :2], 2, "VALID"),
            tf.nn.conv2d(x[None], w, 1, "VALID", dilations=[2, 1]),
            tf.nn.atrous_conv2d(x, w, 2, "SAME"),
        ]

    check(model, *IMAGES, refused=[data(1, 1, 1, 4)])


def test_an_infinite_weight_makes_nans_of_padding():
    w = data(3, 3, 4, 2, seed=1)
    w[0, 0, 0], w[2, 1, 1] = np.inf, -np.inf

    def model(tf, x):
        return [
            tf.nn.conv2d(x, w, 1, "SAME"),
            tf.nn.conv2d(x, w[:, :, :2], 1, "SAME"),
            tf.nn.depthwise_conv2d(x, w[..., :1], [1, 1, 1, 1], "SAME"),
            tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"),
        ]

    check(model, data(1, 7, 20, 4))
    check(model, data(2, 1, 3, 4), data(1, 6, 5, 4))


def test_depthwise_and_separable():
    def model(tf, x):
        w = data(3, 3, 4, 2, seed=1)
        return [
            tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"),
            tf.nn.depthwise_conv2d(x, w[..., :1], [1, 1, 1, 1], EXPLICIT),
            tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME", dilations=[2, 3]),
            tf.nn.separable_conv2d(x, w, data(1, 1, 8, 3), [1, 1, 1, 1], "VALID"),
        ]

    check(model, *IMAGES[:2])


def test_one_and_three_dims():
    def model(tf, x):
        line, w = x[:, 0, 0], data(2, 2, 3, 2, 3, seed=1)
        return [
            tf.nn.conv1d(line, w[0, 0], 2, "SAME"),
            tf.nn.convolution(line, w[0, 0], padding="SAME", dilations=2),
            tf.nn.conv3d(x, w, [1, 1, 2, 1, 1], "SAME"),
            tf.nn.max_pool1d(line, 3, 2, "SAME"),
            tf.nn.avg_pool(line, 2, 1, "VALID"),
            tf.nn.max_pool3d(x, 2, 2, "SAME"),
            tf.nn.avg_pool3d(x, [1, 2, 2], 1, "SAME"),
        ]

    check(model, data(2, 3, 4, 5, 2), data(1, 1, 1, 2, 2))


def test_channels_first():
    w = data(3, 2, 4, 4, seed=1)

    def ops(tf, x, layout):
        arrange = lambda n, h, w, c: [n, c, h, w] if layout == "NCHW" else [n, h, w, c]  # noqa: E731
        numbers = [data(4, seed=seed) ** 2 for seed in range(4)]
        shape = tf.shape(x) * arrange(1, 2, 2, 1)
        return [
            tf.nn.conv2d(x, w, arrange(1, 2, 1, 1), arrange(*EXPLICIT), layout),
            tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME", layout),
            tf.nn.conv2d_transpose(x, w, shape, 2, "SAME", layout),
            tf.nn.avg_pool2d(x, arrange(1, 2, 3, 1), 2, "SAME", layout),
            tf.nn.depth_to_space(x, 2, layout),
            tf.compat.v1.nn.fused_batch_norm(x, *numbers, data_format=layout, is_training=False)[0],
        ]

    check(
        lambda tf, x: ops(tf, channels_first(tf, x), "NCHW"),
        *IMAGES[:2],
        reference=lambda tf, x: [channels_first(tf, y) for y in ops(tf, x, "NHWC")],
    )


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize("padding", ["SAME", "VALID", EXPLICIT])
@pytest.mark.parametrize("channels", [4, 16])
def test_transposed(padding, is_static, channels):
    def model(tf, image):
        results = []
        for window, strides in [
            ((3, 4), (2, 3)),
            ((3, 2), (4, 2)),
            ((3, 2), (1, 1)),
            ((2, 3), (2, 3)),
        ]:
            w = data(*window, channels, 3, seed=1)
            x = tf.nn.conv2d(image, w, strides, padding)
            results.append(tf.nn.conv2d_transpose(x, w, tf.shape(image), strides, padding))
        return results

    sizes = [(1, 10, 9)] if is_static else [(2, 7, 8), (1, 4, 4), (1, 10, 9), (1, 5, 6)]
    check(model, *[data(*size, channels) for size in sizes])


@pytest.mark.parametrize(("padding", "outputs"), [("SAME", 3), ("VALID", 3), ("SAME", 16)])
def test_transposed_spreads_nothing_through_padding(padding, outputs):
    def model(tf, x, w):
        results = []
        for stride in 1, 2, 4:
            height, width = (
                tf.shape(x)[i] * stride + (padding == "VALID") * max(3 - stride, 0) for i in (1, 2)
            )
            results.append(
                tf.nn.conv2d_transpose(x, w, [1, height, width, outputs], stride, padding)
            )
        return results

    x, w = data(1, 5, 4, 2), data(3, 3, outputs, 2, seed=1)
    bad_x, bad_w = data(1, 6, 4, 2), w.copy()
    bad_x[0, 2, 2, 0], bad_x[0, -1, 0, 1] = np.inf, np.nan
    bad_w[0, 0, 0, 0], bad_w[2, 1, 2, 1] = np.inf, np.nan
    check(model, (bad_x, w), (x, bad_w))
    check(lambda tf, x: model(tf, x, bad_w), x)


def test_other_transposed():
    def model(tf, x, length):
        w = data(3, 2, 2, 3, 2, seed=1)
        batch, depth, height, width = (tf.shape(x)[axis] for axis in range(4))
        return [
            tf.nn.conv1d_transpose(x[:, 0, 0], w[:, 0, 0], [batch, length, 3], 2),
            tf.nn.conv3d_transpose(x, w, [batch, depth * 2, height, width * 2, 3], [2, 1, 2]),
            tf.nn.atrous_conv2d_transpose(x[:, 0], w[0], [batch, height, width, 3], 2, "SAME"),
        ]

    x = data(2, 2, 3, 4, 2)
    check(model, (x, ints(8)), (x[:1, :1, :1, :1], ints(1)), refused=[(x, ints(9))])


def test_transposed_to_another_shape():
    def model(tf, x, shape):
        return tf.nn.conv2d_transpose(x, data(2, 2, 3, 4), shape, 2)

    shapes = [2, 4, 4, 3], [1, 4, 4, 3], [2, 4, 4, 2]
    good, *bad = [(data(2, 2, 2, 4), ints(shape)) for shape in shapes]
    check(model, good, refused=bad)


def test_pools():
    def model(tf, x):
        return [
            tf.nn.max_pool2d(x, [2, 3], [2, 1], "VALID"),
            tf.nn.max_pool2d(x - 2, 3, 2, EXPLICIT),
            tf.nn.max_pool(x, [1, 1, 1, 2], [1, 1, 1, 2], "VALID"),
            tf.nn.avg_pool2d(x, 3, [1, 2, 3, 1], "SAME"),
            tf.nn.pool(x, [2, 2], "AVG", [2, 1]),
            tf.nn.pool(x, [2, 3], "MAX", dilations=[3, 2]),
        ]

    check(model, *IMAGES[:2])


def test_normalization():
    def model(tf, x):
        numbers = [data(4, seed=seed) ** 2 for seed in range(4)]
        batch_norm = tf.compat.v1.nn.fused_batch_norm
        return [
            batch_norm(x, *numbers, is_training=False)[0],
            batch_norm(x, *numbers[:2], epsilon=0.1),
            batch_norm(x, *numbers, exponential_avg_factor=0.25),
            tf.nn.lrn(x),
            tf.nn.local_response_normalization(x, 1, 2.0, 0.3, 0.75),
            tf.nn.batch_normalization(x, *tf.nn.moments(x, [-1], keepdims=True), None, None, 1e-3),
        ]

    check(model, IMAGES[0], data(1, 1, 1, 4), tolerance=1e-4)


def test_blocks():
    def model(tf, x):
        batched = tf.space_to_batch(x, [2, 3], [[1, 1], [0, 3]])
        return [
            tf.nn.depth_to_space(x, 2),
            tf.nn.space_to_depth(x, 2),
            batched,
            tf.batch_to_space(batched, [3, 2], [[0, 1], [1, 0]]),
            tf.batch_to_space(batched, [2], [[0, 0]]),
            tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"),
            tf.image.extract_patches(x, [1, 2, 2, 1], [1, 1, 3, 1], [1, 1, 1, 1], "VALID"),
        ]

    check(model, data(2, 4, 6, 8), data(1, 2, 12, 8), refused=[data(1, 3, 6, 8)])


def test_sizes_round_down_whatever_their_signs():
    def model(tf, x):
        n, m = tf.shape(x)[0], tf.shape(x)[1]
        sizes = [n, -n, 5 - 2 * n, -1 - n - m, n - m, -n * m, -(n // 2)]
        return [tf.zeros([size // step + 99]) for size in sizes for step in (3, -4)]

    check(model, *[data(n, m) for n in range(7) for m in (0, 1, 5)])


def test_tensorflow_1():
    def model(tf):
        x, w = tf.placeholder(tf.float32, [None, 4, 4, 4]), data(2, 2, 4, 4, seed=1)
        ones = [1, 1, 1, 1]
        fetches = [
            tf.nn.conv2d(x, filter=w, strides=ones, padding="SAME", use_cudnn_on_gpu=False),
            tf.nn.conv1d(x[:, 0], w[0], 2, "VALID"),
            tf.nn.conv2d_transpose(x, w, [2, 8, 8, 4], [1, 2, 2, 1]),
            tf.nn.convolution(x, w, "SAME", dilation_rate=[2, 2]),
            tf.nn.depthwise_conv2d(x, w, ones, "VALID", [2, 2]),
            tf.nn.max_pool(value=x, ksize=[1, 2, 2, 1], strides=ones, padding="SAME"),
            tf.nn.pool(x, [2, 2], "AVG", "VALID", [2, 2]),
            tf.batch_to_space(tf.space_to_batch(x, [[0, 0], [1, 1]], 2), [[1, 0], [0, 0]], 2),
            tf.depth_to_space(x, 2, "named"),
        ]
        return fetches, [{x: data(2, 4, 4, 4)}]

    check_session(model)


def test_direct_calls():
    def model(tf, x):
        return tf.nn.max_pool2d(tf.nn.conv2d(x, data(3, 3, 2, 4), 1, "SAME"), 2, 2, "VALID")

    check(model, IMAGES[0], directly=True)


def test_direct_calls_that_need_the_sizes_of_an_operand():
    def model(tf, x):
        w = data(2, 2, 4, 4, seed=1)
        return [
            tf.nn.conv2d_transpose(x, w, [1, 10, 10, 4], 2),
            tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "VALID"),
            tf.space_to_batch(x, [2, 3], [[1, 0], [0, 1]]),
            tf.image.resize_with_crop_or_pad(tf.image.resize(x, [3, 8]), 4, 4),
            tf.tensordot(x, w[:1], [[3, 0], [2, 0]]),
        ]

    check(model, IMAGES[1], directly=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((1, "FULL"), "'SAME', 'VALID'"),
        (([2, 1, 1, 1], "SAME"), "must be 1 for the batch"),
        (([1, 1, 1], "SAME"), "takes 1, 2 or 4 numbers"),
        ((0, "SAME"), "strides"),
        ((1, [[1, 0], [0, 0], [0, 0], [0, 0]]), "zeros for the batch"),
        ((1, "SAME", "HWNC"), "NHWC or NCHW"),
    ],
)
def test_mistakes(arguments, words):
    w = np.ones((1, 1, 4, 1), "float32")
    with pytest.raises(ValueError, match=words):
        latebind.function(lambda x: latebind.nn.conv2d(x, w, *arguments))(IMAGES[0])
