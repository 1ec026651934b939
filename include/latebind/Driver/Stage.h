//===- Stage.h - The forms that a model takes -------------------*- C++ -*-===//

#ifndef LATEBIND_DRIVER_STAGE_H
#define LATEBIND_DRIVER_STAGE_H

namespace latebind {

/// In the order that a compilation reaches them.
enum class Stage {
  Late,
  Linalg,
  /// Fused ops on tensors, with tiles chosen and weights packed.
  Tiled,
  /// Kernels on buffers in an arena.
  Buffers,
  /// Kernels as loops of vector code.
  Vector,
  LLVMDialect,
  LLVM,
  Assembly,
  Library
};

} // namespace latebind

#endif // LATEBIND_DRIVER_STAGE_H
