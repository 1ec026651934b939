//===- Philox.h - TensorFlow's random numbers -------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_PHILOX_H
#define LATEBIND_DIALECT_LATE_BUILDER_PHILOX_H

#include "latebind/Dialect/Late/Builder/Movement.h"

namespace latebind::graph {

/// The words that follow from a key and the two halves of a counter, which are
/// scalars of i64. The functions on it give the numbers that TensorFlow gives
/// on one thread of a CPU.
struct PhiloxStream {
  Tensor key, counterLow, counterHigh;
};

/// `seed` is a vector of two integers.
PhiloxStream seedStream(Tensor seed);

/// Gives integers from all that the type holds.
Tensor drawBits(const PhiloxStream &stream, const Sizes &shape,
                mlir::Type integerType);
/// Gives integers from the scalar `low` up to `high`, which is left out.
Tensor drawIntegers(const PhiloxStream &stream, const Sizes &shape, Tensor low,
                    Tensor high);
/// Gives numbers in [0, 1).
Tensor drawUniform(const PhiloxStream &stream, const Sizes &shape,
                   mlir::Type floatType);
Tensor drawNormal(const PhiloxStream &stream, const Sizes &shape,
                  mlir::Type floatType);
/// Gives standard normals that are within 2 of zero.
Tensor drawTruncatedNormal(const PhiloxStream &stream, const Sizes &shape,
                           mlir::Type floatType);
/// Draws `count` classes, in i32, for each row of the matrix `logits`. A logit
/// that is not finite has no chance.
Tensor drawClasses(const PhiloxStream &stream, Tensor logits, Tensor count);
Tensor shuffleRows(const PhiloxStream &stream, Tensor x);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_PHILOX_H
