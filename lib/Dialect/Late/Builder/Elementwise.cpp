//===- Elementwise.cpp - Constants and arithmetic -------------------------===//

#include "latebind/Dialect/Late/Builder/Elementwise.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

Tensor graph::constant(GraphBuilder &builder, ElementsAttr value) {
  return builder.create<ConstantOp>(value.getType(), value);
}

template <typename T>
static Tensor buildNumbers(GraphBuilder &builder, Type elementType,
                           ArrayRef<int64_t> shape, ArrayRef<T> values) {
  auto type = RankedTensorType::get(shape, elementType);
  auto convertAll = [&](auto convertOne) {
    return constant(
        builder,
        DenseElementsAttr::get(type, llvm::map_to_vector(values, convertOne)));
  };
  if (auto real = dyn_cast<FloatType>(elementType))
    return convertAll([&](T value) {
      APFloat rounded(static_cast<double>(value));
      bool losesInfo = false;
      rounded.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                      &losesInfo);
      return rounded;
    });
  return convertAll([&](T value) {
    return APInt(64, static_cast<int64_t>(value), /*isSigned=*/true)
        .trunc(elementType.getIntOrFloatBitWidth());
  });
}

Tensor graph::floats(GraphBuilder &builder, Type elementType,
                     ArrayRef<int64_t> shape, ArrayRef<double> values) {
  return buildNumbers(builder, elementType, shape, values);
}

Tensor graph::integers(GraphBuilder &builder, Type elementType,
                       ArrayRef<int64_t> shape, ArrayRef<int64_t> values) {
  return buildNumbers(builder, elementType, shape, values);
}

std::optional<int64_t> Operand::getStaticInteger() const {
  if (const auto *number = std::get_if<int64_t>(&held))
    return *number;
  const Tensor *tensor = getIfTensor();
  if (!tensor || !tensor->getFacts().elements || tensor->getRank() != 0)
    return std::nullopt;
  return tensor->getFacts().elements->front().getConstant();
}

Tensor Operand::build(GraphBuilder &builder, Type elementType) const {
  if (const Tensor *tensor = getIfTensor())
    return *tensor;
  if (const auto *real = std::get_if<double>(&held))
    return floats(builder, elementType, {}, *real);
  int64_t number = std::get<int64_t>(held);
  if (!elementType.isIndex())
    return integers(builder, elementType, {}, number);
  TypedAttr value = builder.getOpBuilder().getIndexAttr(number);
  return builder.create<arith::ConstantOp>(elementType, value);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Tensor graph::convert(Tensor x, Type elementType) {
  if (x.getElementType() == elementType)
    return x;
  return x.getBuilder().create<CastOp>(elementType, x);
}

template <typename Op>
static Tensor buildUnary(Tensor x) {
  return x.getBuilder().create<Op>(x.getElementType(), x);
}

Tensor graph::neg(Tensor x) { return buildUnary<NegOp>(x); }
Tensor graph::abs(Tensor x) { return buildUnary<AbsOp>(x); }
Tensor graph::exp(Tensor x) { return buildUnary<ExpOp>(x); }
Tensor graph::expm1(Tensor x) { return buildUnary<Expm1Op>(x); }
Tensor graph::log(Tensor x) { return buildUnary<LogOp>(x); }
Tensor graph::log1p(Tensor x) { return buildUnary<Log1pOp>(x); }
Tensor graph::sqrt(Tensor x) { return buildUnary<SqrtOp>(x); }
Tensor graph::rsqrt(Tensor x) { return buildUnary<RsqrtOp>(x); }
Tensor graph::sin(Tensor x) { return buildUnary<SinOp>(x); }
Tensor graph::cos(Tensor x) { return buildUnary<CosOp>(x); }
Tensor graph::tan(Tensor x) { return buildUnary<TanOp>(x); }
Tensor graph::asin(Tensor x) { return buildUnary<AsinOp>(x); }
Tensor graph::acos(Tensor x) { return buildUnary<AcosOp>(x); }
Tensor graph::atan(Tensor x) { return buildUnary<AtanOp>(x); }
Tensor graph::sinh(Tensor x) { return buildUnary<SinhOp>(x); }
Tensor graph::cosh(Tensor x) { return buildUnary<CoshOp>(x); }
Tensor graph::tanh(Tensor x) { return buildUnary<TanhOp>(x); }
Tensor graph::asinh(Tensor x) { return buildUnary<AsinhOp>(x); }
Tensor graph::acosh(Tensor x) { return buildUnary<AcoshOp>(x); }
Tensor graph::atanh(Tensor x) { return buildUnary<AtanhOp>(x); }
Tensor graph::erf(Tensor x) { return buildUnary<ErfOp>(x); }
Tensor graph::erfc(Tensor x) { return buildUnary<ErfcOp>(x); }
Tensor graph::sigmoid(Tensor x) { return buildUnary<SigmoidOp>(x); }
Tensor graph::relu(Tensor x) { return buildUnary<ReluOp>(x); }
Tensor graph::floor(Tensor x) { return buildUnary<FloorOp>(x); }
Tensor graph::ceil(Tensor x) { return buildUnary<CeilOp>(x); }
Tensor graph::round(Tensor x) { return buildUnary<RoundOp>(x); }
Tensor graph::logicalNot(Tensor x) { return buildUnary<NotOp>(x); }

static std::pair<Tensor, Tensor> buildAlike(Operand lhs, Operand rhs) {
  const Tensor *model = (lhs.getIfTensor() ? lhs : rhs).getIfTensor();
  assert(model && "one operand must be a tensor");
  return {lhs.buildLike(*model), rhs.buildLike(*model)};
}

template <typename Op>
static Tensor buildBinary(Operand lhs, Operand rhs) {
  auto [x, y] = buildAlike(lhs, rhs);
  return x.getBuilder().create<Op>(x.getElementType(), x, y);
}

Tensor graph::add(Operand lhs, Operand rhs) {
  return buildBinary<AddOp>(lhs, rhs);
}
Tensor graph::sub(Operand lhs, Operand rhs) {
  return buildBinary<SubOp>(lhs, rhs);
}
Tensor graph::mul(Operand lhs, Operand rhs) {
  return buildBinary<MulOp>(lhs, rhs);
}
Tensor graph::div(Operand lhs, Operand rhs) {
  return buildBinary<DivOp>(lhs, rhs);
}
Tensor graph::floorDiv(Operand lhs, Operand rhs) {
  return buildBinary<FloorDivOp>(lhs, rhs);
}
Tensor graph::floorMod(Operand lhs, Operand rhs) {
  return buildBinary<FloorModOp>(lhs, rhs);
}
Tensor graph::minimum(Operand lhs, Operand rhs) {
  return buildBinary<MinimumOp>(lhs, rhs);
}
Tensor graph::maximum(Operand lhs, Operand rhs) {
  return buildBinary<MaximumOp>(lhs, rhs);
}
Tensor graph::pow(Operand lhs, Operand rhs) {
  return buildBinary<PowOp>(lhs, rhs);
}
Tensor graph::atan2(Operand lhs, Operand rhs) {
  return buildBinary<Atan2Op>(lhs, rhs);
}
Tensor graph::logicalAnd(Operand lhs, Operand rhs) {
  return buildBinary<AndOp>(lhs, rhs);
}
Tensor graph::logicalOr(Operand lhs, Operand rhs) {
  return buildBinary<OrOp>(lhs, rhs);
}

Tensor graph::compare(Comparison comparison, Operand lhs, Operand rhs) {
  auto [x, y] = buildAlike(lhs, rhs);
  GraphBuilder &builder = x.getBuilder();
  return builder.create<CompareOp>(builder.getOpBuilder().getI1Type(),
                                   comparison, x, y);
}

Tensor graph::select(Tensor condition, Operand onTrue, Operand onFalse) {
  auto [x, y] = buildAlike(onTrue, onFalse);
  return x.getBuilder().create<SelectOp>(x.getElementType(), condition, x, y);
}

Tensor graph::philox(Tensor key, Tensor counterLow, Tensor counterHigh,
                     Tensor position) {
  return key.getBuilder().create<PhiloxOp>(key.getElementType(), key,
                                           counterLow, counterHigh, position);
}
