//===- Limits.h - What generated code has to do without ---------*- C++ -*-===//

#ifndef LATEBIND_CODEGEN_LIMITS_H
#define LATEBIND_CODEGEN_LIMITS_H

#include "latebind/Target/CpuTarget.h"

#include "mlir/IR/BuiltinOps.h"

namespace latebind {

/// Marks a module that is compiled with --small.
constexpr llvm::StringLiteral kSmallAttrName = "kernel.small";

/// Whether the kernel `op` is to leave out the forms that are only faster.
inline bool favorsSize(mlir::Operation *op) {
  auto module = op->getParentOfType<mlir::ModuleOp>();
  return module && module->hasAttr(kSmallAttrName);
}

inline bool hasThreads(const CpuTarget &target) {
  return target.triple.isArch64Bit();
}

/// Such a CPU has no vector registers, and little memory.
inline bool isMicrocontroller(const CpuTarget &target) {
  return target.triple.isThumb();
}

} // namespace latebind

#endif // LATEBIND_CODEGEN_LIMITS_H
