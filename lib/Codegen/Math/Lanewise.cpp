//===- Lanewise.cpp - Formulas on vectors, written as C++ -----------------===//

#include "Lanewise.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// Emits `Op` with the builder of `model`.
template <typename Result, typename Op, typename... Args>
static Result emitWith(Vector model, Args... args) {
  return {{model.builder, Op::create(*model.builder, args...)}};
}

/// Emits `Op` on `leading` and two operands, of which one may be a number.
template <typename Result, typename Op, typename Either, typename... Leading>
static Result emitBinary(Either x, Either y, Leading... leading) {
  auto model = x.vector.value ? x.vector : y.vector;
  Value lhs = x.buildLike(model).value, rhs = y.buildLike(model).value;
  return emitWith<Result, Op>(model, leading..., lhs, rhs);
}

template <typename Result, typename Op>
static Result emitCast(Vector x, Type element) {
  return emitWith<Result, Op>(x, x.getType().clone(element), x.value);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

Reals Reals::like(double number) const {
  Attribute element = builder->getFloatAttr(getType().getElementType(), number);
  return emitWith<Reals, arith::ConstantOp>(
      *this, DenseElementsAttr::get(getType(), element));
}

Reals lanewise::operator-(Reals x) {
  return emitWith<Reals, arith::NegFOp>(x, x.value);
}
Reals lanewise::operator+(RealOperand x, RealOperand y) {
  return emitBinary<Reals, arith::AddFOp>(x, y);
}
Reals lanewise::operator-(RealOperand x, RealOperand y) {
  return emitBinary<Reals, arith::SubFOp>(x, y);
}
Reals lanewise::operator*(RealOperand x, RealOperand y) {
  return emitBinary<Reals, arith::MulFOp>(x, y);
}
Reals lanewise::operator/(RealOperand x, RealOperand y) {
  return emitBinary<Reals, arith::DivFOp>(x, y);
}

Reals lanewise::mulAdd(Reals x, RealOperand y, RealOperand addend) {
  Value factor = y.buildLike(x).value;
  return emitWith<Reals, vector::FMAOp>(x, x.value, factor,
                                        addend.buildLike(x).value);
}

Reals lanewise::abs(Reals x) {
  return emitWith<Reals, math::AbsFOp>(x, x.value);
}
Reals lanewise::sqrt(Reals x) {
  return emitWith<Reals, math::SqrtOp>(x, x.value);
}
Reals lanewise::copySign(Reals size, Reals sign) {
  return emitWith<Reals, math::CopySignOp>(size, size.value, sign.value);
}

Reals lanewise::flipSign(Reals x, Ints sign) {
  Ints signBit = sign & llvm::minIntN(x.getWidth());
  return fromBits(
      emitBinary<Ints, arith::XOrIOp, IntOperand>(toBits(x), signBit));
}

Reals lanewise::atMost(Reals x, double bound) {
  return select(x > bound, bound, x);
}
Reals lanewise::atLeast(Reals x, double bound) {
  return select(x < bound, bound, x);
}

Mask lanewise::operator<(RealOperand x, RealOperand y) {
  return emitBinary<Mask, arith::CmpFOp>(x, y, CmpFPredicate::OLT);
}
Mask lanewise::operator>(RealOperand x, RealOperand y) {
  return emitBinary<Mask, arith::CmpFOp>(x, y, CmpFPredicate::OGT);
}
Mask lanewise::operator==(RealOperand x, RealOperand y) {
  return emitBinary<Mask, arith::CmpFOp>(x, y, CmpFPredicate::OEQ);
}
Mask lanewise::isNaN(Reals x) {
  return emitWith<Mask, arith::CmpFOp>(x, CmpFPredicate::UNO, x.value, x.value);
}

Reals lanewise::polynomial(Reals x, ArrayRef<double> coefficients) {
  Reals sum = x.like(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

Reals lanewise::oddPolynomial(Reals x, ArrayRef<double> coefficients) {
  Reals square = x * x;
  Reals tail = polynomial(square, coefficients);
  return mulAdd(tail, square * x, x);
}

//===----------------------------------------------------------------------===//
// Integers and masks
//===----------------------------------------------------------------------===//

Ints Ints::like(int64_t number) const {
  APInt element = APInt(64, number).trunc(getWidth());
  return emitWith<Ints, arith::ConstantOp>(
      *this, DenseElementsAttr::get(getType(), element));
}

Ints lanewise::operator+(IntOperand x, IntOperand y) {
  return emitBinary<Ints, arith::AddIOp>(x, y);
}
Ints lanewise::operator-(IntOperand x, IntOperand y) {
  return emitBinary<Ints, arith::SubIOp>(x, y);
}
Ints lanewise::operator&(IntOperand x, IntOperand y) {
  return emitBinary<Ints, arith::AndIOp>(x, y);
}
Ints lanewise::operator|(IntOperand x, IntOperand y) {
  return emitBinary<Ints, arith::OrIOp>(x, y);
}
Ints lanewise::operator<<(Ints x, int count) {
  return emitBinary<Ints, arith::ShLIOp, IntOperand>(x, count);
}
Ints lanewise::operator>>(Ints x, int count) {
  return emitBinary<Ints, arith::ShRUIOp, IntOperand>(x, count);
}
Ints lanewise::atLeast(Ints x, int64_t bound) {
  return emitBinary<Ints, arith::MaxSIOp, IntOperand>(x, bound);
}

Mask lanewise::isNegative(Ints x) {
  return emitBinary<Mask, arith::CmpIOp, IntOperand>(x, 0, CmpIPredicate::slt);
}

Mask lanewise::isOutside(Ints x, IntOperand low, IntOperand high) {
  Ints first = low.buildLike(x), offset = x - first;
  return emitBinary<Mask, arith::CmpIOp, IntOperand>(offset, high - first,
                                                     CmpIPredicate::uge);
}

Mask lanewise::operator!(Mask x) {
  return x ^ emitWith<Mask, arith::ConstantOp>(
                 x, DenseElementsAttr::get(x.getType(), true));
}
Mask lanewise::operator&(Mask x, Mask y) {
  return emitWith<Mask, arith::AndIOp>(x, x.value, y.value);
}
Mask lanewise::operator|(Mask x, Mask y) {
  return emitWith<Mask, arith::OrIOp>(x, x.value, y.value);
}
Mask lanewise::operator^(Mask x, Mask y) {
  return emitWith<Mask, arith::XOrIOp>(x, x.value, y.value);
}

Reals lanewise::select(Mask condition, RealOperand ifTrue,
                       RealOperand ifFalse) {
  return emitBinary<Reals, arith::SelectOp>(ifTrue, ifFalse, condition.value);
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

Ints lanewise::toBits(Reals x) {
  return emitCast<Ints, arith::BitcastOp>(
      x, x.builder->getIntegerType(x.getWidth()));
}

Reals lanewise::fromBits(Ints bits) {
  FormulaBuilder &b = *bits.builder;
  return emitCast<Reals, arith::BitcastOp>(
      bits, bits.getWidth() == 64 ? b.getF64Type() : b.getF32Type());
}

Reals lanewise::fromExponent(Ints field) {
  return fromBits(field << Reals{field}.getMantissaBits());
}

Reals lanewise::toF32(Reals x) {
  return x.isF64()
             ? emitCast<Reals, arith::TruncFOp>(x, x.builder->getF32Type())
             : x;
}

Reals lanewise::toF64(Reals x) {
  return x.isF64() ? x
                   : emitCast<Reals, arith::ExtFOp>(x, x.builder->getF64Type());
}

//===----------------------------------------------------------------------===//
// Rare lanes
//===----------------------------------------------------------------------===//

static ValueRange branchIfAny(Mask isRare, ValueRange usual,
                              function_ref<SmallVector<Value>()> repair) {
  FormulaBuilder &b = *isRare.builder;
  Value any =
      vector::ReductionOp::create(b, vector::CombiningKind::OR, isRare.value);
  // The hint keeps the branch's spills out of the usual path.
  Value no = arith::ConstantOp::create(b, b.getBoolAttr(false));
  auto branch =
      scf::IfOp::create(b, usual.getTypes(), LLVM::ExpectOp::create(b, any, no),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, repair());
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, usual);
  return branch.getResults();
}

SmallVector<Reals, 2>
lanewise::repairIfAny(Mask isRare, ArrayRef<Reals> usual,
                      function_ref<SmallVector<Reals, 2>()> repair) {
  auto unwrap = [](ArrayRef<Reals> all) -> SmallVector<Value> {
    return llvm::map_to_vector(all, [](Reals x) { return x.value; });
  };
  ValueRange results =
      branchIfAny(isRare, unwrap(usual), [&] { return unwrap(repair()); });
  return llvm::map_to_vector<2>(
      results, [&](Value value) { return Reals{{isRare.builder, value}}; });
}

Value lanewise::useScalarOpWhere(Mask isRare, Vector usual) {
  FormulaBuilder &b = *usual.builder;
  auto computeLane = [&](OpBuilder &nested, Location loc, Value lane,
                         ValueRange earlier) {
    SmallVector<Value> scalars;
    for (Value operand : b.op->getOperands())
      scalars.push_back(vector::ExtractOp::create(nested, loc, operand, lane));
    Operation *scalarOp = nested.create(loc, b.op->getName().getIdentifier(),
                                        scalars, scalars.front().getType());
    Value next = vector::InsertOp::create(nested, loc, scalarOp->getResult(0),
                                          earlier[0], lane);
    scf::YieldOp::create(nested, loc, next);
  };
  return branchIfAny(isRare, usual.value, [&]() -> SmallVector<Value> {
    // LLVM would write out a call for each lane, so floats take a loop.
    if (usual.getType().getElementType().isInteger())
      return {b.clone(*b.op)->getResult(0)};
    Value first = arith::ConstantIndexOp::create(b, 0);
    Value step = arith::ConstantIndexOp::create(b, 1);
    Value end =
        arith::ConstantIndexOp::create(b, usual.getType().getNumElements());
    auto loop =
        scf::ForOp::create(b, first, end, step, usual.value, computeLane);
    return {arith::SelectOp::create(b, isRare.value, loop.getResult(0),
                                    usual.value)};
  })[0];
}
