"""export, compile and the files of weights."""

import subprocess
from pathlib import Path

import latebind as tf
import latebind.v1 as v1
import numpy as np
import pytest
from layers import Dense, Net, spec
from numpy.testing import assert_allclose, assert_array_equal
from observe import data
from safetensors.numpy import load_file

TOOLS = Path(__file__).parents[2] / "build" / "bin"


def build(folder, model, **options):
    tf.compile(model, folder / "libmodel.so", **options)
    return tf.load(folder / "libmodel.so")


def only(outputs):
    (value,) = outputs.values()
    return value


def test_one_lazy_export_compiles_for_two_feature_sizes(tmp_path):
    source = tmp_path / "net.mlir"
    assert tf.export(Net(4, 2), source, input_signature=spec("batch", "features")) == [source]
    text = source.read_text()
    for words in ("late.module @Dense", "late.instance", "late.call", "late.dim", "#late.normal"):
        assert words in text
    assert 'layers.py":13:' in text

    for features in (3, 784):
        model = build(tmp_path, source, inputs={"x": ["batch", features]}, keep_variables=True)
        x = expected = data(5, features)
        for layer in ("net/layers_0", "net/layers_1"):
            w, b = model.get_variable(f"{layer}/w"), model.get_variable(f"{layer}/b")
            assert w.std() > 0.1 and (b == 0.25).all()
            expected = np.maximum(expected @ w + b, 0)
        assert_allclose(only(model(x)), expected, rtol=1e-4, atol=1e-4)


def test_a_call_binds_named_dims():
    net = Net(2)
    call = tf.function(net, input_signature=spec("batch", "features"))
    call.get_concrete_function()
    assert net.layers[0].w.shape == ["features", 2]
    with pytest.raises(tf.errors.FailedPreconditionError, match="no value yet"):
        net.layers[0].w.numpy()
    assert_allclose(call(data(4, 3)), net(data(4, 3)), atol=1e-6)
    with pytest.raises(tf.errors.InvalidArgumentError):
        call(data(4, 5))


def test_named_dims_do_arithmetic(tmp_path):
    layer = Dense(1)

    def predict(x):
        doubled = tf.reshape(tf.concat([x, x], -1), [-1, 2 * x.shape[-1]])
        return layer(doubled) / tf.cast(x.shape[0], tf.float32)

    tf.export(predict, tmp_path / "m.mlir", input_signature=spec("batch", "n"))
    model = build(tmp_path, tmp_path / "m.mlir", inputs={"x": "batch,5"})
    assert {v.name: v.shape for v in model.variables}["dense/w"] == [10, 1]


@pytest.mark.parametrize(
    ("initializer", "limit"),
    [(tf.initializers.GlorotUniform(), 0.1), (v1.uniform_unit_scaling_initializer(2), 0.2)],
)
def test_an_initializer_scales_to_a_dim_that_is_bound_later(tmp_path, initializer, limit):
    layer = tf.Module()

    def predict(x):
        if not layer.variables:
            layer.w = tf.Variable(initializer([tf.shape(x)[-1], 300]), name="w")
        return x @ layer.w

    tf.export(predict, tmp_path / "m.mlir", input_signature=spec("batch", "n"))
    model = build(tmp_path, tmp_path / "m.mlir", inputs={"x": "batch,300"}, keep_variables=True)
    assert abs(model.get_variable("w")).max() == pytest.approx(limit, rel=0.01)


def test_an_export_names_its_weights(tmp_path):
    net = Net(4, 2)
    source, weights = tf.export(net, tmp_path / "net.mlir", input_signature=spec(None, 3))
    subprocess.run([TOOLS / "latebind-compile", source, "-o", tmp_path / "libnet.so"], check=True)
    model = tf.load(tmp_path / "libnet.so")
    assert_allclose(only(model(data(2, 3))), net(data(2, 3)), atol=1e-6)
    tf.save_weights(net, tmp_path / "saved.safetensors")
    names = {variable.name for variable in model.variables}
    assert names == set(load_file(weights)) == set(load_file(tmp_path / "saved.safetensors"))
    assert len(names) == 4
    assert weights.stat().st_mode == source.stat().st_mode


def test_entries_share_state_and_tied_variables(tmp_path):
    class Tied(tf.Module):
        def __init__(self):
            super().__init__()
            self.encoder, self.decoder = Dense(3), Dense(3)
            self.encoder(tf.ones([1, 3]))
            self.decoder.w, self.decoder.b = self.encoder.w, tf.Variable(tf.ones([3]))
            self.decoder.is_built = True
            self.calls = tf.Variable(0)

        @tf.function(input_signature=spec("batch", 3))
        def __call__(self, x):
            self.calls.assign_add(1)
            return {"y": self.decoder(self.encoder(self.encoder(x)))}

        @tf.function(input_signature=[])
        def count(self):
            return self.calls

    tied = Tied()
    model = build(tmp_path, tied)
    assert_allclose(model["call"](data(2, 3))["y"], tied(data(2, 3))["y"], atol=1e-6)
    assert only(model["count"]()) == 1
    shared = {variable.name: variable.is_shared for variable in model.variables}
    assert shared["tied/decoder/w"] and not shared["tied/decoder/b"]
    with pytest.raises(TypeError, match="choose one"):
        model(data(2, 3))


def tower(x, reuse=None):
    with v1.variable_scope("tower", reuse=reuse), v1.variable_scope("layer"):
        return v1.tanh(v1.matmul(x, v1.get_variable("w", [x.shape[-1], 2])))


def test_a_graph_exports_its_scopes(tmp_path):
    with v1.Graph().as_default():
        left, right = (v1.placeholder(v1.float32, ["n", 3], name) for name in ("left", "right"))
        first, second = tower(left), tower(right, reuse=True)
        steps = v1.Variable(0, name="steps")
        entries = {
            "second": v1.Entry(right, {"y": second}),
            "both": v1.Entry([left, right], {"y": first - second}, v1.assign_add(steps, 1)),
            "steps": v1.Entry([], steps),
        }
        session = v1.Session()
        session.run(v1.global_variables_initializer())
    with pytest.raises(ValueError, match="session="):
        tf.export(entries, tmp_path / "m.mlir")
    source, _ = tf.export(entries, tmp_path / "m.mlir", session=session)
    assert 'late.scope "tower" reuse(on)' in source.read_text()
    assert 'late.get_variable "w"' in source.read_text()

    model, x = build(tmp_path, source), data(4, 3)
    assert_allclose(model["second"](x)["y"], session.run(second, {right: x}), atol=1e-6)
    assert_allclose(model["both"](left=x, right=x)["y"], 0)
    assert model["steps"]() == {"steps": 1}
    assert [variable.name for variable in model.variables] == ["tower/layer/w", "steps"]


def test_a_graph_with_a_named_width_exports_unshaped(tmp_path):
    with v1.Graph().as_default():
        x = v1.placeholder(v1.float32, ["batch", "features"], "x")
        entry = v1.Entry(x, tower(x) + tower(2 * x, v1.AUTO_REUSE))
    model = build(tmp_path, entry, inputs={"x": "batch,7"})
    assert (model.variables[0].shape, model.variables[0].is_shared) == ([7, 2], True)


@pytest.mark.parametrize("suffix", [".safetensors", ".npz"])
def test_weights_go_by_name(tmp_path, suffix):
    path, x = tmp_path / f"weights{suffix}", data(2, 3)
    saved, loaded, other = Net(2), Net(2), Net(5)
    saved(x), loaded(x), other(x)
    tf.save_weights(saved, path)
    model = build(tmp_path, loaded, input_signature=spec(None, 3), weights=path)
    assert_allclose(only(model(x)), saved(x), atol=1e-6)
    tf.load_weights(loaded, path)
    assert_array_equal(loaded(x), saved(x))

    with pytest.raises(ValueError, match=r"net/layers_0/b.*\(5,\).*\(2,\)"):
        tf.load_weights(other, path)
    with pytest.raises(tf.errors.NotFoundError, match="dense/b"):
        tf.load_weights(saved.layers[0], path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(ValueError, match="cannot read the weights"):
        tf.load_weights(loaded, path)


def test_a_library_draws_anew_on_each_call(tmp_path):
    model = build(tmp_path, lambda: tf.random.uniform([8]))
    assert (only(model()) != only(model())).all()


def test_odd_names_stay_text(tmp_path):
    name = 'a "b" {0} \\ é'
    v = tf.Variable(2.0, name=name)
    signature = [tf.TensorSpec([], name=name)]
    model = build(tmp_path, lambda x: {name: x * v}, input_signature=signature)
    assert (model(**{name: 3.0}), model.variables[0].name) == ({name: 6.0}, name)


def test_a_failed_compile_leaves_the_old_library(tmp_path):
    build(tmp_path, lambda: tf.constant(1))
    with pytest.raises(ValueError, match=r"(?s)--input x=batch,SIZE.*layers\.py:13"):
        build(tmp_path, Net(2), input_signature=spec("batch", "features"))
    assert only(tf.load(tmp_path / "libmodel.so")()) == 1


def test_a_library_links_with_no_c_compiler_and_to_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    for copy in ("first", "second"):
        model = build(tmp_path / copy, tf.math.erf, input_signature=[tf.TensorSpec([], tf.double)])
        assert only(model(1.0)) == pytest.approx(0.84270079)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/libmodel.so"))
    assert first == second


def test_weights_need_no_local_variable_and_no_random_state(tmp_path):
    path = tmp_path / "weights.safetensors"
    with v1.Graph().as_default(), v1.Session() as session:
        w = v1.get_variable("w", [2])
        starts = [v1.zeros_initializer()([2]), [1.0, 2.0]]
        total = sum(v1.get_local_variable(f"v{i}", initializer=x) for i, x in enumerate(starts))
        entry = v1.Entry([], {"y": w + total + v1.floor(v1.random_uniform([2]))})
        session.run(v1.global_variables_initializer())
        tf.save_weights(session, path)
        for options in ({}, {"weights": path}):
            assert_allclose(build(tmp_path, entry, **options)()["y"], session.run(w) + [1, 2])
    assert list(load_file(path)) == ["w"]


def test_a_variable_that_starts_from_another_exports_with_it(tmp_path):
    with v1.Graph().as_default():
        w, unrelated = v1.get_variable("w", [3]), v1.get_variable("unrelated", [3])
        entry = v1.Entry([], {"y": v1.Variable(w.initialized_value()) - w, "z": unrelated + 0})
    assert_array_equal(build(tmp_path, entry)()["y"], [0, 0, 0])


def test_a_rate_and_a_flag_with_no_shape_are_scalars(tmp_path):
    with v1.Graph().as_default():
        keep, flag = v1.placeholder(v1.float32), v1.placeholder(v1.bool)
        y = v1.nn.dropout(v1.Variable([1.0, 2.0]), keep)
        entry = v1.Entry([keep, flag], v1.cond(flag, lambda: y, lambda: -y))
    assert_array_equal(only(build(tmp_path, entry)(1.0, False)), [-1, -2])


def test_an_option_that_does_not_apply_is_refused(tmp_path):
    with v1.Graph().as_default():
        entry = v1.Entry([], v1.get_variable("w", []))
    with pytest.raises(ValueError, match="another graph"):
        tf.export(entry, tmp_path / "m.mlir", session=v1.Session(graph=v1.Graph()))
    with pytest.raises(TypeError, match="no input_signature"):
        tf.export(entry, tmp_path / "m.mlir", input_signature=[])


def test_a_cell_is_built_inside_a_loop_at_a_named_width():
    cell = tf.Module()

    def step(total, row):
        if not cell.variables:
            cell.w = tf.Variable(tf.ones([row.shape[-1], 2]))
            cell.b = tf.Variable(tf.concat([tf.zeros([1]), tf.ones([1])], 0))
        return total + (row[None] @ cell.w)[0] + cell.b

    run = tf.function(lambda x: tf.foldl(step, x, tf.zeros([2])), spec("steps", "features"))
    assert_array_equal(run(np.ones((2, 3), "float32")), [6, 8])
