"""What each of TensorFlow's kinds of file is loaded as."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..._core.arrays import Array
from ..check.reference import Label


@dataclass
class Signature:
    """From the names that a caller uses to the names of tensors."""

    inputs: dict[str, str]
    outputs: dict[str, str]


class Loader(Protocol):
    """TensorFlow's own way to load a model, which the check follows."""

    # The GraphDef as the file has it, and the nodes of it that loading runs.
    graph: Any
    roots: list[str]

    def load(self, session: Any) -> None: ...


@dataclass
class LiveModel:
    """The Keras model that a graph was traced from."""

    # It takes the signature's inputs, and gives its outputs.
    call: Callable[[dict[str, Array]], dict[str, Array]]
    # TensorFlow's variables, by the names of their nodes.
    variables: dict[str, Any]


@dataclass
class Step:
    """One step of training a Keras model."""

    model: LoadedModel
    # From the name of each input that is no label to its name in the entry that predicts.
    inputs: dict[str, str]
    labels: dict[str, Label]


@dataclass
class LoadedModel:
    # A GraphDef.
    graph: Any
    # Takes NodeDefs of variables, and returns their values by the names of the nodes.
    read_variables: Callable[[Sequence[Any]], dict[str, Array]]
    # The nodes of the variables that the model marks as not trainable.
    non_trainable: set[str] = field(default_factory=set, kw_only=True)
    # By the names of their entries. A bare graph has none.
    signatures: dict[str, Signature] = field(default_factory=dict)
    # The keys of a SavedModel's other signatures.
    other_signatures: list[str] = field(default_factory=list)
    # Whether the first dim of every input is the same batch.
    has_one_batch: bool = False
    # The keys of the signature that a name stands for, if it is a layer with several results.
    parts: dict[str, list[str]] = field(default_factory=dict)
    loader: Loader | None = None
    live: LiveModel | None = None
    # False if --weights has given values by name, which no loader of the framework's does.
    has_own_values: bool = True
    step: Step | None = None


def cause(error: Exception) -> str:
    """Returns the gist of one of TensorFlow's or Keras's long messages."""
    while error.__cause__ and isinstance(error.__cause__, Exception):
        error = error.__cause__
    text = str(getattr(error, "message", error)).rpartition("Exception encountered: ")[2]
    # Keras sets parts in bold, for a terminal.
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines and lines[0].startswith("Graph execution error"):
        lines = [line for line in lines if not line.startswith(("[[", "Original"))][-1:]
    return " ".join(lines[:2])[:240] or type(error).__name__
