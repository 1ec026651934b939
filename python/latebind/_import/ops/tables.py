"""Lookup tables of numbers, whose contents are fixed"""

from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Array
from ..._core.convert import to_tensor
from ..._core.tensor import Tensor
from ..._ops import arithmetic, indexing, logic, shaping, sorting
from ..nodes import Node, Unsupported
from ..values import Known, Value, check_dtype
from .table import translates


@dataclass
class _Table:
    # The keys are in order.
    keys: Array | None = None
    values: Array | None = None


@translates("HashTableV2", ignoring=("container", "shared_name", "use_node_name_sharing"))
def _table(node: Node) -> _Table:
    check_dtype(node["key_dtype"])
    check_dtype(node["value_dtype"])
    return _Table()


@translates("LookupTableImportV2", "InitializeTableV2", is_raw=True)
def _fill(node: Node, table: _Table, keys: Value, values: Value) -> list[Value]:
    if not isinstance(keys, Known) or not isinstance(values, Known):
        raise Unsupported("a table must be filled from constants")
    order = np.argsort(keys.array)
    table.keys, table.values = keys.array[order], values.array[order]
    return []


def _contents(table: _Table) -> tuple[Array, Array]:
    if table.keys is None or table.values is None or not table.keys.size:
        raise Unsupported("nothing fills its table")
    return table.keys, table.values


@translates("LookupTableFindV2")
def _find(node: Node, table: _Table, wanted: Tensor, default: Tensor) -> Tensor:
    keys, values = map(to_tensor, _contents(table))
    places = sorting.searchsorted(keys, shaping.reshape(wanted, [-1]))
    places = shaping.reshape(arithmetic.minimum(places, len(keys) - 1), shaping.shape(wanted))
    is_found = logic.equal(indexing.gather(keys, places), wanted)
    return logic.where(is_found, indexing.gather(values, places), default)


@translates("LookupTableSizeV2")
def _size(node: Node, table: _Table) -> Known:
    return Known(np.array(len(_contents(table)[0]), np.int64), node.name)
