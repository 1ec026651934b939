"""TensorFlow 2's SavedModels, the check against TensorFlow, and the commands around them."""

import subprocess
import sys
from pathlib import Path

import keras
import latebind
import numpy as np
import pytest
import tensorflow as tf
from imported import assert_matches, command, compiled, freeze, normal, refusal, save_function


class Counter(tf.Module):
    def __init__(self):
        self.kernel = tf.Variable(normal(3, 2), name="layer/kernel")
        self.total = tf.Variable(tf.zeros(2), name="total")
        self.rows = tf.Variable(tf.zeros([4, 2]), name="rows")

    @tf.function
    def project(self, x):
        return tf.tanh(x @ self.kernel, name="projected")

    @tf.function(input_signature=[tf.TensorSpec([None, 3], name="x")])
    def step(self, x):
        tf.print("step")
        y = self.project(x)
        for row in y:
            self.total.assign_add(row)
        self.rows.scatter_add(tf.IndexedSlices(y[:1], [2]))
        self.rows[0, :1].assign(y[0, 1:])
        self.rows.scatter_nd_update([[0, 1]], [y[0, 0]])
        return {"y": y + tf.gather(self.rows, 2) + self.rows[0], "total": self.total * 1}

    @tf.function(input_signature=[tf.TensorSpec([None, 3], name="x")])
    def plain(self, x):
        return {"y": self.project(x) * 2}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path, module = tmp_path_factory.mktemp("saved") / "counter", Counter()
    tf.saved_model.save(module, path, {"serving_default": module.step, "plain": module.plain})
    return path, module.kernel.numpy()


def test_state_lasts_from_call_to_call(saved):
    model, loaded = compiled(saved[0]), tf.saved_model.load(saved[0])
    for x in (normal(1, 3), normal(4, 3), normal(2, 3)):
        assert_matches(model(x=x), loaded.step(x))
    assert {v.name: v.is_state for v in model.variables} == {
        "layer/kernel": False,
        "total": True,
        "rows": True,
    }


def test_signatures_and_tensors_inside_functions(saved):
    (path, kernel), x = saved, normal(2, 3)
    assert_matches(compiled(path, "--signature=plain")(x), np.tanh(x @ kernel) * 2)
    assert "plain" in refusal(path, "--signature=other")
    assert "Other signatures:\n  plain" in command("inspect", f"{path}/")
    model = compiled(path, "--signature=plain", "--output=projected")
    assert_matches(model(x=x), {"projected": np.tanh(x @ kernel)})
    assert_matches(
        compiled(path, "--signature=plain", "--input=projected=n,2")(x[:, :2]), x[:, :2] * 2
    )


def test_import_writes_what_the_native_tools_compile(saved, tmp_path):
    (path, kernel), x = saved, normal(2, 3)
    command("import", path, "--signature=plain", "-o", tmp_path / "net.mlir")
    assert 'loc("projected")' in (tmp_path / "net.mlir").read_text()
    tool = Path(latebind.__file__).parents[2] / "build/bin/latebind-compile"
    subprocess.run([tool, "net.mlir", "-o", "libnet.so"], cwd=tmp_path, check=True)
    assert_matches(latebind.load(tmp_path / "libnet.so")(x), np.tanh(x @ kernel) * 2)

    other = Counter()
    prefix = tf.train.Checkpoint(net=other).save(tmp_path / "training" / "ckpt")
    for model, flags in ((tmp_path / "net.mlir", []), (path, ["--signature=plain"])):
        library = compiled(model, *flags, "--weights", prefix, verdict="Wrote")
        assert_matches(library(x), other.plain(x))


def test_a_lookup_table(tmp_path):
    module, ids = tf.Module(), np.int64([[7, 3], [100, -1]])
    contents = tf.lookup.KeyValueTensorInitializer(np.int64([7, -1, 20]), [0.5, 1.5, 2.5])
    module.table = tf.lookup.StaticHashTable(contents, 9.0)
    module.find = tf.function(module.table.lookup, [tf.TensorSpec([None, 2], tf.int64)])
    tf.saved_model.save(module, tmp_path / "model", module.find)
    assert_matches(compiled(tmp_path / "model")(ids), module.find(ids))


def test_all_that_is_unsupported_is_listed(tmp_path):
    def function(text, x):
        buckets = tf.strings.to_hash_bucket_fast(text, 4, name="hash")
        inverse = tf.cond(x[0, 0] > 0, lambda: tf.linalg.sqrtm(x), lambda: tf.math.zeta(x, x))
        small = tf.cast(x, tf.dtypes.experimental.float8_e5m2, name="narrow")
        return {"ids": buckets, "y": inverse, "small": small, "band": tf.linalg.diag_part(x, k=1)}

    path = tmp_path / "graph.pb"
    _, flags = freeze(function, [([None], "string"), ([2, 2], "float32")], path)
    message = refusal(path, *flags)
    for part in (
        "string",
        "StringToHashBucketFast",
        "'hash'",
        "MatrixSquareRoot",
        "Zeta",
        "float8_e5m2",
    ):
        assert part in message
    assert "'narrow'" in message and "k=0" in message and "--input" in message


def test_several_signatures_are_entries_that_share_variables(tmp_path):
    module, x = tf.Module(), normal(3, 256)
    module.kernel, module.total = tf.Variable(normal(256, 256)), tf.Variable(tf.zeros(256))

    def add(x):
        y = tf.matmul(x, module.kernel, name="product")
        module.total.assign_add(tf.reduce_sum(y, 0))
        return {"y": tf.tanh(y)}

    spec = [tf.TensorSpec([None, 256], name="x")]
    functions = {
        "add rows": tf.function(add, spec),
        "read": tf.function(lambda: {"total": module.total + 0}, []),
        "score": tf.function(lambda x: {"score": x @ module.kernel + module.total}, spec),
    }
    tf.saved_model.save(module, path := tmp_path / "model", functions)
    assert "one or more" in refusal(path)
    assert "given twice" in refusal(path, "--signature=read", "--signature=read")
    flags = [f"--signature={key}" for key in functions]
    assert "no tensor 'z'" in refusal(path, *flags, "--input=z=2,256")

    model = compiled(path, *flags, "--input=x=3,256", "--output=product")
    assert {name: [x.name for x in e.outputs] for name, e in model.entries.items()} == {
        "add rows": ["product"],
        "read": ["total"],
        "score": ["score"],
    }
    assert len(model.variables) == 2
    (library,) = tmp_path.glob("lib*/*.so")
    assert library.stat().st_size < 1.5 * module.kernel.numpy().nbytes
    model["add rows"](x), add(x)
    assert_matches(model["read"](), module.total)
    assert_matches(model["score"](x), functions["score"](x))


class Unsigned(tf.Module):
    def __init__(self):
        self.factor = tf.Variable(2.0, name="factor")

    @tf.function
    def __call__(self, x, training=False):
        return x * (0.0 if training else self.factor)

    @tf.function
    def pair(self, parts, *, offset):
        return {"sums": (parts["a"] + parts["b"], parts["b"] + offset)}


def test_a_model_with_functions_and_no_signature(tmp_path):
    module, path, x = Unsigned(), tmp_path / "model", normal(1, 4)
    tf.saved_model.save(module, path)
    assert "no signature and no traced function" in refusal(path)

    module(x), module(x, training=True), module.pair({"a": x, "b": x}, offset=3)
    tf.saved_model.save(module, path)
    model = compiled(path, "--input=x=n,4")
    assert_matches(model(np.tile(x, (3, 1))), np.tile(x, (3, 1)) * 2)
    assert [variable.name for variable in model.variables] == ["factor"]
    assert_matches(compiled(path, "--signature=pair")(x, x), {"sums_0": x + x, "sums_1": x + 3})

    module(normal(2))
    tf.saved_model.save(module, path)
    assert "(float32(2,))" in refusal(path) and "--signature" in command("inspect", path, status=1)


@pytest.mark.parametrize("name", [None, "mirror"])
def test_an_export_with_augmentation_left_on(tmp_path, name):
    layers = [
        keras.layers.Rescaling(0.5),
        keras.layers.RandomFlip(name=name),
        keras.layers.Dense(2),
    ]
    keras.Sequential([keras.Input([4, 4, 3]), *layers]).export(tmp_path / "model", verbose=False)
    assert "Compile the model's .keras file" in refusal(tmp_path / "model")


def _assign_in_a_loop(cache, x):
    tf.while_loop(
        lambda i: i < 2, lambda i: [cache.assign_add(x / 2 * [1, 0])[0] * 0 + i + 1], [0.0]
    )


@pytest.mark.parametrize(
    "update",
    [
        lambda cache, x: cache.assign_add(x * [1, 0]),
        lambda cache, x: cache.scatter_nd_add([[0]], x),
        lambda cache, x: cache.scatter_add(tf.IndexedSlices(x, [1])),
        lambda cache, x: cache[:1].assign(cache[:1] + x),
        lambda cache, x: tf.cond(x[0] > -99, lambda: cache.assign_add(x * [1, 0]), cache.value),
        lambda cache, x: tf.function(lambda: cache.scatter_nd_add([[1]], x))(),
        _assign_in_a_loop,
    ],
)
def test_an_inner_output_keeps_the_state_that_it_reads(tmp_path, update):
    module = tf.Module()
    module.cache = tf.Variable(tf.zeros(2))

    def step(x):
        hidden = tf.add(tf.reduce_sum(module.cache), x, name="hidden")
        update(module.cache, x)
        return 2 * hidden

    model = compiled(save_function(step, tmp_path, module, x=[1]), "--output=hidden")
    assert [model(np.ones(1, "float32"))["hidden"].item() for _ in range(3)] == [1, 2, 3]


def test_state_brings_in_the_inputs_and_the_state_that_it_needs(tmp_path):
    module = tf.Module()
    module.level, module.speed = tf.Variable(0.0), tf.Variable(0.0)

    def step(x, push):
        hidden = tf.add(module.level, x, name="hidden")
        module.level.assign_add(module.speed)
        module.speed.assign_add(push)
        return 2 * hidden

    model = compiled(save_function(step, tmp_path, module, x=[], push=[]), "--output=hidden")
    assert [model(x=0.0, push=1.0)["hidden"] for _ in range(4)] == [0, 0, 1, 3]


def test_the_command_is_quiet(saved, tmp_path):
    words = [sys.executable, "-m", "latebind", "compile", saved[0], "-o", tmp_path / "libnet.so"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert result.stderr == "" and len(result.stdout.splitlines()) == 4


def test_without_tensorflow_the_extra_is_named(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    assert "pip install 'latebind[tf]'" in refusal(saved[0])
