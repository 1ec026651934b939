"""The translations of nodes into the front end's ops, a file for each family."""

from . import (
    arrays,
    audio,
    basics,
    boxes,
    decoding,
    elementwise,
    gradients,
    images,
    linalg,
    lists,
    neural,
    optimizers,
    quantization,
    random,
    recurrent,
    reductions,
    solvers,
    sparse,
    stateless,
    tables,
    variables,
    windows,
)
from .table import TABLE

FAMILIES = (
    basics,
    variables,
    elementwise,
    quantization,
    reductions,
    arrays,
    linalg,
    solvers,
    neural,
    windows,
    images,
    recurrent,
    lists,
    sparse,
    tables,
    audio,
    boxes,
    decoding,
    stateless,
    random,
    gradients,
    optimizers,
)

__all__ = ["FAMILIES", "TABLE"]
