//===- BodyVectorizer.h - Run a scalar body on a vector's lanes -*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_BODYVECTORIZER_H
#define LATEBIND_LIB_CODEGEN_VECTOR_BODYVECTORIZER_H

#include "../Cost.h"
#include "IterationSpace.h"

namespace mlir::memref {
class LoadOp;
} // namespace mlir::memref

namespace latebind {

/// Evaluates a scalar body for consecutive iterations of one loop, on demand.
///
/// A value that is the same in every lane stays a scalar. An index that rises
/// by one from lane to lane is remembered as such, so that a load through it
/// need not be a gather.
class BodyVectorizer {
public:
  /// Argument `i` of `body` is an element of operand `firstOperand + i`.
  BodyVectorizer(const IterationSpace &space, mlir::Block &body,
                 const Point &point, const Loop &loop, Lanes lanes,
                 int64_t firstOperand = 0)
      : space(space), b(space.builder), body(body), point(point), loop(loop),
        lanes(lanes), firstOperand(firstOperand) {}

  static bool canVectorize(mlir::Block &body);

  /// Gives a value of the body, instead of computing or loading it.
  void set(mlir::Value value, mlir::Value lanes) { known[value] = lanes; }

  /// Returns the vector that `value` takes across the lanes.
  mlir::Value getVector(mlir::Value value) {
    return b.splat(get(value), lanes.count);
  }

private:
  mlir::Value get(mlir::Value value);
  mlir::Value getArgument(mlir::BlockArgument argument);
  mlir::Value getIndex(mlir::Value index, unsigned id);
  mlir::Value getLoad(mlir::memref::LoadOp load);
  mlir::Value getElementwise(mlir::OpResult result);

  const IterationSpace &space;
  KernelBuilder &b;
  mlir::Block &body;
  Point point;
  const Loop &loop;
  Lanes lanes;
  int64_t firstOperand;
  llvm::DenseMap<mlir::Value, mlir::Value> known;
  /// The first lane of each index that rises by one.
  llvm::DenseMap<mlir::Value, Index> firstLane;
};

/// Evaluates the epilogue of a `kernel` op on the vector `reduced`.
mlir::Value applyEpilogue(const IterationSpace &space, mlir::Block &epilogue,
                          const Point &point, const Loop &loop, Lanes lanes,
                          mlir::Value reduced);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_BODYVECTORIZER_H
