"""Products, matrices and linear systems."""

import numpy as np
import tensorflow as tf

from ..inputs import WIDTH, normal, then, weights
from ..layer import layer, op

_LENGTH = (16, 256)
_HEADS = normal(12, _LENGTH, 64)
_SQUARES = normal((1, 12), _LENGTH, _LENGTH)
_DIAGONALS = normal((1, 12), _LENGTH)
_ORDER = (6, 256)
_DEFINITE = then(
    normal(_ORDER, _ORDER), lambda x: np.float32(x @ x.T / len(x) / 4 + 0.75 * np.eye(len(x)))
)
_RIGHT = normal(_ORDER, 4)

op("MatMul SparseMatMul", normal((1, 256), WIDTH), weights(WIDTH, WIDTH))
op("MatMul: two inputs", normal((8, 512), (32, 512)), normal((32, 512), (32, 512)))
op("BatchMatMulV2 BatchMatMul BatchMatMulV3", _HEADS, _HEADS, adj_y=True)
layer("Einsum", lambda x, y: tf.einsum("ihd,jhd->hij", x, y), *[normal(_LENGTH, 12, 64)] * 2)
op("Cross", *[normal((16, 100_000), 3)] * 2)

op("Diag", normal((16, 768)))
op("DiagPart", normal((16, 768), (16, 768)))
op("MatrixBandPart", _SQUARES, -1, 0)
op("MatrixDiag", _DIAGONALS)
op("MatrixDiagV3 MatrixDiagV2", _DIAGONALS, 0, -1, -1, 0.0)
op("MatrixDiagPart", _SQUARES)
op("MatrixDiagPartV3 MatrixDiagPartV2", _SQUARES, 0, 0.0)
op("MatrixSetDiag", _SQUARES, _DIAGONALS)
op("MatrixSetDiagV3 MatrixSetDiagV2", _SQUARES, _DIAGONALS, 0)

for title in ("Cholesky", "LogMatrixDeterminant", "MatrixDeterminant", "MatrixInverse"):
    op(title, _DEFINITE)
op("MatrixSolve", _DEFINITE, _RIGHT)
op("MatrixTriangularSolve", _DEFINITE, _RIGHT)
