"""Runs the `latebind` command in this process, so that TensorFlow is imported once."""

import contextlib
import io
import signal

import latebind
import numpy as np
import tensorflow as tf
from latebind._cli import main
from latebind._core.arrays import widen_halves
from seeded import RNG
from tensorflow.python.eager.context import eager_mode


def normal(*shape):
    return RNG.standard_normal(shape).astype(np.float32)


def command(*words, status=0):
    """Returns what the command printed, or its error if it is to fail."""
    printed, errors = io.StringIO(), io.StringIO()
    handler = signal.getsignal(signal.SIGINT)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(errors), eager_mode():
        result = main(list(map(str, words)))
    signal.signal(signal.SIGINT, handler)
    assert result == status, errors.getvalue() or printed.getvalue()
    return (errors if status else printed).getvalue()


def compiled(path, *flags, verdict="Matches TensorFlow"):
    """Compiles a model beside its file, and loads the library."""
    library = path.parent / f"lib{len(list(path.parent.iterdir()))}" / "libmodel.so"
    printed = command("compile", path, "-o", library, *flags)
    assert verdict in printed, printed
    return latebind.load(library)


def unchecked(path, *flags):
    """For a test that makes its own comparison."""
    return compiled(path, *flags, "--no-verify", verdict="Not checked")


def refusal(path, *flags):
    library = path.parent / "refused" / "libmodel.so"
    message = command("compile", path, "-o", library, *flags, status=1)
    assert not library.parent.exists()
    return message


def assert_matches(got, want, tolerance=1e-4):
    """`want` is a dict by output name, or else the only output."""
    want = want if isinstance(want, dict) else {next(iter(got)): want}
    assert got.keys() == want.keys()
    failures = []
    for name, value in want.items():
        assert got[name].dtype == np.asarray(value).dtype, name
        own, value = widen_halves(got[name]), widen_halves(np.asarray(value))
        scale = np.abs(value[np.isfinite(value)]).max(initial=0) if value.dtype.kind == "f" else 0
        try:
            if value.dtype.kind in "iu":
                np.testing.assert_array_equal(own, value, strict=True)
            else:
                np.testing.assert_allclose(own, value, 0, tolerance * scale, strict=True)
        except AssertionError as error:
            failures.append(f"{name}: {error}")
    assert not failures, "\n".join(failures)


def freeze(function, specs, path):
    """Writes a function that returns a dict as a GraphDef, and returns the flags for it."""

    def named(*arguments):
        return {key: tf.identity(x, f"out/{key}") for key, x in function(*arguments).items()}

    specs = [tf.TensorSpec(shape, dtype, f"x{i}") for i, (shape, dtype) in enumerate(specs)]
    traced = tf.function(named, autograph=False).get_concrete_function(*specs)
    path.write_bytes(traced.graph.as_graph_def().SerializeToString())
    flags = [f"--input={spec.name}" for spec in specs]
    return traced, flags + [f"--output=out/{key}" for key in traced.structured_outputs]


def save_function(function, folder, module=None, **inputs):
    """Writes a SavedModel. Each input is given as its shape, or as a TensorSpec."""
    module, path = module or tf.Module(), folder / "saved"
    specs = [
        tf.TensorSpec(x, name=name) if isinstance(x, list) else tf.TensorSpec.from_spec(x, name)
        for name, x in inputs.items()
    ]
    module.run = tf.function(function, specs, autograph=False)
    tf.saved_model.save(module, path, module.run)
    return path


def check_function(function, folder, *calls):
    """Compiles `function` once for all the calls, with the dims that differ among them dynamic."""
    specs = [
        (
            [s[0] if len(set(s)) == 1 else None for s in zip(*map(np.shape, xs), strict=True)],
            xs[0].dtype,
        )
        for xs in zip(*calls, strict=True)
    ]
    traced, flags = freeze(function, specs, folder / "graph.pb")
    model = unchecked(folder / "graph.pb", *flags)
    for arguments in calls:
        want = traced(*map(tf.constant, arguments))
        assert_matches(model(*arguments), {f"out/{key}": x for key, x in want.items()})
