"""Checks a compiled library against TensorFlow."""

import contextlib
import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import tensorflow as tf

from .._core.arrays import Array
from .._core.errors import OpError
from .._core.model import Model
from .._core.weights import read_arrays
from . import samples, squeezed
from .cut import Cut
from .model import cause
from .protos import attributes
from .reference import Arrays, Reference

# A difference may be this share of the largest element of an output.
_TOLERANCE = 2e-4
# Or a multiple of how far TensorFlow's own result moves with this much noise in inputs and weights.
_NOISE, _NOISE_FACTOR = 2e-6, 10

_REDRAWS = 50
_RANDOM = re.compile(r".*(Random|TruncatedNormal|Multinomial).*")


class _NoCheck(Exception):
    pass


def _difference(got: Array, want: Array) -> float:
    if got.shape != want.shape:
        return np.inf
    a, b = got.astype(np.float64), want.astype(np.float64)
    is_same = (got == want) | (np.isnan(a) & np.isnan(b))
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf)
    return float(np.where(is_same, 0, gaps).max(initial=0))


def _magnitude(x: Array) -> float:
    return float(abs(x[np.isfinite(x)].astype(np.float64)).max(initial=0))


def _allowance(want: Array) -> float:
    return _TOLERANCE * _magnitude(want) + 1e-7 if want.dtype.kind == "f" else 0


def _shapes(inputs: Arrays) -> str:
    return ", ".join(f"{name} {list(array.shape)}" for name, array in inputs.items())


def _with_noise(rng: np.random.Generator, x: Array) -> Array:
    """Whole numbers may be indices, and stay as they are."""
    if x.dtype.kind != "f" or (x == np.round(x)).all():
        return x
    return np.asarray(x * (1 + _NOISE * rng.standard_normal(x.shape)), x.dtype)


class _Check:
    def __init__(self, cut: Cut, reference: Reference, model: Model) -> None:
        self.reference, self.model = reference, model
        nodes = [*cut.graph.node, *(x for f in cut.graph.library.function for x in f.node_def)]
        self.random_ops = {node.op for node in nodes if _RANDOM.fullmatch(node.op)}
        self.may_keep_ones = any(
            x.op == "Squeeze" and not attributes(x)["squeeze_dims"].list.i for x in nodes
        )
        # A second call shows that state is kept.
        self.call_count = 2 if any(variable.is_mutable for variable in model.variables) else 1
        self.checked, self.random_outputs = list[str](), set[str]()
        # The largest difference, and the magnitude of the output that has it.
        self.largest = (0.0, 0.0)

    def run(self, candidates: Iterable[Arrays]) -> None:
        """Compares on the first inputs that give TensorFlow a repeatable, finite result."""
        fallback, reason = None, ""
        for inputs in candidates:
            calls = [inputs] * self.call_count
            try:
                wanted = self.reference.run(calls)
            except tf.errors.DeadlineExceededError:
                raise _NoCheck("TensorFlow takes too long on the inputs") from None
            except tf.errors.OpError as error:
                if "OpKernel" in error.message and "registered" in error.message.lower():
                    raise _NoCheck(
                        "TensorFlow cannot run the model here, for want of a kernel"
                    ) from None
                reason = reason or cause(error)
                continue
            random = self._find_random(calls, wanted)
            if not random and all(x.size and np.isfinite(x).all() for x in wanted[0].values()):
                return self._compare(calls, self._ask_original(calls) or wanted, random)
            # Another size may cure an empty or infinite result, but not a random one.
            if random and fallback and _shapes(fallback[0][0]) != _shapes(inputs):
                break
            fallback = fallback or (calls, wanted, random)
        if fallback is None:
            raise _NoCheck(f"no input was found that TensorFlow accepts ({reason})")
        return self._compare(*fallback)

    def _ask_original(self, calls: list[Arrays]) -> list[Arrays] | None:
        """Keras itself has the last word, since a layer may act differently when it is traced."""
        cut = self.reference.cut
        if cut.call_original is None or self.call_count > 1:
            return None
        try:
            results = cut.call_original(calls[0])
        except (ValueError, tf.errors.OpError):
            # It refuses a size other than the one that it states.
            return None
        return [{name: results[name] for name in cut.outputs}]

    def _find_random(self, calls: list[Arrays], wanted: list[Arrays]) -> set[str]:
        again = self.reference.run(calls) if self.random_ops else wanted
        return {
            name
            for first, second in zip(wanted, again, strict=True)
            for name in first
            if _difference(second[name], first[name]) > _allowance(first[name]) / 100
        }

    def _may_be_random(self, calls: list[Arrays], wanted: list[Arrays], name: str) -> bool:
        """Stateless ops repeat, with other numbers than Latebind's. A small draw does by chance."""
        return any(op.startswith("Stateless") for op in self.random_ops) or any(
            name in self._find_random(calls, wanted) for _ in range(_REDRAWS)
        )

    def _sensitivity(self, calls: list[Arrays], call: int, name: str) -> float:
        want = self.reference.run(calls)[call][name]
        shake = functools.partial(_with_noise, np.random.default_rng(0))
        runs = [self.reference.run(calls, shake) for _ in range(3)]
        return max(_difference(results[call][name], want) for results in runs)

    def _compare(self, calls: list[Arrays], wanted: list[Arrays], random: set[str]) -> None:
        self.model.reset_variables()
        for call, (inputs, outputs) in enumerate(zip(calls, wanted, strict=True)):
            where = f"for {_shapes(inputs) or 'no input'}"
            try:
                results = self.model(*inputs.values())
            except OpError as error:
                if squeezed.ADVICE in error.message:
                    raise _NoCheck(f"{where}, {error}") from None
                raise _mismatch(f"{where}, it fails: {error}") from None
            for name in sorted(outputs.keys() - random):
                got, want = results[name], outputs[name]
                if self.may_keep_ones and got.squeeze().shape == want.squeeze().shape:
                    got = got.reshape(want.shape)
                gap, allowed = _difference(got, want), _allowance(want)
                if gap > allowed and self._may_be_random(calls, wanted, name):
                    random.add(name)
                    continue
                if gap > allowed and gap > _NOISE_FACTOR * self._sensitivity(calls, call, name):
                    problem = f"differs by {gap:.3g}, where {allowed:.3g} is allowed"
                    if got.shape != want.shape:
                        problem = f"has shape {list(got.shape)}, not {list(want.shape)}"
                    raise _mismatch(f"{where}, the output '{name}' {problem}")
                self.largest = max(self.largest, (gap, _magnitude(want)))
        self.random_outputs |= random
        self.checked.append(_shapes(calls[0]))


def _mismatch(problem: str) -> ValueError:
    return ValueError(
        f"the library does not match TensorFlow, so nothing was written: {problem}\n"
        "To check real inputs instead, pass --verify-with FILE.npz; to skip the check, --no-verify"
    )


def _read_inputs(path: Path, cut: Cut) -> Arrays:
    """Reads the user's inputs. A lone array is for a lone input, whatever its name."""
    if path.suffix != ".npz":
        raise ValueError(f"--verify-with takes an .npz file, not '{path}'")
    arrays = {name.removesuffix(":0"): array for name, array in read_arrays(path).items()}
    if len(arrays) == len(cut.inputs) == 1:
        arrays = dict(zip(cut.inputs, arrays.values(), strict=True))
    inputs = {}
    for name, source in cut.inputs.items():
        if name not in arrays:
            raise ValueError(f"'{path}' has no array for the input '{name}'; it has {list(arrays)}")
        array, dtype = arrays[name], source.dtype.as_numpy_dtype
        shape = tf.TensorShape([size if isinstance(size, int) else None for size in source.dims])
        if not np.can_cast(array.dtype, dtype, "same_kind") or not shape.is_compatible_with(
            array.shape
        ):
            raise ValueError(
                f"the input '{name}' is {source.dtype.name} of shape {shape}, but in '{path}' it "
                f"is {array.dtype} of shape {array.shape}"
            )
        inputs[name] = array.astype(dtype)
    return inputs


def verify(cut: Cut, variables: Mapping[str, Array], model: Model, inputs: Path | None) -> str:
    """Returns a line that says what was checked. A mismatch is an error."""
    given = _read_inputs(inputs, cut) if inputs else None
    try:
        reference = Reference(cut, variables)
    except (tf.errors.OpError, ValueError) as error:
        return f"Not checked against TensorFlow: it cannot run the model here: {cause(error)}"
    check, reason = _Check(cut, reference, model), ""
    (entry,) = model.entries.values()
    with contextlib.closing(reference.session):
        generated = [samples.generate(entry.inputs, model.variables, i) for i in (0, 1)]
        for candidates in [[given]] if given else generated:
            try:
                check.run(candidates)
            except _NoCheck as error:
                reason = str(error)
    if check.random_outputs == cut.outputs.keys():
        return "Not checked against TensorFlow: its outputs are random"
    if not check.checked:
        if given and reason.startswith("no input"):
            raise ValueError(f"--verify-with: {reason}")
        return f"Not checked against TensorFlow: {reason}"
    random = ", ".join(sorted(check.random_outputs))
    gap, magnitude = check.largest
    scale = f" in values up to {magnitude:.2g}" if gap > _TOLERANCE else ""
    return (
        f"Matches TensorFlow{f' (but for the random {random})' if random else ''}: the largest "
        f"difference is {gap:.2g}{scale}, for {' and '.join(dict.fromkeys(check.checked))}"
    )
