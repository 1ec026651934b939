//===- Philox.cpp - TensorFlow's random numbers ---------------------------===//

#include "latebind/Dialect/Late/Builder/Philox.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Sorting.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static constexpr int64_t kWordRange = int64_t(1) << 32;
static constexpr int64_t kWordsPerBlock = 4;

static Tensor toU64(Tensor x) {
  return convert(
      x, x.getBuilder().getOpBuilder().getIntegerType(64, /*isSigned=*/false));
}

//===----------------------------------------------------------------------===//
// The numbers at given places
//===----------------------------------------------------------------------===//

static int64_t countWords(Type type) {
  return type.getIntOrFloatBitWidth() > 32 ? 2 : 1;
}

static int64_t countPerBlock(Type type) {
  return kWordsPerBlock / countWords(type);
}

static Tensor getWords(const PhiloxStream &stream, Tensor places) {
  return philox(stream.key, stream.counterLow, stream.counterHigh, places);
}

/// Returns a row for each of `blocks`, with its words from `first` on, `step`
/// apart. A block is computed once for all the words that are taken in this
/// way.
static Tensor getBlockWords(const PhiloxStream &stream, Tensor blocks,
                            int64_t first, int64_t step) {
  SmallVector<int64_t> places;
  for (int64_t place = first; place < kWordsPerBlock; place += step)
    places.push_back(place);
  Tensor low = stream.counterLow + expandDims(blocks, 1);
  Tensor carry = toI64(toU64(low) < toU64(stream.counterLow));
  return philox(stream.key, low, stream.counterHigh + carry,
                integers(blocks.getBuilder(), blocks.getElementType(),
                         places.size(), places));
}

/// Returns in i64 the words of each element of `type`.
static Tensor getElementBits(const PhiloxStream &stream, Tensor blocks,
                             Type type) {
  int64_t words = countWords(type);
  Tensor low = getBlockWords(stream, blocks, 0, words);
  return words == 1
             ? low
             : low + getBlockWords(stream, blocks, 1, words) * kWordRange;
}

/// Returns numbers in [0, 1), whose mantissas are the last bits of their words.
/// `first` and `step` count numbers.
static Tensor getFractions(const PhiloxStream &stream, Tensor blocks, Type type,
                           int64_t first = 0, int64_t step = 1) {
  int64_t words = countWords(type);
  auto getWord = [&](int64_t word) {
    return getBlockWords(stream, blocks, first * words + word, step * words);
  };
  if (words == 1) {
    int count = 1 << (cast<FloatType>(type).getFPMantissaWidth() - 1);
    return convert(floorMod(toI32(getWord(0)), count), type) * (1.0 / count);
  }
  Tensor high = floorMod(getWord(0), 1 << 20) * kWordRange;
  return convert(high + getWord(1), type) * 0x1p-52;
}

/// The Box-Muller transform, which adds a last dim of 2.
static Tensor getNormalPairs(const PhiloxStream &stream, Tensor blocks,
                             Type type) {
  // The logarithm is rounded from f64, since its last bit can decide a
  // truncation.
  Type f64 = blocks.getBuilder().getOpBuilder().getF64Type();
  Tensor first = maximum(getFractions(stream, blocks, type, 0, 2), 1e-7);
  Tensor second = getFractions(stream, blocks, type, 1, 2);
  Tensor radius = sqrt(-2 * convert(log(convert(first, f64)), type));
  Tensor angle = convert(2 * llvm::numbers::pi * convert(second, f64), type);
  return stack({sin(angle) * radius, cos(angle) * radius}, -1);
}

/// Each group of a block's size takes the first normals within 2 that its own
/// part of the stream has, so that none depends on how many the others took.
static Tensor getTruncatedNormals(const PhiloxStream &stream, Tensor groups,
                                  Type type) {
  int64_t size = countPerBlock(type);
  constexpr int64_t wordsPerNumber = 256;
  int64_t blocksPerGroup = size * wordsPerNumber / kWordsPerBlock;
  GraphBuilder &builder = groups.getBuilder();
  Tensor zero = Operand(0).buildLike(groups);
  Size count = Size::of(groups, 0);

  auto isShort = [&](ArrayRef<Tensor> now) {
    return Tensors{reduce(Reduction::Any, now[1] < size, std::nullopt)};
  };
  auto takeBlock = [&](ArrayRef<Tensor> now) {
    Tensor turn = now[0], taken = now[1], values = now[2];
    Tensor blocks = groups * blocksPerGroup + turn;
    Tensor normals =
        reshape(getNormalPairs(stream, blocks, type), {count, size});
    Tensor slots = positionsAlong(normals, 1);
    for (int64_t slot : llvm::seq(size)) {
      Tensor normal = sliceAxis(normals, 1, Slice::range(slot, slot + 1));
      Tensor isInside = abs(normal) < 2;
      values = select(isInside & equal(taken, slots), normal, values);
      taken = taken + toI32(isInside);
    }
    return Tensors{turn + 1, taken, values};
  };
  Tensor taken =
      zeros(builder, builder.getOpBuilder().getI32Type(), {count, 1});
  return whileLoop({zero, taken, zeros(builder, type, {count, size})}, isShort,
                   takeBlock)[2];
}

//===----------------------------------------------------------------------===//
// Distributions
//===----------------------------------------------------------------------===//

/// `draw` takes the numbers of blocks, and gives the elements of `type` for
/// each.
static Tensor drawInBlocks(const PhiloxStream &stream, const Sizes &shape,
                           Type type, function_ref<Tensor(Tensor)> draw) {
  // Going through a tensor refuses a size of -1, which a reshape would take.
  GraphBuilder &builder = stream.key.getBuilder();
  Tensor sizes =
      shapeOf(zeros(builder, builder.getOpBuilder().getI1Type(), shape));
  Tensor count = reduce(Reduction::Prod, sizes, std::nullopt);
  int64_t size = countPerBlock(type);
  Tensor blocks = floorDiv(count + (size - 1), size);
  Tensor values = reshape(draw(range(0, blocks)), {blocks * size});
  return reshape(slice(values, Slice::range({}, count)), sizes);
}

PhiloxStream graph::seedStream(Tensor seed) {
  constexpr int64_t scramblingKey = 0x02461E293EC8F720;
  seed = toI64(setShape(seed, {{2}}));
  PhiloxStream scrambler = {Operand(scramblingKey).buildLike(seed),
                            slice(seed, Slice::at(0)),
                            slice(seed, Slice::at(1))};
  Tensor mixed = drawBits(scrambler, {2}, seed.getElementType());
  return {slice(mixed, Slice::at(0)), Operand(0).buildLike(seed),
          slice(mixed, Slice::at(1))};
}

Tensor graph::drawBits(const PhiloxStream &stream, const Sizes &shape,
                       Type integerType) {
  return drawInBlocks(stream, shape, integerType, [&](Tensor blocks) {
    return convert(getElementBits(stream, blocks, integerType), integerType);
  });
}

Tensor graph::drawIntegers(const PhiloxStream &stream, const Sizes &shape,
                           Tensor low, Tensor high) {
  Type type = low.getElementType();
  Tensor least = toI64(withRank(low, 0)), limit = toI64(withRank(high, 0));
  return drawInBlocks(stream, shape, type, [&](Tensor blocks) {
    requireAll((least < limit) | equal(sizeOf(blocks, 0), 0),
               "minval must be below maxval");
    Tensor bits = getElementBits(stream, blocks, type), span = limit - least;
    Tensor offsets = countWords(type) == 1
                         ? floorMod(bits, span)
                         : toI64(floorMod(toU64(bits), toU64(span)));
    return convert(least + offsets, type);
  });
}

Tensor graph::drawUniform(const PhiloxStream &stream, const Sizes &shape,
                          Type floatType) {
  return drawInBlocks(stream, shape, floatType, [&](Tensor blocks) {
    return getFractions(stream, blocks, floatType);
  });
}

Tensor graph::drawNormal(const PhiloxStream &stream, const Sizes &shape,
                         Type floatType) {
  return drawInBlocks(stream, shape, floatType, [&](Tensor blocks) {
    return convert(getNormalPairs(stream, blocks, getComputedType(floatType)),
                   floatType);
  });
}

Tensor graph::drawTruncatedNormal(const PhiloxStream &stream,
                                  const Sizes &shape, Type floatType) {
  return drawInBlocks(stream, shape, floatType, [&](Tensor groups) {
    return convert(
        getTruncatedNormals(stream, groups, getComputedType(floatType)),
        floatType);
  });
}

Tensor graph::drawClasses(const PhiloxStream &stream, Tensor logits,
                          Tensor count) {
  Type f64 = logits.getBuilder().getOpBuilder().getF64Type();
  logits = convert(withRank(logits, 2), f64);
  requireAtLeast(logits, Size::of(logits, 1), 1,
                 "there must be a class to draw");
  Tensor hasChance = isFinite(logits);
  Tensor top = maxAlong(
      select(hasChance, logits, -std::numeric_limits<double>::infinity()), 1);
  Tensor totals =
      scan(Reduction::Sum, select(hasChance, exp(logits - top), 0), 1);
  Tensor marks =
      drawUniform(stream, {Size::of(logits, 0), withRank(count, 0)}, f64) *
      sliceAxis(totals, 1, Slice::range(-1, {}));
  return searchSorted(totals, marks, /*isAfterEquals=*/true);
}

Tensor graph::shuffleRows(const PhiloxStream &stream, Tensor x) {
  if (x.hasRank() && x.getRank() == 0)
    return x;
  // Each row in turn is swapped with itself or with one after it.
  Tensor count = sizeOf(x, 0), rows = range(0, count);
  Tensor partners = rows + floorMod(getWords(stream, rows), count - rows);
  auto put = [](Tensor order, Tensor place, Tensor row) {
    return scatter(order, expandDims(place, 0), expandDims(row, 0));
  };
  auto swap = [&](Tensor row, ArrayRef<Tensor> now) {
    Tensor partner = gather(partners, row);
    Tensor own = gather(now[0], row), other = gather(now[0], partner);
    return Tensors{put(put(now[0], row, other), partner, own)};
  };
  // The swaps miss the cache, so the order is kept narrow.
  Tensor order = range(0, Size::of(x, 0).toScalar(x.getBuilder(), 32));
  return gather(x, reshape(forLoop(count, order, swap)[0], {count}));
}
