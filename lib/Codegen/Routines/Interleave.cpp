//===- Interleave.cpp - Joins matrices of a few columns -------------------===//

#include "../Vector/Shuffles.h"
#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind;

static int64_t countColumns(Value matrix) {
  return cast<ShapedType>(matrix.getType()).getDimSize(1);
}

/// Joins `count` rows from `row` on, with vectors of that many lanes.
static void interleaveRows(RoutineBuilder &b, native::InterleaveOp op,
                           Index row, int64_t count) {
  int64_t width = countColumns(op.getInit());
  KernelBuilder::Values sources;
  // For each element of the result, its place among the lanes of `sources`.
  SmallVector<int64_t> origins(width * count);
  for (Value input : op.getInputs()) {
    int64_t columns = countColumns(input), before = sources.size();
    for (int64_t item : llvm::seq(columns * count))
      origins[item / columns * width + before + item % columns] =
          before * count + item;
    for (int64_t vector : llvm::seq(columns))
      sources.push_back(b.load(
          b.getStart(input) + row * columns + vector * count, 1, {count}));
  }
  for (int64_t first = 0; first < width * count; first += count)
    b.store(pickLanes(b, sources, count,
                      [&](int64_t lane) { return origins[first + lane]; }),
            b.getStart(op.getInit()) + row * width + first, 1, {count});
}

void latebind::emitRoutine(native::InterleaveOp op,
                           const RoutineContext &context) {
  RoutineBuilder b(op);
  int64_t lanes = context.countLanes(op.getInit());
  Index rows = b.getSize(op.getInit(), 0), vectors = rows / lanes;
  b.parallel(vectors * (4 * countColumns(op.getInit())), [&](Share share) {
    Interval own = share.of(vectors);
    b.loop(own.begin, own.end, 1,
           [&](Index vector) { interleaveRows(b, op, vector * lanes, lanes); });
    b.loop(vectors * lanes, b.select(share.part + 1 == share.parts, rows, 0), 1,
           [&](Index row) { interleaveRows(b, op, row, 1); });
  });
}
