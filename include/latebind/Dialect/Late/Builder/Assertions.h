//===- Assertions.h - Assertions that show what failed ----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_ASSERTIONS_H
#define LATEBIND_DIALECT_LATE_BUILDER_ASSERTIONS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// Fails the call unless all of `holds` is true. That is the result of testing
/// each element of one or two `operands`, which the message calls x and y.
///
/// The message is `lead`, and the first `summarize` elements of each operand.
/// If there may be more elements, it also shows the first that fail.
void assertEach(Tensor holds, llvm::StringRef lead,
                mlir::ArrayRef<Tensor> operands, int64_t summarize = 3);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_ASSERTIONS_H
