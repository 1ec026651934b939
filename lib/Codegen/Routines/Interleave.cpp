//===- Interleave.cpp - Joins matrices of a few columns -------------------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;

static int64_t countColumns(Value matrix) {
  return cast<ShapedType>(matrix.getType()).getDimSize(1);
}

/// Joins `count` rows from `row` on. Each column of a matrix makes one vector
/// of that many lanes, which holds a stretch of its memory.
static void interleaveRows(RoutineBuilder &b, native::InterleaveOp op,
                           Index row, int64_t count) {
  int64_t width = countColumns(op.getInit()), firstColumn = 0;
  KernelBuilder::Values results(
      width, b.zeros(getElementTypeOrSelf(op.getInit()), count));
  auto unchanged = llvm::to_vector(llvm::seq(count));
  for (Value input : op.getInputs()) {
    int64_t columns = countColumns(input);
    for (int64_t first = 0; first < columns * count; first += count) {
      SmallVector<SmallVector<int64_t>> masks(width, unchanged);
      for (int64_t lane : llvm::seq(count)) {
        int64_t from = first + lane;
        int64_t to = from / columns * width + firstColumn + from % columns;
        masks[to / count][to % count] = count + lane;
      }
      Value source =
          b.load(b.getStart(input) + row * columns + first, 1, {count});
      for (auto [result, mask] : llvm::zip(results, masks))
        if (mask != unchanged)
          result = vector::ShuffleOp::create(b, result, source, mask);
    }
    firstColumn += columns;
  }
  for (auto [number, result] : llvm::enumerate(results))
    b.store(result, b.getStart(op.getInit()) + row * width + number * count, 1,
            {count});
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
