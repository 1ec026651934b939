//===- Halves.h - Conversions of floats of 16 bits --------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_MATH_HALVES_H
#define LATEBIND_LIB_CODEGEN_MATH_HALVES_H

#include "latebind/Support/DType.h"

#include "mlir/IR/Builders.h"

namespace latebind {

struct CpuTarget;

/// Returns a vector or a scalar of `dtype` as f32. `stored` has the type that
/// memory has.
mlir::Value convertToF32(mlir::ImplicitLocOpBuilder &b, mlir::Value stored,
                         DType dtype);

/// Spells out each conversion of halves in `root` for which `target` has no
/// instruction. LLVM would call the compiler's own library for it.
void expandHalves(mlir::Operation *root, const CpuTarget &target);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_MATH_HALVES_H
