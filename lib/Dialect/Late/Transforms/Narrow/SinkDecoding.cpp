//===- SinkDecoding.cpp - Moves narrow weights before widening them -------===//

#include "Numbers.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

namespace latebind::late {
#define GEN_PASS_DEF_SINKDECODINGPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Whether `op` makes f32 of narrower numbers.
static bool isDecoding(Operation *op) {
  if (!isa_and_present<CastOp, DequantizeOp>(op) ||
      getDTypeOfElements(op->getResult(0)) != DType::F32)
    return false;
  DType from = getDTypeOfElements(op->getOperand(0));
  return isa<CastOp>(op) ? isHalf(from) || from == DType::I8
                         : from != DType::I32;
}

bool late::decodesWeights(Operation *op) {
  return isDecoding(op) && llvm::any_of(op->getUses(), [](OpOperand &use) {
           return isa<MatmulOp, ConvOp>(use.getOwner()) &&
                  use.getOperandNumber() == 1;
         });
}

/// Follows first operands, which is enough to tell weights from activations.
static bool comesFromConstant(Value value) {
  Operation *op = value.getDefiningOp();
  while (op && op->getNumOperands() > 0)
    op = op->getOperand(0).getDefiningOp();
  return isa_and_present<ConstantOp>(op);
}

/// Returns the shape that a parameter has beside a reshape of `from` to `to`,
/// if the dims along which it varies stay together. It must fill those.
static std::optional<SmallVector<int64_t>>
reshapeParameter(ArrayRef<int64_t> own, ArrayRef<int64_t> from,
                 ArrayRef<int64_t> to) {
  auto isOne = [](int64_t size) { return size == 1; };
  size_t first = llvm::find_if_not(own, isOne) - own.begin();
  size_t end = own.rend() - std::find_if_not(own.rbegin(), own.rend(), isOne);
  if (own.slice(first, end - first) != from.slice(first, end - first))
    return std::nullopt;
  int64_t outer = llvm::product_of(from.take_front(first));
  int64_t count = llvm::product_of(own), before = 1;
  SmallVector<int64_t> shape;
  for (int64_t size : to) {
    shape.push_back(before >= outer && before < outer * count ? size : 1);
    if (before < outer && before * size > outer)
      return std::nullopt;
    before *= size;
  }
  if (llvm::product_of(shape) != count)
    return std::nullopt;
  return shape;
}

/// Returns the scale or zero point that fits the result of `movement`.
static std::optional<Tensor> moveParameter(Replacer &b, Operation *movement,
                                           Value value) {
  if (hasOneElement(value))
    return reshape(b.wrap(value), {});
  auto own = cast<TensorType>(value.getType());
  auto from = cast<TensorType>(movement->getOperand(0).getType());
  auto to = cast<TensorType>(movement->getResult(0).getType());
  if (!own.hasStaticShape())
    return std::nullopt;
  SmallVector<int64_t> shape(from.getRank() - own.getRank(), 1);
  llvm::append_range(shape, own.getShape());
  Tensor parameter = reshape(b.wrap(value), shape);

  if (auto op = dyn_cast<TransposeOp>(movement))
    return transpose(parameter, op.getAxes() ? Axes(*op.getAxes()) : Axes());
  if (auto op = dyn_cast<GatherOp>(movement)) {
    if (op.getAxis() != 0 || op.getBatchDims() != 0)
      return std::nullopt;
    return shape[0] == 1 ? squeeze(parameter, {{0}})
                         : gather(parameter, b.wrap(op.getIndices()));
  }
  if (isa<SliceOp>(movement) || !to.hasStaticShape())
    return std::nullopt;
  if (auto moved = reshapeParameter(shape, from.getShape(), to.getShape()))
    return reshape(parameter, *moved);
  return std::nullopt;
}

static void sink(Operation *decoding, Operation *movement) {
  Value narrow = decoding->getOperand(0), result = movement->getResult(0);
  auto type = cast<TensorType>(narrow.getType());
  if (!type.hasStaticShape() || type.getNumElements() == 0 ||
      type.getShape() !=
          cast<TensorType>(decoding->getResult(0).getType()).getShape() ||
      !comesFromConstant(narrow))
    return;
  Replacer b(movement);
  Tensors parameters;
  for (Value operand : decoding->getOperands().drop_front()) {
    std::optional<Tensor> moved = moveParameter(b, movement, operand);
    if (!moved)
      return;
    parameters.push_back(*moved);
  }
  Tensor moved = b.moveLike(movement, b.wrap(narrow));
  b.replace(result, parameters.empty()
                        ? convert(moved, b.getType(DType::F32))
                        : dequantize(moved, parameters[0], parameters[1]));
}

namespace {
struct SinkDecoding : latebind::late::impl::SinkDecodingPassBase<SinkDecoding> {
  void runOnOperation() override {
    // In program order, so that a decoding sinks through a whole chain.
    getOperation().walk([](ShapeRuleOpInterface op) {
      if (onlyRearranges(op) && isDecoding(op->getOperand(0).getDefiningOp()))
        sink(op->getOperand(0).getDefiningOp(), op);
    });
    eraseUnused(getOperation());
  }
};
} // namespace
