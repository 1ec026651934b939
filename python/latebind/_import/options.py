"""The flags that say which part of a model to import."""

import contextlib
import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from .._core import dtypes
from .._core.arrays import Array
from .._core.files import PathLike
from .._core.shapes import Dims, Size


@dataclass
class Training:
    """What --train is to do. An empty choice leaves it to the model's file."""

    # Each is NAME[,KEY=VALUE...].
    loss: str
    optimizer: str
    learning_rate: float | None
    # Regexes. Without any, all the trainable variables are trained.
    variables: list[str]
    # For the layers that draw numbers and have no seed of their own.
    seed: int = 0

    def __post_init__(self) -> None:
        if self.learning_rate is not None and not 0 <= self.learning_rate < math.inf:
            raise ValueError(f"--learning-rate must be at least 0, not {self.learning_rate}")

    def if_asked(self, trains: bool) -> Self | None:
        is_given = self.loss or self.optimizer or self.variables or self.learning_rate is not None
        if is_given and not trains:
            raise ValueError(
                "--loss, --optimizer, --learning-rate and --train-variables need --train"
            )
        return self if trains else None


@dataclass
class Flags:
    """As the user typed them, under the names that the command has for them."""

    input: list[str]
    weights: PathLike | None
    output: list[str]
    set: list[str]
    signature: list[str]
    trust_code: bool
    custom_objects: PathLike | None
    state: list[str]
    cache_length: int
    training: Training | None = None

    def __post_init__(self) -> None:
        if self.weights == "":
            raise ValueError("the name of the weights file is empty")

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """No flag is silently ignored: these do not apply to the model at hand."""
        for name in names:
            if getattr(self, name):
                raise ValueError(f"--{name.replace('_', '-')} {reason}")

    def refuse_saved_model_flags(self) -> None:
        self.refuse(["signature"], "is only for a SavedModel or a LiteRT file")

    def refuse_onnx_flags(self) -> None:
        self.refuse(["state", "cache_length"], "is only for an ONNX file")

    def refuse_keras_flags(self) -> None:
        self.refuse(["trust_code", "custom_objects"], "is only for a Keras file")


@dataclass
class Options:
    # The inputs that the user named, with their dims if those were given.
    inputs: dict[str, Dims]
    outputs: list[str]
    # The tensors to make constant, with their values as text.
    constants: dict[str, str]
    signatures: list[str]
    weights: Path | None
    trusts_code: bool
    # A Python file that defines a Keras model's own layers and functions.
    custom_objects: Path | None
    training: Training | None = None


def _name(text: str) -> str:
    return text.strip().removesuffix(":0")


def _size(word: str, flag: str) -> Size:
    if word in ("?", "None", "-1"):
        return None
    if re.fullmatch(r"[0-9]{1,18}", word):
        return int(word)
    if not word.isidentifier():
        raise ValueError(
            f"--input {flag}: '{word}' is neither a size nor a name; write dims like batch,784"
        )
    return word


def _dims(flag: str) -> Dims:
    if "=" not in flag:
        return None
    text = flag.partition("=")[2].strip("[]() ").removesuffix(",")
    return [_size(word.strip(), flag) for word in text.split(",")] if text else []


def _names(flags: list[str], option: str) -> list[str]:
    names = [_name(flag.partition("=")[0]) for flag in flags]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{option} {repeated[0]} is given twice")
    return names


def read_options(flags: Flags) -> Options:
    if shaped := [flag for flag in flags.output if "=" in flag]:
        raise ValueError(f"--output {shaped[0]}: an output takes only a name")
    # No name has a comma, and TensorFlow's own tools take lists.
    inputs = [x for flag in flags.input for x in ([flag] if "=" in flag else flag.split(","))]
    outputs = [name for flag in flags.output for name in flag.split(",")]
    values = [flag.partition("=")[2] for flag in flags.set]
    return Options(
        dict(zip(_names(inputs, "--input"), map(_dims, inputs), strict=True)),
        _names(outputs, "--output"),
        dict(zip(_names(flags.set, "--set"), values, strict=True)),
        _names(flags.signature, "--signature"),
        Path(flags.weights) if flags.weights else None,
        flags.trust_code,
        Path(flags.custom_objects) if flags.custom_objects else None,
        flags.training,
    )


def parse_value(name: str, text: str, dtype: str) -> Array:
    """Reads the value of a --set flag. Only a float may be rounded."""
    with contextlib.suppress(ValueError, RecursionError):
        given = np.array(json.loads(text.lower()))
        if given.dtype.kind in "biuf" and any(dtype == x.name for x in dtypes.ALL):
            kind = dtypes.as_dtype(dtype)
            value = given.astype(kind.numpy)
            is_kept = (
                np.isfinite(value) == np.isfinite(given) if kind.is_floating else value == given
            )
            if is_kept.all():
                return value
    raise ValueError(f"--set {name}: '{text}' is not a value of {dtype}")


def name_batch(shapes: list[list[Size]], has_one_batch: bool) -> None:
    """Dims with one name must be equal, which the first dims of several inputs need not be."""
    unnamed = [dims for dims in shapes if dims[:1] == [None]]
    is_taken = any("batch" in dims for dims in shapes)
    if has_one_batch or (len(unnamed) == 1 and not is_taken):
        for dims in unnamed:
            dims[0] = "batch"
