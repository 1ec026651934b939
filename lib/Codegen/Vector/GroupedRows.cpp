//===- GroupedRows.cpp - The input of a grouped product -------------------===//

#include "GroupedRows.h"

#include "../Math/Lanewise.h"
#include "latebind/Support/Levels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using lanewise::Reals;
using Values = KernelBuilder::Values;

static constexpr int64_t kStackBytes = 48 << 10;
/// More rows than this gain nothing from sharing the weights.
static constexpr int64_t kMaxRows = 96;

int64_t GroupedRows::getCapacity(kernel::GroupedMatmulOp op) {
  int64_t group = op.getGroup();
  int64_t groupBytes = op.getRoundsInput()
                           ? group + sizeof(float) + sizeof(int32_t)
                           : group * sizeof(float);
  int64_t rowBytes = op.getGroups() * groupBytes;
  return std::clamp<int64_t>(kStackBytes / rowBytes, 1, kMaxRows);
}

GroupedRows::GroupedRows(KernelBuilder &b, kernel::GroupedMatmulOp op,
                         int64_t weightOffset)
    : b(b), op(op), weightOffset(weightOffset), groups(op.getGroups()),
      groupSize(op.getGroup()) {
  int64_t count = getCapacity(op) * groups;
  if (!op.getRoundsInput()) {
    elements = b.allocate(b.getF32Type(), count * groupSize);
    return;
  }
  elements = b.allocate(b.getI8Type(), count * groupSize);
  scales = b.allocate(b.getF32Type(), count);
  starts = b.allocate(b.getI32Type(), count);
}

/// Returns `count` lanes of `x` from `first` on.
static Value takeLanes(KernelBuilder &b, Value x, int64_t first,
                       int64_t count) {
  return vector::ShuffleOp::create(
      b, x, x, llvm::to_vector(llvm::seq(first, first + count)));
}

/// Returns, for the elements of each sign in a piece, the sizes of the sums
/// that must fit in 16 bits. Each is there twice.
static Value findShortSums(KernelBuilder &b, Value piece) {
  static_assert(kGroupedShortSteps * 4 == GroupedRows::kPiece);
  lanewise::FormulaBuilder formula(b);
  Reals x{{&formula, piece}};
  auto fold = [&](Reals part) {
    Value half =
        b.add(takeLanes(b, part.value, 0, 8), takeLanes(b, part.value, 8, 8));
    return b.add(takeLanes(b, half, 0, 4), takeLanes(b, half, 4, 4));
  };
  Value above = fold(atLeast(x, 0));
  Value both = b.concatenate({above, fold(atMost(x, 0))});
  Value neighbours = vector::ShuffleOp::create(
      b, both, both, ArrayRef<int64_t>{1, 0, 3, 2, 5, 4, 7, 6});
  return b.add(both, neighbours);
}

/// Compares the bits of the sizes, among which a NaN is the greatest.
Value GroupedRows::findPeak(ValueRange pieces) {
  lanewise::FormulaBuilder formula(b);
  auto include = [&](Value &greatest, Value numbers) {
    Value size = toBits(abs(Reals{{&formula, numbers}})).value;
    greatest = greatest ? arith::MaxSIOp::create(b, greatest, size) : size;
  };
  Value peak, sums;
  for (Value piece : pieces) {
    include(peak, takeLanes(b, piece, 0, kPiece / 2));
    include(peak, takeLanes(b, piece, kPiece / 2, kPiece / 2));
    if (op.getBits() == 8)
      include(sums, findShortSums(b, piece));
  }
  lanewise::Ints bits{{&formula, peak}};
  if (sums) {
    Reals weighted = lanewise::fromBits({{&formula, sums}}) *
                     getShortSumWeight(kGroupedShortSteps);
    bits.value = arith::MaxSIOp::create(b, peak, toBits(weighted).value);
  }
  bits = atLeast(bits, llvm::bit_cast<int32_t>(kLeastPeak));
  return arith::BitcastOp::create(
      b, b.getF32Type(),
      vector::ReductionOp::create(b, vector::CombiningKind::MAXSI, bits.value));
}

/// Only the first `count` elements exist.
void GroupedRows::storeGroup(Address source, int64_t count, Index row,
                             Index group) {
  Values pieces;
  for (int64_t first = 0; first < groupSize; first += kPiece) {
    Index used = b.index(std::min(count - first, kPiece));
    pieces.push_back(first < count ? b.load(source + first, /*stride=*/1,
                                            b.firstLanes(used, kPiece))
                                   : b.zeros(b.getF32Type(), kPiece));
  }
  Address target = getElements(row, group);
  if (!op.getRoundsInput()) {
    for (auto [number, piece] : llvm::enumerate(pieces))
      b.store(piece, target + number * kPiece, /*stride=*/1, {kPiece});
    return;
  }

  auto real = [&](float number) -> Value {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(number));
  };
  Value peak = findPeak(pieces);
  b.storeScalar(arith::MulFOp::create(b, peak, real(1 / kPeakLevel)),
                scales + row * groups + group);
  lanewise::FormulaBuilder formula(b);
  Reals factor{
      {&formula,
       b.splat(arith::DivFOp::create(b, real(kPeakLevel), peak), kPiece)}};
  // Unlike a conversion, the shifter is defined for a NaN too.
  Reals shifter = factor.like(factor.getShifter());
  Values levels;
  Value total = b.zeros(b.getI32Type(), kPiece);
  for (Value piece : pieces) {
    Reals shifted = Reals{{&formula, piece}} * factor + shifter;
    levels.push_back((toBits(shifted) - toBits(shifter)).value);
    total = b.add(total, levels.back());
  }
  for (size_t first = 0, run = 0; first < levels.size(); first += run) {
    run = llvm::bit_floor(std::min<size_t>(levels.size() - first, 2));
    b.store(b.packBytes(ArrayRef(levels).slice(first, run)),
            target + first * kPiece, /*stride=*/1, {int64_t(run) * kPiece});
  }
  b.storeScalar(
      arith::MulIOp::create(
          b, vector::ReductionOp::create(b, vector::CombiningKind::ADD, total),
          arith::ConstantIntOp::create(b, b.getI32Type(), -weightOffset)),
      starts + row * groups + group);
}

void GroupedRows::store(Address source, Index row) {
  int64_t whole = op.getDepth() / groupSize, rest = op.getDepth() % groupSize;
  b.loop(0, whole, 1, [&](Index group) {
    storeGroup(source + group * groupSize, groupSize, row, group);
  });
  if (rest != 0)
    storeGroup(source + whole * groupSize, rest, row, b.index(whole));
}
