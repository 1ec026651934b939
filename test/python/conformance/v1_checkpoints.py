"""Saver, and the functions that find and read checkpoints."""

import glob
import os
import tempfile

from observe import data, refusal


def failure(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


def save_model(tf, prefix):
    with tf.Graph().as_default(), tf.Session() as session:
        with tf.variable_scope("old"):
            tf.get_variable("w", initializer=data(2, 3))
            tf.get_variable("inner/b", initializer=data(2))
        tf.Variable(True, name="flag", trainable=False)
        step = tf.train.get_or_create_global_step()
        tf.get_local_variable("local", [1])
        session.run(tf.global_variables_initializer())
        step.load(12)
        return tf.train.Saver().save(session, prefix, step)


def case_only_the_latest_are_kept(tf):
    w = tf.Variable(1.0)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        none = tf.train.latest_checkpoint(folder), tf.train.get_checkpoint_state(folder)
        saver = tf.train.Saver(max_to_keep=2)
        for step in (1, 2, 3, 2):
            w.load(step)
            saver.save(session, f"{folder}/run/my model", step)
        other = tf.train.Saver(max_to_keep=None, pad_step_number=True)
        best = other.save(session, f"{folder}/run/best", 5, latest_filename="best_list")
        state = tf.train.get_checkpoint_state(f"{folder}/run")
        saver.restore(session, state.all_model_checkpoint_paths[0])
        paths = [
            [state.model_checkpoint_path, *state.all_model_checkpoint_paths],
            saver.last_checkpoints,
            [best, tf.train.latest_checkpoint(f"{folder}/run", "best_list")],
            sorted({x.partition(".")[0] for x in glob.glob(f"{folder}/run/my*")}),
        ]
        return none, session.run(w), [[os.path.relpath(x, folder) for x in row] for row in paths]


def case_reading_a_checkpoint(tf):
    with tempfile.TemporaryDirectory() as folder:
        prefix = save_model(tf, f"{folder}/model.ckpt")
        reader = tf.train.NewCheckpointReader(prefix)
        return (
            os.path.basename(prefix),
            tf.train.list_variables(folder),
            [tf.train.load_variable(prefix, name) for name in ("old/w:0", "global_step", "flag")],
            [reader.has_tensor("old/w"), reader.has_tensor("w")],
            {name: x.name for name, x in reader.get_variable_to_dtype_map().items()},
            [tf.train.checkpoint_exists(prefix), tf.train.checkpoint_exists(prefix + "0")],
            failure(lambda: reader.get_tensor("w")),
            failure(lambda: tf.train.list_variables(f"{folder}/none")),
        )


def case_starting_from_a_checkpoint(tf):
    with tf.variable_scope("new"):
        w, b = tf.get_variable("w", [2, 3]), tf.get_variable("inner/b", [2])
    plain, named = tf.Variable(tf.zeros([2])), tf.get_variable("named", [2, 3])
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        save_model(tf, f"{folder}/model")
        start = tf.train.init_from_checkpoint
        start(folder, {"old/": "new/", "old/inner/b": plain, "old/w": "named"})
        session.run(tf.global_variables_initializer())
        return (
            session.run([w, b, plain, named]),
            refusal(tf, lambda: start(folder, {"other": w}), "other"),
            refusal(tf, lambda: start(folder, {"old/w": b}), "new/inner/b", "shape"),
            refusal(tf, lambda: start(folder, {"old": "new/"}), "old"),
            refusal(tf, lambda: start(folder, {"/": "new/"}), "inner/b"),
        )


def case_what_cannot_be_saved_or_restored(tf):
    empty = failure(tf.train.Saver)
    w, flat = tf.get_variable("w", [2, 3]), tf.get_variable("flat", [6])
    whole = tf.get_variable("whole", [2, 3], tf.int32, tf.zeros_initializer())
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        prefix, Saver = save_model(tf, f"{folder}/model"), tf.train.Saver
        return empty, [
            failure(lambda: Saver([w]).save(session, f"{folder}/unset")),
            failure(lambda: Saver([w]).save(None, f"{folder}/unset")),
            failure(lambda: Saver([w]).restore(session, prefix)),
            failure(lambda: Saver({"old/w": flat}).restore(session, prefix)),
            failure(lambda: Saver({"old/w": whole}).restore(session, prefix)),
            failure(lambda: Saver([w]).restore(session, None)),
            failure(lambda: Saver([w]).restore(session, f"{folder}/none")),
            failure(lambda: Saver({"a": w, "b": w})),
            failure(lambda: Saver([w * 2])),
            failure(lambda: Saver({"old/w": flat}, reshape=True).restore(session, prefix)),
            session.run(flat),
        ]


def case_a_prefix_that_is_also_a_folder(tf):
    w = tf.Variable(1.0)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        os.mkdir(f"{folder}/model")
        saver, seen = tf.train.Saver(), []
        for value, prefix in enumerate([f"{folder}/model", f"{folder}/model/"]):
            w.load(value)
            saver.save(session, prefix)
        for prefix in saver.last_checkpoints:
            saver.restore(session, prefix)
            seen.append(session.run(w))
        return seen, refusal(tf, lambda: saver.restore(session, folder))
