"""The library under check. It runs in a child process, since it may be wrong in any way."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._core.arrays import Array
from ..._core.description import EntryInfo, VariableInfo
from ..._core.errors import OpError
from ..._core.loading import load
from .process import Child, Died
from .reference import Arrays, Call, Rejected, TimedOut, Unavailable

# The loss of a step of training, and the state after it.
Outcome = tuple[Array, Arrays]


class _Loaded:
    def __init__(self, path: Path) -> None:
        try:
            self.model = load(path)
        except (OpError, OSError, ValueError) as error:
            raise Unavailable(str(error)) from None

    def describe(self) -> tuple[list[EntryInfo], list[VariableInfo]]:
        return list(self.model.entries.values()), self.model.variables

    def run(self, calls: Sequence[Call], resets: bool) -> list[Arrays]:
        if resets:
            self.model.reset_variables()
        try:
            return [self.model[call.entry](*call.inputs.values()) for call in calls]
        except (OpError, MemoryError) as error:
            raise Rejected(f"it fails: {error}") from None

    def train(self, steps: Sequence[Call], last: Call) -> tuple[list[Outcome], Arrays]:
        self.model.reset_variables()
        names = [x.name for x in self.model.variables if x.is_state]
        outcomes = []
        for step in steps:
            (outputs,) = self.run([step], resets=False)
            outcomes.append((outputs["loss"], {x: self.model.get_variable(x) for x in names}))
        return outcomes, self.run([last], resets=False)[0]


class Library:
    def __init__(self, path: Path) -> None:
        self._child = Child(_Loaded, path)

    def describe(self) -> tuple[list[EntryInfo], list[VariableInfo]]:
        """Raises `Unavailable` if the library is not for this machine."""
        try:
            return self._child.call("describe")  # type: ignore[no-any-return]
        except Died as death:
            raise Unavailable(f"loading it ends the process ({death})") from None

    def run(self, calls: Sequence[Call], seconds: float, *, resets: bool = True) -> list[Arrays]:
        """Without `resets`, state goes on from the last run, and so do random draws."""
        return self._call("run", calls, resets, seconds=seconds)  # type: ignore[no-any-return]

    def train(
        self, steps: Sequence[Call], last: Call, seconds: float
    ) -> tuple[list[Outcome], Arrays]:
        """Takes the steps from the first state. Also returns the outputs of a call after them."""
        return self._call("train", steps, last, seconds=seconds)  # type: ignore[no-any-return]

    def _call(self, method: str, *arguments: Any, seconds: float) -> Any:
        try:
            return self._child.call(method, *arguments, seconds=seconds)
        except TimedOut:
            raise Rejected(f"it has not returned after {seconds:.0f} s") from None
        except Died as death:
            raise Rejected(f"it ends its process ({death})") from None

    def close(self) -> None:
        self._child.close()
