"""Compares a few steps of training with the framework's.

Each of the framework's steps starts from the state that the library had, so differences do not
add up. That state has the seeds of dropout, so both draw the same masks.
"""

import functools
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from ..._core.arrays import Array, kind_of
from ..._core.description import EntryInfo
from .case import Mismatch
from .given import GivenInputs
from .library import Library
from .reference import NEGLIGIBLE, NOISE, Arrays, Call, LabelKind, Rejected, Trainer
from .samples import Hints, Sampler
from .verify import explain_mismatch

# The size of each step's batch. A later step shows that slots are kept, and weights read anew.
_BATCHES = (5, 19, 3)
# How many kinds of input are tried on the framework.
_MAX_RECIPES = 24
# A tensor may be off by this share of its change in a step, or of itself if it is no variable.
_TOLERANCE = 1e-3
# It may also be off by this many times as much as noise moves the framework's own result.
_NOISE_FACTOR = 5
# A kink that one element lies on moves it in about half of all noisy runs.
_NOISY_RUNS = 12
# A tensor that only noise excuses by more than this share was not compared.
_BLURRED = 0.1


def _norm(x: Array) -> float:
    return float(np.linalg.norm(x.ravel()))


class _Check:
    def __init__(self, trainer: Trainer, predict: EntryInfo, train: EntryInfo) -> None:
        self.trainer, self.predict, self.train = trainer, predict, train
        self.rng = np.random.default_rng(0)
        self.largest = 0.0
        # What has been held to the framework's in some step, and what noise has hidden in one.
        self.compared: set[str] = set()
        self.blurred: set[str] = set()

    def _make_label(self, kind: LabelKind, output: Array) -> Array:
        if kind is LabelKind.VALUES:
            return self.rng.uniform(0.05, 0.95, output.shape)
        classes = self.rng.integers(output.shape[-1], size=output.shape[:-1])
        is_class = classes[..., None] == np.arange(output.shape[-1])
        return np.asarray(classes if kind is LabelKind.CLASS else is_class)

    def make_step(self, inputs: Arrays) -> Call:
        """Adds labels to the inputs of `predict`."""
        outputs = self.trainer.predict(self.trainer.first_state, inputs)
        arrays = {name: inputs[original] for name, original in self.trainer.inputs.items()}
        for name, (output, kind) in self.trainer.labels.items():
            arrays[name] = self._make_label(kind, outputs[output])
        infos = self.train.inputs
        return Call(self.train.name, {x.name: arrays[x.name].astype(x.dtype) for x in infos})

    def find_steps(self, candidates: Iterator[list[Arrays]]) -> list[Call]:
        """Returns the first batches that the framework can learn from."""
        refusal = "the loss is not finite"
        for batches in candidates:
            try:
                steps = list(map(self.make_step, batches))
                if np.isfinite(self.trainer.step(self.trainer.first_state, steps[0].inputs)[0]):
                    return steps
            except Rejected as error:
                refusal = str(error)
        raise Rejected(refusal)

    def _shake(self, state: Arrays) -> Arrays:
        def shake(x: Array) -> Array:
            return np.asarray(x * (1 + self.rng.uniform(-NOISE, NOISE, x.shape)), x.dtype)

        return {name: shake(x) if kind_of(x) == "f" else x for name, x in state.items()}

    def _compare(
        self, call: Call, got: Arrays, state: Arrays, run: Callable[[Arrays], Arrays]
    ) -> None:
        """`run` gives the framework's results from a state. Those of variables are changes."""
        want = run(state)

        @functools.cache
        def run_noisy(_: int) -> Arrays:
            return run(self._shake(state))

        for name, value in want.items():
            if got[name].shape != value.shape:
                raise Mismatch(call, f"{name} has shape {list(got[name].shape)}")
            gap, size = _norm(got[name] - value), _norm(value)
            if not np.isfinite(size):
                self.blurred.add(name)
                continue
            if not gap <= _TOLERANCE * size + NEGLIGIBLE and not any(
                gap <= _NOISE_FACTOR * _norm(run_noisy(i)[name] - value) for i in range(_NOISY_RUNS)
            ):
                raise Mismatch(call, f"{name} is off by {gap:.3g}, where its size is {size:.3g}")
            if gap > _BLURRED * size + NEGLIGIBLE:
                self.blurred.add(name)
            else:
                self.compared.add(name)
                self.largest = max(self.largest, gap / size if size else 0)

    def compare_step(self, call: Call, before: Arrays, loss: Array, after: Arrays) -> None:
        def describe(start: Arrays, loss: Array, end: Arrays) -> Arrays:
            changes = {f"the change in '{x}'": end[x].astype(float) - start[x] for x in before}
            return {"the loss of a step": loss.astype(float)} | changes

        def run(start: Arrays) -> Arrays:
            return describe(start, *self.trainer.step(start, call.inputs))

        self._compare(call, describe(before, loss, after), before, run)

    def compare_outputs(self, call: Call, state: Arrays, outputs: Arrays) -> None:
        def describe(arrays: Arrays) -> Arrays:
            return {f"the trained model's output '{x}'": arrays[x].astype(float) for x in outputs}

        def run(start: Arrays) -> Arrays:
            return describe(self.trainer.predict(start, call.inputs))

        self._compare(call, describe(outputs), state, run)

    def compare_all(self, library: Library, steps: Sequence[Call], seconds: float) -> None:
        inputs = {original: steps[0].inputs[x] for x, original in self.trainer.inputs.items()}
        last = Call(self.predict.name, {x.name: inputs[x.name] for x in self.predict.inputs})
        try:
            outcomes, outputs = library.train(steps, last, seconds)
        except Rejected as failure:
            raise Mismatch(steps[0], str(failure)) from None
        state = self.trainer.first_state
        for call, (loss, changed) in zip(steps, outcomes, strict=True):
            self.compare_step(call, state, loss, state | changed)
            state = state | changed
        self.compare_outputs(last, state, outputs)


def _generate(sampler: Sampler) -> Iterator[list[Arrays]]:
    for recipe in itertools.islice(sampler.search(), _MAX_RECIPES):
        yield [sampler.draw(recipe._replace(batch=batch)) for batch in _BATCHES]


def verify_training(
    framework: str,
    trainer: Trainer,
    library: Library,
    hints: Mapping[str, Hints],
    given: GivenInputs | None,
) -> str:
    """Returns what was checked. A mismatch is an error."""
    unchecked = f"Training was not checked against {framework}"
    if trainer.is_random:
        return f"{unchecked}: a layer draws numbers that no seed in the model decides"
    (predict, train), variables = library.describe()
    check, start = _Check(trainer, predict, train), time.monotonic()
    try:
        steps = check.find_steps(
            iter([[given.calls([predict])[0].inputs] * len(_BATCHES)])
            if given
            else _generate(Sampler(predict.inputs, variables, hints[predict.name]))
        )
        check.compare_all(library, steps, seconds=20 + 100 * (time.monotonic() - start))
    except Mismatch as mismatch:
        raise explain_mismatch(framework, mismatch, given) from None
    except Rejected as error:
        return f"{unchecked}: it takes no step on these inputs ({error})"
    verdict = (
        f"Training matches {framework}: in {len(steps)} steps, the losses and the variables' "
        f"changes differ by at most {check.largest:.2g} of their size"
    )
    if hidden := sorted(check.blurred - check.compared):
        more = f" and {len(hidden) - 1} more" if hidden[1:] else ""
        verdict += f"\nRounding decides {hidden[0]}{more}, which the check left out."
    return verdict
