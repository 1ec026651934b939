//===- Scan.cpp - Running totals ------------------------------------------===//
//
// Each total takes its elements one by one, so that it rounds as a plain loop's
// does. The speed comes from advancing several totals at once.
//
//===----------------------------------------------------------------------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// Enough to hide the latency of an addition.
static constexpr int64_t kScansInFlight = 4;

namespace {

/// The operands are `[rows, length, width]`.
class ScanEmitter {
public:
  ScanEmitter(native::ScanOp op, const RoutineContext &context)
      : op(op), b(op), element(getElementTypeOrSelf(op.getInit())),
        input(b.getStart(op.getInputs().front())),
        output(b.getStart(op.getInit())), rows(getSize(0)), length(getSize(1)),
        width(getSize(2)),
        lanes(fitLanes(context.countLanes(op.getInit()), width)) {}

  void emit();

private:
  void emitInRegisters(Index firstRow, int64_t count);
  void emitThroughMemory(Index row, Share columns);

  Index getSize(int64_t dim) { return b.getSize(op.getInit(), dim); }
  Index getOffset(Index row, Index step) {
    return (row * length + (op.getReverse() ? length - 1 - step : step)) *
           width;
  }
  Value getIdentity() {
    return b.splat(
        arith::getIdentityValue(op.getKind(), element, b, b.getLoc()), lanes);
  }
  Value combine(Value total, Index offset, Lanes used) {
    return arith::getReductionOp(op.getKind(), b, b.getLoc(), total,
                                 b.load(input + offset, 1, used));
  }

  native::ScanOp op;
  RoutineBuilder b;
  Type element;
  Address input, output;
  Index rows, length, width;
  int64_t lanes;
};

} // namespace

/// Scans `count` rows together, when one vector holds the totals of each.
void ScanEmitter::emitInRegisters(Index firstRow, int64_t count) {
  Lanes used = b.firstLanes(width, lanes);
  b.fold(0, length, 1, Values(count, getIdentity()),
         [&](Index step, ValueRange before) {
           Values after;
           for (auto [row, total] : llvm::enumerate(before))
             after.push_back(
                 combine(total, getOffset(firstRow + row, step), used));
           for (int64_t row : llvm::seq(count))
             b.store(op.getExclusive() ? before[row] : after[row],
                     output + getOffset(firstRow + row, step), 1, used);
           return after;
         });
}

/// Computes each step's totals from those of the step before, so that memory is
/// read in order.
void ScanEmitter::emitThroughMemory(Index row, Share columns) {
  b.branch(b.index(0) < length, [&] {
    Index start = getOffset(row, b.index(0));
    b.vectorLoop(width, lanes, columns, [&](Index column, Lanes used) {
      Value total = getIdentity();
      if (!op.getExclusive())
        total = combine(total, start + column, used);
      b.store(total, output + start + column, 1, used);
    });
  });
  b.loop(1, length, 1, [&](Index step) {
    Index before = getOffset(row, step - 1), here = getOffset(row, step);
    b.vectorLoop(width, lanes, columns, [&](Index column, Lanes used) {
      Value total = combine(b.load(output + before + column, 1, used),
                            (op.getExclusive() ? before : here) + column, used);
      b.store(total, output + here + column, 1, used);
    });
  });
}

void ScanEmitter::emit() {
  Index cycles = rows * length * ceilDiv(width, lanes) * 2;
  if (width.getConstant().value_or(INT64_MAX) > lanes)
    return b.parallel(cycles, [&](Share share) {
      std::pair<Share, Share> shares = share.assign(
          b.either(share.isEven(rows), width < share.parts * lanes * 8));
      Interval own = shares.first.of(rows);
      b.loop(own.begin, own.end, 1,
             [&](Index row) { emitThroughMemory(row, shares.second); });
    });

  b.parallel(b.select(b.index(1) < rows, cycles, 0), [&](Share share) {
    b.forEachGroup(
        share.of(rows), kScansInFlight,
        [&](Index row, int64_t count) { emitInRegisters(row, count); });
  });
}

void latebind::emitRoutine(native::ScanOp op, const RoutineContext &context) {
  ScanEmitter(op, context).emit();
}
