//===- Known.cpp - Values that are known at compile time ------------------===//

#include "Known.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// Looks through the ops that only change a shape.
static DenseElementsAttr findSmallConstant(Tensor x) {
  Value value = x.getValue();
  while (value && isa_and_present<ReshapeOp, SqueezeOp, ExpandDimsOp>(
                      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto op = value ? value.getDefiningOp<ConstantOp>() : nullptr;
  return op && x.getFacts().getTrackedCount()
             ? dyn_cast<DenseElementsAttr>(op.getValue())
             : nullptr;
}

std::optional<SmallVector<int64_t>> latebind::onnx::findIntegers(Tensor x) {
  if (auto constant =
          dyn_cast_if_present<DenseIntElementsAttr>(findSmallConstant(x))) {
    bool hasSign = isSigned(*getDType(x.getElementType()));
    SmallVector<int64_t> numbers;
    for (const APInt &number : constant) {
      if (!hasSign && !number.isIntN(63))
        return std::nullopt;
      numbers.push_back(hasSign ? number.getSExtValue()
                                : static_cast<int64_t>(number.getZExtValue()));
    }
    return numbers;
  }
  const std::optional<Dims> &elements = x.getFacts().elements;
  if (!elements || !llvm::all_of(*elements, std::mem_fn(&Dim::getConstant)))
    return std::nullopt;
  return llvm::map_to_vector(
      *elements, [](const Dim &element) { return *element.getConstant(); });
}

std::optional<SmallVector<double>> latebind::onnx::findFloats(Tensor x) {
  if (std::optional<SmallVector<int64_t>> numbers = findIntegers(x))
    return SmallVector<double>(numbers->begin(), numbers->end());
  auto constant =
      dyn_cast_if_present<DenseFPElementsAttr>(findSmallConstant(x));
  if (!constant)
    return std::nullopt;
  return llvm::map_to_vector(constant, std::mem_fn(&APFloat::convertToDouble));
}

bool latebind::onnx::isNonNegative(Tensor x) {
  const std::optional<Dims> &elements = x.getFacts().elements;
  return elements && llvm::all_of(*elements, [&](const Dim &element) {
           return x.getBuilder().getSolver().isNonNegative(element);
         });
}

static SmallVector<int64_t> getKnownShape(Tensor x) {
  return getStaticShape(*x.getFacts().dims);
}

/// Returns how `difference` compares with zero, if that is sure.
static std::optional<bool> decide(const DimAlgebra &algebra,
                                  Comparison comparison,
                                  const Dim &difference) {
  if (difference.isUnknown())
    return std::nullopt;
  auto holdsFor = [&](int sign) {
    switch (comparison) {
    case Comparison::Equal:
      return sign == 0;
    case Comparison::NotEqual:
      return sign != 0;
    case Comparison::Less:
      return sign < 0;
    case Comparison::LessEqual:
      return sign <= 0;
    case Comparison::Greater:
      return sign > 0;
    case Comparison::GreaterEqual:
      return sign >= 0;
    }
    llvm_unreachable("unknown comparison");
  };
  auto getLeastSign = [&](const Dim &dim) {
    return algebra.isPositive(dim) ? 1 : algebra.isNonNegative(dim) ? 0 : -1;
  };
  auto outcomes = llvm::map_to_vector<3>(
      llvm::seq_inclusive(getLeastSign(difference), -getLeastSign(-difference)),
      holdsFor);
  return llvm::all_equal(outcomes) ? std::optional(outcomes.front())
                                   : std::nullopt;
}

Tensor latebind::onnx::foldCompare(Comparison comparison, Tensor lhs,
                                   Tensor rhs) {
  Tensor result = compare(comparison, lhs, rhs);
  if (!result || !lhs.getFacts().elements || !rhs.getFacts().elements)
    return result;
  const std::optional<Dims> &differences = (lhs - rhs).getFacts().elements;
  if (!differences)
    return result;
  SmallVector<int64_t> truths;
  for (const Dim &difference : *differences) {
    std::optional<bool> truth =
        decide(lhs.getBuilder().getSolver(), comparison, difference);
    if (!truth)
      return result;
    truths.push_back(*truth);
  }
  return integers(lhs.getBuilder(), result.getElementType(),
                  getKnownShape(result), truths);
}

Tensor latebind::onnx::foldConvert(Tensor x, Type elementType) {
  std::optional<SmallVector<double>> numbers = findFloats(x);
  // A double holds these exactly, and every conversion of them is defined.
  auto isModest = [](double number) { return std::abs(number) < 0x1p31; };
  if (!numbers || x.getElementType() == elementType ||
      elementType.isUnsignedInteger() || !llvm::all_of(*numbers, isModest))
    return convert(x, elementType);
  if (elementType.isInteger(1))
    for (double &number : *numbers)
      number = number != 0;
  return floats(x.getBuilder(), elementType, getKnownShape(x), *numbers);
}

Tensor latebind::onnx::foldSelect(Tensor condition, Tensor onTrue,
                                  Tensor onFalse) {
  Tensor result = select(condition, onTrue, onFalse);
  if (!result || !findIntegers(condition) || !onTrue.getFacts().elements ||
      !onFalse.getFacts().elements)
    return result;
  Tensor weight = foldConvert(condition, onTrue.getElementType());
  return weight * onTrue + (1 - weight) * onFalse;
}

/// Takes bools. Returns `result`, or if they are known whether the number that
/// are true compares so with `count`.
static Tensor foldCount(Tensor result, ArrayRef<Tensor> operands,
                        Comparison comparison, int64_t count) {
  if (!result || !llvm::all_of(operands, findIntegers))
    return result;
  Type type = result.getBuilder().getOpBuilder().getI64Type();
  Tensor total = foldConvert(operands.front(), type);
  for (Tensor x : operands.drop_front())
    total = total + foldConvert(x, type);
  return foldCompare(comparison, total, Operand(count).buildLike(total));
}

Tensor latebind::onnx::foldNot(Tensor x) {
  return foldCount(logicalNot(x), x, Comparison::Equal, 0);
}

Tensor latebind::onnx::foldAnd(Tensor lhs, Tensor rhs) {
  return foldCount(lhs & rhs, {lhs, rhs}, Comparison::Equal, 2);
}

Tensor latebind::onnx::foldOr(Tensor lhs, Tensor rhs) {
  return foldCount(lhs | rhs, {lhs, rhs}, Comparison::Greater, 0);
}
