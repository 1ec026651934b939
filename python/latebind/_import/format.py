"""What a format must provide to be imported."""

from contextlib import AbstractContextManager
from typing import ClassVar, NamedTuple, Protocol, TypeVar

from .._core.description import EntryInfo, VariableInfo
from .check.reference import Reference, Trainer
from .options import Flags, Options
from .program import Program

# The results of a format's first two stages, which only that format looks into.
Model = TypeVar("Model")
Cuts = TypeVar("Cuts")


class Outline(NamedTuple):
    """A model as its file has it, which need not be one that compiles."""

    entries: list[EntryInfo]
    variables: list[VariableInfo]


class Importer(Protocol[Model, Cuts]):
    """One model's file, and the stages that depend on its format."""

    framework: ClassVar[str]

    def refuse_flags(self, flags: Flags) -> None:
        """Raises if a flag was given that means nothing for this file."""

    def running(self) -> AbstractContextManager[None]:
        """Returns the context in which the framework can be used, as the other methods do."""

    def load(self, options: Options) -> Model: ...

    def cut(self, model: Model, options: Options) -> Cuts:
        """Chooses the inputs and outputs of each entry."""

    def structure(self, model: Model, cuts: Cuts) -> Program: ...

    def open_reference(self, model: Model, cuts: Cuts, options: Options) -> Reference:
        """Returns the model in its own framework, for the check."""

    def find_trainer(self, model: Model, cuts: Cuts) -> Trainer | None:
        """Does the same for the entry `train`. With None, it is left to the compiler to add."""

    def outline(self, model: Model) -> Outline: ...

    def other_signatures(self, model: Model) -> list[str]:
        """Returns the names of the entries that the file has and the options left out."""
