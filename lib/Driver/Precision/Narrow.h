//===- Narrow.h - Lowers the precision, and measures the cost ---*- C++ -*-===//

#ifndef LATEBIND_LIB_DRIVER_PRECISION_NARROW_H
#define LATEBIND_LIB_DRIVER_PRECISION_NARROW_H

#include "Trial.h"

#include "latebind/Driver/Compile.h"

namespace latebind {

/// Lowers the precision of `module`, which is made of primitives, and returns a
/// report for the user. Fails if its outputs would collapse.
mlir::FailureOr<std::string> narrowModel(mlir::ModuleOp module,
                                         const ModelInterface &interface,
                                         const PrecisionOptions &options,
                                         bool multipliesBf16, Loader load);

} // namespace latebind

#endif // LATEBIND_LIB_DRIVER_PRECISION_NARROW_H
