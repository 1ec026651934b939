"""Compares the library with the framework on one run of calls."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._core.arrays import Array
from .elements import CoarseComparison, Comparison
from .library import Library
from .reference import Arrays, Call, Reference, Rejected, TimedOut

# A borderline element moves in about half of all noisy runs, so this many in a row miss none.
_RUNS_WITHOUT_PROGRESS = 16
_MAX_RUNS = 64
# Nor do most of many such elements stand still for even a few runs.
_MANY, _RUNS_TO_HALVE = 32, 5
# How often a random model is run at least, to learn which elements are random.
_REDRAWS = 6


class Output(NamedTuple):
    entry: str
    name: str


class Mismatch(Exception):
    def __init__(self, call: Call, problem: str) -> None:
        self.call, self.problem = call, problem


class Result(NamedTuple):
    call: Call
    output: Output
    comparison: Comparison


def _without_kept_ones(got: Array, want: Array) -> Array:
    """A library's ranks are fixed, so a squeeze without axes keeps a dynamic dim that is 1."""
    is_unsqueezed = got.ndim > want.ndim and got.squeeze().shape == want.squeeze().shape
    return got.reshape(want.shape) if is_unsqueezed else got


class Case:
    """Raises what the framework raises, or `Mismatch` if the library fails where that does not."""

    def __init__(
        self,
        reference: Reference,
        library: Library,
        calls: Sequence[Call],
        seconds: float | None,
        may_keep_ones: Callable[[Output], bool],
    ) -> None:
        self._reference, self._library, self._calls = reference, library, calls
        start = time.monotonic()
        wanted = reference.run(calls, seconds)
        self.seconds = time.monotonic() - start
        # Generous, since a library is timed out only so that the command ends.
        self._limit = 20 + 100 * self.seconds

        steps = reference.traits().steps
        self.results: list[Result] = []
        self._places: list[tuple[int, str]] = []
        for index, outputs in enumerate(self._run_library(resets=True)):
            for name, want in wanted[index].items():
                output = Output(calls[index].entry, name)
                if name not in outputs:
                    raise Mismatch(calls[index], f"it lacks the output '{name}'")
                got = (
                    _without_kept_ones(outputs[name], want)
                    if may_keep_ones(output)
                    else outputs[name]
                )
                step = steps.get(output)
                comparison = (
                    Comparison(got, want) if step is None else CoarseComparison(got, want, step)
                )
                self.results.append(Result(calls[index], output, comparison))
                self._places.append((index, name))
        self._explain_differences()

    def _run_library(self, *, resets: bool) -> list[Arrays]:
        try:
            return self._library.run(self._calls, self._limit, resets=resets)
        except Rejected as failure:
            raise Mismatch(self._calls[0], str(failure)) from None

    def _note(self, run: list[Arrays], note: Callable[[Comparison, Array], None]) -> None:
        for result, (index, name) in zip(self.results, self._places, strict=True):
            note(result.comparison, run[index][name])

    def _redraw(self) -> None:
        with contextlib.suppress(Rejected, TimedOut):
            self._note(self._reference.run(self._calls, self._limit), Comparison.note_redraw)

    def _faults(self) -> int:
        return sum(result.comparison.faults for result in self.results)

    def _explain_differences(self) -> None:
        is_random = self._reference.traits().is_random
        for _ in range(_REDRAWS if is_random else 0):
            self._redraw()
        idle, at_first = 0, self._faults()
        for runs in range(_MAX_RUNS):
            before = self._faults()
            is_hopeless = runs >= _RUNS_TO_HALVE and before > max(at_first / 2, _MANY)
            if not before or is_hopeless or idle == _RUNS_WITHOUT_PROGRESS:
                return
            if is_random:
                self._redraw()
                self._note(self._run_library(resets=False), Comparison.note_own_redraw)
            # Noise may push an index out of range.
            with contextlib.suppress(Rejected, TimedOut):
                noisy = self._reference.run_noisy(self._calls, self._limit)
                self._note(noisy, lambda comparison, x: comparison.note_noisy(x))
            idle = idle + 1 if self._faults() == before else 0
