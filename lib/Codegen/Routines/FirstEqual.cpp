//===- FirstEqual.cpp - Finds repeats with a hash table -------------------===//

#include "Keys.h"
#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// 2^64 divided by the golden ratio.
static constexpr uint64_t kHashFactor = 0x9E3779B97F4A7C15;
static constexpr int64_t kCyclesPerLookup = 12;
/// The table is cleared this many slots at a time.
static constexpr int64_t kClearedSlots = 16;

namespace {
/// A power of 2 that leaves at least half of a table's slots free.
struct TableSize {
  TableSize(RoutineBuilder &b, native::FirstEqualOp op) {
    Index least = max(b.getSize(op.getInit(), 1) * 2, kClearedSlots);
    shift = math::CountLeadingZerosOp::create(
        b, b.fromIndex(least - 1, b.getI64Type()));
    slots =
        b.toIndex(arith::ShRUIOp::create(b, b.integerLike(shift, -1), shift)) +
        1;
  }

  /// The bits of an i64 that a slot's number does not need.
  Value shift;
  Index slots;
};
} // namespace

static Value hashKey(RoutineBuilder &b, Value key, Value seed) {
  Value factor = b.integerLike(seed, kHashFactor);
  if (key.getType() != seed.getType())
    key = arith::ExtUIOp::create(b, seed.getType(), key);
  Value mixed = arith::MulIOp::create(b, b.add(key, seed), factor);
  Value high = arith::ShRUIOp::create(b, mixed, b.integerLike(seed, 32));
  return arith::MulIOp::create(b, arith::XOrIOp::create(b, mixed, high),
                               factor);
}

/// Each slot of `table` holds the position of a number, or -1.
static void findFirsts(RoutineBuilder &b, Address numbers, Address firsts,
                       Index size, Address table, const TableSize &tableSize) {
  Type type = getElementTypeOrSelf(table.buffer);
  Value none = b.fromIndex(b.index(-1), type);
  b.loop(0, tableSize.slots, kClearedSlots, [&](Index first) {
    b.store(none, table + first, 1, {kClearedSlots});
  });
  // The result does not depend on the seed. An address varies from run to run,
  // so no input can be made to collide in advance.
  Value seed = b.fromIndex(
      b.index(memref::ExtractAlignedPointerAsIndexOp::create(b, table.buffer)
                  .getResult()),
      b.getI64Type());

  b.loop(0, size, 1, [&](Index place) {
    Value number = b.loadScalar(numbers + place), key = toKey(b, number);
    // A free slot stands for this number itself, which ends the search.
    auto readSlot = [&](Value slot) {
      Index held = b.toIndex(b.loadScalar(table + b.index(slot)));
      return b.index(
          arith::MinUIOp::create(b, held.value, place.value).getResult());
    };
    auto holdsAnother = [&](ValueRange slot) -> Value {
      Value held = toKey(b, b.loadScalar(numbers + readSlot(slot[0])));
      return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, held, key);
    };
    auto getNext = [&](ValueRange slot) -> Values {
      return {arith::AndIOp::create(b, (b.index(slot[0]) + 1).value,
                                    (tableSize.slots - 1).value)};
    };
    Index home = b.toIndex(
        arith::ShRUIOp::create(b, hashKey(b, key, seed), tableSize.shift));
    Value slot = b.repeatWhile(home.value, holdsAnother, getNext)[0];
    Index first = readSlot(slot);
    b.storeScalar(b.fromIndex(first, type), table + b.index(slot));
    if (isa<FloatType>(number.getType()))
      first = b.select(
          arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, number, number),
          place, first);
    b.storeScalar(b.fromIndex(first, type), firsts + place);
  });
}

SmallVector<Scratch> latebind::getScratch(RoutineBuilder &b,
                                          native::FirstEqualOp op) {
  return {{getElementTypeOrSelf(op.getInit()), TableSize(b, op).slots}};
}

void latebind::emitRoutine(native::FirstEqualOp op, const RoutineContext &) {
  RoutineBuilder b(op);
  Value input = op.getInputs().front();
  Index size = b.getSize(input, 1);
  b.forEachRow(b.getSize(input, 0), size * kCyclesPerLookup, op.getScratch(),
               [&](Index row, ArrayRef<Address> own) {
                 findFirsts(b, b.getStart(input) + row * size,
                            b.getStart(op.getInit()) + row * size, size, own[0],
                            TableSize(b, op));
               });
}
