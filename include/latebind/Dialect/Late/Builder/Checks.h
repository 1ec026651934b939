//===- Checks.h - What an op needs of its operands --------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_CHECKS_H
#define LATEBIND_DIALECT_LATE_BUILDER_CHECKS_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// Fails the call unless every element of `condition` is true.
void requireAll(Tensor condition, const llvm::Twine &message);

/// Sets the builder's error if the two lists of sizes are known to differ. `x`
/// is the operand at fault.
void checkSizes(Tensor x, mlir::ArrayRef<Size> sizes,
                mlir::ArrayRef<Size> wanted, const llvm::Twine &message);
/// Also fails the call if they prove to differ when the model runs.
void requireSizes(Tensor x, mlir::ArrayRef<Size> sizes,
                  mlir::ArrayRef<Size> wanted, const llvm::Twine &message);

/// Returns `x`, which must have this rank.
Tensor withRank(Tensor x, int64_t rank);
/// Returns `axis` as it counts from the start. If `x` has no such axis, this
/// sets the builder's error.
std::optional<int64_t> resolveAxis(Tensor x, int64_t axis);

/// These spell sizes for a message, with "?" for one that is not known.
std::string formatSize(const Size &size);
std::string formatSizes(mlir::ArrayRef<Size> sizes);
std::string formatShape(Tensor x);
std::string formatShape(mlir::TensorType type);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_CHECKS_H
