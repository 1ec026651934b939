//===- FormWinograd.cpp - 3x3 convolutions in fewer products --------------===//

#include "../PassTarget.h"
#include "Preparer.h"
#include "WildFilter.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Kernel/Winograd.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

namespace latebind {
#define GEN_PASS_DEF_FORMWINOGRADPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
using llvm::divideCeilSigned;

namespace {
/// The loops of a convolution over an image.
enum : uint8_t { kBatch, kY, kX, kOutput, kTapY, kTapX, kChannel, kLoopCount };
} // namespace

static constexpr int64_t kTaps = Winograd::kTaps;
/// How fast the weights of a large model arrive from memory.
static constexpr double kBytesPerCycle = 4;
/// The time to transform a vector, and to store and load it again.
static constexpr double kTransformCycles = 8;
/// A smaller gain does not repay the larger weights.
static constexpr double kLeastGain = 1.25;
/// An image of unknown size is taken to be large enough to reuse its weights.
static constexpr int64_t kUnknownSide = 32;

static bool isSmallConvolution(kernel::MatmulOp op) {
  SmallVector<AffineMap> maps = op.getMaps();
  if (maps[0].getNumDims() != kLoopCount || op.getDistance() ||
      !getElementTypeOrSelf(op.getInit()).isF32())
    return false;
  auto loop = [&](unsigned id) {
    return getAffineDimExpr(id, op.getContext());
  };
  SmallVector<AffineExpr> input{loop(kBatch), loop(kY) + loop(kTapY),
                                loop(kX) + loop(kTapX), loop(kChannel)};
  SmallVector<AffineExpr> filter{loop(kTapY), loop(kTapX), loop(kChannel),
                                 loop(kOutput)};
  return llvm::equal(maps[0].getResults(), input) &&
         llvm::equal(maps[1].getResults(), filter) &&
         op.getRhs().getType().getShape().take_front(2) ==
             ArrayRef{kTaps, kTaps};
}

static bool hasSuitableFilter(kernel::MatmulOp op) {
  ArrayRef<float> weights = op.getConstantFloats();
  int64_t outputs = op.getRhs().getType().getShape().back();
  return isFixed(op.getRhs()) ||
         (!weights.empty() && !isWildFilter(weights, outputs));
}

/// Returns the side of the tile that is fastest for one image, unless the plain
/// convolution is about as fast.
static std::optional<int64_t> choosePlaces(ArrayRef<int64_t> sizes,
                                           const CpuTarget &target) {
  int64_t lanes = target.vectorBytes / int64_t(sizeof(float));
  auto countTiles = [&](int64_t places) {
    double tiles = 1;
    for (int64_t side : {sizes[kY], sizes[kX]})
      tiles *= double(divideCeilSigned(
          ShapedType::isDynamic(side) ? kUnknownSide : side, places));
    return tiles;
  };
  auto getProductCycles = [&](double rows, int64_t points) {
    return double(points * sizes[kChannel] * sizes[kOutput]) *
           std::max(rows / double(2 * lanes), sizeof(float) / kBytesPerCycle);
  };

  std::optional<int64_t> best;
  double least = getProductCycles(countTiles(1), kTaps * kTaps) / kLeastGain;
  for (int64_t places : Winograd::kPlaces) {
    int64_t points = (places + kTaps - 1) * (places + kTaps - 1);
    int64_t vectors = divideCeilSigned(sizes[kChannel], lanes) +
                      divideCeilSigned(sizes[kOutput], lanes);
    double tiles = countTiles(places);
    double cycles = getProductCycles(tiles, points) +
                    tiles * double(points * vectors) * kTransformCycles;
    if (cycles < least) {
      best = places;
      least = cycles;
    }
  }
  return best;
}

/// Returns a matrix of channels by outputs for each point.
static TypedAttr transformWeights(ArrayRef<float> weights,
                                  const Winograd::Matrix &matrix,
                                  RankedTensorType type) {
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      type.getNumElements() * sizeof(float), alignof(float));
  auto *next = reinterpret_cast<float *>(blob.getMutableData().data());
  int64_t count = type.getDimSize(1) * type.getDimSize(2);
  for (ArrayRef<double> down : matrix) {
    for (ArrayRef<double> across : matrix) {
      for (int64_t pair = 0; pair < count; ++pair) {
        auto getRow = [&](int64_t y) {
          const float *row = &weights[y * kTaps * count + pair];
          return down[y] * (across[0] * row[0] + across[1] * row[count] +
                            across[2] * row[2 * count]);
        };
        *next++ = float(getRow(0) + getRow(1) + getRow(2));
      }
    }
  }
  return DenseResourceElementsAttr::get(type, "winograd", std::move(blob));
}

/// Builds the same sums as `transformWeights`, for a filter that may be set.
static Operation *transformFilter(ImplicitLocOpBuilder &outer, Value filter,
                                  const Winograd::Matrix &matrix,
                                  RankedTensorType type) {
  SmallVector<double> factors;
  for (ArrayRef<double> row : matrix)
    llvm::append_range(factors, row);
  int64_t side = int64_t(matrix.size());
  Value table = arith::ConstantOp::create(
      outer, DenseElementsAttr::get(
                 RankedTensorType::get({side, kTaps}, outer.getF64Type()),
                 ArrayRef(factors)));
  auto body = [&](OpBuilder &builder, Location loc, ValueRange) {
    ImplicitLocOpBuilder b(loc, builder);
    auto weigh = [&](Value row, function_ref<Value(Value)> getTerm) {
      Value sum;
      for (int64_t position : llvm::seq(kTaps)) {
        Value tap = arith::ConstantIndexOp::create(b, position);
        Value factor =
            tensor::ExtractOp::create(b, table, ValueRange{row, tap});
        Value term = arith::MulFOp::create(b, factor, getTerm(tap));
        sum = sum ? arith::AddFOp::create(b, sum, term) : term;
      }
      return sum;
    };
    Value point = linalg::IndexOp::create(b, 0),
          channel = linalg::IndexOp::create(b, 1),
          output = linalg::IndexOp::create(b, 2),
          length = arith::ConstantIndexOp::create(b, side);
    Value sum = weigh(arith::DivUIOp::create(b, point, length), [&](Value y) {
      return weigh(arith::RemUIOp::create(b, point, length),
                   [&](Value x) -> Value {
                     Value weight = tensor::ExtractOp::create(
                         b, filter, ValueRange{y, x, channel, output});
                     return arith::ExtFOp::create(b, b.getF64Type(), weight,
                                                  arith::FastMathFlagsAttr());
                   });
    });
    linalg::YieldOp::create(
        b, arith::TruncFOp::create(b, b.getF32Type(), sum).getResult());
  };
  Value empty = tensor::EmptyOp::create(outer, type, ValueRange());
  return linalg::GenericOp::create(
      outer, type, /*inputs=*/ValueRange(), empty,
      outer.getMultiDimIdentityMap(3),
      SmallVector<utils::IteratorType>(3, utils::IteratorType::parallel), body);
}

/// Cuts the input of `op` into tiles, and absorbs its padding.
static kernel::WinogradInputOp transformInput(ImplicitLocOpBuilder &b,
                                              kernel::MatmulOp op,
                                              ArrayRef<OpFoldResult> shape) {
  Value input = op.getLhs();
  SmallVector<OpFoldResult> padding(2, b.getIndexAttr(0));
  if (auto pad = input.getDefiningOp<tensor::PadOp>();
      pad && pad.getConstantPaddingValue() &&
      matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat()) &&
      !pad.getPaddedDims()[0] && !pad.getPaddedDims()[3]) {
    input = pad.getSource();
    padding = {pad.getMixedLowPad()[kY], pad.getMixedLowPad()[kX]};
  }
  SmallVector<Value> amounts =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), padding);
  Value empty = tensor::EmptyOp::create(b, shape, b.getF32Type());
  return kernel::WinogradInputOp::create(b, empty.getType(), input, empty,
                                         amounts[0], amounts[1]);
}

/// Multiplies each point of each tile by its own matrix.
static Value multiply(ImplicitLocOpBuilder &b, Value tiles, Value weights,
                      ArrayRef<OpFoldResult> shape) {
  // The loops are (batch, y, x, point, output, channel).
  auto getMap = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(6, loops, b.getContext());
  };
  Value empty = tensor::EmptyOp::create(b, shape, b.getF32Type());
  auto product = kernel::MatmulOp::create(
      b, empty.getType(), tiles, weights, /*extras=*/ValueRange(), empty,
      b.getAffineMapArrayAttr({getMap({0, 1, 2, 3, 5}), getMap({3, 5, 4}),
                               getMap({0, 1, 2, 3, 4})}),
      /*tiling=*/nullptr, /*packed=*/false, /*distance=*/false,
      /*window=*/nullptr, /*multiplied=*/nullptr);
  OpBuilder::InsertionGuard guard(b);
  Block *epilogue =
      b.createBlock(&product.getEpilogue(), {}, b.getF32Type(), b.getLoc());
  kernel::YieldOp::create(b, epilogue->getArgument(0));
  return product.getResult();
}

static void rewrite(kernel::MatmulOp op, int64_t places, Preparer &preparer) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  Winograd::Matrix matrix = Winograd(places).filter;
  auto points = int64_t(matrix.size() * matrix.size());
  auto type = RankedTensorType::get({points, sizes[kChannel], sizes[kOutput]},
                                    b.getF32Type());
  Value filter = op.getRhs(), transformed, isWild;
  if (isFixed(filter)) {
    transformed = preparer.prepare(transformFilter(b, filter, matrix, type));
    isWild = preparer.prepare(buildIsWildFilter(b, filter));
  } else {
    ArrayRef<float> weights = op.getConstantFloats();
    transformed =
        arith::ConstantOp::create(b, transformWeights(weights, matrix, type));
    isWild = arith::ConstantOp::create(
        b, b.getZeroAttr(RankedTensorType::get({}, b.getI32Type())));
  }
  SmallVector<AffineMap> original = op.getMaps(), maps;
  for (AffineMap map : llvm::drop_begin(original, 2))
    maps.push_back(AffineMap::get(kOutput + 1, /*symbolCount=*/0,
                                  map.getResults(), b.getContext()));

  SmallVector<OpFoldResult> shape = applyPermutationMap<OpFoldResult>(
      inversePermutation(maps.back()),
      tensor::getMixedSizes(b, b.getLoc(), op.getInit()));
  for (unsigned loop : {kY, kX})
    shape[loop] = getAsOpFoldResult(b.createOrFold<arith::CeilDivUIOp>(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), shape[loop]),
        arith::ConstantIndexOp::create(b, places)));
  shape.back() = b.getIndexAttr(points);
  shape.push_back(b.getIndexAttr(sizes[kChannel]));
  kernel::WinogradInputOp tiles = transformInput(b, op, shape);
  shape.back() = b.getIndexAttr(sizes[kOutput]);
  Value products = multiply(b, tiles.getResult(), transformed, shape);

  auto output = kernel::WinogradOutputOp::create(
      b, op.getInit().getType(), products, tiles.getInput(), filter, isWild,
      tiles.getTop(), tiles.getLeft(), op.getExtras(), op.getInit(),
      b.getAffineMapArrayAttr(maps));
  output.getEpilogue().takeBody(op.getEpilogue());
  op->replaceAllUsesWith(output);
  op.erase();
}

namespace {
struct FormWinogradPass
    : TargetPass<latebind::impl::FormWinogradPassBase<FormWinogradPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    Preparer preparer(getOperation());
    getOperation().walk([&](kernel::MatmulOp op) {
      if (!isSmallConvolution(op) || !hasSuitableFilter(op))
        return;
      if (auto places = choosePlaces(op.getStaticLoopSizes(), target))
        rewrite(op, *places, preparer);
    });
    preparer.dropUnusedArguments();
  }
};
} // namespace
