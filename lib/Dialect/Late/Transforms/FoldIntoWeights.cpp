//===- FoldIntoWeights.cpp - Folds batch norm and the like ----------------===//

#include "Shapes.h"
#include "latebind/Dialect/Late/Analysis/Uses.h"
#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Endian.h"

#include <cmath>

namespace latebind::late {
#define GEN_PASS_DEF_FOLDINTOWEIGHTSPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// A larger scale could overflow a sum that, scaled afterwards, would not.
static constexpr double kMaxScale = 1 << 20;

static bool isConstantPerChannel(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant)
    return false;
  int64_t count = constant.getType().getNumElements();
  return count == 1 || count == constant.getType().getShape().back();
}

/// Whether `reader` only scales or shifts `value`, by constants that have one
/// element or one for each channel.
static bool isAffineStep(Operation *reader, Value value) {
  if (!isa<AddOp, SubOp, MulOp, DivOp, BatchNormOp>(reader) ||
      reader->getBlock() != value.getParentBlock() ||
      reader->getResult(0).getType() != value.getType())
    return false;
  if (reader->getOperand(0) == value)
    return llvm::all_of(reader->getOperands().drop_front(),
                        isConstantPerChannel);
  return isa<AddOp, MulOp>(reader) &&
         isConstantPerChannel(reader->getOperand(0));
}

static float getElement(ArrayRef<char> bytes, size_t index) {
  return llvm::support::endian::read<float>(
      bytes.data() + index * sizeof(float), llvm::endianness::native);
}

/// Returns what a constant has for each of `count` channels. An operand that is
/// left out has `otherwise`.
static SmallVector<double> readChannels(Value operand, size_t count,
                                        double otherwise = 0) {
  SmallVector<double> values(count, otherwise);
  if (!operand)
    return values;
  auto constant = operand.getDefiningOp<ConstantOp>();
  ArrayRef<char> bytes = getBytes(constant.getValue());
  int64_t size = constant.getType().getNumElements();
  for (auto [channel, value] : llvm::enumerate(values))
    value = getElement(bytes, channel % size);
  return values;
}

static Value buildConstant(OpBuilder &builder, Location loc, ShapedType type,
                           function_ref<double(size_t)> computeElement) {
  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(getByteSize(type), alignof(float));
  auto *elements = reinterpret_cast<float *>(blob.getMutableData().data());
  for (size_t i = 0, count = type.getNumElements(); i < count; ++i)
    elements[i] = static_cast<float>(computeElement(i));
  return ConstantOp::create(builder, loc,
                            makeElements(type, "scaled", std::move(blob)));
}

namespace {

/// `x * scale + bias`, for one channel.
struct Affine {
  double scale = 1, bias = 0;

  Affine plus(double shift) const { return {scale, bias + shift}; }
  Affine times(double factor) const { return {scale * factor, bias * factor}; }

  bool isModerate() const {
    return std::abs(scale) <= kMaxScale &&
           std::isfinite(static_cast<float>(bias));
  }
};

using Channels = SmallVector<Affine>;

} // namespace

static Channels applyBatchNorm(Channels channels, BatchNormOp op) {
  size_t count = channels.size();
  auto epsilon = static_cast<float>(op.getEpsilonAttr().getValueAsDouble());
  for (auto [channel, mean, variance, scale, offset] :
       llvm::zip_equal(channels, readChannels(op.getMean(), count),
                       readChannels(op.getVariance(), count),
                       readChannels(op.getScale(), count, /*otherwise=*/1),
                       readChannels(op.getOffset(), count)))
    channel = channel.plus(-mean)
                  .times(scale / std::sqrt(variance + epsilon))
                  .plus(offset);
  return channels;
}

/// Returns what `channels` become through `step`, which reads `input`.
static Channels applyStep(Channels channels, Operation *step, Value input) {
  if (auto norm = dyn_cast<BatchNormOp>(step))
    return applyBatchNorm(std::move(channels), norm);
  Value operand = step->getOperand(step->getOperand(0) == input ? 1 : 0);
  for (auto [channel, constant] :
       llvm::zip_equal(channels, readChannels(operand, channels.size())))
    channel = isa<AddOp>(step)   ? channel.plus(constant)
              : isa<SubOp>(step) ? channel.plus(-constant)
              : isa<MulOp>(step) ? channel.times(constant)
                                 : channel.times(1 / constant);
  return channels;
}

namespace {

/// The steps after a product, which add up to an `Affine` for each channel.
struct AffineChain {
  explicit AffineChain(Value product) : channels(getShape(product).back()) {
    Value last = product;
    while (hasOneReader(last) && extend(last))
      last = steps.back()->getResult(0);
  }

  bool extend(Value last) {
    for (Operation *user : last.getUsers()) {
      if (!isAffineStep(user, last))
        continue;
      Channels next = applyStep(channels, user, last);
      if (!llvm::all_of(next, std::mem_fn(&Affine::isModerate)))
        return false;
      channels = std::move(next);
      steps.push_back(user);
      return true;
    }
    return false;
  }

  SmallVector<Operation *> steps;
  Channels channels;
};

} // namespace

/// Rewrites `product` and the steps after it as `product(x, w * scale) + bias`.
static void foldSteps(Operation *product) {
  AffineChain chain(product->getResult(0));
  ArrayRef<Affine> channels = chain.channels;
  size_t shifts =
      llvm::count_if(chain.steps, llvm::IsaPred<AddOp, SubOp, BatchNormOp>);
  bool isScaled = !llvm::all_of(chain.steps, llvm::IsaPred<AddOp, SubOp>);
  if (!isScaled && shifts < 2)
    return;

  IRRewriter rewriter(product);
  auto weights = product->getOperand(1).getDefiningOp<ConstantOp>();
  if (isScaled) {
    auto matmul = dyn_cast<MatmulOp>(product);
    size_t stride = matmul && matmul.getTransposeRhs()
                        ? weights.getType().getShape().back()
                        : 1;
    ArrayRef<char> bytes = getBytes(weights.getValue());
    product->setOperand(
        1, buildConstant(rewriter, weights.getLoc(), weights.getType(),
                         [&](size_t i) {
                           return getElement(bytes, i) *
                                  channels[i / stride % channels.size()].scale;
                         }));
  }
  Value result = product->getResult(0);
  if (shifts) {
    Location loc = chain.steps.back()->getLoc();
    rewriter.setInsertionPointAfter(product);
    Value bias = buildConstant(
        rewriter, loc,
        weights.getType().clone({static_cast<int64_t>(channels.size())}),
        [&](size_t i) { return channels[i].bias; });
    result = AddOp::create(rewriter, loc, result.getType(), result, bias);
  }
  // What else uses an earlier step asks only for its shape, which is the same.
  for (Operation *step : llvm::reverse(chain.steps))
    rewriter.replaceOp(step, result);
}

namespace {

struct FoldIntoWeights
    : latebind::late::impl::FoldIntoWeightsPassBase<FoldIntoWeights> {
  void runOnOperation() override {
    SmallVector<Operation *> products;
    getOperation().walk([&](Operation *op) {
      if (!isa<MatmulOp, ConvOp>(op))
        return;
      // Weights that are shared would have to be stored twice.
      auto weights = op->getOperand(1).getDefiningOp<ConstantOp>();
      auto type = cast<TensorType>(op->getResult(0).getType());
      if (weights && hasOneReader(weights) && type.getElementType().isF32() &&
          !type.isDynamicDim(type.getRank() - 1))
        products.push_back(op);
    });
    llvm::for_each(products, foldSteps);
  }
};

} // namespace
