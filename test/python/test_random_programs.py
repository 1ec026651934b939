"""A slice of `python -m random_programs`, and random programs that have state."""

import latebind
import numpy as np
import pytest
from hosts import OTHER_SYSTEMS
from random_programs.check import BATCH, find_failures
from random_programs.stateful import COLUMNS, ROWS, SHAPES, write_program
from sampling import sample_size


@pytest.mark.parametrize("first", range(0, sample_size(4 * BATCH, whole=1000), BATCH))
def test_tuned_code_plain_loops_and_tensorflow_agree(first):
    reproducers = find_failures(range(first, first + BATCH))
    assert not reproducers, "\n".join(reproducers)


@pytest.mark.parametrize("first", range(0, sample_size(1, whole=300), BATCH // 2))
def test_gradients_agree_with_tensorflow_and_with_differences(first):
    reproducers = find_failures(range(first, first + BATCH // 2), gradients=True)
    assert not reproducers, "\n".join(reproducers)


@pytest.mark.parametrize("host", OTHER_SYSTEMS)
@pytest.mark.parametrize("first", range(0, sample_size(0, whole=3 * BATCH), BATCH))
def test_other_systems_and_tensorflow_agree(first, host):
    reproducers = find_failures(range(first, first + BATCH), host)
    assert not reproducers, "\n".join(reproducers)


@pytest.mark.parametrize("seed", range(sample_size(8, whole=100)))
def test_state_follows_tensorflow_and_survives_a_failed_call(seed, tmp_path):
    import tensorflow

    source, random = write_program(seed), np.random.default_rng(seed)

    def draw(shape):
        return random.integers(ROWS, size=[size or 3 for size in shape], dtype="i4")

    def define(tf):
        variables = {name: tf.Variable(value, name=name) for name, value in initial.items()}
        namespace = {"tf": tf, "ROWS": ROWS, "COLUMNS": COLUMNS, **variables}
        exec(source, namespace)
        return namespace

    initial = {name: draw(SHAPES["matrix"]) for name in "ab"}
    specs = [latebind.TensorSpec(shape, "int32") for shape in [*SHAPES.values(), []]]
    latebind.export(define(latebind)["program"], tmp_path / "model.mlir", input_signature=specs)
    latebind.compile(tmp_path / "model.mlir", tmp_path / "libmodel.so")
    model, reference = latebind.load(tmp_path / "libmodel.so"), define(tensorflow)

    for _ in range(4):
        inputs = [draw(shape) for shape in SHAPES.values()]
        with pytest.raises(latebind.errors.InvalidArgumentError):
            model(*inputs, np.int32(COLUMNS))
        got = model(*inputs, np.int32(0))
        for name, value in reference["program"](*map(tensorflow.constant, inputs), 0).items():
            np.testing.assert_array_equal(got[name], value, source)
        for name in (variable.name for variable in model.variables if variable.is_mutable):
            np.testing.assert_array_equal(model.get_variable(name), reference[name], source)
