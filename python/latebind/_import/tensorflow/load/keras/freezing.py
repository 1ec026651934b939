"""Says which variables of a Keras model a step may change."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ....errors import listing
from .patches import replacing


def _path(variable: Any) -> str:
    return str(getattr(variable, "path", None) or variable.name.removesuffix(":0"))


def choose_variables(model: Any, regexes: Sequence[str]) -> list[Any]:
    """Returns the trainable variables that match a regex, or all of them if there is none."""
    variables, chosen = model.trainable_weights, set()
    if not variables:
        raise ValueError("--train: the model has no trainable variable")
    for regex in regexes:
        try:
            matches = {id(x) for x in variables if re.search(regex, _path(x))}
        except re.error as error:
            raise ValueError(f"--train-variables={regex}: {error}") from None
        if not matches:
            names = listing(list(map(_path, variables)))
            raise ValueError(f"--train-variables={regex} matches none of these variables:{names}")
        chosen |= matches
    return [x for x in variables if not regexes or id(x) in chosen]


@contextlib.contextmanager
def training_only(model: Any, variables: Sequence[Any]) -> Iterator[None]:
    """Sets `trainable` to false for all else, so a batch norm keeps its statistics too."""
    chosen = set(map(id, variables))
    with contextlib.ExitStack() as stack:
        for layer in model._flatten_layers():
            weights = layer.trainable_weights
            if weights and chosen.isdisjoint(map(id, weights)):
                stack.enter_context(replacing(layer, "_trainable", False))
            # Keras 2 goes by a layer's list, and Keras 3 by each variable's own flag.
            if own := vars(layer).get("_trainable_weights"):
                kept = [x for x in own if id(x) in chosen]
                stack.enter_context(replacing(layer, "_trainable_weights", kept))
        for variable in model.weights:
            if id(variable) not in chosen and hasattr(variable, "path"):
                stack.enter_context(replacing(variable, "_trainable", False))
        yield
