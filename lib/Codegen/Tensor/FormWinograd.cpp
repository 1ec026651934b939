//===- FormWinograd.cpp - Convolutions in fewer products ------------------===//

#include "../PassTarget.h"
#include "Constants.h"
#include "Preparer.h"
#include "WildFilter.h"
#include "WinogradFilter.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/Subscripts.h"
#include "latebind/Support/MlirTypes.h"
#include "latebind/Support/StoredTensor.h"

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

/// What transformed filters may add to a library.
static constexpr int64_t kLeastStoredBytes = 2 << 20, kBytesPerStoredByte = 8;
/// A filter that may change is tested and packed in each call, which pays in an
/// image of this height and width.
static constexpr int64_t kLeastPlacesToRepack = 8;

/// Matches the loops `(batch, places..., output, window..., channel)`, with one
/// to three dims of places.
static std::optional<ConvolutionShape> matchConvolution(kernel::MatmulOp op) {
  SmallVector<AffineMap> maps = op.getMaps();
  unsigned output = op.getColumnLoop(), dims = output - 1;
  unsigned channel = output + dims + 1;
  if (dims < 1 || dims > 3 || maps[0].getNumDims() != channel + 1 ||
      maps[0].getNumResults() != dims + 2 || op.getDistance() ||
      !getElementTypeOrSelf(op.getInit()).isF32() ||
      !getElementTypeOrSelf(op.getLhs()).isF32() ||
      !isFloat(op.getProductTypes().rhs) ||
      !op.getRhs().getType().hasStaticShape() ||
      op.getLhs().getType().isDynamicDim(dims + 1))
    return std::nullopt;
  auto loop = [&](unsigned id) {
    return getAffineDimExpr(id, op.getContext());
  };
  SmallVector<int64_t> sizes = op.getStaticLoopSizes();
  ConvolutionShape shape{{}, {}, {}, sizes[channel], sizes[output]};
  std::array axes{&shape.across, &shape.down, &shape.through};
  SmallVector<AffineExpr> input{loop(0)}, filter;
  for (unsigned place = 1; place <= dims; ++place) {
    unsigned tap = output + place;
    AffineExpr subscript = maps[0].getResult(place);
    int64_t stride = getCoefficient(subscript, place),
            dilation = getCoefficient(subscript, tap);
    if (stride == 0 || (dilation == 0 && sizes[tap] != 1))
      return std::nullopt;
    input.push_back(loop(place) * stride + loop(tap) * dilation);
    filter.push_back(loop(tap));
    *axes[dims - place] = {sizes[place], sizes[tap], stride,
                           std::max<int64_t>(dilation, 1)};
  }
  input.push_back(loop(channel));
  filter.append({loop(channel), loop(output)});
  if (!llvm::equal(maps[0].getResults(), input) ||
      !llvm::equal(maps[1].getResults(), filter))
    return std::nullopt;
  return shape;
}

/// Returns the weights of `op` if they are constant.
static std::vector<float> readWeights(kernel::MatmulOp op) {
  if (!op.hasNarrowOperands())
    return op.getConstantFloats();
  ArrayRef<char> bytes = getConstantBytes(op.getConstantRhs());
  StoredTensor wide =
      StoredTensor{getInfo(op.getProductTypes().rhs).safetensorsName.str(),
                   {},
                   bytes,
                   nullptr}
          .widen();
  return {reinterpret_cast<const float *>(wide.data.begin()),
          reinterpret_cast<const float *>(wide.data.end())};
}

static bool hasSuitableFilter(kernel::MatmulOp op,
                              const ConvolutionShape &shape) {
  if (op.getConstantRhs())
    return !isWildFilter(readWeights(op), shape.outputs);
  return isFixed(op.getRhs()) ||
         llvm::all_of(std::array{shape.down.places, shape.across.places},
                      [](int64_t places) {
                        return ShapedType::isDynamic(places) ||
                               places >= kLeastPlacesToRepack;
                      });
}

/// Skips any zeros that pad `image`, and returns those above and to its left.
static SmallVector<Value> absorbPadding(ImplicitLocOpBuilder &b, Value &image) {
  SmallVector<OpFoldResult> padding(2, b.getIndexAttr(0));
  if (auto pad = image.getDefiningOp<tensor::PadOp>();
      pad && pad.getConstantPaddingValue() &&
      matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat()) &&
      !pad.getPaddedDims()[0] &&
      (pad.getType().getRank() < 5 || !pad.getPaddedDims()[1]) &&
      !pad.getPaddedDims()[pad.getType().getRank() - 1]) {
    image = pad.getSource();
    SmallVector<OpFoldResult> low = pad.getMixedLowPad();
    padding.append(low.begin() + 1, low.end() - 1);
  }
  return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                         ArrayRef(padding).take_back(2));
}

/// Returns the maps of the image, the extras and the result, from the loops of
/// a `kernel.winograd`.
static SmallVector<AffineMap> getImageMaps(kernel::MatmulOp op,
                                           const ConvolutionShape &shape) {
  AffineExpr batch, y, x, channel, z, plane;
  bindDims(op.getContext(), batch, y, x, channel, z, plane);
  unsigned dims = op.getColumnLoop() - 1, loops = dims == 3 ? 6 : 4;
  SmallVector<AffineExpr> result{batch, z, y, x, channel};
  result.erase(result.begin() + 1, result.end() - 1 - dims);
  SmallVector<AffineExpr> image = result;
  if (dims == 3)
    image[1] = z * shape.through.stride + plane * shape.through.dilation;
  SmallVector<AffineMap> original = op.getMaps(),
                         maps{AffineMap::get(loops, 0, image, op.getContext())};
  for (AffineMap map : llvm::drop_begin(original, 2))
    maps.push_back(map.replaceDimsAndSymbols(result, {}, loops, 0));
  return maps;
}

using PlannedConvolution = std::pair<kernel::MatmulOp, WinogradPlan>;

/// Storing a filter transformed saves time in proportion to its size and to the
/// blocks of tiles that use it. The smallest filters have the largest images.
static void chooseStoredFilters(ModuleOp module,
                                MutableArrayRef<PlannedConvolution> planned,
                                const CpuTarget &target) {
  int64_t constantBytes = 0;
  DenseSet<Attribute> seen;
  module.walk([&](arith::ConstantOp constant) {
    auto type = dyn_cast<RankedTensorType>(constant.getType());
    if (type && type.getElementType().isIntOrFloat() &&
        seen.insert(constant.getValue()).second)
      constantBytes +=
          type.getNumElements() * type.getElementTypeBitWidth() / 8;
  });
  SmallVector<std::pair<int64_t, WinogradPlan *>> candidates;
  for (auto &[op, plan] : planned)
    if (auto bytes = plan.getBytesWorthStoring();
        bytes && op.getConstantRhs() && !op.hasNarrowOperands())
      candidates.emplace_back(*bytes, &plan);
  llvm::sort(candidates);

  int64_t room =
      std::max(kLeastStoredBytes, constantBytes / kBytesPerStoredByte);
  for (auto [bytes, plan] : candidates)
    if (room -= bytes; room >= 0)
      plan->setStorage(/*isTransformed=*/true, target);
}

namespace {
struct FormWinogradPass
    : TargetPass<latebind::impl::FormWinogradPassBase<FormWinogradPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    Preparer preparer(getOperation());
    packed.clear();
    SmallVector<PlannedConvolution, 0> planned;
    getOperation().walk([&](kernel::MatmulOp op) {
      std::optional<ConvolutionShape> shape = matchConvolution(op);
      if (!shape)
        return;
      auto plan = WinogradPlan::choose(&getContext(), *shape, target);
      if (plan && hasSuitableFilter(op, *shape))
        planned.push_back({op, *plan});
    });
    chooseStoredFilters(getOperation(), planned, target);
    for (auto &[op, plan] : planned)
      rewrite(op, plan, preparer);
    preparer.dropUnusedArguments();
  }

  void rewrite(kernel::MatmulOp op, const WinogradPlan &plan,
               Preparer &preparer) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    WinogradFilter packing(plan);
    DType stored = op.getProductTypes().rhs;
    Value filter, isWild;
    if (!op.getConstantRhs()) {
      auto finish = [&](Operation *work) {
        return isFixed(op.getRhs()) ? preparer.prepare(work)
                                    : work->getResult(0);
      };
      filter = finish(packing.packFixed(b, op.getRhs()));
      isWild = finish(buildIsWildFilter(b, op.getRhs()));
    } else {
      TypedAttr &weights = packed[{op.getConstantRhs(), op.getRhs().getType(),
                                   packing.type, packing.source}];
      if (!weights)
        weights = packing.packConstant(readWeights(op), stored);
      filter = arith::ConstantOp::create(b, weights);
      isWild = arith::ConstantOp::create(
          b, b.getZeroAttr(RankedTensorType::get({}, b.getI32Type())));
    }
    Value image = op.getLhs();
    SmallVector<Value> padding = absorbPadding(b, image);
    Value scratch = tensor::EmptyOp::create(
        b, ArrayRef{ShapedType::kDynamic, plan.getLayout().size},
        b.getF32Type(),
        kernel::ThreadsOp::create(b, b.getIndexType()).getResult());
    auto winograd = kernel::WinogradOp::create(
        b, op.getInit().getType(), image, filter, isWild, padding[0],
        padding[1], scratch, op.getExtras(), op.getInit(),
        b.getAffineMapArrayAttr(getImageMaps(op, plan.shape)), plan.down,
        plan.across, plan.blockTiles, plan.shape.through.window,
        isHalf(stored) ? TypeAttr::get(getModelType(&getContext(), stored))
                       : nullptr);
    winograd.getEpilogue().takeBody(op.getEpilogue());
    op->replaceAllUsesWith(winograd);
    op.erase();
  }

  /// Each constant filter, by its elements, its type and its packing.
  DenseMap<std::tuple<Attribute, Type, Type, AffineMap>, TypedAttr> packed;
};
} // namespace
