//===- Scalars.cpp - Arithmetic on one element of any dtype ---------------===//

#include "Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

Combiner late::getCombiner(Reduction kind) {
  switch (kind) {
  case Reduction::Sum:
    return Combiner::Add;
  case Reduction::Prod:
    return Combiner::Mul;
  case Reduction::Min:
  case Reduction::All:
    return Combiner::Min;
  case Reduction::Max:
  case Reduction::Any:
    return Combiner::Max;
  case Reduction::Mean:
    break;
  }
  llvm_unreachable("a mean has no combiner");
}

Value scalar::constant(Builder &b, Type type, int64_t value) {
  if (isa<FloatType>(type))
    return arith::ConstantOp::create(
        b, b.getFloatAttr(type, static_cast<double>(value)));
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
}

static std::tuple<CmpFPredicate, CmpIPredicate, CmpIPredicate>
getPredicates(Comparison comparison) {
  switch (comparison) {
  case Comparison::Equal:
    return {CmpFPredicate::OEQ, CmpIPredicate::eq, CmpIPredicate::eq};
  case Comparison::NotEqual:
    return {CmpFPredicate::UNE, CmpIPredicate::ne, CmpIPredicate::ne};
  case Comparison::Less:
    return {CmpFPredicate::OLT, CmpIPredicate::slt, CmpIPredicate::ult};
  case Comparison::LessEqual:
    return {CmpFPredicate::OLE, CmpIPredicate::sle, CmpIPredicate::ule};
  case Comparison::Greater:
    return {CmpFPredicate::OGT, CmpIPredicate::sgt, CmpIPredicate::ugt};
  case Comparison::GreaterEqual:
    return {CmpFPredicate::OGE, CmpIPredicate::sge, CmpIPredicate::uge};
  }
  llvm_unreachable("unknown comparison");
}

Value scalar::compare(Builder &b, Comparison comparison, DType dtype, Value lhs,
                      Value rhs) {
  auto [forFloats, forSigned, forUnsigned] = getPredicates(comparison);
  if (isFloat(dtype))
    return arith::CmpFOp::create(b, forFloats, lhs, rhs);
  return arith::CmpIOp::create(b, isSigned(dtype) ? forSigned : forUnsigned,
                               lhs, rhs);
}

Value scalar::isTrue(Builder &b, Value element) {
  Value zero = constant(b, element.getType(), 0);
  if (isa<FloatType>(element.getType()))
    return arith::CmpFOp::create(b, CmpFPredicate::UNE, element, zero);
  return arith::CmpIOp::create(b, CmpIPredicate::ne, element, zero);
}

Value scalar::storeBool(Builder &b, Value condition) {
  return arith::ExtUIOp::create(b, b.getI8Type(), condition);
}

arith::AtomicRMWKind scalar::getKind(Combiner combiner, DType dtype) {
  using Kind = arith::AtomicRMWKind;
  auto pick = [&](Kind forFloats, Kind forSigned, Kind forUnsigned) {
    if (isFloat(dtype))
      return forFloats;
    return isSigned(dtype) ? forSigned : forUnsigned;
  };
  switch (combiner) {
  case Combiner::Add:
    return pick(Kind::addf, Kind::addi, Kind::addi);
  case Combiner::Mul:
    return pick(Kind::mulf, Kind::muli, Kind::muli);
  case Combiner::Min:
    return pick(Kind::minimumf, Kind::mins, Kind::minu);
  case Combiner::Max:
    return pick(Kind::maximumf, Kind::maxs, Kind::maxu);
  case Combiner::MinNumber:
    return pick(Kind::minnumf, Kind::mins, Kind::minu);
  case Combiner::MaxNumber:
    return pick(Kind::maxnumf, Kind::maxs, Kind::maxu);
  }
  llvm_unreachable("unknown combiner");
}

Value scalar::combine(Builder &b, Combiner combiner, DType dtype, Value lhs,
                      Value rhs) {
  return arith::getReductionOp(getKind(combiner, dtype), b, b.getLoc(), lhs,
                               rhs);
}

Value scalar::getIdentity(Builder &b, Combiner combiner, DType dtype) {
  Type type = getStorageType(b.getContext(), dtype);
  if (dtype == DType::Bool)
    return constant(b, type, combiner == Combiner::Min);
  // Passing over NaNs starts from the last finite number, as TensorFlow does.
  Combiner start = combiner == Combiner::MinNumber   ? Combiner::Min
                   : combiner == Combiner::MaxNumber ? Combiner::Max
                                                     : combiner;
  return arith::getIdentityValue(getKind(start, dtype), type, b, b.getLoc(),
                                 /*useOnlyFiniteValue=*/start != combiner);
}

/// Returns `x` if it compares so with `limit`, and otherwise `limit`. That is
/// one instruction on x86, which a minimum that keeps a NaN is not.
static Value keepIf(scalar::Builder &b, Value x, CmpFPredicate predicate,
                    Value limit) {
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, predicate, x, limit), x, limit);
}

Value scalar::clamp(Builder &b, Value x, Value low, Value high) {
  return keepIf(b, keepIf(b, x, CmpFPredicate::OGT, low), CmpFPredicate::OLT,
                high);
}

/// `fptosi` and `fptoui` alone are undefined for a NaN and out of range.
static Value saturate(scalar::Builder &b, Value element, DType to) {
  Type type = getStorageType(b.getContext(), to);
  auto real = [&](double number) -> Value {
    return arith::ConstantOp::create(b,
                                     b.getFloatAttr(element.getType(), number));
  };
  int bits = type.getIntOrFloatBitWidth();
  double end = std::ldexp(1, bits - isSigned(to));
  Value lowest = real(isSigned(to) ? -end : 0);
  // A float may not hold the greatest integer, so that end may have to be
  // chosen after the conversion.
  bool holdsGreatest =
      bits <= int(cast<FloatType>(element.getType()).getFPMantissaWidth());
  Value bounded = holdsGreatest
                      ? scalar::clamp(b, element, lowest, real(end - 1))
                      : keepIf(b, element, CmpFPredicate::OGT, lowest);
  Value whole = isSigned(to) ? Value(arith::FPToSIOp::create(b, type, bounded))
                             : arith::FPToUIOp::create(b, type, bounded);
  if (!holdsGreatest)
    whole = arith::SelectOp::create(
        b, arith::CmpFOp::create(b, CmpFPredicate::OGE, element, real(end)),
        scalar::constant(b, type, isSigned(to) ? llvm::maxIntN(bits) : -1),
        whole);
  if (!isSigned(to))
    return whole;
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, CmpFPredicate::ORD, element, element), whole,
      scalar::constant(b, type, 0));
}

Value scalar::convert(Builder &b, Value element, DType from, DType to) {
  if (from == to)
    return element;
  if (isHalf(from)) {
    Value half = arith::BitcastOp::create(b, getModelType(b.getContext(), from),
                                          element);
    return convert(b, arith::ExtFOp::create(b, b.getF32Type(), half),
                   DType::F32, to);
  }
  if (isHalf(to)) {
    Value half = arith::TruncFOp::create(b, getModelType(b.getContext(), to),
                                         convert(b, element, from, DType::F32));
    return arith::BitcastOp::create(b, b.getI16Type(), half);
  }
  if (from == DType::Bool || to == DType::Bool) {
    Value flag = storeBool(b, isTrue(b, element));
    return to == DType::Bool ? flag : convert(b, flag, DType::U8, to);
  }

  Type type = getStorageType(b.getContext(), to);
  bool widens = getByteWidth(to) > getByteWidth(from);
  if (isFloat(from) && isFloat(to)) {
    if (widens)
      return arith::ExtFOp::create(b, type, element);
    return arith::TruncFOp::create(b, type, element);
  }
  if (isFloat(from))
    return saturate(b, element, to);
  if (isFloat(to)) {
    if (isSigned(from))
      return arith::SIToFPOp::create(b, type, element);
    return arith::UIToFPOp::create(b, type, element);
  }
  if (type == element.getType())
    return element;
  if (!widens)
    return arith::TruncIOp::create(b, type, element);
  if (isSigned(from))
    return arith::ExtSIOp::create(b, type, element);
  return arith::ExtUIOp::create(b, type, element);
}

Value scalar::toIndex(Builder &b, Value element) {
  return arith::IndexCastOp::create(b, b.getIndexType(), element);
}

Value scalar::fromIndex(Builder &b, Value index, DType to) {
  Value wide = arith::IndexCastOp::create(b, b.getI64Type(), index);
  return convert(b, wide, DType::I64, to);
}
