"""The rules that spell operators as nodes, a file for each family."""

from ..step import RULES
from . import arithmetic, arrays, control, layers, recurrent, stablehlo

__all__ = ["RULES", "arithmetic", "arrays", "control", "layers", "recurrent", "stablehlo"]
