//===- TruePositions.cpp - Lists the flags that are set -------------------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// As many flags as an integer has bits are tested at once.
static constexpr int64_t kFlagsAtOnce = 64;

static void listTrueFlags(RoutineBuilder &b, Address flags, Index size,
                          Address positions, Index room) {
  Type type = getElementTypeOrSelf(positions.buffer);
  Values length = b.foldVectors(
      size, kFlagsAtOnce, b.index(0).value,
      [&](Index first, Lanes used, ValueRange listed) -> Values {
        Value bits = b.toBits(arith::CmpIOp::create(
            b, arith::CmpIPredicate::ne, b.load(flags + first, 1, used),
            b.zeros(b.getI8Type(), kFlagsAtOnce)));
        Index begin = b.index(listed[0]);
        Index end = min(begin + b.countBits(bits), room);
        b.forEachBit(bits, {begin, end}, [&](Index item, Index lane) {
          b.storeScalar(b.fromIndex(first + lane, type), positions + item);
        });
        return {end.value};
      });
  b.loop(b.index(length[0]), room, 1, [&](Index item) {
    b.storeScalar(b.fromIndex(b.index(-1), type), positions + item);
  });
}

void latebind::emitRoutine(native::TruePositionsOp op, const RoutineContext &) {
  RoutineBuilder b(op);
  Value input = op.getInputs().front();
  Index size = b.getSize(input, 1), room = b.getSize(op.getInit(), 1);
  b.forEachRow(b.getSize(input, 0), size / 4 + room, /*scratch=*/{},
               [&](Index row, ArrayRef<Address>) {
                 listTrueFlags(b, b.getStart(input) + row * size, size,
                               b.getStart(op.getInit()) + row * room, room);
               });
}
