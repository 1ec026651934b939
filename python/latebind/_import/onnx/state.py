"""Reads --state for the reference, with none of the compiler's code."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..check.reference import Arrays
from .graphs import get_dtype


def tie_states(graph: Any, flags: Sequence[str]) -> dict[str, str]:
    """Returns the output that each tied input takes its next value from."""
    ties = {}
    for inputs, _, outputs in (flag.partition("=") for flag in flags):
        pattern = "(.*)".join(map(re.escape, inputs.split("*")))
        for match in filter(None, (re.fullmatch(pattern, x.name) for x in graph.input)):
            ties[match[0]] = outputs.replace("*", "".join(match.groups()))
    return ties


def make_first_state(graph: Any, names: Iterable[str], input_flags: Sequence[str]) -> Arrays:
    """Returns zeros. A dim that has no size in the file or in the flags starts empty."""
    dims = {x.name: x.type.tensor_type.shape.dim for x in graph.input}

    def get_key(name: str, axis: int) -> Any:
        return dims[name][axis].dim_param or (name, axis)

    pinned = {
        get_key(name, axis): int(word)
        for name, _, text in (flag.rpartition("=") for flag in input_flags)
        for axis, word in enumerate(text.strip("[]() ").split(",")[: len(dims.get(name, ()))])
        if word.strip().isdecimal()
    }
    shapes = {
        name: [
            max(x.dim_value, 0) or pinned.get(get_key(name, i), 0) for i, x in enumerate(dims[name])
        ]
        for name in names
    }
    return {name: np.zeros(shape, get_dtype(graph, name)) for name, shape in shapes.items()}
