//===- PackGroups.h - Packs the weights of grouped products -----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_PACKGROUPS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_PACKGROUPS_H

#include "TiedLookups.h"

namespace latebind {

/// Packs each `kernel.grouped_matmul` in `root`.
mlir::LogicalResult packGroups(mlir::Operation *root, TiedLookups &lookups);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_PACKGROUPS_H
