//===- SortKeys.cpp - A stable sort with no branch on the data ------------===//

#include "Keys.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;
using arith::CmpIPredicate;

/// Comparing every pair beats a radix sort for up to this many keys in each
/// lane and each byte of a key.
static constexpr int64_t kRankedPerLaneByte = 8;
static constexpr int64_t kDigitBits = 8;
static constexpr int64_t kDigitValues = 1 << kDigitBits;

/// A load may have to wait for the addresses of all earlier stores, so the
/// radix sort loads this many keys before it stores any.
static constexpr int64_t kKeysAtOnce = 8;

static Values loadScalars(RoutineBuilder &b, Address first, int64_t count) {
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t item) {
    return b.loadScalar(first + item);
  });
}

/// Finds the place of each key by counting the keys that go before it.
static void sortByRank(RoutineBuilder &b, const KeyList &list, Index count,
                       int64_t lanes) {
  Type type = getElementTypeOrSelf(list.keys.buffer);
  Address ranks = list.keys + list.half;
  b.loop(0, count, lanes, [&](Index first) {
    Value own = b.load(list.keys + first, 1, {lanes});
    Value total = b.zeros(type, lanes);
    auto countAmong = [&](Index begin, Index end,
                          function_ref<Value(Value, Index)> goesBefore) {
      total = b.fold(
          begin, end, 1, total, [&](Index other, ValueRange sum) -> Values {
            Value key = b.splat(b.loadScalar(list.keys + other), lanes);
            Value minusOne = arith::ExtSIOp::create(b, own.getType(),
                                                    goesBefore(key, other));
            return {arith::SubIOp::create(b, sum[0], minusOne)};
          })[0];
    };
    auto isAtLeast = [&](Value key, Index) -> Value {
      return arith::CmpIOp::create(b, CmpIPredicate::sge, key, own);
    };
    auto isGreater = [&](Value key, Index) -> Value {
      return arith::CmpIOp::create(b, CmpIPredicate::sgt, key, own);
    };
    Index last = min(first + lanes, count);
    countAmong(b.index(0), first, isAtLeast);
    countAmong(first, last, [&](Value key, Index other) -> Value {
      Value lane = b.splat(b.fromIndex(other - first, type), lanes);
      Value isEarlier = arith::CmpIOp::create(b, CmpIPredicate::slt, lane,
                                              b.iota(type, lanes));
      Value winsTie = b.both(isEarlier, isAtLeast(key, other));
      return b.either(winsTie, isGreater(key, other));
    });
    countAmong(last, count, isGreater);
    b.store(total, ranks + first, 1, {lanes});
  });
  b.loop(0, count, 1, [&](Index item) {
    Index rank = b.toIndex(b.loadScalar(ranks + item));
    b.storeScalar(b.loadScalar(list.positions + item),
                  list.positions + list.half + rank);
  });
}

/// Sorts by each digit in turn, from the lowest, moving the list from one half
/// to the other. Returns the offset of the half that it ends in.
static Index sortByDigits(RoutineBuilder &b, const KeyList &list, Index count,
                          int64_t lanes) {
  Type type = getElementTypeOrSelf(list.keys.buffer);
  Type counter = getElementTypeOrSelf(list.positions.buffer);
  int64_t width = type.getIntOrFloatBitWidth(), digits = width / kDigitBits;
  Address counters = b.allocate(counter, digits * kDigitValues);
  auto getCounter = [&](Value key, Index digit) {
    // The greatest key gets the lowest digits.
    Value flipped =
        arith::XOrIOp::create(b, key, b.integerLike(key, llvm::maxIntN(width)));
    Value shifted = arith::ShRUIOp::create(
        b, flipped, b.fromIndex(digit * kDigitBits, type));
    return counters + digit * kDigitValues + b.toIndex(shifted) % kDigitValues;
  };
  auto increment = [&](Address address) {
    Value old = b.loadScalar(address);
    b.storeScalar(b.add(old, b.integerLike(old, 1)), address);
    return old;
  };

  b.loop(0, digits * kDigitValues, lanes, [&](Index first) {
    b.store(b.zeros(counter, lanes), counters + first, 1, {lanes});
  });
  b.forEachGroup({b.index(0), count}, kKeysAtOnce,
                 [&](Index first, int64_t size) {
                   Values keys = loadScalars(b, list.keys + first, size);
                   b.loop(0, digits, 1, [&](Index digit) {
                     for (Value key : keys)
                       increment(getCounter(key, digit));
                   });
                 });

  auto distribute = [&](Index digit, Index from) {
    Address own = counters + digit * kDigitValues;
    b.fold(0, kDigitValues, 1, b.fromIndex(b.index(0), counter),
           [&](Index value, ValueRange start) -> Values {
             Value size = b.loadScalar(own + value);
             b.storeScalar(start[0], own + value);
             return {b.add(start[0], size)};
           });
    Index to = list.half - from;
    b.forEachGroup(
        {from, from + count}, kKeysAtOnce, [&](Index first, int64_t size) {
          Values keys = loadScalars(b, list.keys + first, size), places;
          for (Value key : keys)
            places.push_back(increment(getCounter(key, digit)));
          Values positions = loadScalars(b, list.positions + first, size);
          for (auto [key, position, place] :
               llvm::zip(keys, positions, places)) {
            b.storeScalar(key, list.keys + to + b.toIndex(place));
            b.storeScalar(position, list.positions + to + b.toIndex(place));
          }
        });
    return Values{to.value};
  };
  return b.index(
      b.fold(0, digits, 1, b.index(0).value, [&](Index digit, ValueRange from) {
        // A digit that all the keys share changes nothing.
        Address first = getCounter(b.loadScalar(list.keys), digit);
        return b.choose(
            b.toIndex(b.loadScalar(first)) == count,
            [&] { return Values(from); },
            [&] { return distribute(digit, b.index(from[0])); });
      })[0]);
}

Address latebind::sortKeys(RoutineBuilder &b, const KeyList &list, Index count,
                           Index most, int64_t lanes) {
  int64_t bytes =
      getElementTypeOrSelf(list.keys.buffer).getIntOrFloatBitWidth() / 8;
  int64_t mostRanked = kRankedPerLaneByte * lanes * bytes;
  Values half = b.choose(
      b.either(most < mostRanked + 1, count < mostRanked + 1),
      [&]() -> Values {
        // Two vectors share the cost of the loop.
        sortByRank(b, list, count, fitLanes(2 * lanes, most));
        return {list.half.value};
      },
      [&]() -> Values { return {sortByDigits(b, list, count, lanes).value}; });
  return list.positions + b.index(half[0]);
}
