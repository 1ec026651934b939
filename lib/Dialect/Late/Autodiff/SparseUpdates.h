//===- SparseUpdates.h - Updates only the rows that were read ---*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SPARSEUPDATES_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SPARSEUPDATES_H

#include "mlir/IR/Value.h"

namespace latebind::autodiff {

/// If `gradient` is zeros with some rows added, as that of an embedding is,
/// makes the ops that scale it and add it to a table work on those rows alone.
void keepSparse(mlir::Value gradient);

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SPARSEUPDATES_H
