"""Keeps count of what has been compared, and says it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Array, kind_of
from .case import Case, Mismatch, Output
from .elements import Comparison, differ
from .reference import Call

# A difference above this is shown beside the size of its element.
_NOTICEABLE = 2e-4
_BY_CHANCE = 0.1


def describe_inputs(call: Call) -> str:
    return ", ".join(f"{name} {list(x.shape)}" for name, x in call.inputs.items()) or "no input"


def _join(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


@dataclass
class Evidence:
    """What all cases so far have shown of one output. The counts are of elements."""

    seen: int = 0
    compared: int = 0
    random: int = 0
    borderline: int = 0
    first: Array | None = None
    varies: bool = False
    # Whether it has matched in a case with no NaN.
    has_clean_match: bool = False
    # A mismatch in a case that had one.
    doubt: Mismatch | None = None

    def add(self, comparison: Comparison) -> None:
        want, compared = comparison.want, int(comparison.compared.sum())
        self.seen += want.size
        self.random += int(comparison.random.sum())
        self.borderline += int(comparison.borderline.sum())
        self.compared += compared
        if compared:
            self.first = want if self.first is None else self.first
            self.varies = self.varies or differ(want, self.first)

    @property
    def is_checked(self) -> bool:
        """A few elements of a random output are the same in every draw by chance."""
        is_chance = self.random and not (self.varies and self.compared > self.random * _BY_CHANCE)
        return self.compared > self.borderline and not is_chance

    def why_unchecked(self) -> str:
        if self.random:
            return "is random"
        if self.borderline:
            return "is decided by rounding"
        return "was always NaN or infinite" if self.seen else "was always empty"


class Tally:
    def __init__(self, framework: str, outputs: Sequence[Output], is_loose_on_nan: bool) -> None:
        self._framework, self._is_loose_on_nan = framework, is_loose_on_nan
        self.evidence = {output: Evidence() for output in outputs}
        self._has_several_entries = len({output.entry for output in outputs}) > 1
        self._calls = 0
        # The inputs on which something was compared, with their counts of elements.
        self._sizes: dict[str, int] = {}
        # The largest difference, and the magnitude of its element.
        self._largest = (0.0, 0.0)

    def label(self, output: Output) -> str:
        return f"{output.entry}.{output.name}" if self._has_several_entries else output.name

    def add(self, case: Case) -> None:
        """Raises `Mismatch`, but not yet for a difference that a NaN may be the cause of."""
        nans = [np.isnan(result.comparison.want) for result in case.results]
        has_nan = any(places.any() for places in nans)
        for (call, output, comparison), is_nan in zip(case.results, nans, strict=True):
            evidence = self.evidence[output]
            # An integer shows no NaN that went into it, but another output may.
            is_near_nan = is_nan.any() if kind_of(comparison.want) == "f" else has_nan
            if comparison.faults:
                problem = f"the output '{self.label(output)}' {comparison.describe_fault()}"
                is_open = is_nan[comparison.unexplained].all() or self._is_loose_on_nan
                if not (is_near_nan and is_open and comparison.has_shape):
                    raise Mismatch(call, problem)
                evidence.doubt = evidence.doubt or Mismatch(call, problem)
                continue
            evidence.add(comparison)
            if comparison.compared.any():
                evidence.has_clean_match |= not is_near_nan
                self._sizes[describe_inputs(call)] = sum(x.size for x in call.inputs.values())
                self._largest = max(self._largest, comparison.largest_gap())
        self._calls += len({id(result.call) for result in case.results})

    def settle_doubts(self) -> None:
        """Such a difference counts unless other inputs have spoken for the output."""
        for evidence in self.evidence.values():
            if evidence.doubt and not evidence.has_clean_match:
                raise evidence.doubt

    @property
    def has_checked_any(self) -> bool:
        return any(evidence.is_checked for evidence in self.evidence.values())

    def _figures(self) -> str:
        gap, magnitude = self._largest
        scale = f" in a value of {magnitude:.2g}" if gap > _NOTICEABLE else ""
        first, *others = sorted(self._sizes, key=self._sizes.__getitem__)
        sizes = f"{self._calls} calls from {first} to {others[-1]}" if others else first
        return f"the largest difference is {gap:.2g}{scale}, for {sizes}"

    def _remarks(self, should_vary: Sequence[Output]) -> list[str]:
        remarks = []
        for output, evidence in self.evidence.items():
            name = self.label(output)
            if evidence.is_checked and evidence.borderline:
                share = f"{evidence.borderline:,} of {evidence.seen:,}"
                remarks.append(f"Rounding decides {share} elements of {name}, which were left out.")
            if evidence.is_checked and not evidence.varies and output in should_vary:
                remarks.append(f"Every input gave {name} the same values.")
        return remarks

    def verdict(self, failures: dict[str, str], should_vary: Sequence[Output]) -> str:
        """`failures` says why the framework ran no call of an entry."""
        unchecked = {x: e for x, e in self.evidence.items() if not e.is_checked}
        reasons = [
            f"{entry}: {reason}" if self._has_several_entries else reason
            for entry, reason in failures.items()
        ]
        reasons += [
            f"{self.label(output)} {evidence.why_unchecked()}"
            for output, evidence in unchecked.items()
            if output.entry not in failures
        ]
        if not self.has_checked_any:
            if unchecked and all(evidence.random for evidence in unchecked.values()):
                reasons = ["its outputs are random"]
            return f"Not checked against {self._framework}: {'; '.join(reasons or ['no output'])}"

        if failures or not all(evidence.random for evidence in unchecked.values()):
            head = f"Partly checked against {self._framework}: {'; '.join(reasons)}. In the rest,"
        else:
            random = [
                ("elements of " if e.is_checked else "") + self.label(output)
                for output, e in self.evidence.items()
                if e.random
            ]
            exception = f" (but for the random {_join(random)})" if random else ""
            head = f"Matches {self._framework}{exception}:"
        return "\n".join([f"{head} {self._figures()}", *self._remarks(should_vary)])
