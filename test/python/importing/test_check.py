"""What the check against TensorFlow promises. test_check_mutations.py plants faults at random."""

import os
import re
import subprocess
import sys
from pathlib import Path

import keras
import latebind
import numpy as np
import pytest
import tensorflow as tf
from imported import command, compiled, normal, refusal, save_function
from latebind._import.check.library import Library
from latebind._import.check.reference import Call, Rejected
from latebind._import.ops import TABLE
from latebind._import.tensorflow.cut import entries
from latebind._import.tensorflow.load import saved_model

MISMATCH = "does not match TensorFlow"


@pytest.fixture
def wrong_sine(monkeypatch):
    """Stands for any fault of the compiler."""
    return lambda: monkeypatch.setitem(TABLE, "Sin", TABLE["Cos"])


def verdict(path, **options):
    return latebind.compile(path, path.parent / "libmodel.so", **options).check


def test_a_mismatch_writes_nothing(tmp_path, wrong_sine):
    path = save_function(tf.sin, tmp_path / "in", x=[None, 3])
    wrong_sine()
    (old := tmp_path / "libold.a").write_text("old")
    message = command("compile", path, "-o", old, status=1)
    assert MISMATCH in message and "'output_0' differs by" in message
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def _under_a_causal_mask(x):
    """At length 1 there is neither a mask nor a sine."""
    lag = tf.range(tf.size(x))[:, None] - tf.range(tf.size(x))
    return tf.where(lag < 0, -np.inf, tf.where(lag > 0, tf.sin(x), x))


HIDING_PLACES = {
    "labels with near ties": (lambda x: tf.argmax(tf.sin(x), -1), [None, 128, 128, 21]),
    "beside a mask": (lambda x: tf.sin(x) + ([0.0] * 7 + [-1e9]), [None, 8]),
    "among masks": (lambda x: tf.sin(x) + ([0.0] + [-1e9] * 99), [None, 100]),
    "beside infinities": (lambda x: tf.sin(x) + [0, -np.inf], [None, 2]),
    "in a triangle of infinities": (_under_a_causal_mask, [None]),
    "beside NaNs": (lambda x: tf.where(x[:, :1] < 0, [np.nan, 0] + tf.sin(x), x), [None, 2]),
    "in a negative scalar": (lambda x: tf.where(x < -1, tf.sin(x), x), []),
    "under a little noise": (lambda x: [x, tf.sin(x) + tf.random.normal([2], 0, 1e-3)], [None, 2]),
    "beside large values": (lambda x: tf.sin(x) * [1e-2, 0] + x * [0, 1e6], [None, 2]),
    "in tiny values": (lambda x: tf.sin(x) * 1e-12, [None, 2]),
    "beside random elements": (
        lambda x: tf.concat([tf.sin(x), tf.random.normal(tf.shape(x))], 1),
        [None, 2],
    ),
    "beside a stateless draw": (
        lambda x: (tf.sin(x), tf.random.stateless_normal([3], [1, 2])),
        [None, 2],
    ),
    "mostly empty": (lambda x: tf.sin(tf.boolean_mask(x, x > 50)), [None, 8]),
    "mostly NaN": (lambda x: tf.sin(tf.math.log(x - 10)), [None, 8]),
    "past a long crop": (lambda x: tf.reduce_sum(tf.sin(x[:, 3000:]), 1) + x[:, 0], [None, None]),
    "at batch 1": (
        lambda x: tf.cond(tf.shape(x)[0] > 1, lambda: x, lambda: tf.sin(x)),
        [None, 2],
    ),
    "at length 1": (
        lambda x: tf.cond(tf.shape(x)[1] > 1, lambda: x, lambda: tf.sin(x)),
        [None, None],
    ),
}


@pytest.mark.parametrize("name", HIDING_PLACES)
def test_a_fault_cannot_hide(tmp_path, wrong_sine, name):
    function, shape = HIDING_PLACES[name]
    path = save_function(function, tmp_path, x=shape)
    assert verdict(path).startswith("Matches TensorFlow")
    wrong_sine()
    assert MISMATCH in refusal(path)


@pytest.mark.parametrize(("row", "dtype"), [(0, "int32"), (4999, "int64"), (4999, "float32")])
def test_ids_reach_both_ends_of_a_table(tmp_path, wrong_sine, row, dtype):
    table = np.zeros((5000, 1), "float32")
    table[row] = 1

    def look_up(x):
        rows = tf.gather(table, tf.cast(x, tf.int32))
        return rows * tf.sin(rows)

    wrong_sine()
    path = save_function(look_up, tmp_path, x=tf.TensorSpec([None, None], dtype))
    assert MISMATCH in refusal(path)


def test_the_reference_shares_no_value_with_the_importer(tmp_path, monkeypatch):
    module, restore = tf.Module(), saved_model.restore
    module.w = tf.Variable(normal(3, 3))
    path = save_function(lambda x: x @ module.w, tmp_path, module, x=[None, 3])
    monkeypatch.setattr(
        saved_model, "restore", lambda *args: {k: x.T.copy() for k, x in restore(*args).items()}
    )
    assert MISMATCH in refusal(path)


def test_the_reference_keeps_state_that_a_cut_drops(tmp_path, monkeypatch):
    module = tf.Module()
    module.total = tf.Variable(0.0)

    def step(x, push):
        hidden = tf.add(module.total, x, name="hidden")
        return module.total.assign_add(push) + hidden

    path = save_function(step, tmp_path, module, x=[], push=[])
    monkeypatch.setattr(entries, "_find_updates", lambda *_: [[]])
    assert MISMATCH in refusal(path, "--output=hidden")


def _tails(x):
    ends = -abs(x) - 20
    return [f(ends) for f in (tf.sigmoid, tf.nn.softplus, tf.nn.gelu, tf.nn.silu, tf.exp, tf.tanh)]


ROUNDING = {
    "cancellation": lambda x: tf.reduce_sum(100 * (x - tf.reduce_mean(x, 1, keepdims=True)), 1),
    "large products": lambda x: tf.nn.relu(x @ (normal(300, 64) * 1e6)),
    "a variance": lambda x: tf.reduce_mean((x + 300) ** 2, 1) - tf.reduce_mean(x + 300, 1) ** 2,
    "steps": lambda x: (tf.floor(1e4 * tf.tanh(x)), tf.sigmoid(9 * x) >= 1),
    "tails": _tails,
}


@pytest.mark.parametrize("name", ROUNDING)
def test_rounding_is_no_fault(tmp_path, name):
    compiled(save_function(ROUNDING[name], tmp_path, x=[None, 300]))


def test_a_large_difference_is_shown_with_its_scale(tmp_path):
    path = save_function(lambda x: tf.sin(x) @ (normal(300, 8) * 1e9), tmp_path, x=[None, 300])
    assert "in a value of" in verdict(path)


def test_what_was_not_compared_is_named(tmp_path):
    def function(x):
        nothing = tf.boolean_mask(x, x != x)
        return {"y": -x, "none": nothing, "nan": x * np.nan, "zero": tf.reduce_sum(nothing)}

    path = save_function(function, tmp_path, x=[4])
    assert verdict(path).splitlines() == [
        "Partly checked against TensorFlow: nan was always NaN or infinite; none was always empty. "
        "In the rest, the largest difference is 0, for x [4]",
        "Every input gave zero the same values.",
    ]
    assert (
        verdict(path, outputs=["none"]) == "Not checked against TensorFlow: none was always empty"
    )


def test_only_what_is_random_is_left_out(tmp_path):
    def function(x):
        return {"y": -x, "noise": tf.random.normal(tf.shape(x)), "few": tf.nn.dropout(x, 0.01)}

    path = save_function(function, tmp_path, x=[None, 64])
    assert verdict(path).startswith(
        "Matches TensorFlow (but for the random elements of few and noise)"
    )
    assert verdict(path, outputs=["noise"]).endswith("its outputs are random")


def test_a_draw_that_repeats_by_chance(tmp_path):
    path = save_function(
        lambda x: [tf.random.uniform([], seed=i) < 0.5 + 0 * x for i in range(16)], tmp_path, x=[]
    )
    assert "random" in verdict(path)


@pytest.mark.parametrize("name", ["model.keras", "exported"])
def test_sizes_grow_until_the_model_has_room(tmp_path, name):
    layers = [keras.Input([None, None, 1], name="x")]
    for _ in range(5):
        layers += [keras.layers.Conv2D(2, 3, activation="tanh"), keras.layers.MaxPooling2D()]
    model = keras.Sequential([*layers, keras.layers.GlobalMaxPooling2D(), keras.layers.Dense(2)])
    (model.save if "." in name else model.export)(tmp_path / name)
    assert re.fullmatch(r"Matches.* from x \[1, 9\d, .*", verdict(tmp_path / name))


def test_channels_first(tmp_path):
    def function(x):
        y = tf.nn.conv2d(x, normal(3, 3, 2, 4), 1, "SAME", "NCHW")
        return tf.sin(tf.nn.max_pool2d(y, 2, 2, "VALID", "NCHW"))

    compiled(save_function(function, tmp_path, x=[None, 2, 6, 6]))


def test_sparse_inputs(tmp_path):
    module = tf.Module()
    module.kernel = tf.Variable(normal(11, 2))

    def convolve(edges, features):
        projected = tf.sparse.sparse_dense_matmul(features, module.kernel)
        return tf.sparse.to_dense(edges) @ projected

    module.call = tf.function(convolve, [tf.SparseTensorSpec([None, None])] * 2)
    tf.saved_model.save(module, tmp_path / "model", module.call)
    assert re.match(r"Matches.*\[11, 2\]", verdict(tmp_path / "model"))


def test_a_loop_that_an_input_keeps_going(tmp_path):
    def levels(size, factor):
        return tf.while_loop(lambda s, _: s > 0.01, lambda s, n: (s * factor, n + 1), (size, 0))[1]

    compiled(save_function(levels, tmp_path, size=[], factor=[]))


def test_a_library_that_never_returns(tmp_path):
    def spin(x):
        return {"y": latebind.while_loop(lambda x: x > 0, lambda x: [x + 1], [x])[0]}

    latebind.compile(spin, tmp_path / "libspin.so", input_signature=[latebind.TensorSpec([])])
    library = Library(tmp_path / "libspin.so")
    library.describe()
    with pytest.raises(Rejected, match="has not returned"):
        library.run([Call("spin", {"x": np.float32(1)})], seconds=0.2)
    library.close()


def test_given_inputs(tmp_path):
    path = save_function(lambda x: tf.reshape(x, [1009, -1]), tmp_path, x=[None])
    inputs = tmp_path / "inputs.npz"
    assert verdict(path).startswith("Not checked against TensorFlow: no input was found")
    np.savez(inputs, np.ones(2018))
    compiled(path, "--verify-with", inputs, verdict="difference is 0, for x [2018]")
    for array, problem in (
        (np.ones((2, 1009)), "shape (2, 1009)"),
        (np.ones(5), "TensorFlow refuses the inputs"),
        (np.ones(1009) * np.nan, "gives nothing to compare"),
    ):
        np.savez(inputs, array)
        assert problem in refusal(path, "--verify-with", inputs)


def test_a_checked_dll_comes_with_its_import_library(tmp_path):
    path, folder = save_function(tf.sin, tmp_path, x=[None]), tmp_path / "out"
    printed = command("compile", path, "--target=x86_64-w64-windows-gnu", "-o", folder / "sine.dll")
    assert "The library cannot run here" in printed
    assert sorted(os.listdir(folder)) == ["sine.dll", "sine.h", "sine.lib"]
    assert b"sine.dll" in (folder / "sine.lib").read_bytes()


@pytest.mark.parametrize(
    ("flag", "other"), [("--target", "aarch64-linux-gnu"), ("--cpu", "znver5")]
)
def test_a_library_for_another_machine(tmp_path, wrong_sine, flag, other):
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text()
    if os.uname().machine != "x86_64" or (flag == "--cpu" and has_avx512):
        pytest.skip("this machine runs it")
    path, inputs = save_function(tf.sin, tmp_path, x=[None]), tmp_path / "inputs.npz"
    words = "compile", path, flag, other, "-o", tmp_path / "model.o", "--verify-with", inputs
    assert "inputs.npz" in command(*words, status=1)
    np.savez(inputs, x=normal(5))
    assert "for x [5]\nThe library cannot run here, so a build of the same" in command(*words)
    wrong_sine()
    assert MISMATCH in command(*words, status=1)


def test_the_reference_is_the_same_when_the_caller_uses_onednn(tmp_path):
    """oneDNN gives this convolution of an empty input another shape."""

    def function(x):
        return x + tf.cast(
            tf.shape(tf.nn.conv2d(x[:, :0], normal(1, 3, 1, 2), 1, "VALID")), "float32"
        )

    path = save_function(function, tmp_path, x=[None, None, 4, 1])
    script = "import sys, latebind; print(latebind.compile(*sys.argv[1:]).check)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, path, tmp_path / "libmodel.so"],
        env=os.environ | {"TF_ENABLE_ONEDNN_OPTS": "1"},
        text=True,
    )
    assert printed.startswith("Matches TensorFlow")


UNSTEADY = {
    "a cast past int32": (lambda x: tf.cast(x * 1e10, tf.int32), 3),
    "a cast of constants past int64": (
        lambda x: tf.cast(x, tf.int64) * 0 + tf.cast(tf.constant([1e30, np.nan, -1e30]), tf.int64),
        3,
    ),
    "a cast that wraps in scalar code": (lambda x: tf.cast(x * 200 + 128, tf.uint8), 3),
    "a draw that threads share": (lambda x: tf.random.stateless_categorical(x, 1, [1, 2]), 32000),
}


@pytest.mark.parametrize("case", UNSTEADY)
def test_the_reference_has_one_answer_where_tensorflow_has_several(tmp_path, case):
    function, width = UNSTEADY[case]
    assert verdict(save_function(function, tmp_path / "in", x=[None, width])).startswith("Matches")


@pytest.mark.parametrize(("dtype", "scale"), [("uint8", 200), ("int32", 1e10)])
def test_a_keras_model_may_cast_out_of_range(tmp_path, dtype, scale):
    x = keras.Input([3])
    keras.Model(x, keras.ops.cast(x * scale + 128, dtype)).save(tmp_path / "model.keras")
    assert verdict(tmp_path / "model.keras").startswith("Matches")
