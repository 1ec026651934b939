"""No command writes over a file that belongs to what it was given."""

import re
import subprocess
import sys
from pathlib import Path

import latebind as tf
import numpy as np
import pytest
from layers import spec
from stored import write_shards


@pytest.fixture(autouse=True)
def own_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    w = tf.Variable([2.0], name="w")
    tf.export(lambda x: x * w, "own.mlir", input_signature=spec(1))
    np.savez("other.npz", w=np.float32([3]))


def write(*names):
    """The refusal comes before a file is read, so these need not be real."""
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("precious")


def assert_spared(file, model, output=None, emit="late", **options):
    before = Path(file).read_bytes()
    with pytest.raises(ValueError, match=re.escape(f"the output '{file}' is also an input")):
        tf.compile(model, output or file, emit=emit, **options)
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("weights", [None, "other.npz"])
def test_a_model_keeps_its_own_weights(weights):
    Path("link").symlink_to("own.safetensors")
    for file in "own.safetensors", "link":
        assert_spared(file, "own.mlir", weights=weights)


def test_any_other_file_is_replaced():
    write("old.mlir", "saved/saved_model.pb", "saved/notes.mlir")
    for output in "old.mlir", "saved/notes.mlir":
        tf.compile("own.mlir", output, emit="late", weights="other.npz")
        assert "late.mul" in Path(output).read_text()


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("m.ckpt", ["m.ckpt.index", "m.ckpt.data-00000-of-00001", "m.ckpt.meta", "checkpoint"]),
        ("saved", ["saved/saved_model.pb", "saved/variables/variables.index", "saved/assets/a"]),
        ("unpacked", ["unpacked/config.json", "unpacked/model.weights.h5"]),
        ("m.weights.json", ["m.weights.json", "m_00000.weights.h5"]),
    ],
)
def test_each_file_of_a_model_or_of_weights(path, files):
    write(*files)
    for file in files:
        assert_spared(file, path)
        assert_spared(file, "own.mlir", weights=path)


def test_the_other_inputs_and_the_header():
    write("m.keras", "layers.py", "net.h")
    assert_spared("layers.py", "m.keras", custom_objects="layers.py")
    assert_spared("other.npz", "m.keras", verify="other.npz")
    assert_spared("net.h", "own.mlir", "libnet.so", "library", weights="net.h")


def test_an_import_spares_a_shard_of_its_weights():
    write("m.keras")
    shard = next(write_shards("shards", {"w": np.float32([3])}).glob("*.safetensors"))
    command = ["import", "m.keras", "--weights", "shards", "-o", shard.with_suffix(".mlir")]
    done = subprocess.run([sys.executable, "-m", "latebind", *command], capture_output=True)
    assert done.returncode == 1 and b"is also an input" in done.stderr


def test_a_bad_name_is_refused_before_an_import():
    write("m.keras")
    with pytest.raises(ValueError, match="^the output 'out/m.txt' must be a name that ends in"):
        tf.compile("m.keras", "out/m.txt")
