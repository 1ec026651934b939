//===- MlirTypes.h - The MLIR types of each dtype ---------------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_MLIRTYPES_H
#define LATEBIND_SUPPORT_MLIRTYPES_H

#include "latebind/Support/DType.h"

#include "mlir/IR/Types.h"

namespace latebind {

/// Returns the element type that spells `dtype` in a model, such as `ui8`.
mlir::Type getModelType(mlir::MLIRContext *context, DType dtype);
/// Is the inverse of `getModelType`.
std::optional<DType> findDType(mlir::Type modelType);

/// Returns the type in which generated code stores elements of `dtype`. An
/// integer has no sign there, and a bool is a byte. A float of 16 bits is
/// an `i16`, which LLVM moves on any CPU without calling a library.
mlir::Type getStorageType(mlir::MLIRContext *context, DType dtype);

} // namespace latebind

#endif // LATEBIND_SUPPORT_MLIRTYPES_H
