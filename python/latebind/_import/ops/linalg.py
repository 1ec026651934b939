"""Products and matrices"""

import math

from ..._core.convert import static_ints, static_value
from ..._core.tensor import Tensor
from ..._ops import arithmetic, complex as complex_ops, creation, linalg, logic, shaping
from ..nodes import Node, Unsupported
from ..values import Value, to_dtype
from .table import same_as, translates


def _diag_part(x: Tensor) -> Tensor:
    sizes = shaping.shape(x)[: len(x.shape) // 2]
    side = math.prod(shaping.unstack(sizes))
    return shaping.reshape(linalg.diag_part(shaping.reshape(x, [side, side])), sizes)


same_as(
    __name__,
    {
        "Cross": linalg.cross,
        "Diag": linalg.tensor_diag,
        "DiagPart": _diag_part,
        "MatrixBandPart": linalg.band_part,
        "MatrixDiag": linalg.diag,
        "MatrixDiagPart": linalg.diag_part,
        "MatrixSetDiag": linalg.set_diag,
    },
)


@translates("MatMul", "SparseMatMul", ignoring=("a_is_sparse", "b_is_sparse"))
def _matmul(node: Node, a: Value, b: Value) -> Value:
    if node.op == "SparseMatMul":
        a, b = map(arithmetic.widen_halves, (a, b))
    return linalg.matmul(a, b, node["transpose_a"], node["transpose_b"])


@translates("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def _batch_matmul(node: Node, a: Value, b: Value) -> Value:
    if node.dtypes[0].is_complex:
        a = complex_ops.conj(a) if node["adj_x"] else a
        b = complex_ops.conj(b) if node["adj_y"] else b
    elif node.op == "BatchMatMulV3":
        a, b = (arithmetic.cast(x, to_dtype(node["Tout"])) for x in (a, b))
    return linalg.matmul(a, b, node["adj_x"], node["adj_y"])


@translates("Einsum")
def _einsum(node: Node, *operands: Tensor) -> Tensor:
    return linalg.einsum(node["equation"], *operands)


def _check_main_diagonal(k: Tensor) -> None:
    if any(static_ints(k, "k")):
        raise Unsupported("only the main diagonal, k=0, is supported")


# Alignment and padding tell apart diagonals of different lengths.
@translates("MatrixDiagPartV2", "MatrixDiagPartV3", ignoring=["align"])
def _matrix_diag_part(node: Node, x: Tensor, k: Tensor, padding: Tensor) -> Tensor:
    _check_main_diagonal(k)
    return linalg.diag_part(x)


@translates("MatrixSetDiagV2", "MatrixSetDiagV3", ignoring=["align"])
def _matrix_set_diag(node: Node, x: Tensor, diagonal: Tensor, k: Tensor) -> Tensor:
    _check_main_diagonal(k)
    return linalg.set_diag(x, diagonal)


@translates("MatrixDiagV2", "MatrixDiagV3", ignoring=["align"])
def _matrix_diag(
    node: Node, x: Tensor, k: Tensor, rows: Tensor, columns: Tensor, padding: Tensor
) -> Tensor:
    _check_main_diagonal(k)
    *batch, length = shaping.sizes_of(x)
    sides = [
        length if static_value(side) == -1 else logic.where(side < 0, length, side)
        for side in (rows, columns)
    ]
    return linalg.set_diag(creation.fill([*batch, *sides], padding), x)
