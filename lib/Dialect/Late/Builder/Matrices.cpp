//===- Matrices.cpp - Contractions, diagonals, bands ----------------------===//

#include "latebind/Dialect/Late/Builder/Matrices.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Einsum.h"
#include "latebind/Dialect/Late/Builder/Math.h"

#include "llvm/Support/InterleavedRange.h"

#include <numeric>

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::cross(Tensor lhs, Tensor rhs) {
  if (lhs.hasRank() && rhs.hasRank())
    requireSizes(rhs, Size::allOf(rhs), Size::allOf(lhs),
                 "the shapes of the operands differ");
  for (Tensor x : {lhs, rhs})
    requireSizes(x, Size::of(x, -1), Size(3),
                 "a cross product takes vectors of 3");
  auto multiply = [&](int64_t left, int64_t right) {
    return sliceAxis(lhs, -1, Slice::at(left)) *
           sliceAxis(rhs, -1, Slice::at(right));
  };
  auto turn = [&](int64_t from, int64_t to) {
    return multiply(from, to) - multiply(to, from);
  };
  return stack({turn(1, 2), turn(2, 0), turn(0, 1)}, -1);
}

/// Returns how far above the main diagonal each element of a matrix is.
static Tensor getDiagonalOffsets(Tensor x) {
  return positionsAlong(x, -1) - expandDims(positionsAlong(x, -2), 1);
}

Tensor graph::bandPart(Tensor x, Tensor below, Tensor above) {
  auto isWithin = [](Tensor distance, Tensor limit) {
    return (limit < 0) | (distance <= limit);
  };
  Tensor offsets = getDiagonalOffsets(x);
  return select(
      isWithin(-offsets, toI32(below)) & isWithin(offsets, toI32(above)), x, 0);
}

Tensor graph::diagonalMatrix(Tensor diagonal, int64_t offset) {
  Tensor steps = positionsAlong(diagonal, -1);
  Tensor matrix =
      select(equal(expandDims(steps, 1), steps), expandDims(diagonal, -1), 0);
  if (offset == 0 || !matrix)
    return matrix;
  Size above = Size(offset).atLeast(0), below = (0 - Size(offset)).atLeast(0);
  SizeList amounts(2 * std::max<int64_t>(matrix.getRank() - 2, 0), 0);
  amounts.append({below, above, above, below});
  return padBy(matrix, amounts);
}

Tensor graph::getDiagonal(Tensor x, int64_t offset) {
  GraphBuilder &builder = x.getBuilder();
  if (offset != 0)
    x = slice(x, {Slice::ellipsis(),
                  Slice::range((0 - Size(offset)).atLeast(0), {}),
                  Slice::range(Size(offset).atLeast(0), {})});
  if (!resolveAxis(x, -2))
    return builder.wrap(Value());
  SizeList batch = Size::allOf(x);
  Size columns = batch.pop_back_val(), rows = batch.pop_back_val();
  Tensor width = columns.toScalar(builder, 32);
  Tensor positions =
      range(0, minimum(rows.toScalar(builder, 32), width)) * (width + 1);
  return gather(reshape(x, join({batch, rows * columns})), positions, -1);
}

Tensor graph::setDiagonal(Tensor x, Tensor diagonal) {
  SizeList wanted = Size::allOf(getDiagonal(x));
  diagonal = withRank(diagonal, wanted.size());
  requireSizes(diagonal, Size::allOf(diagonal), wanted,
               "the diagonal does not fit the matrices");
  Tensor last = (Size::of(diagonal, -1) - 1).toScalar(x.getBuilder(), 32);
  Tensor values = gather(diagonal, minimum(positionsAlong(x, -2), last), -1);
  return select(equal(getDiagonalOffsets(x), 0), expandDims(values, -1), x);
}

Tensor graph::tensordot(Tensor lhs, Tensor rhs, ArrayRef<int64_t> lhsAxes,
                        ArrayRef<int64_t> rhsAxes) {
  GraphBuilder &builder = lhs.getBuilder();
  auto resolveAll = [](Tensor x, ArrayRef<int64_t> axes) {
    return llvm::map_to_vector(
        axes, [&](int64_t axis) { return resolveAxis(x, axis).value_or(0); });
  };
  auto left = resolveAll(lhs, lhsAxes), right = resolveAll(rhs, rhsAxes);
  auto spell = [](ArrayRef<int64_t> axes) {
    return llvm::interleaved_array(axes).str();
  };
  auto mayBeEqual = [&](int64_t one, int64_t other) {
    auto size = lhs.getStaticSize(one), otherSize = rhs.getStaticSize(other);
    return !size || !otherSize || size == otherSize;
  };
  if (builder.hasError() || !llvm::equal(left, right, mayBeEqual))
    return builder.fail(BuildError::Kind::Shape,
                        "cannot contract axes " + spell(left) + " of " +
                            formatShape(lhs) + " with " + spell(right) +
                            " of " + formatShape(rhs),
                        {lhs, rhs});

  std::string first(lhs.getRank(), ' '), second(rhs.getRank(), ' ');
  std::iota(first.begin(), first.end(), 'a');
  std::iota(second.begin(), second.end(), 'A');
  std::string kept = first + second;
  for (auto [one, other] : llvm::zip_equal(left, right)) {
    for (char letter : {first[one], second[other]})
      llvm::erase(kept, letter);
    second[other] = first[one];
  }
  if (kept.size() + 2 * left.size() != first.size() + second.size())
    return builder.fail(BuildError::Kind::Argument,
                        "cannot contract an axis twice, as " + spell(left) +
                            " and " + spell(right) + " do");
  return einsum(first + "," + second + "->" + kept, {lhs, rhs});
}

Tensor graph::diagonalTensor(Tensor x) {
  SizeList sizes = Size::allOf(x);
  return reshape(diagonalMatrix(reshape(x, {-1})), join({sizes, sizes}));
}
