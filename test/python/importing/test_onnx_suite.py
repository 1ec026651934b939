"""ONNX's own tests of its ops, which the onnx package generates."""

import functools
import os
import warnings

import latebind
import numpy as np
import onnx
import pytest
from latebind._compiler import list_onnx_ops
from latebind._core.errors import CompileError
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

DTYPES = {"bool", "bfloat16", "float16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
SHARDS = 2
EVERY = 1 if os.environ.get("LATEBIND_TEST_ALL") else 8
# Of the tests whose ops and types are all supported, a few use an attribute that is not.
LEAST_SHARE = 0.93


def list_ops(nodes):
    for node in nodes:
        yield f"{node.domain}.{node.op_type}".lstrip(".")
        for attribute in node.attribute:
            yield from list_ops(attribute.g.node)


def to_arrays(values):
    values = [numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]
    if all(isinstance(x, np.ndarray | np.generic) and x.dtype.name in DTYPES for x in values):
        return list(map(np.asarray, values))
    return None


@functools.cache
def load_cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = load_model_tests(kind="node")
    supported = {op for op in list_onnx_ops() if not op.startswith(("Random", "Bernoulli"))}
    cases = [(test, *map(to_arrays, test.data_sets[0])) for test in tests]
    return [
        case
        for case in cases
        if None not in case and {*list_ops(case[0].model.graph.node)} <= supported
    ]


def run(model, inputs, folder):
    """Small inputs are made constants if they must be, as axes are in real models."""
    onnx.save(model, folder / "model.onnx")
    arrays = {x.name: array for x, array in zip(model.graph.input, inputs, strict=True)}
    small = {name: x for name, x in list(arrays.items())[1:] if x.size <= 16 and x.ndim <= 1}
    for constants in {}, small:
        library = folder / "libmodel.so"
        try:
            latebind.compile(folder / "model.onnx", library, constants=constants, verify=False)
        except CompileError:
            continue
        given = {name: x for name, x in arrays.items() if name not in constants}
        return list(latebind.load(library)(**given).values())
    return None


def assert_close(result, want, name):
    assert (result.dtype, result.shape) == (want.dtype, want.shape), name
    if "float" not in want.dtype.name:
        np.testing.assert_array_equal(result, want, name)
        return
    share = 2e-2 if want.itemsize == 2 else 1e-3
    result, want = result.astype(float), want.astype(float)
    scale = np.abs(want[np.isfinite(want)]).max(initial=1)
    np.testing.assert_allclose(result, want, share, share / 100 * scale, err_msg=name)


@pytest.mark.parametrize("shard", range(SHARDS))
def test_ops(shard, tmp_path):
    cases, refused = load_cases()[shard * EVERY :: SHARDS * EVERY], []
    for test, inputs, wanted in cases:
        (folder := tmp_path / test.name).mkdir()
        results = run(test.model, inputs, folder)
        if results is None:
            refused.append(test.name)
            continue
        for result, want in zip(results, wanted, strict=True):
            assert_close(result, want, test.name)
    assert len(refused) <= (1 - LEAST_SHARE) * len(cases), refused
