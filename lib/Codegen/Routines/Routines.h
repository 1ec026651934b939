//===- Routines.h - Code for sorts, scans and transforms --------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINES_H
#define LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINES_H

#include "RoutineBuilder.h"

namespace mlir {
class SymbolTable;
} // namespace mlir

namespace latebind {
struct CpuTarget;
namespace native {
class CholeskyOp;
class EliminateOp;
class FftOp;
class FirstEqualOp;
class InterleaveOp;
class ResampleOp;
class ScanOp;
class SubstituteOp;
class SuppressOp;
class TopKOp;
class TruePositionsOp;
} // namespace native

/// Lets the routines of the `native` dialect be bufferized.
void registerRoutineModels(mlir::DialectRegistry &registry);

struct RoutineContext {
  /// Returns how many elements of `buffer` a vector holds.
  int64_t countLanes(mlir::Value buffer) const;

  const CpuTarget &target;
  /// The module's symbols, to which a routine may add a table.
  mlir::SymbolTable &symbols;
};

/// Memory that a routine needs for each thread.
struct Scratch {
  mlir::Type element;
  Index count;
};

// Each of these takes an op on buffers.

template <typename Routine>
llvm::SmallVector<Scratch> getScratch(RoutineBuilder &, Routine) {
  return {};
}
llvm::SmallVector<Scratch> getScratch(RoutineBuilder &b, native::FftOp op);
llvm::SmallVector<Scratch> getScratch(RoutineBuilder &b,
                                      native::FirstEqualOp op);
llvm::SmallVector<Scratch> getScratch(RoutineBuilder &b, native::SuppressOp op);
llvm::SmallVector<Scratch> getScratch(RoutineBuilder &b, native::TopKOp op);

void emitRoutine(native::CholeskyOp op, const RoutineContext &context);
void emitRoutine(native::EliminateOp op, const RoutineContext &context);
void emitRoutine(native::FftOp op, const RoutineContext &context);
void emitRoutine(native::FirstEqualOp op, const RoutineContext &context);
void emitRoutine(native::InterleaveOp op, const RoutineContext &context);
void emitRoutine(native::ResampleOp op, const RoutineContext &context);
void emitRoutine(native::ScanOp op, const RoutineContext &context);
void emitRoutine(native::SubstituteOp op, const RoutineContext &context);
void emitRoutine(native::SuppressOp op, const RoutineContext &context);
void emitRoutine(native::TopKOp op, const RoutineContext &context);
void emitRoutine(native::TruePositionsOp op, const RoutineContext &context);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINES_H
