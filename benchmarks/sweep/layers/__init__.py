"""The layers of the sweep, a file for each few families of ops."""

from ..layer import LAYERS
from . import (
    arithmetic,
    arrays,
    control,
    images,
    matrices,
    neural,
    random,
    reductions,
    signal,
    sparse,
    variables,
)

FAMILIES = (
    arithmetic,
    arrays,
    control,
    images,
    matrices,
    neural,
    random,
    reductions,
    signal,
    sparse,
    variables,
)

__all__ = ["FAMILIES", "LAYERS"]
