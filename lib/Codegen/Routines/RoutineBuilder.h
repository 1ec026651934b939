//===- RoutineBuilder.h - Loops that depend on their data -------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINEBUILDER_H
#define LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINEBUILDER_H

#include "../Vector/KernelBuilder.h"

namespace latebind {

/// Adds what loops that depend on their data need.
class RoutineBuilder : public KernelBuilder {
public:
  using KernelBuilder::KernelBuilder;

  Index getSize(mlir::Value buffer, int64_t dim);
  /// Returns the first element of a contiguous buffer.
  Address getStart(mlir::Value buffer);
  Index toIndex(mlir::Value integer);
  mlir::Value fromIndex(Index number, mlir::Type integerType);
  /// Returns `value` in the type of `like`, which holds integers.
  mlir::Value integerLike(mlir::Value like, int64_t value);

  /// Returns a scalar of the element type of `like`, which holds floats.
  mlir::Value floatLike(mlir::Value like, double value);
  /// Compares floats, or vectors of them. It is false for a NaN.
  mlir::Value exceeds(mlir::Value x, mlir::Value y);
  /// Returns the mask of the lanes from `first` on, of `count`.
  mlir::Value lanesFrom(Index first, int64_t count);

  /// Emits `step` for as long as `holds`, which both take the current values.
  Values repeatWhile(mlir::ValueRange initial,
                     llvm::function_ref<mlir::Value(mlir::ValueRange)> holds,
                     llvm::function_ref<Values(mlir::ValueRange)> step);

  /// Covers `items` with groups of `size`, and then with groups of one.
  void forEachGroup(Interval items, int64_t size,
                    llvm::function_ref<void(Index first, int64_t size)> body);
  /// `vectorLoop`, for a body that carries values.
  Values
  foldVectors(Index size, int64_t lanes, mlir::ValueRange initial,
              llvm::function_ref<Values(Index, Lanes, mlir::ValueRange)> body);

  /// Returns an integer with a bit for each lane of `mask`.
  mlir::Value toBits(mlir::Value mask);
  Index countBits(mlir::Value bits);
  /// Gives `body` each of `items`, and the lane of the next bit that is set.
  void forEachBit(mlir::Value bits, Interval items,
                  llvm::function_ref<void(Index, Index)> body);

  /// Divides `rows`, which take about `cycles` each, among threads. `body` is
  /// also given the thread's own row of each of `scratch`.
  void
  forEachRow(Index rows, Index cycles, mlir::ValueRange scratch,
             llvm::function_ref<void(Index, llvm::ArrayRef<Address>)> body);
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_ROUTINES_ROUTINEBUILDER_H
