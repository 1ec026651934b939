"""What the check needs from a framework."""

import enum
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from ..._core.arrays import Array

Arrays = dict[str, Array]


class Call(NamedTuple):
    entry: str
    # In the order of the entry's inputs.
    inputs: Arrays


class Traits(NamedTuple):
    # Whether a call may change what later calls return.
    has_state: bool
    # Whether it draws numbers that differ from run to run.
    is_random: bool
    # Whether an input may decide how long a call takes.
    has_loops: bool
    # Whether it has an op, such as a maximum or a sort, whose result for a NaN is left open.
    is_loose_on_nan: bool
    # What the framework had to take from Latebind on trust, if anything.
    caveat: str = ""
    # The outputs that rounding to halves or to levels moves, by entry and name. Each has
    # the distance between its own levels, which is 0 if it is not quantized itself.
    steps: Mapping[tuple[str, str], float] = {}


class Rejected(Exception):
    """These inputs are refused, though others may be taken."""


class TimedOut(Exception):
    pass


class Unavailable(Exception):
    """The framework cannot run the model on this machine, whatever the inputs."""


class Reference(Protocol):
    """The user's model in its own framework, read by that framework's own loader.

    It takes nothing from the importer but the names of the inputs and outputs, so that it cannot
    share the importer's mistakes.
    """

    def traits(self) -> Traits: ...

    def run(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        """Makes the calls in order, starting from the model's first state."""

    def run_noisy(self, calls: Sequence[Call], seconds: float | None) -> list[Arrays]:
        """Does the same, but changes each rounded value by up to `NOISE`, anew in each run."""

    def close(self) -> None: ...


class LabelKind(enum.Enum):
    # The position of a class along the output's last axis.
    CLASS = enum.auto()
    ONE_HOT = enum.auto()
    VALUES = enum.auto()


class Label(NamedTuple):
    output: str
    kind: LabelKind


class Trainer(Protocol):
    """The framework's own step of training. A state has values for variables, by their names."""

    # From the name of each input that is no label to its name in the entry that predicts.
    inputs: dict[str, str]
    labels: dict[str, Label]
    first_state: Arrays
    # Whether it draws numbers that do not follow from its state.
    is_random: bool

    def predict(self, state: Arrays, inputs: Arrays) -> Arrays: ...

    def step(self, state: Arrays, inputs: Arrays) -> tuple[Array, Arrays]:
        """Returns the loss and the next state."""


# A share of the value. It is about 16 units in the last place of a float32.
NOISE = 2e-6
# Frameworks flush values to zero that are not much smaller than this.
NEGLIGIBLE = 1e-30
