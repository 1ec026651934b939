//===- Quantizers.h - Rewrites of late.quantize -----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_QUANTIZERS_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_QUANTIZERS_H

#include "Numbers.h"

namespace latebind::late {

/// Whether `op` has one constant scale above zero, and one constant zero point.
bool isUniform(QuantizeOp op);

/// Makes bytes of i8 into ui8, or the reverse. Their differences stay the same.
graph::Tensor flipSign(graph::Tensor levels);

/// Moves `op` up to what computes its input, and gives it the range of any
/// clamps on the way. Its bytes become of `preferred` if no reader minds.
void tidyQuantizer(QuantizeOp op, DType preferred);

/// If the input of `op` is a sum, and so is rounded in its own way on each
/// runtime, multiplies it by the reciprocal of the scale.
void avoidDivision(QuantizeOp op);

/// If `op` alone reads a `late.quantize`, keeps the levels in floats.
void skipLevels(DequantizeOp op);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_QUANTIZERS_H
