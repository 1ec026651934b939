//===- TopK.cpp - Narrows a row to a few candidates, and sorts those ------===//
//
// Deal a row into 2k groups or more. At least k elements reach the k-th
// greatest of the groups' maxima, and usually few more do. So one pass finds
// that bound, and a second collects what reaches it. Both compare whole
// vectors, and the time is linear in the row whatever its order.
//
//===----------------------------------------------------------------------===//

#include "Keys.h"
#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// The vectors that a pass over a row takes at a time.
static constexpr int64_t kChunkVectors = 4;
/// A bound is good enough if the maxima that reach it exceed k by this
/// fraction.
static constexpr int64_t kBoundTolerance = 4;
static constexpr int64_t kCyclesPerSortedKey = 16;

namespace {

/// Selects from one row of `size` numbers.
class RowSelector {
public:
  RowSelector(RoutineBuilder &b, Address row, Index size, Index k,
              const KeyList &list, int64_t lanes)
      : b(b), row(row), size(size), k(k), list(list), lanes(lanes),
        chunk(kChunkVectors * lanes), number(getElementTypeOrSelf(row.buffer)),
        key(getKeyType(number)),
        position(getElementTypeOrSelf(list.positions.buffer)) {
    assert(chunk <= KeyList::kSlack);
  }

  /// Returns the positions in order, of which the first k count.
  Address select();

private:
  Index listAll();
  Values findMaxima(Index groups);
  Value findBound();
  Index listFrom(Value bound);

  RoutineBuilder &b;
  Address row;
  Index size, k;
  KeyList list;
  int64_t lanes, chunk;
  Type number, key, position;
};

} // namespace

Index RowSelector::listAll() {
  int64_t count = fitLanes(lanes, size);
  b.vectorLoop(size, count, [&](Index first, Lanes used) {
    b.store(toKey(b, b.load(row + first, 1, used)), list.keys + first, 1,
            {count});
    Value start = b.splat(b.fromIndex(first, position), count);
    b.store(b.add(start, b.iota(position, count)), list.positions + first, 1,
            {count});
  });
  return size;
}

/// Puts the key of each group's maximum in the list, and returns the least and
/// the greatest of them. Passing over NaNs and the row's ragged end can only
/// make a maximum lower, which is safe.
Values RowSelector::findMaxima(Index groups) {
  bool isFloat = isa<FloatType>(number);
  auto getIdentity = [&](arith::AtomicRMWKind kind, Type type) {
    return b.splat(arith::getIdentityValue(kind, type, b, b.getLoc()), chunk);
  };
  auto keepGreater = [&](Index first, ValueRange greatest) -> Values {
    Value next = b.load(row + first, 1, {chunk});
    if (!isFloat)
      return {arith::MaxSIOp::create(b, next, greatest[0])};
    return {arith::SelectOp::create(b, b.exceeds(next, greatest[0]), next,
                                    greatest[0])};
  };
  using Kind = arith::AtomicRMWKind;
  Value lowest = getIdentity(isFloat ? Kind::maximumf : Kind::maxs, number);
  Values ends =
      b.fold(0, groups, chunk,
             {getIdentity(Kind::mins, key), getIdentity(Kind::maxs, key)},
             [&](Index first, ValueRange soFar) -> Values {
               Value keys = toKey(b, b.fold(first, size - size % chunk, groups,
                                            lowest, keepGreater)[0]);
               b.store(keys, list.keys + first, 1, {chunk});
               return {arith::MinSIOp::create(b, soFar[0], keys),
                       arith::MaxSIOp::create(b, soFar[1], keys)};
             });
  using vector::CombiningKind;
  return {vector::ReductionOp::create(b, CombiningKind::MINSI, ends[0]),
          vector::ReductionOp::create(b, CombiningKind::MAXSI, ends[1])};
}

/// Returns a key that at least k elements reach, which it finds by bisection.
Value RowSelector::findBound() {
  Index groups = min(ceilDiv(k * 2, chunk), size / chunk) * chunk;
  auto countFrom = [&](Value bound) {
    Value counts = b.fold(
        0, groups, chunk, b.zeros(key, chunk),
        [&](Index first, ValueRange sum) -> Values {
          Value reaches = arith::CmpIOp::create(
              b, arith::CmpIPredicate::sge,
              b.load(list.keys + first, 1, {chunk}), b.splat(bound, chunk));
          return {b.add(sum[0],
                        arith::ExtUIOp::create(b, sum[0].getType(), reaches))};
        })[0];
    return b.toIndex(
        vector::ReductionOp::create(b, vector::CombiningKind::ADD, counts));
  };

  // The state is the two ends of a range, and how many reach the lower one.
  auto isLoose = [&](ValueRange now) {
    Value isOpen =
        arith::CmpIOp::create(b, arith::CmpIPredicate::slt, now[0], now[1]);
    return b.both(isOpen, k + k / kBoundTolerance + 1 < b.index(now[2]));
  };
  auto halve = [&](ValueRange now) -> Values {
    Value low = now[0], high = now[1], one = b.integerLike(low, 1);
    Value width = arith::SubIOp::create(b, high, low);
    Value middle =
        arith::SubIOp::create(b, high, arith::ShRUIOp::create(b, width, one));
    Index count = countFrom(middle);
    Value isTooHigh = count < k, below = arith::SubIOp::create(b, middle, one);
    return {arith::SelectOp::create(b, isTooHigh, low, middle),
            arith::SelectOp::create(b, isTooHigh, below, high),
            b.select(isTooHigh, b.index(now[2]), count).value};
  };
  Values start = findMaxima(groups);
  start.push_back(groups.value);
  return b.repeatWhile(start, isLoose, halve)[0];
}

/// Lists the elements that reach `bound`, and returns how many there are.
Index RowSelector::listFrom(Value bound) {
  // Once k are listed, an element that only equals the bound cannot win. Past
  // the greatest number, the next key lets all elements in, which is safe.
  Value least = fromKey(b, bound, number);
  Value next = fromKey(b, b.add(bound, b.integerLike(bound, 1)), number);

  // The state is the length of the list, and what an element must reach.
  auto listHits = [&](Index first, Value bits, Index length) -> Values {
    Index end = length + b.countBits(bits);
    b.forEachBit(bits, {length, end}, [&](Index item, Index lane) {
      Index hit = first + lane;
      b.storeScalar(toKey(b, b.loadScalar(row + hit)), list.keys + item);
      b.storeScalar(b.fromIndex(hit, position), list.positions + item);
    });
    return {end.value,
            b.splat(arith::SelectOp::create(b, end < k, least, next), lanes)};
  };
  auto visit = [&](Index first, Lanes used, ValueRange now) {
    Value numbers = b.load(row + first, 1, used);
    Value limit = vector::ShuffleOp::create(b, now[1], now[1],
                                            SmallVector<int64_t>(chunk, 0));
    Value reaches = isa<FloatType>(number)
                        ? Value(arith::CmpFOp::create(
                              b, arith::CmpFPredicate::UGE, numbers, limit))
                        : arith::CmpIOp::create(b, arith::CmpIPredicate::sge,
                                                numbers, limit);
    Value bits = b.toBits(b.both(reaches, b.getMask(used)));
    Value isEmpty = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, bits,
                                          b.integerLike(bits, 0));
    return b.choose(
        isEmpty, [&] { return Values(now); },
        [&] { return listHits(first, bits, b.index(now[0])); });
  };
  Values start = {b.index(0).value, b.splat(least, lanes)};
  return b.index(b.foldVectors(size, chunk, start, visit)[0]);
}

Address RowSelector::select() {
  // More than half of such a row is in whole chunks, so there are k groups.
  Value isWorthNarrowing = b.both(k * 2 < size + 1, b.index(chunk - 1) < size);
  Values count = b.choose(
      isWorthNarrowing, [&] { return Values{listFrom(findBound()).value}; },
      [&] { return Values{listAll().value}; });
  return sortKeys(b, list, b.index(count[0]), size, lanes);
}

static Index getListHalf(RoutineBuilder &b, native::TopKOp op) {
  return b.getSize(op.getInputs().front(), 1) + KeyList::kSlack;
}

SmallVector<Scratch> latebind::getScratch(RoutineBuilder &b,
                                          native::TopKOp op) {
  Index count = getListHalf(b, op) * 2;
  return {{getKeyType(getElementTypeOrSelf(op.getInputs().front())), count},
          {getElementTypeOrSelf(op.getInit()), count}};
}

void latebind::emitRoutine(native::TopKOp op, const RoutineContext &context) {
  RoutineBuilder b(op);
  Value input = op.getInputs().front();
  int64_t lanes = context.countLanes(input);
  Index size = b.getSize(input, 1), k = b.getSize(op.getInit(), 1);
  Index rows = b.select(k == 0, 0, b.getSize(input, 0));
  Index cycles = size * 2 / lanes + (k + lanes) * kCyclesPerSortedKey;
  b.forEachRow(
      rows, cycles, op.getScratch(), [&](Index row, ArrayRef<Address> own) {
        KeyList list{own[0], own[1], getListHalf(b, op)};
        Address numbers = b.getStart(input) + row * size;
        Address sorted = RowSelector(b, numbers, size, k, list, lanes).select();
        Address result = b.getStart(op.getInit()) + row * k;
        b.loop(0, k, 1, [&](Index place) {
          b.storeScalar(b.loadScalar(sorted + place), result + place);
        });
      });
}
