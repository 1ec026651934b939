//===- LoadValue.h - Gives a variable a value from a file -------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_TRANSFORMS_LOADVALUE_H
#define LATEBIND_DIALECT_LATE_TRANSFORMS_LOADVALUE_H

#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Support/StoredTensor.h"

namespace latebind::late {

/// Leaves comparing the shapes to inference, which knows the lazy dims. An
/// error names `path`.
mlir::LogicalResult loadValue(GlobalOp global, StoredTensor tensor,
                              llvm::StringRef path);

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_TRANSFORMS_LOADVALUE_H
