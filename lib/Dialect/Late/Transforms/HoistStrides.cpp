//===- HoistStrides.cpp - Computes only the pixels that are read ----------===//

#include "Shapes.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/IR/PatternMatch.h"

namespace latebind::late {
#define GEN_PASS_DEF_HOISTSTRIDESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// A tensor's step along each dim: every how many elements one is kept.
using Steps = SmallVector<int64_t>;

static ArrayRef<int64_t> getWindow(ConvOp conv) {
  return getShape(conv.getFilter()).drop_back(2);
}

static bool isOne(int64_t number) { return number == 1; }

/// Returns the steps at which `use` reads its tensor, from the first element
/// on, or nothing if it reads in any other way.
static std::optional<Steps> getSampling(OpOperand &use) {
  Steps steps(getShape(use.get()).size(), 1);
  if (auto conv = dyn_cast<ConvOp>(use.getOwner())) {
    if (&use != &conv.getInputMutable() || !conv.getStrides() ||
        conv.getPadding() || !llvm::all_of(getWindow(conv), isOne))
      return std::nullopt;
    llvm::copy(*conv.getStrides(), steps.begin() + 1);
    return steps;
  }
  auto slice = dyn_cast<SliceOp>(use.getOwner());
  if (!slice || slice.getSubscripts().size() > steps.size())
    return std::nullopt;
  for (auto [step, subscript] :
       llvm::zip(steps, slice.getSubscripts().getAsRange<SubscriptAttr>())) {
    if (subscript.getKind() != SubscriptKind::Range || subscript.getBegin() ||
        subscript.getEnd() || subscript.getStep() < 1)
      return std::nullopt;
    step = subscript.getStep();
  }
  return steps;
}

/// Returns the steps that all readers of `value` share, if they skip elements,
/// and only along dims of space whose sizes are static.
static std::optional<Steps> getCommonSampling(Value value) {
  std::optional<Steps> common;
  for (OpOperand &use : value.getUses()) {
    if (auto dim = dyn_cast<DimOp>(use.getOwner()); dim && dim.getAxis() == 0)
      continue;
    std::optional<Steps> steps = getSampling(use);
    if (!steps || (common && steps != common))
      return std::nullopt;
    common = steps;
  }
  if (!common || llvm::all_of(*common, isOne) || common->front() != 1 ||
      common->back() != 1)
    return std::nullopt;
  // A step past the end keeps one element however large it is, and bounding it
  // keeps a product of steps from overflowing.
  for (auto [size, step] : llvm::zip_equal(getShape(value), *common))
    if (step > 1 && (ShapedType::isDynamic(size) || step > size))
      return std::nullopt;
  return common;
}

static Type getSampledType(Value value, ArrayRef<int64_t> steps) {
  SmallVector<int64_t> shape(getShape(value));
  for (auto [size, step] : llvm::zip_equal(shape, steps))
    if (ShapedType::isStatic(size))
      size = llvm::divideCeilSigned(size, step);
  return cast<TensorType>(value.getType()).clone(shape);
}

static LogicalResult sampleConv(ConvOp conv, ArrayRef<int64_t> steps) {
  ArrayRef<int64_t> window = getWindow(conv);
  Steps strides(steps.drop_front().drop_back());
  if (conv.getStrides()) {
    if (conv.getSame() && !llvm::all_of(*conv.getStrides(), isOne))
      return failure();
    for (auto [stride, own] : llvm::zip_equal(strides, *conv.getStrides()))
      stride *= own;
  }
  // With a stride, `same` would move the windows.
  if (conv.getSame()) {
    if (ShapedType::isDynamicShape(window))
      return failure();
    SmallVector<int64_t> padding;
    for (auto [axis, size] : llvm::enumerate(window)) {
      int64_t total =
          (size - 1) * (conv.getDilations() ? (*conv.getDilations())[axis] : 1);
      padding.append({total / 2, total - total / 2});
    }
    conv.setSame(false);
    if (!llvm::all_of(window, isOne))
      conv.setPadding(padding);
  }
  conv.setStrides(strides);
  return success();
}

/// Returns `value[::step, ...]`, or `value` if it broadcasts along those dims.
static Value buildSample(OpBuilder &builder, Location loc, Value value,
                         ArrayRef<int64_t> steps) {
  steps = steps.take_back(getShape(value).size());
  if (llvm::all_of(llvm::zip_equal(getShape(value), steps), [](auto dim) {
        return std::get<0>(dim) == 1 || std::get<1>(dim) == 1;
      }))
    return value;
  auto subscripts = llvm::map_to_vector(steps, [&](int64_t step) -> Attribute {
    return builder.getAttr<SubscriptAttr>(SubscriptKind::Range, std::nullopt,
                                          std::nullopt, step);
  });
  return SliceOp::create(builder, loc, getSampledType(value, steps), value,
                         ValueRange(), builder.getArrayAttr(subscripts));
}

static LogicalResult samplePointwise(Operation *op, ArrayRef<int64_t> steps) {
  // An integer op may fail the call on an element that nothing reads.
  if (!llvm::all_of(op->getOperandTypes(), [](Type type) {
        return isa<FloatType>(getElementTypeOrSelf(type));
      }))
    return failure();
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(buildSample(builder, op->getLoc(), operand.get(), steps));
  return success();
}

/// Makes `op` compute only what its readers keep, and them keep all of it.
static void hoistInto(Operation *op) {
  Value result = op->getResult(0);
  std::optional<Steps> steps = getCommonSampling(result);
  auto conv = dyn_cast<ConvOp>(op);
  if (!steps ||
      failed(conv ? sampleConv(conv, *steps) : samplePointwise(op, *steps)))
    return;
  result.setType(getSampledType(result, *steps));
  IRRewriter rewriter(op);
  for (Operation *reader : llvm::to_vector(result.getUsers())) {
    rewriter.setInsertionPoint(reader);
    if (auto readingConv = dyn_cast<ConvOp>(reader))
      readingConv.removeStridesAttr();
    else if (isa<SliceOp>(reader))
      rewriter.replaceOp(reader, withType(rewriter, reader->getLoc(), result,
                                          reader->getResult(0).getType()));
  }
}

namespace {

struct HoistStrides : latebind::late::impl::HoistStridesPassBase<HoistStrides> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if ((isa<ConvOp>(op) || op->hasTrait<Pointwise>()) &&
          isa<RankedTensorType>(op->getResult(0).getType()))
        ops.push_back(op);
    });
    // Readers come first, so that one pass carries a stride all the way up.
    llvm::for_each(llvm::reverse(ops), hoistInto);
  }
};

} // namespace
