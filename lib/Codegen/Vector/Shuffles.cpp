//===- Shuffles.cpp - Moves of lanes among several vectors ----------------===//

#include "Shuffles.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;

static Value buildShuffle(ImplicitLocOpBuilder &b, Value first, Value second,
                          int64_t count, function_ref<int64_t(int64_t)> pick) {
  return b.createOrFold<vector::ShuffleOp>(
      first, second, llvm::map_to_vector(llvm::seq(count), pick));
}

Value latebind::pickLanes(ImplicitLocOpBuilder &b, ValueRange sources,
                          int64_t count, function_ref<int64_t(int64_t)> pick) {
  int64_t width = getLaneCount(sources.front());
  Value result;
  for (int64_t number : llvm::seq<int64_t>(sources.size())) {
    auto isHere = [&](int64_t lane) { return pick(lane) / width == number; };
    if (llvm::none_of(llvm::seq(count), isHere))
      continue;
    Value moved =
        buildShuffle(b, sources[number], sources[number], count,
                     [&](int64_t lane) { return pick(lane) % width; });
    auto blend = [&](int64_t lane) {
      return lane + (isHere(lane) ? count : 0);
    };
    result = result ? buildShuffle(b, result, moved, count, blend) : moved;
  }
  return result;
}

std::pair<Value, Value> latebind::swapBlocks(ImplicitLocOpBuilder &b,
                                             Value first, Value second,
                                             int64_t size) {
  int64_t count = getLaneCount(first);
  auto take = [&](int64_t offset) {
    return buildShuffle(b, first, second, count, [&](int64_t lane) {
      return offset + (lane & size ? count + lane - size : lane);
    });
  };
  Value even = take(0);
  return {even, take(size)};
}

/// Interleaves the first or the second halves of each block of `size` lanes.
static Value zipBlocks(ImplicitLocOpBuilder &b, Value first, Value second,
                       int64_t size, int64_t half) {
  int64_t count = getLaneCount(first);
  return buildShuffle(b, first, second, count, [&](int64_t lane) {
    int64_t place = lane % size;
    return lane % 2 * count + lane - place + (half * size + place) / 2;
  });
}

void latebind::transposeSquare(ImplicitLocOpBuilder &b,
                               MutableArrayRef<Value> rows) {
  // x86 shuffles quickly only within blocks of 128 bits, or by whole blocks.
  int64_t count = rows.size();
  int64_t bits = cast<VectorType>(rows[0].getType()).getElementTypeBitWidth();
  int64_t block = std::min(count, 128 / bits);
  for (int64_t size = count / 2; size >= block; size /= 2)
    for (int64_t row : llvm::seq(count))
      if (!(row & size))
        std::tie(rows[row], rows[row + size]) =
            swapBlocks(b, rows[row], rows[row + size], size);

  for (int64_t round = 1; round < block; round *= 2) {
    SmallVector<Value> earlier(rows);
    for (int64_t row : llvm::seq(count)) {
      int64_t first = row - row % block + row % block / 2;
      rows[row] = zipBlocks(b, earlier[first], earlier[first + block / 2],
                            block, row % 2);
    }
  }
}
