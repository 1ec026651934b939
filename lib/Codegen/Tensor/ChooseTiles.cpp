//===- ChooseTiles.cpp - Tile sizes from a model of the CPU ---------------===//

#include "../Cost.h"
#include "../MicroKernels/MicroKernel.h"
#include "../PassTarget.h"
#include "PackedLayout.h"
#include "Preparer.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace latebind {
#define GEN_PASS_DEF_CHOOSETILESPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
using llvm::divideCeilSigned;

/// Adding the lanes of two vectors in pairs takes two shuffles and an addition.
static constexpr int64_t kFoldCost = 3;
/// Weights that are narrower than a portable panel need a layout of their own
/// to be fast. Up to this size, that is worth a copy for each CPU.
static constexpr int64_t kMaxUnportableBytes = 32 << 10;
/// With the width unknown, a narrow tile bounds the work lost to padding.
static constexpr int64_t kVectorsForUnknownWidth = 2;
/// Each step down a transposed left operand reads another cache line, which
/// should still be in L1 for the tile beside it.
static constexpr int64_t kMaxTransposedDepth = 128;
/// Each height of tile is a copy of the innermost loop.
static constexpr int64_t kMaxSmallRows = 3;
/// The sides of the tiles that fit in a Cortex-M's 32 registers for f32, and in
/// its 14 general ones.
static constexpr int64_t kScalarFloatSide = 4, kScalarSide = 2;

namespace {

/// Estimates the time of the tiles that one micro-kernel can take on one CPU.
class TileCosts {
public:
  TileCosts(const CpuTarget &target, const MicroKernel::TileLimits &limits)
      : target(target), limits(limits) {}

  /// Returns how many rows of sums fit in registers beside a row of the panel.
  int64_t getRows(int64_t vectors) const;

  /// Returns the width in vectors of the fastest tile for a result that is
  /// `width` vectors wide, among the multiples of `unit`.
  int64_t chooseVectors(int64_t width, int64_t depth, int64_t unit) const;

  /// Returns how many lanes to give each of `columns`, which are no more than
  /// `lanes`, over a `depth` that is contiguous for `run` steps at a time.
  int64_t chooseDepthLanes(int64_t lanes, int64_t columns, int64_t depth,
                           int64_t run) const;

private:
  /// Returns the time that a row of a tile takes for each step of the depth, in
  /// multiply-adds.
  double getStepCost(int64_t vectors, bool isInL1 = false) const;

  const CpuTarget &target;
  const MicroKernel::TileLimits &limits;
};

} // namespace

int64_t TileCosts::getRows(int64_t vectors) const {
  return limits.getRows(vectors, target.vectorRegisters);
}

double TileCosts::getStepCost(int64_t vectors, bool isInL1) const {
  int64_t rows = getRows(vectors);
  int64_t loads = rows + vectors;
  // Loads mostly hide behind the multiply-adds, but fewer is better. So is
  // having fewer rows, where each holds a register.
  return (std::max({rows * vectors, isInL1 ? 0 : limits.minRows * vectors,
                    loads, limits.sumsInFlight}) +
          (loads + rows * limits.rowRegisters) / 4.0) /
         rows;
}

int64_t TileCosts::chooseVectors(int64_t width, int64_t depth,
                                 int64_t unit) const {
  auto getCost = [&](int64_t vectors) {
    bool isInL1 = vectors == width && ShapedType::isStatic(depth) &&
                  depth * vectors * target.vectorBytes <= target.l1Bytes / 2;
    return divideCeilSigned(width, vectors) * getStepCost(vectors, isInL1);
  };
  int64_t best = unit;
  for (int64_t vectors = 2 * unit; vectors <= limits.maxVectors;
       vectors += unit)
    if (getCost(vectors) < getCost(best))
      best = vectors;
  return best;
}

int64_t TileCosts::chooseDepthLanes(int64_t lanes, int64_t columns,
                                    int64_t depth, int64_t run) const {
  int64_t best = 1;
  double leastCost = depth * getStepCost(1);
  for (int64_t share = 2; share <= lanes; share *= 2) {
    int64_t vectors = divideCeilSigned(columns * share, lanes);
    if (vectors > limits.maxVectors || getRows(vectors) < limits.minRows)
      break;
    int64_t steps = depth / run * divideCeilSigned(run, share);
    int64_t folds = vectors + llvm::Log2_64(share);
    double cost = steps * getStepCost(vectors) + folds * kFoldCost;
    if (cost < leastCost) {
      best = share;
      leastCost = cost;
    }
  }
  return best;
}

static bool isLhsTransposed(kernel::MatmulOp op) {
  AffineMap map = op.getMaps()[0];
  return !map.getResults().back().isFunctionOfDim(map.getNumDims() - 1);
}

/// Returns how many steps of the depth are contiguous in the left operand: its
/// channels and, if the window's elements are adjacent, a row of those.
static int64_t getDepthRun(kernel::MatmulOp op, ArrayRef<int64_t> sizes) {
  ArrayRef<AffineExpr> subscripts = op.getMaps()[0].getResults();
  unsigned last = sizes.size() - 1;
  if (isLhsTransposed(op))
    return 1;
  bool hasRow = last - 1 > op.getColumnLoop() && subscripts.size() > 1 &&
                getCoefficient(subscripts.drop_back().back(), last - 1) == 1;
  return sizes[last] * (hasRow ? sizes[last - 1] : 1);
}

/// Returns whether `element` is a choice between zero and something else, as
/// the result of a relu is.
static bool isRectified(Value element) {
  auto choice = element.getDefiningOp<arith::SelectOp>();
  return choice &&
         llvm::any_of(choice->getOperands().drop_front(), [](Value option) {
           return matchPattern(option, m_AnyZeroFloat()) || isRectified(option);
         });
}

/// Returns whether a lone row should look for zeros to skip. It is likely to
/// have many after a relu. An input of the model may, and looking costs nothing
/// while the row waits for weights from beyond L1.
static bool shouldSkipZeros(kernel::MatmulOp op, ArrayRef<int64_t> sizes,
                            const CpuTarget &target) {
  unsigned n = op.getColumnLoop();
  auto mayBeOne = [](int64_t size) { return size <= 1; };
  if (op.getDistance() || sizes.size() != n + 2 ||
      sizes.back() < kernel::TilingAttr::kZeroSearchDepth ||
      !llvm::all_of(sizes.take_front(n), mayBeOne))
    return false;

  ArrayRef<float> weights = op.getConstantFloats();
  Value lhs = op.getLhs();
  while (auto reshape = lhs.getDefiningOp<native::ReshapeOp>())
    lhs = reshape.getSource();
  Operation *producer = lhs.getDefiningOp();
  bool mayHaveZeros;
  if (!producer)
    mayHaveZeros =
        isa<FunctionOpInterface>(lhs.getParentBlock()->getParentOp()) &&
        int64_t(weights.size() * sizeof(float)) > target.l1Bytes;
  else
    mayHaveZeros =
        isa<DestinationStyleOpInterface>(producer) &&
        producer->getNumRegions() == 1 &&
        isRectified(producer->getRegion(0).front().back().getOperand(0));
  // Zero times a weight that is not finite is a NaN.
  return mayHaveZeros && !weights.empty() &&
         llvm::all_of(weights, [](float x) { return std::isfinite(x); });
}

static kernel::TilingAttr chooseScalarTiling(kernel::MatmulOp op,
                                             const MicroKernel &microKernel) {
  int64_t side = microKernel.types.accumulated == DType::F32 ? kScalarFloatSide
                                                             : kScalarSide;
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  int64_t columns = sizes[op.getColumnLoop()];
  // The only rows of a dense layer are the batch, which is likely to be 1.
  bool hasOneRow = favorsSize(op) && op.getColumnLoop() == 1 &&
                   ShapedType::isDynamic(sizes.front());
  int64_t laneDepth = microKernel.laneDepth;
  return kernel::TilingAttr::get(
      op.getContext(), hasOneRow ? 1 : side,
      columns > 0 ? std::min(side, columns) : side, /*lanes=*/1,
      /*rowPanels=*/1, /*blockTiles=*/1, /*blockDepth=*/1, /*rowPrefetch=*/0,
      /*depthLanes=*/1, laneDepth > 1 ? getDepthRun(op, sizes) : 1,
      /*panels=*/1, /*rowSkipsZeros=*/false, laneDepth);
}

static kernel::TilingAttr chooseTiling(kernel::MatmulOp op,
                                       const CpuTarget &target, bool portable) {
  const MicroKernel &microKernel = *findMicroKernel(op, target);
  if (isMicrocontroller(target))
    return chooseScalarTiling(op, microKernel);
  const MicroKernel::Packing &packing = microKernel.packing;
  TileCosts costs(target, microKernel.tile);
  int64_t lhsBytes = getByteWidth(microKernel.types.lhs);
  int64_t rhsBytes = getByteWidth(microKernel.types.rhs);
  int64_t sumBytes = getByteWidth(microKernel.types.accumulated);
  int64_t lanes = target.vectorBytes / sumBytes;
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  int64_t columns = sizes[op.getColumnLoop()];
  ArrayRef<int64_t> depths = ArrayRef(sizes).drop_front(op.getColumnLoop() + 1);
  int64_t depth = ShapedType::isStaticShape(depths) ? llvm::product_of(depths)
                                                    : ShapedType::kDynamic;
  bool willBePacked =
      (op.getConstantRhs() || isFixed(op.getRhs()) || findRepeatingLoop(op)) &&
      depth > 0 && columns > 0;
  portable =
      portable && willBePacked &&
      (columns * sumBytes >= packing.portablePanelBytes ||
       op.getRhs().getType().getNumElements() * rhsBytes > kMaxUnportableBytes);
  int64_t unit = portable ? packing.portablePanelBytes / (lanes * sumBytes) : 1;

  int64_t laneDepth = microKernel.laneDepth, depthLanes = 1;
  int64_t depthRun = laneDepth > 1 ? getDepthRun(op, sizes) : 1;
  if (willBePacked && packing.hasDepthLanes && !portable && columns <= lanes) {
    int64_t run = getDepthRun(op, sizes);
    depthLanes = costs.chooseDepthLanes(lanes, columns, depth, run);
    depthRun = depthLanes > 1 ? run : 1;
  }
  int64_t vectors = kVectorsForUnknownWidth;
  if (depthLanes > 1)
    vectors = divideCeilSigned(columns * depthLanes, lanes);
  else if (ShapedType::isStatic(columns))
    vectors = costs.chooseVectors(
        divideCeilSigned(columns, lanes),
        laneDepth > 1 ? divideCeilSigned(depth, laneDepth) : depth, unit);
  int64_t rows = costs.getRows(vectors);
  if (favorsSize(op))
    rows = std::min(rows, kMaxSmallRows);
  int64_t width = vectors * lanes / depthLanes;

  // A constant panel stays in L2, beside the block of the left operand. Any
  // other is copied to the stack, one at a time.
  int64_t rowPanels = 1, prefetch = 0;
  int64_t panelBytes = target.l1Bytes;
  if (willBePacked) {
    rowPanels =
        std::min(divideCeilSigned(columns, width),
                 divideCeilSigned(microKernel.tile.sumsInFlight, vectors));
    panelBytes = target.l2Bytes / 4;
    if (op.getRhs().getType().getNumElements() * rhsBytes > target.l2Bytes / 2)
      prefetch = kPrefetchBytes / rhsBytes;
  }
  int64_t blockDepth = panelBytes / (width * rhsBytes);
  if (!willBePacked && isLhsTransposed(op))
    blockDepth = std::min(blockDepth, kMaxTransposedDepth);
  if (ShapedType::isStatic(depth)) {
    depth = std::max<int64_t>(1, depth);
    // Partial sums wait in the result, so they must have its type.
    bool isOneBlock = depthLanes * laneDepth > 1 || op.hasNarrowOperands();
    blockDepth =
        isOneBlock
            ? depth
            : divideCeilSigned(depth, divideCeilSigned(depth, blockDepth));
  }
  int64_t blockTiles =
      std::max<int64_t>(1, target.l2Bytes / 2 / (rows * blockDepth * lhsBytes));
  // Small weights stay in cache anyway, so the rows are passed over just once.
  if (willBePacked && depth * columns * rhsBytes <= target.l2Bytes / 4)
    blockTiles = std::max<int64_t>(
        1, target.l1Bytes / (rows * (depth * lhsBytes + columns * sumBytes)));
  int64_t panels = portable ? vectors / unit : 1;
  bool skipsZeros =
      depthLanes == 1 && !favorsSize(op) && shouldSkipZeros(op, sizes, target);
  return kernel::TilingAttr::get(op.getContext(), rows, vectors / panels, lanes,
                                 rowPanels * panels, blockTiles, blockDepth,
                                 prefetch, depthLanes, depthRun, panels,
                                 skipsZeros, laneDepth);
}

namespace {
struct ChooseTilesPass
    : TargetPass<latebind::impl::ChooseTilesPassBase<ChooseTilesPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    getOperation()->walk([&](kernel::MatmulOp op) {
      if (failed(verifyHasMicroKernel(op, target)))
        return signalPassFailure();
      if (!op.getTiling())
        op.setTilingAttr(chooseTiling(op, target, portable));
    });
  }
};
} // namespace
