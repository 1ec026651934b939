"""Scatters, segments, sparse tensors and lookup tables."""

from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import (
    TABLE_ROWS,
    below,
    distinct,
    normal,
    ordered,
    places,
    scalar,
    sizes,
    then,
    uniform,
    weights,
)
from ..layer import call, layer, op, raw, v1

# A graph's nodes, and the messages along its edges.
_NODES, _EDGES = (32, 4000), (128, 16_000)
_STATES, _MESSAGES = normal(_NODES, 64), uniform(0.5, 1.5, _EDGES, 64)
_TARGETS = below(_NODES, _EDGES)
# A mean or a maximum is defined only for a segment that has a member.
_RUNS = then(_TARGETS, lambda ids: np.unique(np.sort(ids), return_inverse=True)[1].astype("i4"))

op("ScatterNd", below(_NODES, _EDGES, 1), _MESSAGES, sizes(_NODES, 64))
for kind in ("Add", "Max", "Min", "Sub"):
    op(f"TensorScatter{kind}", _STATES, below(_NODES, _EDGES, 1), _MESSAGES)
op(
    "TensorScatterUpdate",
    *(_STATES, then(distinct(_NODES, (8, 1000)), lambda x: x[:, None]), normal((8, 1000), 64)),
)

op("SegmentMean", _MESSAGES, _RUNS)
for kind in ("Max", "Min", "Prod", "Sum"):
    op(f"Segment{kind}", _MESSAGES, _RUNS)
    op(f"UnsortedSegment{kind} Segment{kind}V2", _MESSAGES, _TARGETS, scalar(_NODES))
for kind in ("Mean", "SqrtN", "Sum"):
    op(
        f"SparseSegment{kind} SparseSegment{kind}WithNumSegments",
        *(_STATES, below(_NODES, _EDGES), ordered(_TARGETS)),
    )
op("Bincount", below(256, (1000, 500_000)), 256, np.zeros(0, np.float32))
op("DenseBincount", below(1000, (1, 256), 512), 1000, np.zeros(0, np.float32))

_ENTRIES = (128, 40_000)
_INDICES, _VALUES = places(_NODES, (32, 500), _ENTRIES), normal(_ENTRIES)
_SHAPE = sizes(_NODES, (32, 500), dtype=np.int64)
_MATRIX, _DENSE = (_INDICES, _VALUES, _SHAPE), normal(_NODES, (32, 500))

op("SparseTensorDenseMatMul", *_MATRIX, normal((32, 500), 64))
op("SparseTensorDenseAdd", *_MATRIX, _DENSE)
op("SparseToDense", _INDICES, _SHAPE, _VALUES, 0.0)
for kind in ("Add", "Div", "Mul"):
    op(f"SparseDenseCwise{kind}", *_MATRIX, uniform(1, 2, _NODES, (32, 500)))
op("SparseReduceSum", *_MATRIX, [1])
op("SparseReorder", then(_INDICES, lambda x: x[np.argsort(x[:, 1])]), _VALUES, _SHAPE)
op("SparseReshape", _INDICES, _SHAPE, [-1, 4])
op("SparseSoftmax", *_MATRIX)
layer("SparseFillEmptyRows", lambda *parts: call("SparseFillEmptyRows", *parts, 0.0)[:3], *_MATRIX)


def _look_up(wanted: Any) -> Any:
    table = raw.HashTableV2(key_dtype=tf.int64, value_dtype=tf.float32, shared_name="table")
    keys = np.random.default_rng(0).permutation(2 * TABLE_ROWS)[:TABLE_ROWS]
    fill = call("LookupTableImportV2", table, keys, weights(TABLE_ROWS))
    v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, fill)
    return call("LookupTableFindV2", table, wanted, 0.0), call("LookupTableSizeV2", table)


layer(
    "LookupTableFindV2 HashTableV2 LookupTableImportV2 InitializeTableV2 LookupTableSizeV2",
    _look_up,
    below(2 * TABLE_ROWS, (32, 50_000), dtype=np.int64),
)
