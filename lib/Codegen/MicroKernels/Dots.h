//===- Dots.h - Dot products within the lanes of a vector -------*- C++ -*-===//
//
// Each function that takes a `sum` is a `MicroKernel::Emitter`. It adds to each
// lane of 32 bits the products of the elements that lie in that lane.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_MICROKERNELS_DOTS_H
#define LATEBIND_LIB_CODEGEN_MICROKERNELS_DOTS_H

#include "../Vector/KernelBuilder.h"

namespace latebind::dots {

using mlir::Value;

/// Adds two vectors of integers. LLVM would regroup a chain of plain additions,
/// and then run out of registers.
Value addInOrder(KernelBuilder &b, Value sum, Value term);

/// These take integers of 8 or 16 bits, on any CPU. The second reads `lhs` as
/// unsigned.
Value addSigned(KernelBuilder &b, Value lhs, Value rhs, Value sum);
Value addMixed(KernelBuilder &b, Value lhs, Value rhs, Value sum);

/// x86's `pmaddwd`, for a `lhs` of i16 and a `rhs` of i16 or i8.
Value addWordsOnX86(KernelBuilder &b, Value lhs, Value rhs, Value sum);

/// WebAssembly's `i32x4.dot_i16x8_s`, for the same types.
Value addWordsOnWasm(KernelBuilder &b, Value lhs, Value rhs, Value sum);
/// Is that for the even and then the odd ones of unsigned and signed bytes.
Value addBytesOnWasm(KernelBuilder &b, Value lhs, Value rhs, Value sum);

/// x86's `pmaddubsw`, for unsigned and signed bytes. It gives the sum of each
/// pair of products as an i16, and saturates.
Value multiplyPairsOnX86(KernelBuilder &b, Value lhs, Value rhs);
/// Returns the sum of the two i16s in each lane of 32 bits.
Value widenPairsOnX86(KernelBuilder &b, Value pairs);
/// Is those two in turn.
Value addBytePairsOnX86(KernelBuilder &b, Value lhs, Value rhs, Value sum);

/// x86's `vpdpbusd`, for unsigned and signed bytes.
Value addBytesByVnni(KernelBuilder &b, Value lhs, Value rhs, Value sum);
/// x86's `vdpbf16ps`.
Value addBrainFloats(KernelBuilder &b, Value lhs, Value rhs, Value sum);
/// Arm's `sdot`, for signed bytes.
Value addBytesOnArm(KernelBuilder &b, Value lhs, Value rhs, Value sum);

} // namespace latebind::dots

#endif // LATEBIND_LIB_CODEGEN_MICROKERNELS_DOTS_H
