//===- Scalars.h - Arithmetic on one element of any dtype -------*- C++ -*-===//

#ifndef LATEBIND_CONVERSION_LATETOLINALG_SCALARS_H
#define LATEBIND_CONVERSION_LATETOLINALG_SCALARS_H

#include "latebind/Dialect/Late/IR/LateDialect.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace latebind::late {

/// The ways of combining elements that a reduction can vectorize.
enum class Combiner { Add, Mul, Min, Max, MinNumber, MaxNumber };

/// `kind` is not `Mean`.
Combiner getCombiner(Reduction kind);

namespace scalar {

using Builder = mlir::ImplicitLocOpBuilder;

/// Makes a float, an integer or an index.
mlir::Value constant(Builder &b, mlir::Type type, int64_t value);

/// Gives an `i1`.
mlir::Value compare(Builder &b, Comparison comparison, DType dtype,
                    mlir::Value lhs, mlir::Value rhs);

/// Convert between an `i1` and a stored element, of which any but 0 is true.
mlir::Value isTrue(Builder &b, mlir::Value element);
mlir::Value storeBool(Builder &b, mlir::Value condition);

mlir::arith::AtomicRMWKind getKind(Combiner combiner, DType dtype);
mlir::Value combine(Builder &b, Combiner combiner, DType dtype, mlir::Value lhs,
                    mlir::Value rhs);
/// Returns the element that a reduction starts from.
mlir::Value getIdentity(Builder &b, Combiner combiner, DType dtype);

/// Clamps a float to `[low, high]`, and makes a NaN `low`.
mlir::Value clamp(Builder &b, mlir::Value x, mlir::Value low, mlir::Value high);

/// Converts as `late.cast` does.
mlir::Value convert(Builder &b, mlir::Value element, DType from, DType to);

/// Convert between an `index` and a signed integer.
mlir::Value toIndex(Builder &b, mlir::Value element);
mlir::Value fromIndex(Builder &b, mlir::Value index, DType to);

} // namespace scalar
} // namespace latebind::late

#endif // LATEBIND_CONVERSION_LATETOLINALG_SCALARS_H
