"""Computes what can be known while importing, so that it needs no translation."""

from collections.abc import Sequence

from .nodes import MAX_MADE_ELEMENTS, Node
from .values import MAX_INLINE_ELEMENTS, Known, Value


def fold(node: Node, operands: Sequence[Value], is_last_resort: bool) -> list[Known] | None:
    """Has the framework run a node whose operands are all known, whatever its op.

    `is_last_resort` says that the op has no translation. Strings are left alone, since an op might
    take one for the name of a file.
    """
    if not operands or not all(isinstance(x, Known) and x.array.dtype != object for x in operands):
        return None
    if node.has_effect or any(x.name in ("variant", "resource", "string") for x in node.dtypes):
        return None
    # Weights stay under their names, and the compiler folds them.
    if not is_last_resort and any(x.is_weight and x.may_be_learned for x in operands):
        return None
    limit = MAX_MADE_ELEMENTS if is_last_resort else MAX_INLINE_ELEMENTS
    limit = max(limit, 2 * sum(x.array.size for x in operands))
    results = node.evaluate([x.array for x in operands], limit)
    if results is None:
        return None
    return [Known(x, f"{node.name}_{i}" if i else node.name) for i, x in enumerate(results)]
