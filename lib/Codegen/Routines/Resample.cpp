//===- Resample.cpp - Weighted sums of a few places along an axis ---------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// This many vectors of sums share the cost of reading a tap.
static constexpr int64_t kSumsPerTap = 8;

namespace {

/// The input is `[rows, length, width]`, and the result `[rows, places,
/// width]`.
class ResampleEmitter {
public:
  ResampleEmitter(native::ResampleOp op, const RoutineContext &context)
      : b(op), input(op.getInputs()[0]), indices(op.getInputs()[1]),
        weights(op.getInputs()[2]), output(op.getInit()),
        rows(b.getSize(input, 0)), length(b.getSize(input, 1)),
        width(b.getSize(input, 2)), taps(b.getSize(weights, 0)),
        places(b.getSize(output, 1)),
        lanes(fitLanes(context.countLanes(output), width)) {}

  void emit();

private:
  void emitSums(Index firstRow, int64_t count, Index place, Index column,
                Lanes used);
  void emitNarrowRows(Index firstRow, int64_t count);
  void emitWideRun(Index row, Index place);

  RoutineBuilder b;
  Value input, indices, weights, output;
  Index rows, length, width, taps, places;
  int64_t lanes;
};

} // namespace

/// Computes the same columns of one place in `count` rows.
void ResampleEmitter::emitSums(Index firstRow, int64_t count, Index place,
                               Index column, Lanes used) {
  auto addTap = [&](Index tap, ValueRange sums) {
    Index item = tap * places + place;
    Index from = b.toIndex(b.loadScalar(b.getStart(indices) + item));
    auto addTerms = [&] {
      Value weight =
          b.splat(b.loadScalar(b.getStart(weights) + item), used.count);
      Address start =
          b.getStart(input) + (firstRow * length + from) * width + column;
      Values next;
      for (auto [row, sum] : llvm::enumerate(sums))
        next.push_back(b.multiplyAdd(
            b.load(start + length * width * row, 1, used), weight, sum));
      return next;
    };
    return b.choose(b.isWithin(from, length), addTerms,
                    [&] { return Values(sums); });
  };
  Values zeros(count, b.zeros(getElementTypeOrSelf(output), used.count));
  Address start =
      b.getStart(output) + (firstRow * places + place) * width + column;
  for (auto [row, sum] : llvm::enumerate(b.fold(0, taps, 1, zeros, addTap)))
    b.store(sum, start + places * width * row, 1, used);
}

void ResampleEmitter::emitNarrowRows(Index firstRow, int64_t count) {
  b.loop(0, places, 1, [&](Index place) {
    b.vectorLoop(width, lanes, [&](Index column, Lanes used) {
      emitSums(firstRow, count, place, column, used);
    });
  });
}

void ResampleEmitter::emitWideRun(Index row, Index place) {
  int64_t step = kSumsPerTap * lanes;
  Index rest = width % step, whole = width - rest;
  b.loop(0, whole, step,
         [&](Index column) { emitSums(row, 1, place, column, {step}); });
  b.vectorLoop(rest, lanes, [&](Index column, Lanes used) {
    emitSums(row, 1, place, whole + column, used);
  });
}

void ResampleEmitter::emit() {
  b.parallel(rows * places * taps * ceilDiv(width, lanes), [&](Share share) {
    if (width.getConstant().value_or(INT64_MAX) < kSumsPerTap * lanes)
      return b.forEachGroup(
          share.of(rows), kSumsPerTap,
          [&](Index row, int64_t count) { emitNarrowRows(row, count); });
    Interval own = share.of(rows * places);
    b.loop(own.begin, own.end, 1,
           [&](Index run) { emitWideRun(run / places, run % places); });
  });
}

void latebind::emitRoutine(native::ResampleOp op,
                           const RoutineContext &context) {
  ResampleEmitter(op, context).emit();
}
