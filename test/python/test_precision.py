"""--precision, --calibrate and --keep-precision, as a user meets them."""

import re
import subprocess
import sys

import latebind as tf
import numpy as np
import pytest
from seeded import RNG as random


def weights(name, *shape):
    values = random.normal(size=shape) / np.sqrt(np.prod(shape[:-1]))
    return tf.Variable(values.astype("f4"), name=name)


def load(path, **options):
    model = tf.load(path, **options)
    return lambda x: model(x).popitem()[1]


def compiled(folder, function, specs, name="model", **options):
    path = folder / f"lib{name}.so"
    result = tf.compile(tf.function(function, input_signature=specs), path, **options)
    return load(path), result.cost, path.stat().st_size


def error(got, wanted):
    return np.linalg.norm(got - wanted) / np.linalg.norm(wanted)


class Text:
    """An embedding that is tied to the output, around two layers."""

    specs = [tf.TensorSpec([None, None], tf.int32, "ids")]

    def __init__(self):
        self.table = weights("table", 2000, 128)
        self.up, self.down = weights("up", 128, 2048), weights("down", 2048, 128)

    def __call__(self, ids):
        x = tf.gather(self.table, ids) * 40
        x += tf.nn.gelu(x @ self.up) @ self.down
        return tf.matmul(x, self.table, transpose_b=True)


class Images:
    specs = [tf.TensorSpec([None, None, None, 3], tf.float32, "x")]

    def __init__(self):
        self.stem, self.wide = weights("stem", 3, 3, 3, 32), weights("wide", 3, 3, 32, 32)
        self.each, self.point = weights("each", 3, 3, 32, 1), weights("point", 1, 1, 32, 32)

    def __call__(self, x):
        x = tf.nn.relu(tf.nn.conv2d(x, self.stem, 2, "SAME") + 0.1)
        y = tf.nn.relu6(tf.nn.conv2d(x, self.wide, 1, "SAME"))
        y = tf.nn.depthwise_conv2d(y, self.each, [1, 1, 1, 1], "SAME")
        return tf.nn.relu(x + tf.nn.conv2d(y, self.point, 1, "SAME"))


@pytest.mark.parametrize(
    ("precision", "share", "limit"),
    [("f16", 0.53, 1e-3), ("bf16", 0.53, 1e-2), ("int8", 0.29, 3e-2), ("int4", 0.22, 0.15)],
)
def test_weights_shrink_and_the_report_is_true(tmp_path, precision, share, limit):
    model, ids = Text(), random.integers(0, 2000, (3, 9), "i4")
    np.savez(tmp_path / "real.npz", ids=ids)
    exact, _, full_size = compiled(tmp_path, model, model.specs, "exact")
    narrow, cost, size = compiled(
        tmp_path, model, model.specs, precision=precision, calibrate=tmp_path / "real.npz"
    )
    got, wanted = narrow(ids), exact(ids)
    assert got.dtype == np.float32 and 0 < error(got, wanted) < limit
    assert size < share * full_size
    assert "real inputs" in cost
    reported = float(re.search(r"largest difference ([\d.e-]+),", cost)[1])
    assert reported == pytest.approx(np.abs(got - wanted).max(), rel=0.02)
    same = (got.argmax(-1) == wanted.argmax(-1)).sum()
    assert f"same top class in {same} of 27 rows" in cost


@pytest.mark.parametrize("is_calibrated", [False, True])
def test_an_image_does_not_depend_on_its_batch_or_the_threads(tmp_path, is_calibrated):
    model, x = Images(), random.normal(size=(20, 40, 37, 3)).astype("f4")
    np.savez(tmp_path / "real.npz", x=x.astype("f8"))
    calibrate = tmp_path / "real.npz" if is_calibrated else None
    exact, _, _ = compiled(tmp_path, model, model.specs, "exact")
    narrow, cost, _ = compiled(tmp_path, model, model.specs, precision="int8", calibrate=calibrate)
    assert "Lowered 3 layers to int8" in cost
    assert ("generated inputs" in cost) != is_calibrated
    got = narrow(x)
    assert 0 < error(got, exact(x)) < 0.04
    np.testing.assert_array_equal(narrow(x[3:4]), got[3:4])
    np.testing.assert_array_equal(load(tmp_path / "libmodel.so", threads=3)(x), got)


@pytest.mark.parametrize("precision", ["int8", "int4"])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_a_very_deep_layer_shrinks_too(tmp_path, precision, is_transposed):
    values = weights("deep", 40000, 20).numpy()
    deep = tf.Variable(values.T if is_transposed else values)
    x = random.normal(size=(3, 40000)).astype("f4")
    narrow, _, size = compiled(
        tmp_path,
        lambda x: tf.matmul(x, deep, transpose_b=is_transposed),
        [tf.TensorSpec([None, 40000])],
        precision=precision,
    )
    assert 0 < error(narrow(x), x @ values) < 0.03
    assert size < values.nbytes / 2


def test_a_recurrent_cell_is_lowered(tmp_path):
    kernel, again = weights("kernel", 32, 64), weights("again", 64, 64)

    def recur(x):
        def step(state, row):
            return tf.tanh(row @ kernel + state @ again)

        return tf.foldl(step, x, tf.zeros([tf.shape(x)[1], 64]))

    specs, x = [tf.TensorSpec([None, None, 32])], random.normal(size=(9, 2, 32)).astype("f4")
    narrow, cost, _ = compiled(tmp_path, recur, specs, precision="int8")
    assert "Lowered 2 layers" in cost
    assert 0 < error(narrow(x), recur(x).numpy()) < 0.03


def test_a_layer_that_would_lose_much_stays_in_float(tmp_path):
    # The large weight meets a zero, and leaves the others no levels.
    values = random.normal(size=(64, 64)).astype("f4")
    values[0] = 1e4
    spiked, plain = tf.Variable(values, name="spiked"), weights("plain", 64, 64)

    def model(x):
        return (x * np.float32(np.arange(64) > 0)) @ spiked @ plain

    x = random.normal(size=(5, 64)).astype("f4")
    narrow, cost, _ = compiled(tmp_path, model, [tf.TensorSpec([None, 64])], precision="int8")
    assert re.search(r"stay in f32:\n.*spiked", cost)
    assert 0 < error(narrow(x), model(x).numpy()) < 0.03


def test_a_collapse_fails_and_its_advice_works(tmp_path):
    first = weights("first", 64, 64)
    second = tf.Variable(first.numpy() + 1e-3 * weights("noise", 64, 64).numpy(), name="second")
    specs, x = [tf.TensorSpec([None, 64])], random.normal(size=(5, 64)).astype("f4")

    def difference(x):
        return x @ first - x @ second

    (tmp_path / "libmodel.so").write_text("earlier")
    with pytest.raises(ValueError, match="collapses with --precision int8") as caught:
        compiled(tmp_path, difference, specs, precision="int8")
    assert (tmp_path / "libmodel.so").read_text() == "earlier"
    advice = re.search(r"--keep-precision '(.*)'", str(caught.value))[1]
    kept, cost, _ = compiled(tmp_path, difference, specs, precision="int8", keep_precision=advice)
    assert "Lowered no layer" in cost
    assert error(kept(x), difference(x).numpy()) < 1e-2


def test_a_variable_can_be_kept_by_name(tmp_path):
    model = Text()
    _, cost, _ = compiled(tmp_path, model, model.specs, precision="f16", keep_precision="^up$")
    assert "Lowered 3 layers to f16" in cost


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        (None, dict(precision="int3"), "there is no precision 'int3'"),
        (None, dict(keep_precision="stem"), "need a --precision"),
        (None, dict(precision="int8", keep_precision="steam"), "matches no layer or variable"),
        (None, dict(precision="int8", keep_precision="("), "--keep-precision=\\(: "),
        (dict(a=[1], b=[2]), dict(precision="int8"), r"each input \(x\), but has: a, b"),
        (dict(x=np.ones((2, 8, 8, 4))), dict(precision="int8"), "cannot run on .*real.npz"),
        (dict(x=np.array(["text"])), dict(precision="int8"), "'x' cannot be read"),
        (dict(x=np.full((2, 8, 8, 3), np.nan)), dict(precision="int8"), "is not finite"),
    ],
)
def test_mistakes_are_named(tmp_path, arrays, options, message):
    if arrays:
        np.savez(tmp_path / "real.npz", **arrays)
        options["calibrate"] = tmp_path / "real.npz"
    with pytest.raises(ValueError, match=message):
        compiled(tmp_path, Images(), Images.specs, **options)
    assert not (tmp_path / "libmodel.so").exists()


def test_the_command_prints_the_cost(tmp_path):
    model = Text()
    tf.export(tf.function(model, input_signature=model.specs), tmp_path / "text.mlir")
    words = [sys.executable, "-m", "latebind", "compile", tmp_path / "text.mlir"]
    words += ["-o", tmp_path / "libtext.so", "--precision", "int4"]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert "Lowered 2 layers to int4 and 2 to int8" in printed
    assert re.search(r"lose most:\n +[\d.]+% +\S*(up|down)", printed)
