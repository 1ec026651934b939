"""Imported stateless random ops and generators give TensorFlow's numbers."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from imported import assert_matches, check_function, freeze, normal, refusal, unchecked
from tensorflow import raw_ops as raw

CALLS = [(normal(3, 5), np.int32([1, -2])), (normal(6, 7), np.int32([0, 2**31 - 1]))]


def test_ops_that_take_a_seed(tmp_path):
    def function(x, seed):
        given = {"shape": tf.shape(x), "seed": seed}
        return {
            "uniform": raw.StatelessRandomUniform(**given, dtype=tf.float64),
            "integers": raw.StatelessRandomUniformInt(**given, minval=-4, maxval=9),
            "bits": raw.StatelessRandomUniformFullInt(**given, dtype=tf.int64) % 1000,
            "normal": raw.StatelessRandomNormal(**given),
            "truncated": raw.StatelessTruncatedNormal(**given),
            "classes": tf.random.stateless_categorical(x, 3, seed, tf.int32),
        }

    check_function(function, tmp_path, *CALLS)


@pytest.mark.parametrize("is_constant", [False, True])
def test_ops_that_take_a_key(tmp_path, is_constant):
    def function(x, seed):
        r, shape, seed = tf.random, tf.shape(x), [3, -4] if is_constant else seed
        key, counter, alg = raw.StatelessRandomGetKeyCounterAlg(seed=seed)
        return {
            "uniform": r.stateless_uniform(shape, seed, 2, 4),
            "integers": r.stateless_uniform(shape, seed, 1, 6, tf.int64),
            "normal": r.stateless_normal(shape, r.fold_in(r.split(seed)[1], 5)),
            "named": r.stateless_normal(shape, seed, alg="philox"),
            "old": raw.StatelessRandomNormalV2(shape=shape, key=key, counter=counter, alg=alg),
            "truncated": r.stateless_truncated_normal(shape, seed),
            "words": r.stateless_uniform(shape, seed, None, None, tf.uint32),
            "halves": r.stateless_normal(shape, seed, dtype=tf.half),
            "key": key,
            "dropout": tf.nn.experimental.stateless_dropout(x, 0.4, seed),
            "shuffled": r.experimental.stateless_shuffle(x, seed),
            "crop": tf.image.stateless_random_crop(x, [2, 2], seed),
        }

    check_function(function, tmp_path, *CALLS)


def test_generators_go_on_from_their_saved_state(tmp_path):
    module = tf.Module()
    # The low half of the counter is about to carry.
    module.generator = generator = tf.random.Generator.from_state([-5000, 3, -7], "philox")
    seeds = keras.random.SeedGenerator(5)
    module.seeds = seeds.state.value

    @tf.function(input_signature=[tf.TensorSpec([None, 3])], autograph=False)
    def draw(x):
        return {
            "normal": generator.normal(tf.shape(x)),
            "integers": generator.uniform([4], 0, 100, tf.int32),
            "truncated": generator.truncated_normal([5]),
            "seeded": tf.random.stateless_uniform([2], generator.make_seeds()[:, 0]),
            "keras": keras.random.normal([3], seed=seeds),
        }

    tf.saved_model.save(module, tmp_path / "model", draw)
    model = unchecked(tmp_path / "model")
    for x in normal(2, 3), normal(9, 3), normal(2, 3):
        assert_matches(model(x), draw(x))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda seed: tf.random.stateless_uniform([2], seed, alg="threefry"), "only the algorithm"),
        (lambda seed: tf.random.stateless_gamma([2], seed, 2.0), "the op is not supported"),
    ],
)
def test_other_numbers_are_refused(tmp_path, draw, message):
    _, flags = freeze(lambda seed: {"y": draw(seed)}, [([2], "int32")], tmp_path / "graph.pb")
    assert message in refusal(tmp_path / "graph.pb", *flags)


def test_a_draw_under_xla_is_refused(tmp_path):
    module, spec = tf.Module(), tf.TensorSpec([2], tf.int32, "seed")
    draw = tf.function(lambda seed: tf.random.stateless_uniform([2], seed), autograph=False)
    module.call = tf.function(
        lambda seed: draw(seed) + 1, [spec], autograph=False, jit_compile=True
    )
    tf.saved_model.save(module, tmp_path / "model", module.call)
    assert "jit_compile=False" in refusal(tmp_path / "model")
    inner = "PartitionedCall/PartitionedCall/PartitionedCall"
    assert "jit_compile=False" in refusal(tmp_path / "model", "--output", inner)
