//===- InputDims.h - The dims that --input gives ----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_INPUTDIMS_H
#define LATEBIND_DIALECT_LATE_IR_INPUTDIMS_H

#include "latebind/Dialect/Late/IR/Entry.h"

#include "llvm/Support/Error.h"

namespace latebind::late {

bool isDimName(mlir::StringRef text);

/// Parses a list such as "batch,784", which may be in brackets as a shape is
/// printed. An error quotes the whole `specification`.
llvm::Expected<mlir::SmallVector<InputDim>>
parseInputDims(mlir::StringRef text, mlir::StringRef specification,
               mlir::Location origin);

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_IR_INPUTDIMS_H
