//===- GroupedRows.cpp - The input of a grouped product -------------------===//

#include "GroupedRows.h"

#include "../Math/Lanewise.h"
#include "latebind/Support/Levels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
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
                         int64_t lanes, int64_t weightOffset)
    : b(b), op(op), lanes(lanes), weightOffset(weightOffset),
      groups(op.getGroups()), groupSize(op.getGroup()) {
  int64_t count = getCapacity(op) * groups;
  if (!op.getRoundsInput()) {
    elements = b.allocate(b.getF32Type(), count * groupSize);
    return;
  }
  elements = b.allocate(b.getI8Type(), count * groupSize);
  scales = b.allocate(b.getF32Type(), count);
  starts = b.allocate(b.getI32Type(), count);
}

/// Compares the bits of the sizes, among which a NaN is the greatest.
Value GroupedRows::findPeak(ValueRange pieces) {
  lanewise::FormulaBuilder formula(b);
  Value peak =
      toBits(lanewise::Reals{{&formula, pieces[0]}}.like(kLeastPeak)).value;
  auto include = [&](Value piece) {
    Value size = toBits(abs(lanewise::Reals{{&formula, piece}})).value;
    peak = arith::MaxSIOp::create(b, peak, size);
  };
  // Neighbours change places.
  auto swapped = llvm::map_to_vector(llvm::seq(lanes),
                                     [](int64_t lane) { return lane ^ 1; });
  for (Value piece : pieces) {
    include(piece);
    if (op.getBits() == 8)
      include(
          b.add(piece, vector::ShuffleOp::create(b, piece, piece, swapped)));
  }
  return arith::BitcastOp::create(
      b, b.getF32Type(),
      vector::ReductionOp::create(b, vector::CombiningKind::MAXSI, peak));
}

/// Only the first `count` elements exist.
void GroupedRows::storeGroup(Address source, int64_t count, Index row,
                             Index group) {
  Values pieces;
  for (int64_t first = 0; first < groupSize; first += lanes) {
    Index used = b.index(std::min(count - first, lanes));
    pieces.push_back(first < count ? b.load(source + first, /*stride=*/1,
                                            b.firstLanes(used, lanes))
                                   : b.zeros(b.getF32Type(), lanes));
  }
  Address target = getElements(row, group);
  if (!op.getRoundsInput()) {
    for (auto [number, piece] : llvm::enumerate(pieces))
      b.store(piece, target + number * lanes, /*stride=*/1, {lanes});
    return;
  }

  auto real = [&](float number) -> Value {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(number));
  };
  Value peak = findPeak(pieces);
  b.storeScalar(arith::MulFOp::create(b, peak, real(1 / kPeakLevel)),
                scales + row * groups + group);
  lanewise::FormulaBuilder formula(b);
  lanewise::Reals factor{
      {&formula,
       b.splat(arith::DivFOp::create(b, real(kPeakLevel), peak), lanes)}};
  // Unlike a conversion, the shifter is defined for a NaN too.
  lanewise::Reals shifter = factor.like(factor.getShifter());
  Values levels;
  Value total = b.zeros(b.getI32Type(), lanes);
  for (Value piece : pieces) {
    lanewise::Reals shifted =
        lanewise::Reals{{&formula, piece}} * factor + shifter;
    levels.push_back((toBits(shifted) - toBits(shifter)).value);
    total = b.add(total, levels.back());
  }
  for (size_t first = 0, run = 0; first < levels.size(); first += run) {
    run = llvm::bit_floor(std::min<size_t>(levels.size() - first, 4));
    b.store(b.packBytes(ArrayRef(levels).slice(first, run)),
            target + first * lanes, /*stride=*/1, {int64_t(run) * lanes});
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
