//===- Operands.h - The narrow forms of a product's operands ----*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_OPERANDS_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_OPERANDS_H

#include "Numbers.h"

namespace latebind::late {

/// How the elements of a product's static weights fall into the columns of its
/// result.
struct Columns {
  /// Takes a `late.matmul` or a `late.conv`. Fails if the weights differ from
  /// batch to batch.
  static std::optional<Columns> of(mlir::Operation *product);

  /// Returns the position of a column's weight for one step of the depth.
  int64_t locate(int64_t column, int64_t step) const {
    return areRows ? column * depth + step : step * count + column;
  }

  int64_t count, depth;
  /// Whether the weights of each column are contiguous.
  bool areRows;
};

/// Whether `op` is a convolution in which each output has one input channel.
bool isDepthwise(mlir::Operation *op);

/// Constant weights that are whole numbers times a scale for each column.
struct WeightLevels {
  static std::optional<WeightLevels> match(mlir::Operation *product,
                                           const Columns &columns);

  /// Makes a constant of the levels.
  graph::Tensor build(Replacer &b, DType as) const;

  mlir::ArrayRef<int64_t> shape;
  /// Their zero point is zero.
  std::vector<int32_t> levels;
  /// The narrower of i8 and i16 that holds them.
  DType dtype = DType::I8;
  /// There are none if the product is of integers.
  std::vector<float> scales;
  /// The sum of each column, and the greatest sum of the sizes in one.
  std::vector<int64_t> sums;
  int64_t greatestSum = 0;
};

/// An input that is `(levels - zeroPoint) * scale`, where neither parameter
/// changes within a sum of the product.
struct InputLevels {
  /// May build ops that move the levels as the input was moved.
  static std::optional<InputLevels> match(Replacer &b,
                                          mlir::Operation *product);

  /// Returns how far from its zero point a level can be.
  int64_t getReach() const;

  graph::Tensor levels, zeroPoint;
  /// There is none if the product is of integers.
  std::optional<graph::Tensor> scale;
};

/// Returns what `value` is cast from, moved as `value` was since.
std::optional<graph::Tensor> findCastSource(Replacer &b, mlir::Value value,
                                            DType dtype);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_OPERANDS_H
