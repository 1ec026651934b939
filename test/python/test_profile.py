"""`latebind profile`, and what a profile counts in loops, branches and models with state."""

import collections
import json
import re
import subprocess
import sys

import latebind as tf
import numpy as np
import pytest
from latebind._runtime import run_files


def command(*arguments):
    words = [sys.executable, "-m", "latebind", "profile", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True)


class Scale(tf.Module):
    def __init__(self, name):
        super().__init__(name=name)
        self.w = tf.Variable(np.eye(24, dtype="f4") / 2)

    def __call__(self, x):
        return x @ self.w


class Looping(tf.Module):
    def __init__(self):
        self.step, self.rare, self.never = Scale("step"), Scale("rare"), Scale("never")

    def __call__(self, x, count):
        def body(i, x):
            x = self.step(x)
            return i + 1, tf.cond(i % 3 == 0, lambda: self.rare(x), lambda: x)

        _, y = tf.while_loop(lambda i, _: i < count, body, [0, x])
        return tf.cond(count < 0, lambda: self.never(y), lambda: y)


@pytest.fixture(scope="module")
def looping(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "model.mlir"
    signature = [tf.TensorSpec(["batch", 24]), tf.TensorSpec([], tf.int32)]
    tf.export(Looping(), path, input_signature=signature)
    return path


def test_loops_and_branches_count_what_ran(looping, tmp_path):
    np.savez(tmp_path / "in.npz", x=np.ones((5, 24)), count=7)
    result = command(looping, "--run-with", tmp_path / "in.npz", "--trace", tmp_path / "t.json")
    assert result.returncode == 0, result.stderr
    operations = collections.Counter()
    for event in json.loads((tmp_path / "t.json").read_text())["traceEvents"]:
        if event.get("cat") == "matmul":
            operations[event["name"].rpartition("/")[2]] += event["args"]["operations"]
    assert operations == {"step": 7 * 2 * 5 * 24 * 24, "rare": 3 * 2 * 5 * 24 * 24}
    assert re.search(r" 7  matmul +\S*step\b", result.stdout), result.stdout
    assert "never" not in result.stdout


def test_inputs_are_made_up_at_the_sizes_given(looping):
    result = command(looping, "--size", "batch=9")
    assert "(x: float32[9, 24], count: int32[])" in result.stdout and not result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size", "batch"], "write --size DIM=N"),
        (["--size", "rows=2"], "--size rows: the entry's dynamic dims are ['batch']"),
        (["-o", "libmodel.a"], "only a shared library can be profiled"),
    ],
)
def test_mistakes(looping, flags, message):
    result = command(looping, *flags)
    assert result.returncode == 1 and message in result.stderr


def test_state_that_fills_up_is_reset(tmp_path):
    table, position = tf.constant(np.ones((4, 8), "f4")), tf.Variable(0)

    def advance():
        return tf.gather(table, position.assign_add(1))

    tf.compile(advance, tmp_path / "libm.so", input_signature=[], profile=True)
    assert "total" in run_files(tmp_path / "libm.so", "", [], [], 1, False, True, "")
