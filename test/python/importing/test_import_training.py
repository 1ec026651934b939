"""--train, against Keras's own steps."""

import re
import shlex
from pathlib import Path

import keras
import latebind
import numpy as np
import onnx
import pytest
import tensorflow as tf
import tf_keras
from imported import command, compiled, normal, refusal, unchecked
from latebind._import.ops import TABLE, basics
from onnx_models import make
from safetensors.numpy import save_file
from sampling import RUNS_ALL

SPARSE = "sparse_categorical_crossentropy"
MATCHES = "Training matches TensorFlow"
slow = pytest.mark.skipif(not RUNS_ALL, reason="only `scripts/test --all` runs it")


@pytest.fixture(autouse=True)
def seeded():
    keras.utils.set_random_seed(0)


def classifier(package=keras):
    layers = package.layers
    return package.Sequential(
        [
            package.Input([6]),
            layers.Dense(8, use_bias=False, kernel_regularizer="l2", name="body"),
            layers.BatchNormalization(name="norm"),
            layers.ReLU(),
            layers.Dropout(0.3, seed=1, name="dropout"),
            layers.Dense(3, "softmax", kernel_constraint="max_norm", name="head"),
        ],
        name="net",
    )


def linear():
    return keras.Sequential([keras.Input([6]), keras.layers.Dense(3)])


def batch(size):
    return normal(size, 6), np.arange(size, dtype="i4") % 3


def saved(model, path, optimizer="adam", loss=SPARSE):
    model.compile(optimizer, loss, metrics=["accuracy"], jit_compile=False)
    model.save(path)
    return path


def step_in_keras(model, x, y):
    model.reset_metrics()
    return model.train_step((tf.constant(x), tf.constant(y)))["loss"]


def state_of(library):
    return {x.name: library.get_variable(x.name) for x in library.variables if x.is_mutable}


def test_a_file_continues_where_keras_stopped(tmp_path, monkeypatch):
    model = classifier()
    schedule = keras.optimizers.schedules.ExponentialDecay(0.05, 2, 0.5)
    model.compile(keras.optimizers.AdamW(schedule, global_clipnorm=0.5), SPARSE)
    step_in_keras(model, *batch(5))
    model.save(path := tmp_path / "model.keras")

    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs/training.md").read_text()
    words, *shown = re.findall(r"shell-session\n\$ latebind (.*?)```", page, re.S)[0].splitlines()
    printed = command(*shlex.split(words))
    assert all(re.search(".*".join(map(re.escape, x.split("..."))), printed) for x in shown)

    library, threaded = (latebind.load(tmp_path / "libmodel.so", threads) for threads in (1, 3))
    model = keras.models.load_model(path)
    for x, y in map(batch, (7, 1000, 2)):
        loss = library["train"](x, y)["loss"]
        assert loss == pytest.approx(float(step_in_keras(model, x, y)), rel=1e-4)
        with pytest.raises(latebind.errors.InvalidArgumentError):
            threaded["train"](x, y + 2)
        with pytest.raises(latebind.errors.InvalidArgumentError, match="batch"):
            threaded["train"](x, y[:1])
        assert threaded["train"](x, y)["loss"] == loss
    assert library.save_state() == threaded.save_state()
    want = model(x).numpy()
    np.testing.assert_allclose(library["predict"](x)["head"], want, atol=1e-5)

    save_file(state_of(library), "trained.safetensors")
    frozen = compiled(path, "--trained=trained.safetensors", verdict="before --trained was applied")
    assert not state_of(frozen)
    np.testing.assert_allclose(frozen(x)["head"], want, atol=1e-5)


def test_flags_choose_the_loss_the_optimizer_and_the_variables(tmp_path):
    path = saved(classifier(), tmp_path / "model.keras")
    flags = "--loss=huber,delta=.1, --optimizer=sgd --learning-rate=0.5 --train-variables=head/k"
    library = unchecked(path, "--train", *flags.split())
    assert {*state_of(library)} == {"net/head/kernel", "optimizer/iteration", "dropout/seed"}

    model = keras.models.load_model(path)
    for layer in model.layers[:2]:
        layer.trainable = False
    model.layers[-1].bias.trainable = False
    model.compile(keras.optimizers.SGD(0.5), keras.losses.Huber(0.1))
    x, y = normal(4, 6), normal(4, 3)
    assert library["train"](x, y)["loss"] == pytest.approx(float(step_in_keras(model, x, y)), 1e-5)
    want = model.layers[-1].kernel.numpy()
    np.testing.assert_allclose(library.get_variable("net/head/kernel"), want, atol=1e-6)


@pytest.mark.parametrize("fault", ["gradient", pytest.param("update", marks=slow)])
def test_the_check_catches_a_small_fault(fault, tmp_path, monkeypatch):
    find, root = basics.gradients.gradients, TABLE["Sqrt"].function
    if fault == "gradient":
        monkeypatch.setattr(
            basics.gradients, "gradients", lambda *a, **k: [x * 1.01 for x in find(*a, **k)]
        )
    else:
        monkeypatch.setattr(TABLE["Sqrt"], "function", lambda *a: root(*a) + 1e-3)
    path = saved(linear(), tmp_path / "model.keras", loss="mse")
    assert re.search("does not match TensorFlow.*the change in '", refusal(path, "--train"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--loss=mse", "need --train"),
        ("--train --learning-rate=nan", "must be at least 0"),
        ("--train --optimizer=adan", "Keras has no 'adan'"),
        ("--train --loss=huber,delta=x", "'delta=x' is not KEY=VALUE"),
        ("--train --train-variables=lstm", "matches none of these variables"),
        ("--train --output=dense", "cannot cut a Keras model"),
    ],
)
def test_bad_flags_are_refused(flags, message, tmp_path):
    assert message in refusal(saved(linear(), tmp_path / "model.keras"), *flags.split())


def test_a_file_without_an_optimizer_is_refused(tmp_path):
    linear().save(path := tmp_path / "model.keras")
    assert "saved without an optimizer" in refusal(path, "--train")
    assert "has no loss" in refusal(path, "--train", "--optimizer=sgd")


def test_a_loss_that_is_not_in_keras_needs_its_code(tmp_path):
    def own_loss(labels, outputs):
        return outputs - labels

    path = saved(linear(), tmp_path / "model.keras", loss=own_loss)
    assert "needs code that is not in Keras:\n  own_loss" in refusal(path, "--train")


def test_import_writes_the_step(tmp_path):
    path = saved(linear(), tmp_path / "model.keras", loss="mse")
    command("import", path, "--train", "-o", tmp_path / "model.mlir")
    assert "late.gradient" in (tmp_path / "model.mlir").read_text()
    library = compiled(tmp_path / "model.mlir", verdict="train(x")
    x, y = normal(4, 6), normal(4, 3)
    assert library["train"](x, y)["loss"] > library["train"](x, y)["loss"]


@slow
@pytest.mark.parametrize(
    "optimizer",
    [
        tf_keras.optimizers.Adam,
        tf_keras.optimizers.legacy.Adam,
        tf_keras.optimizers.legacy.Adadelta,
        tf_keras.optimizers.legacy.SGD,
        lambda: tf_keras.optimizers.legacy.SGD(momentum=0.9, nesterov=True),
        lambda: tf_keras.optimizers.legacy.RMSprop(momentum=0.5),
    ],
)
def test_keras_2(optimizer, tmp_path):
    model = classifier(tf_keras)
    model.compile(optimizer(), SPARSE)
    model.train_on_batch(*batch(5))
    model.save(path := tmp_path / "model.h5")
    library = compiled(path, "--train", verdict=MATCHES)
    assert [x for name, x in state_of(library).items() if "iter" in name] == [1]


@slow
def test_embeddings_loops_and_several_outputs(tmp_path):
    layers, words = keras.layers, keras.Input([None], dtype="int32")
    hidden = layers.LSTM(4, dropout=0.2)(layers.Embedding(9, 3)(words))
    outputs = [layers.Dense(1, "sigmoid", name="p")(hidden), layers.Dense(2, name="q")(hidden)]
    model = keras.Model(words, outputs)
    model.compile("rmsprop", {"p": "binary_crossentropy", "q": "mae"}, {"p": 2.0, "q": 0.5})
    before = model.get_weights()
    assert MATCHES in latebind.compile(model, tmp_path / "libmodel.so", train=True).check
    assert all(map(np.array_equal, before, model.get_weights()))
    assert model.optimizer.iterations.numpy() == 0


# The steps that the compiler builds itself

NAMES = ["body", "head_w", "head_b"]


def write_onnx(path, last):
    """Returns the same model in Keras. `last` is an op of ONNX's."""
    model = keras.Sequential(
        [
            keras.Input([6]),
            keras.layers.Dense(5, "tanh", use_bias=False),
            keras.layers.Dense(3, {"Identity": None}.get(last, last.lower())),
        ]
    )
    text = f"""model (float[batch, 6] features) => (float[batch, 3] scores) {{
        sums = MatMul(features, body)  hidden = Tanh(sums)
        logits = Gemm(hidden, head_w, head_b)  scores = {last}(logits) }}"""
    weights = dict(zip(NAMES, model.get_weights(), strict=True))
    onnx.save(make(text, **weights), path)
    return model


@pytest.mark.parametrize(
    ("last", "loss", "optimizer", "settings"),
    [
        ("Softmax", SPARSE, "adam", {}),
        ("Sigmoid", "binary_crossentropy", "sgd", {"momentum": 0.9, "nesterov": True}),
        ("Softmax", "categorical_crossentropy", "adamw", {"global_clipnorm": 0.1}),
        ("Identity", "mse", "rmsprop", {"clipvalue": 0.05}),
        ("Identity", "mae", "adagrad", {"clipnorm": 0.1}),
        pytest.param("Identity", "mse", "rmsprop", {"momentum": 0.5}, marks=slow),
        pytest.param("Identity", "mse", "adadelta", {"learning_rate": 1.0}, marks=slow),
    ],
)
def test_an_onnx_model_takes_the_steps_of_keras(last, loss, optimizer, settings, tmp_path):
    model = write_onnx(path := tmp_path / "model.onnx", last)
    model.compile(keras.optimizers.get({"class_name": optimizer, "config": settings}), loss)
    choice = ",".join([optimizer, *(f"{key}={x}" for key, x in settings.items())])
    library = unchecked(path, "--train", "--loss", loss, "--optimizer", choice)
    first = model.get_weights()
    for x, y in map(batch, (5, 9, 2)):
        y = y if loss == SPARSE else np.eye(3, dtype="f4")[y]
        want = float(step_in_keras(model, x, y))
        assert library["train"](x, y)["loss"] == pytest.approx(want, rel=1e-5)
    for name, old, new in zip(NAMES, first, model.get_weights(), strict=True):
        np.testing.assert_allclose(library.get_variable(name) - old, new - old, 1e-3, 3e-7)


def test_the_head_of_an_onnx_model_is_tuned_and_frozen(tmp_path):
    write_onnx(path := tmp_path / "model.onnx", "Softmax")
    flags = ["--train", "--loss", SPARSE, "--optimizer=sgd", "--train-variables=head"]
    library = compiled(path, *flags, "--learning-rate=1", verdict="Training was not checked")
    command("import", path, *flags, "--learning-rate=1", "-o", tmp_path / "step.mlir")
    assert "late.gradient" in (tmp_path / "step.mlir").read_text()
    imported = compiled(tmp_path / "step.mlir", verdict="train(x")

    x, y = batch(4)
    before = library["main"](x)["scores"]
    assert library["train"](x, y) == imported["train"](x, y)
    assert {*state_of(library)} == {"head_w", "head_b"}
    after = library["main"](x)["scores"]
    assert abs(after - before).max() > 0.01
    save_file(state_of(library), trained := tmp_path / "trained.safetensors")
    np.testing.assert_allclose(unchecked(path, "--trained", trained)(x)["scores"], after, atol=1e-6)
