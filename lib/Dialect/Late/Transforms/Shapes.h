//===- Shapes.h - The static shape of a value -------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_SHAPES_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_SHAPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace latebind::late {

inline llvm::ArrayRef<int64_t> getShape(mlir::Value tensor) {
  return mlir::cast<mlir::TensorType>(tensor.getType()).getShape();
}

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_SHAPES_H
