"""Linear systems"""

from ..._core.convert import to_tensor
from ..._core.emit import emit, emit_all
from ..._core.tensor import Tensor
from ..._ops import linalg
from ..nodes import Node
from .table import same_as, translates


def _read_matrix(node: Node, matrix: Tensor) -> Tensor:
    return to_tensor(linalg.matrix_transpose(matrix) if node["adjoint"] else matrix)


@translates("MatrixSolve")
def _solve(node: Node, matrix: Tensor, right: Tensor) -> Tensor:
    return emit("solve", _read_matrix(node, matrix), right)


@translates("MatrixInverse")
def _inverse(node: Node, matrix: Tensor) -> Tensor:
    return emit("invert_matrix", _read_matrix(node, matrix))


@translates("MatrixTriangularSolve")
def _triangular(node: Node, matrix: Tensor, right: Tensor) -> Tensor:
    is_lower = node["lower"] != node["adjoint"]
    return emit("solve_triangular", _read_matrix(node, matrix), right, is_lower)


same_as(
    __name__,
    {
        "Cholesky": lambda matrix: emit("cholesky", to_tensor(matrix)),
        "LogMatrixDeterminant": lambda matrix: emit_all("log_determinant", to_tensor(matrix)),
        "MatrixDeterminant": lambda matrix: emit("determinant", to_tensor(matrix)),
    },
)
