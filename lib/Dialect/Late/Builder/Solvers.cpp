//===- Solvers.cpp - Linear systems and factorizations --------------------===//

#include "latebind/Dialect/Late/Builder/Solvers.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns one row or one column of each matrix, as a matrix.
static Tensor takeRow(Tensor x, Tensor index) {
  return expandDims(sliceAxis(x, -2, Slice::at(index)), -2);
}

static Tensor takeColumn(Tensor x, Tensor index) {
  return expandDims(sliceAxis(x, -1, Slice::at(index)), -1);
}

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

static void requireInvertible(Tensor pivots) {
  requireAll(notEqual(pivots, 0), "the matrix is not invertible");
}

/// Gauss-Jordan elimination with row swaps. Returns the solution, and the
/// pivots, each of which is negated if it took a swap.
static std::pair<Tensor, Tensor> eliminate(Tensor matrix, Tensor right) {
  Tensor numbers = positionsAlong(matrix, -1);
  auto step = [&](Tensor k, ArrayRef<Tensor> now) {
    Tensor rows = now[0], isOwn = equal(numbers, k);
    Tensor sizes =
        select(numbers >= k, abs(sliceAxis(rows, -1, Slice::at(k))), -1);
    Tensor best = expandDims(argmax(sizes, -1, k.getElementType()), -1);
    Tensor isBest = expandDims(equal(numbers, best), -1);
    Tensor chosen = sumAlong(select(isBest, rows, 0), -2);
    rows = select(isBest, takeRow(rows, k), rows);
    Tensor pivot = sliceAxis(chosen, -1, Slice::at(k));
    Tensor unit = divNoNan(chosen, expandDims(pivot, -1));
    return Tensors{
        select(expandDims(isOwn, 1), unit, rows - takeColumn(rows, k) * unit),
        select(isOwn, select(equal(best, k), pivot, -pivot), now[1])};
  };
  Tensor ones = graph::fill(Operand(1).buildLike(matrix),
                            slice(shapeOf(matrix), Slice::range({}, -1)));
  Tensors last =
      forLoop(countColumns(matrix), {concat({matrix, right}, -1), ones}, step);
  return {sliceAxis(last[0], -1, Slice::range(Size::of(matrix, -1), {})),
          last[1]};
}

Tensor graph::solve(Tensor matrix, Tensor right) {
  auto [solution, pivots] =
      std::apply(eliminate, broadcastSystem(matrix, right));
  requireInvertible(pivots);
  return solution;
}

Tensor graph::solveTriangular(Tensor matrix, Tensor right, bool isLower) {
  std::tie(matrix, right) = broadcastSystem(matrix, right);
  requireInvertible(getDiagonal(matrix));
  Tensor count = countColumns(matrix);
  Tensor numbers = expandDims(positionsAlong(matrix, -1), 1);
  // A row at a time, so that none depends on those that come after it.
  auto step = [&](Tensor turn, ArrayRef<Tensor> now) {
    Tensor k = isLower ? turn : count - 1 - turn, rows = now[0];
    Tensor column = takeColumn(matrix, k);
    Tensor solved = takeRow(rows, k) / takeRow(column, k);
    rows = select(isLower ? numbers > k : numbers < k, rows - column * solved,
                  rows);
    return Tensors{select(equal(numbers, k), solved, rows)};
  };
  return forLoop(count, right, step).front();
}

Tensor graph::invertMatrix(Tensor matrix) {
  Tensor count = countColumns(matrix);
  return solve(matrix, eye(count, count, matrix.getElementType()));
}

static Tensor getSignedPivots(Tensor matrix) {
  return eliminate(matrix, sliceAxis(matrix, -1, Slice::range({}, 1))).second;
}

Tensor graph::determinant(Tensor matrix) {
  return reduce(Reduction::Prod, getSignedPivots(matrix), {{-1}});
}

std::pair<Tensor, Tensor> graph::logDeterminant(Tensor matrix) {
  Tensor pivots = getSignedPivots(matrix);
  return {reduce(Reduction::Prod, sign(pivots), {{-1}}),
          reduce(Reduction::Sum, log(abs(pivots)), {{-1}})};
}

Tensor graph::cholesky(Tensor matrix) {
  Tensor numbers = positionsAlong(matrix, -1);
  auto step = [&](Tensor k, ArrayRef<Tensor> now) {
    Tensor factor = now[0];
    Tensor column =
        takeColumn(matrix, k) - sumAlong(factor * takeRow(factor, k), -1);
    column = select(expandDims(numbers, 1) >= k,
                    column * rsqrt(takeRow(column, k)), 0);
    return Tensors{select(equal(numbers, k), column, factor)};
  };
  Tensor blank =
      zeros(matrix.getBuilder(), matrix.getElementType(), shapeOf(matrix));
  return forLoop(countColumns(matrix), blank, step).front();
}
