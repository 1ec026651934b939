//===- Solvers.cpp - Linear systems and factorizations --------------------===//

#include "latebind/Dialect/Late/Builder/Solvers.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static Tensor countColumns(Tensor matrix) {
  return Size::of(matrix, -1).toScalar(matrix.getBuilder(), 32);
}

/// Gives both sides of a system the batch dims of either.
static std::pair<Tensor, Tensor> broadcastSystem(Tensor matrix, Tensor right) {
  auto getZeroColumn = [](Tensor x) {
    return zeros(x.getBuilder(), x.getElementType(),
                 shapeOf(sliceAxis(x, -1, Slice::range({}, 1))));
  };
  return {matrix + getZeroColumn(right), right + getZeroColumn(matrix)};
}

static Tensor eliminate(Tensor matrix) {
  return matrix.getBuilder().create<EliminateOp>(matrix.getElementType(),
                                                 matrix);
}

static void requireSquare(Tensor matrix) {
  requireSizes(matrix, Size::of(matrix, -2), Size::of(matrix, -1),
               "the matrix is not square");
}

static Tensor substitute(Tensor matrix, Tensor right, bool isLower) {
  requireAll(notEqual(getDiagonal(matrix), 0), "the matrix is not invertible");
  return matrix.getBuilder().create<SubstituteOp>(matrix.getElementType(),
                                                  matrix, right, isLower);
}

Tensor graph::solve(Tensor matrix, Tensor right) {
  requireSquare(matrix);
  std::tie(matrix, right) = broadcastSystem(matrix, right);
  Tensors sides = split(eliminate(concat({matrix, right}, -1)), -1,
                        {Size::of(matrix, -1), Size::of(right, -1)});
  return substitute(sides[0], sides[1], /*isLower=*/false);
}

Tensor graph::solveTriangular(Tensor matrix, Tensor right, bool isLower) {
  std::tie(matrix, right) = broadcastSystem(matrix, right);
  return substitute(matrix, right, isLower);
}

Tensor graph::invertMatrix(Tensor matrix) {
  Tensor count = countColumns(matrix);
  return solve(matrix, eye(count, count, matrix.getElementType()));
}

static Tensor getPivots(Tensor matrix) {
  requireSquare(matrix);
  return getDiagonal(eliminate(matrix));
}

Tensor graph::determinant(Tensor matrix) {
  return reduce(Reduction::Prod, getPivots(matrix), {{-1}});
}

std::pair<Tensor, Tensor> graph::logDeterminant(Tensor matrix) {
  Tensor pivots = getPivots(matrix);
  return {reduce(Reduction::Prod, sign(pivots), {{-1}}),
          reduce(Reduction::Sum, log(abs(pivots)), {{-1}})};
}

Tensor graph::cholesky(Tensor matrix) {
  return swapAxes(matrix.getBuilder().create<CholeskyOp>(
                      matrix.getElementType(), swapAxes(matrix, -2, -1)),
                  -2, -1);
}
