//===- Keys.cpp - Integers that order as numbers do -----------------------===//

#include "Keys.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;

Type latebind::getKeyType(Type numbers) {
  Type key =
      IntegerType::get(numbers.getContext(),
                       getElementTypeOrSelf(numbers).getIntOrFloatBitWidth());
  auto vector = dyn_cast<VectorType>(numbers);
  return vector ? vector.clone(key) : key;
}

/// Goes from a sign and a magnitude to two's complement, or back.
static Value switchSignForm(RoutineBuilder &b, Value bits) {
  unsigned width = getElementTypeOrSelf(bits).getIntOrFloatBitWidth();
  Value isNegative = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, bits,
                                           b.integerLike(bits, 0));
  Value mirrored =
      arith::SubIOp::create(b, b.integerLike(bits, llvm::minIntN(width)), bits);
  return arith::SelectOp::create(b, isNegative, mirrored, bits);
}

Value latebind::toKey(RoutineBuilder &b, Value number) {
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(number));
  if (!real)
    return number;
  Value key = switchSignForm(
      b, arith::BitcastOp::create(b, getKeyType(number.getType()), number));
  Value isNaN =
      arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, number, number);
  return arith::SelectOp::create(
      b, isNaN, b.integerLike(key, llvm::maxIntN(real.getWidth())), key);
}

Value latebind::fromKey(RoutineBuilder &b, Value key, Type numbers) {
  if (key.getType() == numbers)
    return key;
  return arith::BitcastOp::create(b, numbers, switchSignForm(b, key));
}
