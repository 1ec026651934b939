"""What the structure stage gives, whatever the format."""

from dataclasses import dataclass
from typing import NamedTuple

from .._core.arrays import Array
from .._core.shapes import Size
from .nodes import Body, FileDType

# The entry of a library that has only one.
ENTRY_NAME = "predict"
# The entry that --train adds.
TRAIN_ENTRY_NAME = "train"


class Parameter(NamedTuple):
    # The name of the node that it stands for, which messages cite.
    node: str
    dtype: FileDType
    dims: list[Size]


class StoredVariable(NamedTuple):
    name: str
    value: Array
    is_trainable: bool = True


@dataclass
class Entry:
    name: str
    body: Body
    # By the names that a caller uses, in the order of the body's parameters and results.
    inputs: dict[str, Parameter]
    outputs: list[str]


@dataclass
class Program:
    entries: list[Entry]
    # By the names of their nodes. Nodes whose variables have the same name share one.
    variables: dict[str, StoredVariable]
