//===- Gathers.cpp - Loads from places that are not neighbours ------------===//

#include "KernelBuilder.h"
#include "Shuffles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;

/// Lanes that lie within this many vectors are loaded whole, and shuffled.
static constexpr int64_t kMaxShuffledVectors = 4;

namespace {
/// A vector of indices whose lanes differ by constants.
struct LanePattern {
  Index base;
  SmallVector<int64_t> lanes;
};
} // namespace

static std::optional<LanePattern> matchLanePattern(KernelBuilder &b,
                                                   Value indices) {
  DenseIntElementsAttr constant;
  if (matchPattern(indices, m_Constant(&constant)))
    return LanePattern{b.index(0),
                       llvm::map_to_vector(constant, [](const APInt &lane) {
                         return lane.getSExtValue();
                       })};
  if (auto splat = indices.getDefiningOp<vector::BroadcastOp>()) {
    if (!splat.getSourceType().isIndex())
      return std::nullopt;
    return LanePattern{b.index(splat.getSource()),
                       SmallVector<int64_t>(splat.getType().getNumElements())};
  }

  Operation *op = indices.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return std::nullopt;
  std::optional<LanePattern> lhs = matchLanePattern(b, op->getOperand(0));
  std::optional<LanePattern> rhs =
      lhs ? matchLanePattern(b, op->getOperand(1)) : std::nullopt;
  if (!rhs)
    return std::nullopt;
  if (isa<arith::MulIOp>(op)) {
    if (!rhs->base.is(0) || !llvm::all_equal(rhs->lanes))
      return std::nullopt;
    lhs->base = lhs->base * rhs->lanes.front();
    for (int64_t &lane : lhs->lanes)
      if (llvm::MulOverflow(lane, rhs->lanes.front(), lane))
        return std::nullopt;
    return lhs;
  }
  bool adds = isa<arith::AddIOp>(op);
  lhs->base = adds ? lhs->base + rhs->base : lhs->base - rhs->base;
  for (auto [lane, other] : llvm::zip_equal(lhs->lanes, rhs->lanes))
    if (adds ? llvm::AddOverflow(lane, other, lane)
             : llvm::SubOverflow(lane, other, lane))
      return std::nullopt;
  return lhs;
}

/// Returns a vector of `count` lanes, whose first are the elements at `offsets`
/// and whose others are zero, or null if those are too far apart. It reads
/// nothing outside their span.
static Value loadAndShuffle(KernelBuilder &b, Address address,
                            ArrayRef<int64_t> offsets, int64_t count) {
  int64_t least = *llvm::min_element(offsets), span;
  if (llvm::SubOverflow(*llvm::max_element(offsets), least, span) ||
      span++ >= kMaxShuffledVectors * int64_t(offsets.size()))
    return nullptr;
  int64_t width = std::min<int64_t>(count, llvm::bit_floor(uint64_t(span)));
  // The last piece overlaps the one before, and is followed by zeros.
  auto getStart = [&](int64_t piece) {
    return least + std::min(piece * width, span - width);
  };
  int64_t pieceCount = llvm::divideCeil(span, width);
  KernelBuilder::Values pieces;
  for (int64_t piece : llvm::seq(pieceCount))
    pieces.push_back(b.load(address + getStart(piece), /*stride=*/1, {width}));
  pieces.push_back(b.zeros(getElementTypeOrSelf(address.buffer), width));
  return pickLanes(b, pieces, count, [&](int64_t lane) {
    if (lane >= int64_t(offsets.size()))
      return pieceCount * width;
    int64_t piece = (offsets[lane] - least) / width;
    return piece * width + offsets[lane] - getStart(piece);
  });
}

/// Returns how many of the first lanes are in use, if that is known and no
/// others are.
static std::optional<int64_t> countUsedLanes(Lanes lanes) {
  if (!lanes.mask)
    return lanes.count;
  DenseElementsAttr mask;
  if (!matchPattern(lanes.mask, m_Constant(&mask)))
    return std::nullopt;
  auto flags = mask.getValues<bool>();
  if (!llvm::is_sorted(flags, std::greater()) || !flags[0])
    return std::nullopt;
  return llvm::count(flags, true);
}

Value KernelBuilder::gather(Address address, Value offsets, Lanes lanes) {
  std::optional<int64_t> used = countUsedLanes(lanes);
  if (auto pattern = used ? matchLanePattern(*this, offsets) : std::nullopt)
    if (Value shuffled = loadAndShuffle(
            *this, address + pattern->base,
            ArrayRef(pattern->lanes).take_front(*used), lanes.count))
      return shuffled;
  Value unused = zeros(getElementTypeOrSelf(address.buffer), lanes.count);
  return vector::GatherOp::create(*this, cast<VectorType>(unused.getType()),
                                  address.buffer, address.offset.value, offsets,
                                  getMask(lanes), unused);
}
