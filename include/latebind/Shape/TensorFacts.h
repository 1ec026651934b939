//===- TensorFacts.h - What is known of one value ---------------*- C++ -*-===//

#ifndef LATEBIND_SHAPE_TENSORFACTS_H
#define LATEBIND_SHAPE_TENSORFACTS_H

#include "latebind/Shape/Dim.h"

#include "mlir/IR/Value.h"

#include <any>

namespace latebind {

/// The most elements of an integer tensor that are followed symbolically.
constexpr int64_t kMaxTrackedElements = 64;

/// What is known of a tensor. An `index` counts as a scalar.
struct TensorFacts {
  static TensorFacts unranked() { return {}; }
  static TensorFacts ranked(Dims dims) {
    TensorFacts facts;
    facts.dims = std::move(dims);
    return facts;
  }
  static TensorFacts scalar(const Dim &element) {
    TensorFacts facts = ranked({});
    facts.elements = Dims{element};
    return facts;
  }

  bool hasRank() const { return dims.has_value(); }
  int64_t getRank() const { return dims->size(); }

  /// Returns the number of elements, if it is static and small enough for
  /// `elements`.
  std::optional<int64_t> getTrackedCount() const {
    if (!hasRank())
      return std::nullopt;
    std::optional<int64_t> count = product(*dims).getConstant();
    return count && *count <= kMaxTrackedElements ? count : std::nullopt;
  }

  /// The same shape, with other contents.
  TensorFacts withoutElements() const {
    return {dims, std::nullopt, mlir::Value(), sameShapeAs, std::any()};
  }

  /// The shape, unless even the rank is unknown.
  std::optional<Dims> dims;
  /// The elements of a small integer tensor, in row-major order. Some may be
  /// unknown.
  std::optional<Dims> elements;
  /// The value that these facts are about.
  mlir::Value value;
  /// For an unranked tensor, the entry's input that has the same shape, if any.
  mlir::Value sameShapeAs;
  /// What else the rule worked out that lowering the op needs. Each rule that
  /// sets it says what type it has.
  std::any plan;
};

} // namespace latebind

#endif // LATEBIND_SHAPE_TENSORFACTS_H
