//===- Elementwise.cpp - Lowers ops on each element alone -----------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "latebind/Dialect/Late/Analysis/CheckBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

/// Lowers `OpTy` by a function of the elements and of the operands' dtype.
template <typename OpTy>
static void addMap(Lowerings &lowerings,
                   Value (*compute)(ScalarBuilder &, ValueRange, DType)) {
  lowerings.add<OpTy>([compute](Operation *, LoweringContext &context) {
    return context.mapOperands([&](ScalarBuilder &b, ValueRange elements) {
      return compute(b, elements, context.operands.back().dtype);
    });
  });
}

/// One op for floats, and one for integers.
template <typename FloatOp, typename IntegerOp = FloatOp>
static Value oneOp(ScalarBuilder &b, ValueRange x, DType dtype) {
  OperationState state(b.getLoc(), isFloat(dtype)
                                       ? FloatOp::getOperationName()
                                       : IntegerOp::getOperationName());
  state.addOperands(x);
  state.addTypes(x.front().getType());
  return static_cast<OpBuilder &>(b).create(state)->getResult(0);
}

static Value negate(ScalarBuilder &b, ValueRange x, DType dtype) {
  if (isFloat(dtype))
    return arith::NegFOp::create(b, x[0]);
  return arith::SubIOp::create(b, scalar::constant(b, x[0].getType(), 0), x[0]);
}

static Value absolute(ScalarBuilder &b, ValueRange x, DType dtype) {
  if (isFloat(dtype))
    return math::AbsFOp::create(b, x[0]);
  return arith::MaxSIOp::create(b, x[0], negate(b, x, dtype));
}

template <typename ShiftOp>
static Value shiftInZeros(ScalarBuilder &b, ValueRange x, DType dtype) {
  Type type = x[0].getType();
  Value most = scalar::constant(b, type, 8 * getByteWidth(dtype) - 1);
  Value isInside =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ule, x[1], most);
  Value shifted =
      ShiftOp::create(b, x[0], arith::AndIOp::create(b, x[1], most));
  return arith::SelectOp::create(b, isInside, shifted,
                                 scalar::constant(b, type, 0));
}

static Value shiftToRight(ScalarBuilder &b, ValueRange x, DType dtype) {
  if (!isSigned(dtype))
    return shiftInZeros<arith::ShRUIOp>(b, x, dtype);
  Value most = scalar::constant(b, x[0].getType(), 8 * getByteWidth(dtype) - 1);
  return arith::ShRSIOp::create(b, x[0], arith::MinUIOp::create(b, x[1], most));
}

/// Returns exp(-|x|). That cannot overflow, which makes its code shorter.
static Value buildDecay(ScalarBuilder &b, Value x) {
  return math::ExpOp::create(
      b, arith::NegFOp::create(b, math::AbsFOp::create(b, x)));
}

static Value sigmoid(ScalarBuilder &b, ValueRange x, DType dtype) {
  Value zero = scalar::constant(b, x[0].getType(), 0);
  Value one = scalar::constant(b, x[0].getType(), 1);
  Value decay = buildDecay(b, x[0]);
  Value dividend = arith::SelectOp::create(
      b, scalar::compare(b, Comparison::Less, dtype, x[0], zero), decay, one);
  return arith::DivFOp::create(b, dividend,
                               arith::AddFOp::create(b, one, decay));
}

/// This form keeps a NaN, and is one instruction where `maximumf` is several.
static Value relu(ScalarBuilder &b, ValueRange x, DType dtype) {
  Value zero = scalar::constant(b, x[0].getType(), 0);
  return arith::SelectOp::create(
      b, scalar::compare(b, Comparison::Less, dtype, x[0], zero), zero, x[0]);
}

/// Only the second operand, which is often a constant, needs a test for NaN.
template <Comparison Wins>
static Value extreme(ScalarBuilder &b, ValueRange x, DType dtype) {
  Value result = arith::SelectOp::create(
      b, scalar::compare(b, Wins, dtype, x[1], x[0]), x[1], x[0]);
  if (!isFloat(dtype))
    return result;
  Value isNaN = scalar::compare(b, Comparison::NotEqual, dtype, x[1], x[1]);
  return arith::SelectOp::create(b, isNaN, x[1], result);
}

static Value floorDivide(ScalarBuilder &b, ValueRange x, DType dtype) {
  if (isFloat(dtype))
    return math::FloorOp::create(b, arith::DivFOp::create(b, x[0], x[1]));
  DType wide = getByteWidth(dtype) < 4 ? DType::I32 : dtype;
  Value lhs = scalar::convert(b, x[0], dtype, wide);
  Value rhs = scalar::convert(b, x[1], dtype, wide);
  if (isSigned(wide))
    return scalar::convert(b, buildFloorDiv(b, b.getLoc(), lhs, rhs), wide,
                           dtype);
  // A divisor of zero fails the call, but must not trap first.
  Value one = scalar::constant(b, rhs.getType(), 1);
  return arith::DivUIOp::create(b, lhs, arith::MaxUIOp::create(b, rhs, one));
}

static Value floorModulo(ScalarBuilder &b, ValueRange x, DType dtype) {
  if (!isFloat(dtype))
    return arith::SubIOp::create(
        b, x[0], arith::MulIOp::create(b, floorDivide(b, x, dtype), x[1]));
  Value zero = scalar::constant(b, x[0].getType(), 0);
  Value rest = arith::RemFOp::create(b, x[0], x[1]);
  Value isRestNegative =
      scalar::compare(b, Comparison::Less, dtype, rest, zero);
  Value signsDiffer = arith::XOrIOp::create(
      b, isRestNegative,
      scalar::compare(b, Comparison::Less, dtype, x[1], zero));
  Value wraps = arith::AndIOp::create(b, signsDiffer, scalar::isTrue(b, rest));
  return arith::SelectOp::create(b, wraps, arith::AddFOp::create(b, rest, x[1]),
                                 rest);
}

template <typename OpTy>
static Value logical(ScalarBuilder &b, ValueRange x, DType) {
  Value lhs = scalar::isTrue(b, x[0]);
  return scalar::storeBool(b, OpTy::create(b, lhs, scalar::isTrue(b, x[1])));
}

static Value logicalNot(ScalarBuilder &b, ValueRange x, DType dtype) {
  Value zero = scalar::constant(b, x[0].getType(), 0);
  return scalar::storeBool(
      b, scalar::compare(b, Comparison::Equal, dtype, x[0], zero));
}

static Value choose(ScalarBuilder &b, ValueRange x, DType) {
  return arith::SelectOp::create(b, scalar::isTrue(b, x[0]), x[1], x[2]);
}

static void checkDivisor(Operation *op, LoweringContext &context) {
  const Tensor &divisor = context.operands[1];
  const std::optional<Dims> &known = context.facts.operands[1].elements;
  auto isNonZeroConstant = [](const Dim &dim) {
    return dim.getConstant().value_or(0) != 0;
  };
  if (isFloat(divisor.dtype) ||
      (known && llvm::all_of(*known, isNonZeroConstant)))
    return;
  TensorBuilder &tensors = context.tensors;
  Tensor isNonZero = tensors.map(
      divisor, divisor.dims, DType::Bool, [](ScalarBuilder &b, ValueRange x) {
        return scalar::storeBool(b, scalar::isTrue(b, x[0]));
      });
  Value all = scalar::isTrue(tensors.getBuilder(),
                             tensors.reduceToScalar(isNonZero, Combiner::Min));
  ImplicitLocOpBuilder &b = tensors.getBuilder();
  Value dividesNothing = arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq, tensors.getIndex(product(context.shape)),
      tensors.getIndex(0));
  (CheckBuilder(op->getLoc()) << "integer division by zero")
      .build(b, arith::OrIOp::create(b, all, dividesNothing));
}

template <Value (*Compute)(ScalarBuilder &, ValueRange, DType)>
static Tensor lowerDivision(Operation *op, LoweringContext &context) {
  checkDivisor(op, context);
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    return Compute(b, x, context.dtype);
  });
}

/// Returns whether `value` is a tensor less its maximum, as in a softmax.
static bool isBelowMaximum(Value value) {
  auto difference = value.getDefiningOp<SubOp>();
  auto top =
      difference ? difference.getRhs().getDefiningOp<ReduceOp>() : nullptr;
  return top && top.getKind() == Reduction::Max && top.getKeepDims() &&
         top.getInput() == difference.getLhs();
}

static Tensor lowerExp(ExpOp op, LoweringContext &context) {
  bool decays = isBelowMaximum(op.getInput());
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) -> Value {
    return decays ? buildDecay(b, x[0]) : math::ExpOp::create(b, x[0]);
  });
}

static Tensor lowerCompare(CompareOp op, LoweringContext &context) {
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    return scalar::storeBool(b, scalar::compare(b, op.getComparison(),
                                                context.operands[0].dtype, x[0],
                                                x[1]));
  });
}

static Tensor lowerCast(CastOp, LoweringContext &context) {
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    return scalar::convert(b, x[0], context.operands[0].dtype, context.dtype);
  });
}

void late::addElementwiseLowerings(Lowerings &lowerings) {
  addMap<NegOp>(lowerings, negate);
  addMap<AbsOp>(lowerings, absolute);
  addMap<Expm1Op>(lowerings, oneOp<math::ExpM1Op>);
  addMap<LogOp>(lowerings, oneOp<math::LogOp>);
  addMap<Log1pOp>(lowerings, oneOp<math::Log1pOp>);
  addMap<SqrtOp>(lowerings, oneOp<math::SqrtOp>);
  addMap<RsqrtOp>(lowerings, oneOp<math::RsqrtOp>);
  addMap<SinOp>(lowerings, oneOp<math::SinOp>);
  addMap<CosOp>(lowerings, oneOp<math::CosOp>);
  addMap<TanOp>(lowerings, oneOp<math::TanOp>);
  addMap<AsinOp>(lowerings, oneOp<math::AsinOp>);
  addMap<AcosOp>(lowerings, oneOp<math::AcosOp>);
  addMap<AtanOp>(lowerings, oneOp<math::AtanOp>);
  addMap<SinhOp>(lowerings, oneOp<math::SinhOp>);
  addMap<CoshOp>(lowerings, oneOp<math::CoshOp>);
  addMap<TanhOp>(lowerings, oneOp<math::TanhOp>);
  addMap<AsinhOp>(lowerings, oneOp<math::AsinhOp>);
  addMap<AcoshOp>(lowerings, oneOp<math::AcoshOp>);
  addMap<AtanhOp>(lowerings, oneOp<math::AtanhOp>);
  addMap<ErfOp>(lowerings, oneOp<math::ErfOp>);
  addMap<ErfcOp>(lowerings, oneOp<math::ErfcOp>);
  addMap<SigmoidOp>(lowerings, sigmoid);
  addMap<ReluOp>(lowerings, relu);
  addMap<FloorOp>(lowerings, oneOp<math::FloorOp>);
  addMap<CeilOp>(lowerings, oneOp<math::CeilOp>);
  addMap<RoundOp>(lowerings, oneOp<math::RoundEvenOp>);
  addMap<NotOp>(lowerings, logicalNot);

  addMap<AddOp>(lowerings, oneOp<arith::AddFOp, arith::AddIOp>);
  addMap<SubOp>(lowerings, oneOp<arith::SubFOp, arith::SubIOp>);
  addMap<MulOp>(lowerings, oneOp<arith::MulFOp, arith::MulIOp>);
  addMap<DivOp>(lowerings, oneOp<arith::DivFOp>);
  addMap<PowOp>(lowerings, oneOp<math::PowFOp>);
  addMap<Atan2Op>(lowerings, oneOp<math::Atan2Op>);
  addMap<MinimumOp>(lowerings, extreme<Comparison::Less>);
  addMap<MaximumOp>(lowerings, extreme<Comparison::Greater>);
  addMap<AndOp>(lowerings, logical<arith::AndIOp>);
  addMap<OrOp>(lowerings, logical<arith::OrIOp>);
  addMap<BitwiseAndOp>(lowerings, oneOp<arith::AndIOp>);
  addMap<ShiftLeftOp>(lowerings, shiftInZeros<arith::ShLIOp>);
  addMap<ShiftRightOp>(lowerings, shiftToRight);
  addMap<SelectOp>(lowerings, choose);

  lowerings.add<ExpOp>(lowerExp);
  lowerings.add<FloorDivOp>(lowerDivision<floorDivide>);
  lowerings.add<FloorModOp>(lowerDivision<floorModulo>);
  lowerings.add<CompareOp>(lowerCompare);
  lowerings.add<CastOp>(lowerCast);
}
