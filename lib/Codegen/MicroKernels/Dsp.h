//===- Dsp.h - Products on the Cortex-M's DSP instructions ------*- C++ -*-===//
//
// These treat a general register as four bytes, or as two halves of 16 bits.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_MICROKERNELS_DSP_H
#define LATEBIND_LIB_CODEGEN_MICROKERNELS_DSP_H

#include "../Vector/KernelBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace latebind::dsp {

using mlir::Value;

/// These are `MicroKernel::Emitter`s. The first takes signed bytes, and the
/// second reads `lhs` as unsigned.
Value addBytes(KernelBuilder &b, Value lhs, Value rhs, Value sum);
Value addMixedBytes(KernelBuilder &b, Value lhs, Value rhs, Value sum);
/// Takes a `lhs` of i16, and a `rhs` of i16 or i8.
Value addHalves(KernelBuilder &b, Value lhs, Value rhs, Value sum);

/// Returns `sums + (levels - zeroPoint) * weights`, for four signed bytes.
Value addEachByte(KernelBuilder &b, Value levels, int64_t zeroPoint,
                  Value weights, Value sums);

/// `late.quantize` clamps floats, and then rounds them by adding a shifter and
/// taking the bits. If `bits` ends that, has it round first and clamp integers,
/// which takes two instructions in place of eleven.
void roundAndSaturate(mlir::arith::BitcastOp bits);

} // namespace latebind::dsp

#endif // LATEBIND_LIB_CODEGEN_MICROKERNELS_DSP_H
