"""What TensorFlow 1's training names do that TensorFlow cannot be asked about."""

import os
import subprocess
import sys

import latebind
import latebind.v1 as tf
import numpy as np
import pytest
from latebind._training import saver as saving
from observe import data, seeded


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def test_a_run_sees_the_old_values_unless_it_waits_for_the_update(session, tmp_path):
    a, b = tf.Variable(1.0, name="a"), tf.Variable(2.0, name="b")
    descent = tf.train.GradientDescentOptimizer(0.5)
    with tf.variable_scope("first"):
        updates = [descent.minimize(a * b, var_list=[a])]
        late_loss = a * b
    updates.append(descent.minimize(late_loss, var_list=[b]))
    with tf.control_dependencies(updates):
        after = a + b
    session.run(tf.global_variables_initializer())
    outputs = {"loss": late_loss, "after": after}
    latebind.compile(tf.Entry([], outputs, updates), tmp_path / "lib.so", session=session)
    assert session.run(outputs) == {"loss": 2.0, "after": 1.5}
    assert latebind.load(tmp_path / "lib.so")() == {"loss": 2.0, "after": 1.5}


def test_two_updates_of_one_variable_both_count(session):
    w, descent = tf.Variable(4.0), tf.train.GradientDescentOptimizer(0.125)
    updates = [descent.minimize(w * w), descent.minimize(w * w)]
    session.run(w.initializer)
    session.run(updates)
    assert session.run(w) == 2.0


def test_a_sparse_update_writes_only_its_rows_and_spoils_nothing_else(session):
    table, ids = tf.Variable(np.zeros((4, 1), "float32")), tf.placeholder(tf.int32, [None])
    update = tf.train.GradientDescentOptimizer(1.0).minimize(tf.gather(table, ids))
    with tf.control_dependencies([update]):
        after = tf.reduce_sum(table)
    session.run(table.initializer)
    session.run(update, {ids: [1, 1]})
    held, earlier = session.values.get(table), session.run([table, tf.identity(table)])
    session.run(update, {ids: [3]})
    assert session.values.get(table) is held
    assert np.ravel(earlier).tolist() == [0, -2, 0, 0] * 2
    for bad in (4, -1):
        with pytest.raises(tf.errors.InvalidArgumentError, match="tf.gather"):
            session.run(update, {ids: [0, bad]})
    assert session.run(table).ravel().tolist() == [0, -2, 0, -1]
    assert session.run(after, {ids: [0]}) == -4
    session.run(table.initializer)
    assert not session.run(table).any()


def test_a_library_trains_as_the_session_does(session, tmp_path):
    ids, y = tf.placeholder(tf.int32, [None, None], "ids"), tf.placeholder(tf.float32, [None], "y")
    with tf.variable_scope("net", initializer=seeded, regularizer=tf.keras.regularizers.l2()):
        x = tf.nn.embedding_lookup(tf.get_variable("table", [6, 2]), ids)
        _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(3), x, dtype=tf.float32)
    with tf.variable_scope("head", initializer=seeded):
        state = tf.layers.batch_normalization(state, training=True)
        tf.losses.huber_loss(y, tf.layers.dense(state, 1)[:, 0])
    loss, step = tf.losses.get_total_loss(), tf.train.get_or_create_global_step()
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        update = tf.train.AdamOptimizer(tf.train.cosine_decay(0.1, step, 5)).minimize(loss, step)
    session.run(tf.global_variables_initializer())
    latebind.compile(tf.Entry([ids, y], {"loss": loss}, update), tmp_path / "lib.so")
    model = latebind.load(tmp_path / "lib.so")
    for size in (3, 5, 2):
        batch = np.arange(size * 4, dtype="int32").reshape(size, 4) % 5, data(size)
        wanted, _ = session.run([loss, update], dict(zip([ids, y], batch, strict=True)))
        assert model(*batch)["loss"] == pytest.approx(wanted, rel=1e-4)
    assert model.get_variable("global_step") == 3


@pytest.mark.parametrize("wrap", [lambda f: f, latebind.function], ids=["direct", "function"])
def test_optimizers_and_averages_work_outside_a_graph(wrap):
    w, step = latebind.Variable([1.0, -2.0], name="w"), latebind.Variable(0)
    adam, averages = tf.train.AdamOptimizer(0.25), tf.train.ExponentialMovingAverage(0.5)

    @wrap
    def train():
        averages.apply([w])
        adam.minimize(lambda: latebind.reduce_sum(w * [1.0, -3.0]), step)

    train(), train()
    # Under a steady gradient, each of Adam's steps is as long as the rate.
    assert w.numpy() == pytest.approx([0.5, -1.5], rel=1e-4)
    assert averages.average(w).numpy() == pytest.approx([0.875, -1.875], rel=1e-4)
    assert (int(step), adam.get_slot(w, "v").shape) == (2, [2])


def test_a_saved_file_serves_as_weights(session, tmp_path):
    x = tf.placeholder(tf.float32, [None, 2], "x")
    entry = tf.Entry(x, {"y": tf.layers.dense(x, 3)})
    session.run(tf.global_variables_initializer())
    tf.export(entry, tmp_path / "model.mlir")
    # The checkpoint gets other random weights than the model has.
    session.run(tf.global_variables_initializer())
    folder, wanted = tmp_path / 'the "run" é', session.run(entry.outputs["y"], {x: data(1, 2)})
    tf.train.Saver().save(session, folder / "other")
    prefix = tf.train.Saver().save(session, folder / "model.ckpt", 3)
    assert sorted(os.listdir(folder)) == [
        "checkpoint",
        "model.ckpt-3.safetensors",
        "other.safetensors",
    ]
    for weights in (f"{prefix}.safetensors", prefix, folder):
        latebind.compile(tmp_path / "model.mlir", tmp_path / "lib.so", weights=weights)
        assert latebind.load(tmp_path / "lib.so")(data(1, 2))["y"] == pytest.approx(wanted)
    moved = folder.rename(tmp_path / "moved")
    assert tf.train.latest_checkpoint(moved) == str(moved / "model.ckpt-3")


def test_a_failed_save_or_restore_changes_nothing(session, tmp_path, monkeypatch):
    a, b = tf.Variable(1.0, name="a"), tf.Variable([2.0], name="b")
    session.run(tf.global_variables_initializer())
    saver = tf.train.Saver(max_to_keep=1)
    prefix = saver.save(session, tmp_path / "model")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def fill_the_disk(arrays, path):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    with pytest.raises(ValueError, match="__metadata__"):
        tf.train.Saver({"__metadata__": a}).save(session, tmp_path / "model")
    monkeypatch.setattr(saving, "write_arrays", fill_the_disk)
    for step in (None, 1):
        with pytest.raises(OSError, match="model.*No space"):
            saver.save(session, tmp_path / "model", step)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    a.load(5.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="'wide'.*shape"):
        tf.train.Saver({"a": a, "b": tf.Variable([0.0, 0.0], name="wide")}).restore(session, prefix)
    with pytest.raises(tf.errors.NotFoundError, match="'c'"):
        tf.train.Saver({"a": a, "c": b}).restore(session, prefix)
    assert session.run(a) == 5.0


def test_a_saver_needs_no_tensorflow(tmp_path):
    program = """if True:
        import sys
        sys.modules["tensorflow"] = None
        import latebind.v1 as tf
        w, session = tf.Variable(3.0), tf.Session()
        session.run(w.initializer)
        tf.train.Saver().save(session, "model")
        print(tf.train.load_variable(".", "Variable"))
    """
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"3.0\n"


def test_a_run_of_tensorflow_is_resumed(session, tmp_path):
    theirs = pytest.importorskip("tensorflow").compat.v1

    def build(tf):
        w = tf.get_variable("w", initializer=data(3))
        loss = tf.reduce_sum(tf.sin(w))
        return w, tf.train.AdamOptimizer(0.1).minimize(loss, tf.train.create_global_step())

    with theirs.Graph().as_default(), theirs.Session() as other:
        w, update = build(theirs)
        other.run(theirs.global_variables_initializer())
        other.run(update)
        theirs.train.Saver().save(other, f"{tmp_path}/model", 1)
        other.run(update)
        wanted = other.run(w)
    w, update = build(tf)
    saver = tf.train.Saver()
    saver.restore(session, tf.train.latest_checkpoint(tmp_path))
    session.run(update)
    assert session.run(w) == pytest.approx(wanted, rel=1e-5)
    assert ("w/Adam_1", [3]) in tf.train.list_variables(tmp_path)

    # Of two checkpoints with one prefix, the newer counts.
    prefix = saver.save(session, tmp_path / "model", 1)
    assert tf.train.load_variable(prefix, "global_step") == 2
    os.utime(f"{prefix}.safetensors", (0, 0))
    assert tf.train.load_variable(prefix, "global_step") == 1


@pytest.mark.parametrize(
    ("module", "name", "advice"),
    [
        (tf, "contrib", "tf.compat.v1.layers"),
        (tf, "data", "feed_dict"),
        (tf, "summary", "fetch the values"),
        (tf, "estimator", "Session.run"),
        (tf.train, "import_meta_graph", "Saver.restore"),
        (tf.keras, "optimizers", "AdamOptimizer"),
        (latebind, "train", "tf.compat.v1.train"),
    ],
)
def test_a_name_that_is_left_out_says_what_to_use(module, name, advice):
    with pytest.raises(AttributeError, match=f"does not support.*{name}'; .*{advice}"):
        getattr(module, name)
