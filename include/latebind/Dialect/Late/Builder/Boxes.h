//===- Boxes.h - Non-maximum suppression ------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_BOXES_H
#define LATEBIND_DIALECT_LATE_BUILDER_BOXES_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

// A box is four floats: the y and x of one corner, and those of the opposite
// one. The overlap of two boxes is their intersection over their union.

/// When a box is chosen. Each field is a scalar.
struct Suppression {
  /// The most boxes to choose, in i32.
  Tensor limit;
  /// A box is dropped if it overlaps a chosen one by more than this.
  Tensor maxOverlap;
  /// A box is dropped unless its score is above this.
  std::optional<Tensor> minScore;
};

/// `late.suppress`, with any limit. Takes `[sets, count, 4]` and
/// `[sets, rows, count]`.
Tensor suppressInRows(Tensor boxes, Tensor scores,
                      const Suppression &suppression);

/// Takes `[count, 4]` and `[count]`. Returns in i32 the numbers of the chosen
/// boxes, best first, and then their scores.
///
/// If `softSigma` is positive, a box that overlaps a chosen one is not dropped.
/// Its score is scaled by `exp(-overlap^2 / (2 * softSigma))` instead.
std::pair<Tensor, Tensor>
suppressBoxes(Tensor boxes, Tensor scores, const Suppression &suppression,
              std::optional<Tensor> softSigma = std::nullopt);
/// Takes the overlaps as a matrix, and returns only the numbers.
Tensor suppressByOverlaps(Tensor overlaps, Tensor scores,
                          const Suppression &suppression);

/// The best boxes of each image. All but `counts` have `[batch, limit]` as
/// their first dims, and are padded with zeros.
struct Detections {
  Tensors getParts() const { return {boxes, scores, classes, counts}; }

  Tensor boxes, scores;
  /// These are floats too.
  Tensor classes;
  /// How many boxes each image has, in i32.
  Tensor counts;
};

/// Suppresses within each class, which keeps at most `perClass` boxes. `scores`
/// is `[batch, count, classes]`, and `boxes` is `[batch, count, sets, 4]`, with
/// one set for all the classes or one for each. With `limitsToClasses`, the
/// limit is at most `perClass * classes`.
Detections suppressByClass(Tensor boxes, Tensor scores, Tensor perClass,
                           Suppression suppression,
                           bool limitsToClasses = false);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_BOXES_H
