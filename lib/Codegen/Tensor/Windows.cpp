//===- Windows.cpp - What a window op can read directly -------------------===//

#include "Windows.h"

#include "../Reductions.h"
#include "Constants.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;

/// No sum of this many products of bytes overflows.
static constexpr int64_t kMaxFilterElements = 1 << 16;

tensor::PadOp latebind::findPadding(linalg::LinalgOp op) {
  auto pad = op.getDpsInputs()[0].getDefiningOp<tensor::PadOp>();
  Value start = op.getDpsInits()[0].getDefiningOp<linalg::FillOp>().value();
  if (!pad || !pad.getConstantPaddingValue() ||
      getAsOpFoldResult(pad.getConstantPaddingValue()) !=
          getAsOpFoldResult(start))
    return {};
  AffineMap map = op.getIndexingMapsArray()[0];
  llvm::SmallBitVector padded = pad.getPaddedDims();
  for (unsigned dim : padded.set_bits())
    if (map.getResult(dim).getKind() != AffineExprKind::Add)
      return {};
  return pad;
}

namespace {
/// Floats that are `(levels - zeroPoint) * scale`.
struct Levels {
  Value levels;
  int64_t zeroPoint;
  APFloat scale;
};
} // namespace

static std::optional<Levels> matchLevels(Value floats) {
  auto op = floats.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumDpsInputs() != 3 || op.getNumResults() != 1 ||
      !op.getIndexingMapsArray().front().isIdentity() ||
      !op.getIndexingMapsArray().back().isIdentity())
    return std::nullopt;
  Block &body = *op.getBody();
  auto argument = [&](unsigned number) {
    return matchers::m_Val(body.getArgument(number));
  };
  auto formula = m_Op<arith::MulFOp>(m_Op<arith::SIToFPOp>(m_Op<arith::SubIOp>(
                                         m_Op<arith::ExtSIOp>(argument(0)),
                                         m_Op<arith::ExtSIOp>(argument(2)))),
                                     argument(1));
  APFloat scale(0.0f);
  APInt zeroPoint;
  if (!body.getArgument(0).getType().isInteger(8) ||
      !body.getArgument(1).getType().isF32() ||
      !body.getArgument(2).getType().isInteger(8) ||
      !matchPattern(body.getTerminator()->getOperand(0), formula) ||
      !matchPattern(op.getInputs()[1], m_ConstantFloat(&scale)) ||
      !matchPattern(op.getInputs()[2], m_ConstantInt(&zeroPoint)) ||
      !scale.isNormal() || scale.isNegative())
    return std::nullopt;
  return Levels{op.getInputs()[0], zeroPoint.getSExtValue(), scale};
}

/// Returns the constant `filter` as i8, or null if that would change it.
static Value narrowFilter(ImplicitLocOpBuilder &b, Value filter) {
  ElementsAttr elements = findConstant(filter);
  ArrayRef<char> bytes =
      elements ? getConstantBytes(elements) : ArrayRef<char>();
  if (bytes.empty())
    return nullptr;
  SmallVector<int8_t> levels;
  for (size_t first = 0; first < bytes.size(); first += sizeof(float)) {
    float weight;
    std::memcpy(&weight, &bytes[first], sizeof weight);
    if (weight < INT8_MIN || weight > INT8_MAX || weight != std::trunc(weight))
      return nullptr;
    levels.push_back(int8_t(weight));
  }
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(
             cast<ShapedType>(filter.getType()).clone(b.getI8Type()),
             ArrayRef(levels)));
}

static Value multiply(ImplicitLocOpBuilder &b, Value sums, const APFloat &scale,
                      Value empty) {
  int64_t rank = cast<ShapedType>(sums.getType()).getRank();
  Value factor = arith::ConstantFloatOp::create(b, b.getF32Type(), scale);
  return linalg::GenericOp::create(
             b, empty.getType(), sums, empty,
             SmallVector<AffineMap>(2, b.getMultiDimIdentityMap(rank)),
             SmallVector<utils::IteratorType>(rank,
                                              utils::IteratorType::parallel),
             [&](OpBuilder &builder, Location loc, ValueRange elements) {
               ImplicitLocOpBuilder body(loc, builder);
               Value product = arith::MulFOp::create(body, elements[0], factor);
               linalg::YieldOp::create(body, product);
             })
      .getResult(0);
}

void latebind::formWindowOnLevels(linalg::GenericOp op) {
  std::optional<WindowForm> form = matchWindow(op);
  if (!form)
    return;
  tensor::PadOp pad = findPadding(op);
  std::optional<Levels> input =
      matchLevels(pad ? pad.getSource() : op.getInputs()[0]);
  auto filterType = cast<ShapedType>(op.getInputs()[1].getType());
  if (!input || !filterType.hasStaticShape() ||
      filterType.getNumElements() > kMaxFilterElements)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value filter =
      form->isWeighted
          ? narrowFilter(b, op.getInputs()[1])
          : tensor::EmptyOp::create(b, filterType.getShape(), b.getI8Type());
  if (!filter)
    return;

  SmallVector<Value> padding;
  if (pad)
    padding =
        getValueOrCreateConstantIndexOp(b, op.getLoc(), pad.getMixedLowPad());
  Value empty = op.getOutputs()[0].getDefiningOp<linalg::FillOp>().output();
  auto window = kernel::WindowOp::create(
      b, empty.getType(), input->levels, filter, /*extras=*/ValueRange(), empty,
      padding, op.getIndexingMaps(), form->isWeighted, form->isMaximum);
  window->setAttr(kZeroPointAttrName, b.getI64IntegerAttr(input->zeroPoint));
  Value result = window.getResult();
  if (!input->scale.isExactlyValue(1))
    result = multiply(b, result, input->scale, empty);
  Block *epilogue =
      b.createBlock(&window.getEpilogue(), {}, b.getF32Type(), op.getLoc());
  kernel::YieldOp::create(b, epilogue->getArgument(0));
  op.getResult(0).replaceAllUsesWith(result);
  op.erase();
}
