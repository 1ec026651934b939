//===- SliceRules.cpp - Python's slicing, on symbolic sizes ---------------===//

#include "latebind/Shape/Rules.h"

using namespace mlir;
using namespace latebind;

/// No dim is this long, so a bound or step past it means the same as it does,
/// and clamping to it keeps the arithmetic from overflowing.
static constexpr int64_t kFarBound = int64_t(1) << 60;

static Dim fromEitherEnd(ShapeSolver &solver, Dim position, const Dim &size) {
  if (std::optional<int64_t> constant = position.getConstant())
    position = std::clamp(*constant, -kFarBound, kFarBound);
  return solver.ifNegative(position, position + size, position);
}

static SliceRange resolveRange(ShapeSolver &solver, const Subscript &range,
                               const Dim &size) {
  int64_t step = std::clamp(range.step, -kFarBound, kFarBound);
  // Each bound is clamped only on the side where it would leave the tensor
  // with elements still to take, which keeps `x[1:]` and `x[:-1]` provably the
  // same size.
  auto lower = [&](const std::optional<Dim> &bound, const Dim &lowest) {
    return bound ? solver.max(fromEitherEnd(solver, *bound, size), lowest)
                 : lowest;
  };
  auto upper = [&](const std::optional<Dim> &bound, const Dim &highest) {
    return bound ? solver.min(fromEitherEnd(solver, *bound, size), highest)
                 : highest;
  };
  Dim begin = step > 0 ? lower(range.begin, 0) : upper(range.begin, size - 1);
  Dim end = step > 0 ? upper(range.end, size) : lower(range.end, -1);
  if (solver.dependsOnData(begin) || solver.dependsOnData(end)) {
    begin = step > 0 ? solver.min(begin, size) : solver.max(begin, -1);
    end = step > 0 ? solver.max(end, 0) : solver.min(end, size - 1);
  }
  Dim distance = solver.max(step > 0 ? end - begin : begin - end, 0);
  return {begin, solver.ceilDiv(distance, std::abs(step)), step, std::nullopt};
}

namespace {

struct ResolvedSlice {
  void addRange(SliceRange range) {
    range.resultAxis = resultDims.size();
    resultDims.push_back(range.size);
    ranges.push_back(std::move(range));
  }

  SlicePlan ranges;
  Dims resultDims;
};

} // namespace

static FailureOr<ResolvedSlice> resolveSlice(ShapeSolver &solver,
                                             const Dims &input,
                                             ArrayRef<Subscript> subscripts) {
  size_t named = llvm::count_if(subscripts, [](const Subscript &subscript) {
    return subscript.kind == Subscript::Kind::Index ||
           subscript.kind == Subscript::Kind::Range;
  });
  if (named > input.size())
    return solver.emitError() << named << " subscripts are too many for shape "
                              << solver.toString(input);

  ResolvedSlice slice;
  auto takeWhole = [&](size_t count) {
    for (const Dim &size : ArrayRef(input).slice(slice.ranges.size(), count))
      slice.addRange({0, size, 1, std::nullopt});
  };
  for (const Subscript &subscript : subscripts) {
    size_t axis = slice.ranges.size();
    switch (subscript.kind) {
    case Subscript::Kind::NewAxis:
      slice.resultDims.push_back(1);
      break;
    case Subscript::Kind::Ellipsis:
      takeWhole(input.size() - named);
      break;
    case Subscript::Kind::Range:
      slice.addRange(resolveRange(solver, subscript, input[axis]));
      break;
    case Subscript::Kind::Index: {
      Dim offset = fromEitherEnd(solver, *subscript.begin, input[axis]);
      ShapeMessage message;
      message << "index " << *subscript.begin << " is out of range for dim "
              << axis << " of shape " << input;
      if (failed(solver.requireAtLeast(offset, 0, message)) ||
          failed(solver.requireAtLeast(input[axis] - 1, offset, message)))
        return failure();
      slice.ranges.push_back({offset, 1, 1, std::nullopt});
      break;
    }
    }
  }
  takeWhole(input.size() - slice.ranges.size());
  return slice;
}

std::optional<Dims> latebind::selectElements(const TensorFacts &input,
                                             ArrayRef<int64_t> axes,
                                             ArrayRef<SliceRange> ranges) {
  if (!input.elements || input.elements->empty() || !input.getTrackedCount())
    return std::nullopt;
  ArrayRef<Dim> dims = *input.dims;
  SmallVector<int64_t> positions = {0};
  for (auto [axis, range] : llvm::zip_equal(axes, ranges)) {
    std::optional<int64_t> offset = range.offset.getConstant();
    std::optional<int64_t> count = range.size.getConstant();
    if (!offset || !count)
      return std::nullopt;
    int64_t stride = *product(dims.drop_front(axis + 1)).getConstant();
    for (int64_t start : std::exchange(positions, {}))
      for (int64_t i = 0; i < *count; ++i)
        positions.push_back(start + (*offset + i * range.step) * stride);
  }
  Dims selected;
  for (int64_t position : positions)
    selected.push_back((*input.elements)[position]);
  return selected;
}

InferredFacts latebind::inferSlice(ShapeSolver &solver,
                                   const TensorFacts &input,
                                   ArrayRef<Subscript> subscripts) {
  if (!input.hasRank())
    return TensorFacts::unranked();
  FailureOr<ResolvedSlice> slice =
      resolveSlice(solver, *input.dims, subscripts);
  if (failed(slice))
    return failure();
  TensorFacts result = TensorFacts::ranked(slice->resultDims);
  result.plan = slice->ranges;
  result.elements = selectElements(
      input, llvm::to_vector(llvm::seq(input.getRank())), slice->ranges);
  return result;
}
