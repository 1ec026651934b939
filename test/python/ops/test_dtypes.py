"""Halves, and integers that are narrow or unsigned."""

import subprocess

import latebind
import numpy as np
import pytest
from against_tensorflow import assert_same, check, check_session, data, ints, tensorflow
from latebind._cli import main
from ml_dtypes import bfloat16, finfo

HALVES = ["float16", "bfloat16"]
INTEGERS = ["int8", "int16", "uint16", "uint32", "uint64"]


def extremes(dtype):
    """Returns [4, 6] integers, of which some have the top bit set."""
    limits, random = np.iinfo(dtype), np.random.default_rng(0)
    drawn = random.integers(limits.min, limits.max, 18, dtype)
    return np.concatenate([np.array([limits.min, limits.max, 0, 1, 7, 7], dtype), drawn]).reshape(
        4, 6
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda tf: tf.constant([2**64 - 1, 1], tf.uint64),
        lambda tf: tf.constant([1e6, 0.1], "half"),
        lambda tf: tf.constant([np.float16(1), 2.0]),
        lambda tf: tf.constant([1.0, np.float16(1)]),
        lambda tf: tf.constant(bfloat16(1.5))[None],
        lambda tf: tf.constant(np.array([1.5], bfloat16), tf.int32),
        lambda tf: tf.convert_to_tensor(np.ones(1, bfloat16), tf.float32),
        lambda tf: tf.constant([1], tf.bfloat16) + np.ones(1) * 0.1,
        lambda tf: tf.fill([2], tf.constant(2**64 - 1, tf.uint64)),
        lambda tf: [tf.constant(1, dtype) / tf.constant(3, dtype) for dtype in INTEGERS],
        lambda tf: [tf.range(tf.constant(3, dtype)) for dtype in (*HALVES, "int16")],
        lambda tf: tf.linspace(tf.constant(0, tf.int8), 4, 3),
        lambda tf: tf.one_hot(tf.constant([1, -1], tf.int8), 3, dtype=tf.bfloat16),
        lambda tf: tf.gather([1, 2], tf.argmax([3, 4], 0, tf.int16)),
        lambda tf: tf.math.top_k([1, 2], 1, index_type=tf.int16),
        lambda tf: [tf.bfloat16.max, tf.half.min, tf.uint64.max],
    ],
)
def test_conversions_and_promotions(make):
    assert_same(make(latebind), make(tensorflow), tolerance=0)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers(dtype):
    def function(tf, x, rows):
        divisor = tf.where(x[0] == 0, tf.ones_like(x[0]), x[0])
        return {
            "arithmetic": [x + x[0], x * x, x - 3, x // divisor, x % divisor],
            "order": [x < x[1], tf.maximum(x, x[1]), tf.nn.relu(x), tf.argmax(x, 1)],
            "reductions": [f(x, 0) for f in (tf.reduce_sum, tf.reduce_min, tf.reduce_max)],
            "mean": tf.reduce_mean(x // 4, 0),
            "scans": [tf.cumsum(x, 1), tf.math.cumprod(x, 0, reverse=True)],
            "sorted": [tf.math.top_k(x, 3), tf.unique(tf.reshape(x, [-1]))],
            "moved": [tf.stack([x, x + 1], -1), tf.transpose(x), tf.gather(x, rows)],
            "scattered": tf.tensor_scatter_nd_max(x, rows[:, None], x[::-1]),
            "segments": tf.math.unsorted_segment_min(x, rows, 4),
        }

    check(function, (extremes(dtype), ints([2, 0, 2, 1])))


def test_integers_are_sorted_and_saturated_at_their_limits():
    x = extremes("uint64")
    assert_same(latebind.sort(x), np.sort(x))
    for x in map(extremes, ("uint64", "int16")):
        for to in map(np.iinfo, ("int8", "uint16", "int64")):
            want = np.clip(x.astype(object), to.min, to.max).astype(to.dtype)
            assert_same(latebind.saturate_cast(x, to.dtype), want)


def test_bytes_are_multiplied_into_words():
    def function(tf, x, y):
        weights = tf.constant(extremes("int8").T)
        return [tf.matmul(z, weights, output_type=tf.int32) for z in (x, y)]

    check(function, (extremes("int8"), extremes("uint8")))


@pytest.mark.parametrize("dtype", HALVES)
def test_halves(dtype):
    def function(tf, x, rows):
        nn, flat, seed = tf.nn, tf.reshape(x, [-1, 3]), [1, 2]
        kernel = tf.constant(data(3, 3, 3, 3, dtype=dtype))
        statistics = abs(data(4, 3))
        return {
            "arithmetic": [x * x + 0.1, x / 3, tf.exp(x), tf.sign(x), tf.pow(abs(x), 1.5)],
            "layers": [nn.softmax(x), nn.gelu(x), nn.leaky_relu(x), flat @ kernel[0, 0]],
            "windows": [
                nn.conv2d(x, kernel, 1, "SAME"),
                nn.depthwise_conv2d(x, kernel, [1] * 4, "SAME"),
                nn.max_pool2d(x, 2, 2, "SAME"),
                nn.avg_pool2d(x, 2, 2, "SAME"),
                tf.image.resize(x, [3, 7]),
            ],
            "norm": tf.compat.v1.nn.fused_batch_norm(x, *statistics, is_training=False)[0],
            "order": [tf.argmax(x, 1), tf.math.top_k(flat, 2), tf.sort(flat), x < 0.5],
            "reductions": [tf.reduce_mean(x, -1), tf.reduce_max(x, 1), tf.cumsum(x, -1)],
            "moved": [tf.stack([x, -x], -1), tf.pad(flat, [[1, 0], [0, 2]], constant_values=2)],
            "scattered": tf.tensor_scatter_nd_add(flat, rows[:, None], flat[:4]),
            "segments": tf.math.unsorted_segment_max(flat[:4], rows, 4),
            "loop": [tf.scan(lambda total, row: total * 0.5 + row, y) for y in (flat, flat[0])],
            "drawn": [
                tf.random.stateless_uniform([9], seed, dtype=dtype),
                tf.random.stateless_normal([9], seed, dtype=dtype),
                tf.random.stateless_truncated_normal([9], seed, dtype=dtype),
            ],
        }

    calls = [(data(n, 5, 4, 3, dtype=dtype), ints([2, 0, 2, 1])) for n in (1, 3)]
    check(function, *calls, tolerance=2 * float(finfo(dtype).eps))


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_are_summed_and_drawn_in_float32(dtype):
    assert latebind.reduce_sum(latebind.ones([4096, 2], dtype), 0).numpy().tolist() == [4096] * 2
    draw = latebind.function(lambda: latebind.random.normal([200_000], dtype=dtype, seed=1))
    drawn = draw().numpy().astype("f4")
    # Uniform numbers of 11 bits cannot give a normal past 3.9.
    assert abs(drawn.std() - 1) < 0.01 and abs(drawn).max() > 4


def test_a_session_takes_and_keeps_them():
    def build(tf):
        x = tf.placeholder(tf.bfloat16, [None])
        total = tf.get_variable("total", [2], tf.half, tf.constant_initializer([0.1, 2]))
        count = tf.Variable(np.uint32(2**32 - 1))
        updates = total.assign_add(tf.cast(x, tf.half)), count.assign(count - 2)
        return [x * 3, *updates], [{x: [0.1, 7]}, {x: np.ones(2, bfloat16)}]

    check_session(build, tolerance=0)


@pytest.mark.parametrize(
    ("value", "shown"), [(np.uint64(2**64 - 1), str(2**64 - 1)), (bfloat16(1.5), "1.5")]
)
def test_an_assertion_shows_them(value, shown):
    with pytest.raises(latebind.errors.InvalidArgumentError, match=f"x = {shown}"):
        latebind.function(lambda x: latebind.debugging.assert_less(x, 1) or x)(value)


class Store(latebind.Module):
    """Has a variable, an input and an output of each dtype."""

    def __init__(self, value):
        super().__init__(name="store")
        self.all = {x: latebind.Variable(np.full(2, value, x), name=x) for x in HALVES + INTEGERS}
        specs = [latebind.TensorSpec([None], dtype, dtype) for dtype in self.all]
        self.add = latebind.function(self._add, specs)

    def _add(self, *inputs):
        return {f"sum_{x.dtype.name}": x + self.all[x.dtype.name] for x in inputs}


def assert_adds(model, value):
    got = model(**{dtype: np.array([1, 2], dtype) for dtype in HALVES + INTEGERS})
    assert_same(got, {f"sum_{x}": np.array([1 + value, 2 + value], x) for x in HALVES + INTEGERS})


@pytest.mark.parametrize("file", ["w.npz", "w.safetensors"])
def test_weights_go_through_files(tmp_path, file):
    latebind.save_weights(Store(5), tmp_path / file)
    latebind.export(Store(3).add, tmp_path / "model.mlir")

    def compile(name, **options):
        latebind.compile(tmp_path / "model.mlir", tmp_path / name, **options)
        return latebind.load(tmp_path / name)

    assert_adds(compile("frozen.so", weights=tmp_path / file), 5)
    kept = compile("kept.so", keep_variables=True)
    assert_adds(kept, 3)
    latebind.load_weights(kept, tmp_path / file)
    assert_adds(kept, 5)
    kept.set_variable("store/bfloat16", [0.5, 300.5])
    assert_same(kept.get_variable("store/bfloat16"), np.array([0.5, 300], bfloat16))
    with pytest.raises(TypeError, match="must be an array of int16"):
        kept.set_variable("store/int16", np.ones(2, bfloat16))


def test_the_command_and_the_header(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    specs = [latebind.TensorSpec([2], "bfloat16", "x"), latebind.TensorSpec([2], "int8", "n")]

    def scale(x, n):
        return {"y": x * latebind.cast(n, x.dtype)}

    latebind.compile(latebind.function(scale, specs), "libm.so")
    np.save("x.npy", np.array([1.5, 2], bfloat16))
    np.save("n.npy", np.int8([-2, 3]))
    words = ["run", "./libm.so", "--input=x=x.npy", "--input=n=n.npy"]
    assert main(words) == main([*words, "--output=y.npy"]) == 0
    assert "-3 6" in capsys.readouterr().out
    assert np.load("y.npy").view(bfloat16).tolist() == [-3, 6]

    (tmp_path / "main.c").write_text("""
        #include "m.h"
        int main(void) {
          uint16_t x[] = {0x3FC0, 0x4000}, y[2];
          int8_t n[] = {-2, 3};
          m_instance *m;
          return m_create(&m, 0) || m_scale(m, x, n, y) || y[0] != 0xC040 || y[1] != 0x40C0;
        }""")
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", "./libm.so", "-o", "main"], check=True)
    subprocess.run(["./main"], env={"LD_LIBRARY_PATH": "."}, check=True)
