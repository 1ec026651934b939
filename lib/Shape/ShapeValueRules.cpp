//===- ShapeValueRules.cpp - Ops that read or take a shape ----------------===//

#include "latebind/Shape/Rules.h"

using namespace mlir;
using namespace latebind;

LogicalResult latebind::requireSizesFit(ShapeSolver &solver,
                                        ArrayRef<Dim> sizes, unsigned width) {
  if (width == 64)
    return success();
  for (const Dim &size : sizes)
    if (!size.isUnknown() &&
        failed(solver.requireAtLeast(
            llvm::maxIntN(width), size,
            ShapeMessage() << "a size of " << size << " does not fit in int"
                           << Dim(width) << "; ask for int64")))
      return failure();
  return success();
}

InferredFacts latebind::inferShapeOf(ShapeSolver &solver,
                                     const TensorFacts &input, unsigned width) {
  if (!input.hasRank())
    return TensorFacts::ranked({Dim::unknown()});
  if (failed(requireSizesFit(solver, *input.dims, width)))
    return failure();
  TensorFacts result = TensorFacts::ranked({input.getRank()});
  result.elements = input.dims;
  return result;
}

InferredFacts latebind::inferDim(ShapeSolver &solver, const TensorFacts &input,
                                 int64_t axis) {
  if (!input.hasRank())
    return TensorFacts::scalar(solver.addOpaque());
  FailureOr<int64_t> normalized = normalizeAxis(solver, axis, input.getRank());
  if (failed(normalized))
    return failure();
  return TensorFacts::scalar((*input.dims)[*normalized]);
}

InferredFacts latebind::inferExtract(ShapeSolver &solver,
                                     const TensorFacts &input,
                                     int64_t position) {
  if (!input.hasRank())
    return TensorFacts::scalar(solver.addOpaque());
  if (failed(solver.requireAtLeast(product(*input.dims) - 1, position,
                                   ShapeMessage()
                                       << "a tensor of shape " << *input.dims
                                       << " has no element " << position)))
    return failure();
  if (std::optional<Dims> elements = solver.getElements(input))
    return TensorFacts::scalar((*elements)[position]);
  return TensorFacts::scalar(solver.getElement(input.value, position));
}

InferredFacts latebind::inferSetShape(ShapeSolver &solver,
                                      const TensorFacts &input,
                                      const Dims &stated) {
  if (!input.hasRank()) {
    solver.learnRank(input, stated.size());
    TensorFacts result = TensorFacts::ranked(stated);
    result.value = input.value;
    return result;
  }
  if (failed(solver.requireSameShape(*input.dims, stated,
                                     ShapeMessage()
                                         << "a tensor of shape " << *input.dims
                                         << " cannot have shape " << stated)))
    return failure();

  TensorFacts result = input;
  for (auto [dim, size] : llvm::zip_equal(*result.dims, stated))
    if (!size.isUnknown() && size != dim)
      dim = size;
  return result;
}

/// Returns the sizes that a shape tensor holds, or nothing if even their number
/// is unknown.
static FailureOr<std::optional<Dims>> getSizes(ShapeSolver &solver,
                                               const TensorFacts &shape) {
  if (shape.hasRank() && shape.getRank() > 1)
    return solver.emitError() << "a shape must be a vector, but this one has "
                                 "shape "
                              << solver.toString(*shape.dims);
  return solver.getElements(shape);
}

/// Sizes read from data could overflow into a product that looks right.
static LogicalResult requireNoOverflow(ShapeSolver &solver, const Dims &sizes,
                                       const ShapeMessage &message) {
  if (!solver.dependsOnData(product(sizes)))
    return success();
  Dim room = std::numeric_limits<int64_t>::max();
  for (const Dim &size : sizes)
    room = solver.floorDiv(room, solver.max(size, 1));
  return solver.requireAtLeast(room, 1, message);
}

/// Returns the size that -1 stands for beside the sizes `others`. As in
/// TensorFlow, if those hold no element, zeros are left out on both sides.
static Dim inferMissingSize(ShapeSolver &solver, const Dims &input,
                            const Dims &others) {
  Dim total = product(input), known = product(others);
  if (std::optional<Dim> exact = total.divideExactly(known))
    return *exact;
  auto productWithoutZeros = [&](const Dims &dims) {
    Dim result = 1;
    for (const Dim &dim : dims)
      result = result * solver.max(dim, 1);
    return result;
  };
  Dim quotient = solver.floorDiv(total, known);
  if (solver.isPositive(known))
    return quotient;
  return solver.ifZero(
      known,
      solver.floorDiv(productWithoutZeros(input), productWithoutZeros(others)),
      quotient);
}

InferredFacts latebind::inferReshape(ShapeSolver &solver,
                                     const TensorFacts &input,
                                     const TensorFacts &shape) {
  FailureOr<std::optional<Dims>> maybeSizes = getSizes(solver, shape);
  if (failed(maybeSizes))
    return failure();
  if (!*maybeSizes)
    return TensorFacts::unranked();
  const Dims &sizes = **maybeSizes;

  // Beside a literal -1, no size read at run time may be -1 too.
  bool hasLiteralWildcard = llvm::is_contained(sizes, -1);
  auto ifWildcard = [&](const Dim &size, const Dim &then, const Dim &other) {
    if (hasLiteralWildcard)
      return size == -1 ? then : other;
    return solver.ifZero(size + 1, then, other);
  };
  ShapeMessage invalid;
  invalid << "cannot reshape to " << sizes
          << ": at most one size may be -1, and no other negative";
  Dim wildcards;
  Dims others;
  for (const Dim &size : sizes) {
    wildcards = wildcards + ifWildcard(size, 1, 0);
    others.push_back(ifWildcard(size, 1, size));
    if (failed(solver.requireAtLeast(others.back(), 0, invalid)))
      return failure();
  }
  if (sizes.size() > 1 && failed(solver.requireAtLeast(1, wildcards, invalid)))
    return failure();

  Dim missing = input.hasRank() ? inferMissingSize(solver, *input.dims, others)
                                : solver.addOpaque();
  TensorFacts result = TensorFacts::ranked({});
  for (const Dim &size : sizes)
    result.dims->push_back(ifWildcard(size, missing, size));
  if (!input.hasRank())
    return result;

  Dim total = product(*input.dims);
  ShapeMessage mismatch;
  mismatch << "cannot reshape " << *input.dims << " (" << total
           << " elements) to " << sizes;
  if (wildcards == 0)
    mismatch << " (" << product(sizes) << " elements)";
  if (failed(requireNoOverflow(solver, others, mismatch)) ||
      failed(solver.requireEqual(total, product(*result.dims), mismatch)))
    return failure();
  result.elements = input.elements;
  return result;
}

InferredFacts latebind::inferBroadcastTo(ShapeSolver &solver,
                                         const TensorFacts &input,
                                         const TensorFacts &shape) {
  FailureOr<std::optional<Dims>> maybeSizes = getSizes(solver, shape);
  if (failed(maybeSizes))
    return failure();
  if (!*maybeSizes)
    return TensorFacts::unranked();
  const Dims &sizes = **maybeSizes;

  ShapeMessage negative;
  negative << "shape " << sizes << " has a negative size";
  for (const Dim &size : sizes)
    if (failed(solver.requireAtLeast(size, 0, negative)))
      return failure();
  if (failed(requireNoOverflow(solver, sizes,
                               ShapeMessage()
                                   << "shape " << sizes << " is too large")))
    return failure();

  TensorFacts result = TensorFacts::ranked(sizes);
  if (!input.hasRank())
    return result;
  ShapeMessage mismatch;
  mismatch << "cannot broadcast " << *input.dims << " to " << sizes;
  if (failed(solver.requireAtLeast(sizes.size(), input.getRank(), mismatch)))
    return failure();
  for (auto [dim, size] :
       llvm::zip(llvm::reverse(*input.dims), llvm::reverse(sizes)))
    if (failed(solver.requireBroadcastsTo(dim, size, mismatch)))
      return failure();

  std::optional<int64_t> count = result.getTrackedCount();
  if (count && input.elements && input.elements->size() == 1)
    result.elements.emplace(*count, input.elements->front());
  return result;
}

InferredFacts latebind::inferFill(ShapeSolver &solver, const TensorFacts &value,
                                  const TensorFacts &shape) {
  InferredFacts element = inferSetShape(solver, value, {});
  if (failed(element))
    return failure();
  return inferBroadcastTo(solver, *element, shape);
}

InferredFacts latebind::inferGrow(ShapeSolver &solver, const TensorFacts &input,
                                  const TensorFacts &shape) {
  InferredFacts result = inferFill(solver, TensorFacts::ranked({}), shape);
  if (failed(result) || failed(inferAlongAxis(solver, *result, 0)))
    return failure();
  if (!result->hasRank() || !input.hasRank())
    return result;

  const Dims &before = *input.dims, &after = *result->dims;
  ShapeMessage message;
  message << "a list of shape " << before << " cannot grow to " << after
          << ": its elements must have one shape";
  if (failed(solver.requireEqual(before.size(), after.size(), message)))
    return failure();
  for (auto [from, to] : llvm::drop_begin(llvm::zip_equal(before, after))) {
    if (from == to)
      continue;
    Dim kept = solver.ifZero(before[0], to, solver.ifZero(after[0], to, from));
    if (failed(solver.requireEqual(kept, to, message)))
      return failure();
  }
  return result;
}

FailureOr<Dim> latebind::getScalar(ShapeSolver &solver,
                                   const TensorFacts &tensor) {
  InferredFacts element = inferSetShape(solver, tensor, {});
  if (failed(element))
    return failure();
  return solver.getElements(*element)->front();
}

InferredFacts latebind::inferRange(ShapeSolver &solver,
                                   const TensorFacts &start,
                                   const TensorFacts &limit,
                                   const TensorFacts &delta) {
  Dims bounds;
  for (const TensorFacts *operand : {&start, &limit, &delta}) {
    FailureOr<Dim> bound = getScalar(solver, *operand);
    if (failed(bound))
      return failure();
    bounds.push_back(*bound);
  }
  const Dim &first = bounds[0], &last = bounds[1], &step = bounds[2];

  ShapeMessage message;
  message << "cannot count from " << first << " to " << last << " in steps of "
          << step;
  if (failed(solver.requireNonZero(step, message)) ||
      failed(solver.requireAtLeast(
          solver.ifNegative(step, first - last, last - first), 0, message)))
    return failure();

  TensorFacts result =
      TensorFacts::ranked({solver.ceilDiv(last - first, step)});
  if (std::optional<int64_t> count = result.getTrackedCount()) {
    result.elements.emplace();
    for (int64_t i = 0; i < *count; ++i)
      result.elements->push_back(first + step * i);
  }
  return result;
}
