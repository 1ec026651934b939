//===- Halves.cpp - Conversions of floats of 16 bits ----------------------===//

#include "Halves.h"

#include "Lanewise.h"
#include "latebind/Support/MlirTypes.h"
#include "latebind/Target/CpuTarget.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

Value latebind::convertToF32(ImplicitLocOpBuilder &b, Value stored,
                             DType dtype) {
  auto getLike = [&](Type element) -> Type {
    auto vector = dyn_cast<VectorType>(stored.getType());
    return vector ? vector.clone(element) : element;
  };
  if (dtype == DType::F32)
    return stored;
  if (isSigned(dtype))
    return arith::SIToFPOp::create(b, getLike(b.getF32Type()), stored);
  Value half = arith::BitcastOp::create(
      b, getLike(getModelType(b.getContext(), dtype)), stored);
  return arith::ExtFOp::create(b, getLike(b.getF32Type()), half);
}

// These four have a half in the low bits of each lane of 32.

static Reals fromBFloat16(Ints bits) { return fromBits(bits << 16); }

static Ints toBFloat16(Reals x) {
  Ints bits = toBits(x);
  Ints rounded = bits + 0x7fff + ((bits >> 16) & 1);
  return toBits(select(isNaN(x), kNaN, fromBits(rounded))) >> 16;
}

/// The units of a denormal f16 are those of the f32s from this one up.
static constexpr double kDenormalBase = 0.5;
static constexpr double kLeastNormal = 0x1p-14;

static Reals fromFloat16(Ints bits) {
  // The greatest exponent must stay the greatest, so this first overshoots.
  Reals normal = fromBits(((bits & 0x7fff) << 13) + (224 << 23)) * 0x1p-112;
  Reals base = normal.like(kDenormalBase);
  Reals denormal = fromBits(toBits(base) | (bits & 0x3ff)) - base;
  return flipSign(select(normal < kLeastNormal, denormal, normal), bits << 16);
}

static Ints toFloat16(Reals x) {
  // This is the first number that rounds to infinity.
  Reals size = atMost(abs(x), 0x1p16);
  Ints bits = toBits(size);
  Ints normal = (bits - (112 << 23) + 0xfff + ((bits >> 13) & 1)) >> 13;
  Ints denormal = toBits(size + kDenormalBase) & 0x7ff;
  Reals chosen =
      select(size < kLeastNormal, fromBits(denormal), fromBits(normal));
  chosen = select(isNaN(x), fromBits(bits.like(0x7e00)), chosen);
  return toBits(chosen) | ((toBits(x) >> 16) & 0x8000);
}

/// Only bitcasts see the type of the half. They cancel, where LLVM might call a
/// library for any other op on it.
static Value expand(Operation *op, bool isBrainFloat) {
  FormulaBuilder b(op, /*hasFma=*/false, /*hasRounding=*/false);
  Value x = op->getOperand(0);
  auto vector = dyn_cast<VectorType>(x.getType());
  VectorType type = vector ? vector : VectorType::get(1, x.getType());
  auto toLanes = [&](Value value) -> Value {
    return vector ? value
                  : vector::BroadcastOp::create(b, type.clone(value.getType()),
                                                value);
  };
  auto fromLanes = [&](Value lanes) -> Value {
    return vector ? lanes : vector::ExtractOp::create(b, lanes, 0);
  };
  VectorType stored = type.clone(b.getI16Type());
  if (isa<arith::ExtFOp>(op)) {
    x = b.createOrFold<arith::BitcastOp>(vector ? Type(stored) : b.getI16Type(),
                                         x);
    Ints bits{{&b, arith::ExtUIOp::create(b, type.clone(b.getI32Type()),
                                          toLanes(x))}};
    return fromLanes(
        (isBrainFloat ? fromBFloat16(bits) : fromFloat16(bits)).value);
  }
  Reals reals{{&b, toLanes(x)}};
  Ints bits = isBrainFloat ? toBFloat16(reals) : toFloat16(reals);
  return arith::BitcastOp::create(
      b, op->getResult(0).getType(),
      fromLanes(arith::TruncIOp::create(b, stored, bits.value)));
}

/// Canonicalization merges a conversion to f32 with the one to a half that
/// follows it. No CPU has the merged form, so this parts them again.
static void convertThroughF32(Operation *op) {
  Value result = op->getResult(0);
  Type type = result.getType(), element = getElementTypeOrSelf(type);
  if (!element.isBF16() && !element.isF16())
    return;
  OpBuilder b(op->getContext());
  b.setInsertionPointAfter(op);
  auto vector = dyn_cast<VectorType>(type);
  result.setType(vector ? vector.clone(b.getF32Type()) : Type(b.getF32Type()));
  auto rounded = arith::TruncFOp::create(b, op->getLoc(), type, result);
  result.replaceAllUsesExcept(rounded, rounded);
}

void latebind::expandHalves(Operation *root, const CpuTarget &target) {
  root->walk([](Operation *op) {
    if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
      convertThroughF32(op);
  });
  bool convertsFloat16 = target.convertsFloat16();
  root->walk([&](Operation *op) {
    if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
      return;
    Type narrow = getElementTypeOrSelf(
        isa<arith::ExtFOp>(op) ? op->getOperand(0) : op->getResult(0));
    if (!narrow.isBF16() && (!narrow.isF16() || convertsFloat16))
      return;
    op->getResult(0).replaceAllUsesWith(expand(op, narrow.isBF16()));
    op->erase();
  });
}
