//===- WidenInputs.cpp - Store an input as its product reads it -----------===//

#include "../Math/Halves.h"
#include "../MicroKernels/MicroKernel.h"
#include "../PassTarget.h"
#include "TiledProducts.h"
#include "Windows.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

namespace latebind {
#define GEN_PASS_DEF_WIDENINPUTSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

using Conversion = function_ref<Value(ImplicitLocOpBuilder &, Value)>;

/// Makes a byte an i16, and a half an f32.
static Value widenElement(ImplicitLocOpBuilder &b, Value element, DType dtype) {
  if (isHalf(dtype))
    return convertToF32(b, element, dtype);
  if (isSigned(dtype))
    return arith::ExtSIOp::create(b, b.getI16Type(), element);
  return arith::ExtUIOp::create(b, b.getI16Type(), element);
}

static Value mapElements(ImplicitLocOpBuilder &b, Value tensor, Type element,
                         Conversion convert) {
  Value empty = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), tensor), element);
  int64_t rank = cast<ShapedType>(tensor.getType()).getRank();
  return linalg::GenericOp::create(
             b, empty.getType(), tensor, empty,
             SmallVector<AffineMap>(2, b.getMultiDimIdentityMap(rank)),
             SmallVector<utils::IteratorType>(rank,
                                              utils::IteratorType::parallel),
             [&](OpBuilder &builder, Location loc, ValueRange elements) {
               ImplicitLocOpBuilder body(loc, builder);
               linalg::YieldOp::create(body, convert(body, elements[0]));
             })
      .getResult(0);
}

namespace {

class Widener {
public:
  /// Returns what `use` reads, whose elements are of `dtype`, in a tensor of
  /// `wide`. The uses must come in program order.
  Value widen(OpOperand &use, DType dtype, Type wide);

  /// Has the other elementwise readers of each widened tensor of integers read
  /// the wide one, so that only that is stored.
  void redirectReaders();

private:
  /// The wide form of each tensor, as elements of a dtype.
  llvm::MapVector<std::pair<Value, DType>, Value> widened;
};

} // namespace

Value Widener::widen(OpOperand &use, DType dtype, Type wide) {
  Value tensor = use.get();
  ImplicitLocOpBuilder b(
      tensor.getLoc(),
      tensor.getParentBlock()->findAncestorOpInBlock(*use.getOwner()));
  Operation *op = tensor.getDefiningOp();
  auto pad = dyn_cast_if_present<tensor::PadOp>(op);
  auto type = cast<RankedTensorType>(tensor.getType()).clone(wide);
  if (pad && pad.getConstantPaddingValue())
    return tensor::PadOp::create(
        b, type, widen(pad.getSourceMutable(), dtype, wide),
        pad.getMixedLowPad(), pad.getMixedHighPad(),
        widenElement(b, pad.getConstantPaddingValue(), dtype));
  if (isa_and_present<native::ReshapeOp, tensor::CastOp>(op)) {
    Operation *view = b.clone(*op);
    view->setOperand(0, widen(op->getOpOperand(0), dtype, wide));
    view->getResult(0).setType(type);
    return view->getResult(0);
  }
  Value &result = widened[{tensor, dtype}];
  // A pad or a view may be older than the reader that was widened first.
  if (!result ||
      !result.getDefiningOp()->isBeforeInBlock(&*b.getInsertionPoint()))
    result = mapElements(b, tensor, wide, [&](auto &body, Value element) {
      return widenElement(body, element, dtype);
    });
  return result;
}

void Widener::redirectReaders() {
  for (auto [key, wide] : widened) {
    auto [narrow, dtype] = key;
    if (isFloat(dtype) || !narrow.getDefiningOp<linalg::GenericOp>())
      continue;
    Type byte = getElementTypeOrSelf(narrow);
    for (OpOperand &use : llvm::make_early_inc_range(narrow.getUses())) {
      auto reader = dyn_cast<linalg::GenericOp>(use.getOwner());
      if (!reader || reader->getBlock() != wide.getParentBlock() ||
          !wide.getDefiningOp()->isBeforeInBlock(reader) ||
          reader.getNumReductionLoops() != 0 || !reader.isDpsInput(&use) ||
          getElementTypeOrSelf(reader.getResult(0)).isInteger(16))
        continue;
      ImplicitLocOpBuilder b(reader.getLoc(), reader);
      use.set(mapElements(b, wide, byte, [&](auto &body, Value element) {
        return arith::TruncIOp::create(body, byte, element).getResult();
      }));
    }
  }
}

/// Makes the body of `op` take an `operand` that is already widened.
static void replaceOperand(linalg::GenericOp op, OpOperand &operand,
                           Value wide) {
  operand.set(wide);
  Value element = op.getMatchingBlockArgument(&operand);
  Operation *widening = *element.user_begin();
  if (isa<arith::BitcastOp>(widening))
    widening = *widening->user_begin();
  element.setType(getElementTypeOrSelf(wide));
  IRRewriter rewriter(widening);
  Type sum = widening->getResultTypes()[0];
  Operation *bitcast = widening->getOperand(0).getDefiningOp();
  rewriter.replaceOp(widening, isa<FloatType>(sum)
                                   ? element
                                   : arith::ExtSIOp::create(
                                         rewriter, op.getLoc(), sum, element));
  if (bitcast)
    rewriter.eraseOp(bitcast);
}

namespace {
struct WidenInputsPass
    : TargetPass<latebind::impl::WidenInputsPassBase<WidenInputsPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    if (isMicrocontroller(target))
      getOperation()->walk(formWindowOnLevels);
    Widener widener;
    getOperation()->walk([&](linalg::GenericOp op) {
      std::optional<MatmulForm> form = matchMatmul(op);
      if (!form || !shouldTile(op, *form))
        return;
      DType wanted = findMicroKernelByWidening(form->types, target,
                                               countShortSteps(op, *form))
                         ->types.lhs;
      if (wanted != form->types.lhs)
        replaceOperand(op, *form->lhs,
                       widener.widen(*form->lhs, form->types.lhs,
                                     getStorageType(&getContext(), wanted)));
    });
    widener.redirectReaders();
  }
};
} // namespace
