//===- Known.h - Values that are known at compile time ----------*- C++ -*-===//
//
// Exporters compute shapes and choose branches with ordinary ops. Inference
// follows their integer arithmetic, and these follow their conditions.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_KNOWN_H
#define LATEBIND_LIB_IMPORT_ONNX_KNOWN_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

namespace latebind::onnx {

/// These return the elements of a small tensor. A bool is 0 or 1.
std::optional<mlir::SmallVector<int64_t>> findIntegers(graph::Tensor x);
std::optional<mlir::SmallVector<double>> findFloats(graph::Tensor x);

/// Whether `x` holds integers that are sure not to be negative.
bool isNonNegative(graph::Tensor x);

/// Each of these gives a constant, or integers that inference follows, where it
/// can. Otherwise it builds the op that it is named after.
graph::Tensor foldCompare(late::Comparison comparison, graph::Tensor lhs,
                          graph::Tensor rhs);
graph::Tensor foldConvert(graph::Tensor x, mlir::Type elementType);
graph::Tensor foldSelect(graph::Tensor condition, graph::Tensor onTrue,
                         graph::Tensor onFalse);
graph::Tensor foldNot(graph::Tensor x);
graph::Tensor foldAnd(graph::Tensor lhs, graph::Tensor rhs);
graph::Tensor foldOr(graph::Tensor lhs, graph::Tensor rhs);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_KNOWN_H
