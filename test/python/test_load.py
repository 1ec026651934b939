"""Calling a compiled library."""

import ctypes
import mmap
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import latebind as tf
import numpy as np
import pytest
from layers import spec
from numpy.testing import assert_array_equal
from observe import data


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    def peaks(x):
        return {"max": tf.reduce_max(x, 1), "steps": tf.range(tf.cast(x[0, 0] > 9, tf.int32), 2)}

    path = tmp_path_factory.mktemp("load") / "libpeaks.so"
    tf.compile(peaks, path, input_signature=[tf.TensorSpec(["batch", "n"], name="x-input")])
    return path


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_any_layout_gives_the_same_result(library):
    model, x = tf.load(library), data(4, 6)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), "float32", offset=1).reshape(4, 6)
    layouts = [x, np.asfortranarray(x), np.repeat(x, 2, 1)[:, ::2], x.astype(">f4"), unaligned]
    for value in [*layouts, x.astype("float64"), x.tolist(), OnlyDLPack(x), tf.constant(x)]:
        assert_array_equal(model(value)["max"], x.max(1))
    assert_array_equal(model(**{"x-input": x})["steps"], [0, 1])


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
def test_contiguous_input_is_not_copied(library, wrap):
    model, x = tf.load(library), np.zeros((2, 1 << 20), "float32")
    tracemalloc.start()
    model(wrap(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_bad_calls_say_why(library):
    model, x = tf.load(library), data(2, 3)
    for args, kwargs, kind, words in [
        ((), {}, TypeError, "'x-input' is missing"),
        ((x, x), {}, TypeError, "too many"),
        ((x,), {"x-input": x}, TypeError, "twice"),
        ((), {"y": x}, TypeError, "no input 'y'"),
        (("text",), {}, TypeError, "x-input.*string"),
        ((None,), {}, ValueError, "x-input"),
        ((x[0],), {}, tf.errors.InvalidArgumentError, r"\[3\], but must be \[batch, n\]"),
        ((np.ones([1] * 40, "float32"),), {}, tf.errors.InvalidArgumentError, "rank 40"),
        ((x[:0],), {}, tf.errors.InvalidArgumentError, r"(?s)out of range.*test_load\.py"),
    ]:
        with pytest.raises(kind, match=words):
            model(*args, **kwargs)


def test_threads_share_a_model(library):
    model = tf.load(library)

    def work(seed):
        x = data(seed + 1, 2000, seed=seed) + 10 * (seed % 2)
        for _ in range(300):
            outputs = model(x)
            assert_array_equal(outputs["max"], x.max(1))
            assert len(outputs["steps"]) == 1 + (x[0, 0] <= 9)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_threads_lose_no_assignment():
    count = tf.Variable([0])
    steps = [lambda: count.assign_add([1]), lambda: count.scatter_nd_add([[0]], [1])]
    steps += map(tf.function, list(steps))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda step: [step() for _ in range(300)], steps))
    assert count.numpy() == [1200]


def test_a_call_releases_the_gil(library):
    model, x = tf.load(library), np.zeros((64, 1 << 16), "float32")
    go, seen = threading.Lock(), []
    go.acquire()
    other = threading.Thread(target=lambda: seen.append(go.acquire()))
    other.start()
    interval = sys.getswitchinterval()
    # With this interval, the other thread runs only if this one lets go by itself.
    sys.setswitchinterval(1000)
    try:
        go.release()
        assert any(model(x) and seen for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_recompiled_file_is_loaded_anew(tmp_path):
    models = []
    for factor in (2.0, 3.0):
        tf.compile(lambda x, k=factor: x * k, tmp_path / "libm.so", input_signature=spec())
        models.append(tf.load(tmp_path / "libm.so"))
    assert [model(1.0)["output_0"] for model in models] == [2, 3]


def test_a_damaged_file_is_refused(library, tmp_path):
    (tmp_path / "libcut.so").write_bytes(library.read_bytes()[:5000])
    with pytest.raises(ValueError, match="truncated"):
        tf.load(tmp_path / "libcut.so")


def test_loading_needs_no_mlir(library):
    script = "import latebind, sys; m = latebind.load(sys.argv[1]); print(*open('/proc/self/maps'))"
    maps = subprocess.check_output([sys.executable, "-c", script, library], text=True)
    assert "libpeaks.so" in maps and "libMLIR" not in maps


def test_tensorflow_may_be_imported_first(tmp_path):
    script = """if True:
        import sys, tensorflow, latebind as tf
        tf.compile(lambda x: x * 2, sys.argv[1], input_signature=[tf.TensorSpec([1])])
        print(tf.load(sys.argv[1])(tensorflow.ones([1]) + tf.ones([1]) * 2)["output_0"])
    """
    command = [sys.executable, "-c", script, tmp_path / "libtwice.so"]
    assert subprocess.check_output(command, text=True) == "[6.]\n"


def test_state_is_saved_and_restored(tmp_path):
    w = tf.Variable(np.ones((3, 20), "f4"), name="w")
    path, x = tmp_path / "libkept.so", np.ones((1, 3), "f4")
    tf.compile(lambda x: {"y": x @ w}, path, input_signature=spec(None, 3), keep_variables=True)
    model, other = tf.load(path), tf.load(path)
    model.set_variable("w", np.full((3, 20), 2, "f4"))
    state = model.save_state()
    model.reset_variables()
    other.restore_state(state)
    with pytest.raises(tf.errors.InvalidArgumentError, match="the state has 3 bytes"):
        other.restore_state(b"bad")
    assert_array_equal(model(x)["y"], np.full((1, 20), 3))
    assert_array_equal(other(x)["y"], np.full((1, 20), 6))


@pytest.mark.parametrize("revision", [0, 1])
def test_state_is_reset_apart_from_weights(tmp_path, revision):
    gain, total = tf.Variable([2.0], name="gain"), tf.Variable([1.0], name="total")
    path = tmp_path / "libstream.so"
    tf.compile(
        lambda x: {"y": total.assign_add(x * gain)},
        path,
        input_signature=spec(1),
        keep_variables=True,
    )
    # Revision 0 had the same private records, as far as the loader reads them. Its
    # description began with the version, the counts of entries and variables, and the revision.
    now, then = (np.array([1, 1, 2, x], "i4").tobytes() for x in (1, revision))
    assert path.read_bytes().count(now) == 1
    path.write_bytes(path.read_bytes().replace(now, then))

    model = tf.load(path)
    assert {v.name: v.is_state for v in model.variables} == {"gain": False, "total": True}
    model.set_variable("gain", [10.0])
    assert [model([1.0])["y"] for _ in range(2)] == [11, 21]
    model.reset_state()
    assert model([1.0])["y"] == 11
    model.reset_variables()
    assert model([1.0])["y"] == 3


def test_a_direct_call_keeps_no_memory():
    def resident_bytes():
        # After larger tests, malloc keeps even blocks of this size once they are freed.
        ctypes.CDLL(None).malloc_trim(0)
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    tf.ones([1])
    before = resident_bytes()
    tf.ones([1 << 25])
    assert resident_bytes() - before < 1 << 25


def test_large_outputs_outlive_their_model(tmp_path):
    def both(x, count):
        return {"given": x + 1, "lent": tf.range(count)}

    signature = [tf.TensorSpec([None], tf.float32), tf.TensorSpec([], tf.int32)]
    tf.compile(both, tmp_path / "libboth.so", input_signature=signature)
    model = tf.load(tmp_path / "libboth.so")
    results = {n: model(np.full(n, n, "f4"), n) for n in (50_000, 40_000, 3)}
    del model
    for n, result in results.items():
        np.testing.assert_array_equal(result["given"], np.full(n, n + 1, "f4"), strict=True)
        np.testing.assert_array_equal(result["lent"], np.arange(n, dtype="i4"), strict=True)
        assert result["given"].flags.writeable and result["lent"].flags.writeable
