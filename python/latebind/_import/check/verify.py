"""Chooses the cases to compare, until every output has been put to the test."""

import contextlib
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.description import EntryInfo
from .case import Case, Mismatch, Output
from .given import GivenInputs
from .library import Library
from .reference import Call, Reference, Rejected, TimedOut, Unavailable
from .samples import Hints, Recipe, Sampler
from .tally import Tally, describe_inputs

# A later call shows that state is kept, and the one after it that updates add up.
_CALLS_WITH_STATE = 3
# Small inputs get more calls, so that their values still cover a range.
_ENOUGH_ELEMENTS, _MAX_CALLS = 32, 8

# How long to look for inputs that the framework takes, and then for better ones.
_SEARCH_SECONDS, _IMPROVE_SECONDS = 30, 8
# After this many cases, an output that is random or always the same is taken to be so.
_PATIENCE = 12
# A variation is left out if its size makes it take this much longer than the first case.
_VARIATION_SECONDS = 3
# An input may keep a loop going for ever. The first run also prepares the model.
_FIRST_LOOP_SECONDS, _LATER_LOOP_SECONDS, _MAX_TIMEOUTS = 5, 1, 3
_LONGEST_SECONDS = 120


@dataclass
class _Found:
    recipe: Recipe
    # The count of outputs, if each had a number in every element.
    score: float
    seconds_per_element: float


def _score(case: Case) -> float:
    """An infinity, as in a mask, is as good a result as any."""
    shares = {}
    for _, output, comparison in case.results:
        is_usable = ~np.isnan(comparison.want) & ~comparison.random
        shares[output] = float(is_usable.mean()) if comparison.compared.any() else 0
    return sum(shares.values())


class _Check:
    def __init__(
        self,
        framework: str,
        reference: Reference,
        library: Library,
        hints: Mapping[str, Hints],
        added: Collection[str],
    ) -> None:
        self.reference, self.library, self.hints = reference, library, hints
        entries, self.variables = library.describe()
        self.entries = [entry for entry in entries if entry.name not in added]
        start = time.monotonic()
        self.traits = reference.traits()
        # Loading shows how large the model is, and how busy the machine.
        self.first_loop_seconds = _FIRST_LOOP_SECONDS + 2 * (time.monotonic() - start)
        self.outputs = [Output(e.name, x.name) for e in self.entries for x in e.outputs]
        self.should_vary = [x for x in self.outputs if x.name not in hints[x.entry].fixed_outputs]
        self.tally = Tally(framework, self.outputs, self.traits.is_loose_on_nan)
        self.framework = framework
        # Why the framework ran no call of an entry.
        self.failures: dict[str, str] = {}

    def compare(self, calls: Sequence[Call], seconds: float | None) -> Case:
        def may_keep_ones(output: Output) -> bool:
            return self.hints[output.entry].has_loose_ranks

        case = Case(self.reference, self.library, calls, seconds, may_keep_ones)
        self.tally.add(case)
        return case

    def on_given(self, given: GivenInputs) -> None:
        repeats = _CALLS_WITH_STATE if self.traits.has_state else 1
        try:
            self.compare(given.calls(self.entries) * repeats, None)
        except Rejected as error:
            raise ValueError(
                f"--verify-with: {self.framework} refuses the inputs in '{given.path}': {error}"
            ) from None

    def on_generated(self) -> None:
        searches = [_Search(self, entry) for entry in self.entries]
        for search in searches:
            search.run()
        found = [search for search in searches if search.best]
        if len(found) > 1 and self.traits.has_state:
            # One entry may read what another writes.
            calls = [x.draw(x.best.recipe) for _ in range(2) for x in found if x.best]
            with contextlib.suppress(Rejected, TimedOut):
                self.compare(calls, sum(search.time_limit(1) for search in found) * 2)


class _Search:
    """Finds inputs that one entry takes and that show its outputs, and then varies them."""

    def __init__(self, check: _Check, entry: EntryInfo) -> None:
        self.check, self.name = check, entry.name
        self.sampler = Sampler(entry.inputs, check.variables, check.hints[entry.name])
        self.outputs = [output for output in check.outputs if output.entry == entry.name]
        self.best: _Found | None = None
        self.tried: set[tuple[Any, ...]] = set()
        # The kinds of values that keep a loop going, or that give random results, at any size.
        self.endless: set[tuple[Any, ...]] = set()
        self.random: set[tuple[Any, ...]] = set()
        self.case_count, self.refusal = 0, ""

    def draw(self, recipe: Recipe) -> Call:
        return Call(self.name, self.sampler.draw(recipe))

    def time_limit(self, expected: float) -> float:
        if not self.check.traits.has_loops:
            return _LONGEST_SECONDS
        return _LATER_LOOP_SECONDS + 10 * expected if self.best else self.check.first_loop_seconds

    def _expected_seconds(self, recipe: Recipe) -> float:
        return self.best.seconds_per_element * self._work(recipe) if self.best else 0

    def _work(self, recipe: Recipe) -> int:
        return max(self.sampler.size(recipe), 1)

    def _try(self, recipe: Recipe, call_count: int) -> None:
        key, values = self.sampler.key(recipe), self.sampler.values_key(recipe)
        if key in self.tried or values in self.endless:
            return
        self.tried.add(key)
        call_count = max(
            _CALLS_WITH_STATE if self.check.traits.has_state else call_count,
            min(_ENOUGH_ELEMENTS // self._work(recipe), _MAX_CALLS),
        )
        calls = [self.draw(recipe) for _ in range(call_count)]
        limit = self.time_limit(self._expected_seconds(recipe) * call_count)
        try:
            case = self.check.compare(calls, limit)
        except TimedOut:
            self.endless.add(values)
            return
        except Rejected as error:
            self.refusal = self.refusal or str(error)
            return
        self.case_count += 1
        if any(result.comparison.random.any() for result in case.results):
            self.random.add(values)
        rate = case.seconds / call_count / self._work(recipe)
        if not self.best or _score(case) > self.best.score:
            self.best = _Found(recipe, _score(case), rate)
        self.best.seconds_per_element = min(self.best.seconds_per_element, rate)

    def _is_satisfied(self) -> bool:
        evidence = {output: self.check.tally.evidence[output] for output in self.outputs}
        if self.case_count >= _PATIENCE:
            return all(x.is_checked or x.random for x in evidence.values())
        is_whole = self.best is not None and self.best.score == len(self.outputs)
        return is_whole and all(evidence[x].varies for x in self.check.should_vary if x in evidence)

    def _search(self) -> None:
        deadline = time.monotonic() + _SEARCH_SECONDS
        for recipe in self.sampler.search():
            if time.monotonic() > deadline or len(self.endless) == _MAX_TIMEOUTS:
                return
            is_slow = self._expected_seconds(recipe) > _IMPROVE_SECONDS
            if not is_slow and self.sampler.values_key(recipe) not in self.random:
                is_first = self.best is None
                # A second call shows whether the outputs follow the inputs.
                self._try(recipe, call_count=2)
                if self._is_satisfied():
                    return
                if is_first and self.best:
                    deadline = time.monotonic() + _IMPROVE_SECONDS

    def run(self) -> None:
        self._search()
        if self.best is None:
            self.check.failures[self.name] = (
                "it takes too long on the generated inputs"
                if self.endless
                else f"no input was found that it accepts ({self.refusal})"
            ) + "; give real ones with --verify-with"
            return
        base = self.best.recipe
        for position, recipe in enumerate(self.sampler.variations(base)):
            extra = self._expected_seconds(recipe) - self._expected_seconds(base)
            if position == 0 or extra < _VARIATION_SECONDS:
                self._try(recipe, call_count=1)


def explain_mismatch(framework: str, mismatch: Mismatch, given: GivenInputs | None) -> ValueError:
    advice = "" if given else "To check real inputs instead, pass --verify-with FILE.npz. "
    return ValueError(
        f"the library does not match {framework}, so nothing was written: for "
        f"{describe_inputs(mismatch.call)}, {mismatch.problem}\n"
        f"{advice}To skip the check, pass --no-verify."
    )


def verify(
    framework: str,
    reference: Reference,
    library: Library,
    hints: Mapping[str, Hints],
    given: GivenInputs | None,
    added: Collection[str] = (),
) -> str:
    """Returns what was checked. A mismatch is an error, and so is a vain check of given inputs.

    `added` names the library's entries that the reference lacks.
    """
    try:
        check = _Check(framework, reference, library, hints, added)
        check.on_given(given) if given else check.on_generated()
        check.tally.settle_doubts()
    except Mismatch as mismatch:
        raise explain_mismatch(framework, mismatch, given) from None
    except Unavailable as error:
        if given:
            raise ValueError(f"--verify-with: {framework} cannot run the model: {error}") from None
        return f"Not checked against {framework}: it cannot run the model here: {error}"

    verdict = check.tally.verdict(check.failures, [] if given else check.should_vary)
    if not check.tally.has_checked_any:
        if given:
            reason = verdict.partition(": ")[2]
            raise ValueError(f"--verify-with: '{given.path}' gives nothing to compare: {reason}")
        return verdict
    return "\n".join(filter(None, [verdict, check.traits.caveat]))
