//===- Boxes.cpp - Non-maximum suppression --------------------------------===//

#include "latebind/Dialect/Late/Builder/Boxes.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// The score of a box that is out of the running.
constexpr double kDroppedScore = -std::numeric_limits<double>::infinity();
/// TensorFlow sorts the unused slots of each class among the boxes, with this
/// as their score and their class.
constexpr double kUnusedSlot = -1;

/// Takes `[..., boxes, 4]`, and returns `[..., 4, boxes]` with the lower corner
/// first.
static Tensor getBoxEdges(Tensor boxes) {
  Tensor corners = swapAxes(boxes, -2, -1);
  Tensor first = sliceAxis(corners, -2, Slice::range({}, 2));
  Tensor second = sliceAxis(corners, -2, Slice::range(2, {}));
  return concat({minimum(first, second), maximum(first, second)}, -2);
}

/// Returns the overlap of each box with the one whose edges are `[..., 4]`.
static Tensor measureOverlaps(Tensor edges, Tensor ownEdges) {
  enum Edge { Top, Left, Bottom, Right, Count };
  Tensors each = unstack(edges, -2, Count);
  Tensors own = splitEvenly(ownEdges, -1, Count);
  auto getSharedLength = [&](Edge low, Edge high) {
    return maximum(
        minimum(each[high], own[high]) - maximum(each[low], own[low]), 0);
  };
  auto getArea = [](ArrayRef<Tensor> box) {
    return (box[Bottom] - box[Top]) * (box[Right] - box[Left]);
  };
  Tensor shared = getSharedLength(Top, Bottom) * getSharedLength(Left, Right);
  return divNoNan(shared, getArea(each) + getArea(own) - shared);
}

static Tensor getMinScore(const Suppression &suppression) {
  return suppression.minScore.value_or(
      Operand(kDroppedScore).buildLike(suppression.maxOverlap));
}

static void requireValidOverlap(const Suppression &suppression) {
  requireAll((suppression.maxOverlap >= 0) & (suppression.maxOverlap <= 1),
             "iou_threshold must be in [0, 1]");
}

Tensor graph::suppressInRows(Tensor boxes, Tensor scores,
                             const Suppression &suppression) {
  GraphBuilder &builder = scores.getBuilder();
  requireValidOverlap(suppression);
  Tensor limit = minimum(maximum(suppression.limit, 0),
                         Size::of(scores, 2).toScalar(builder, 32));
  return builder.create<SuppressOp>(limit.getElementType(), scores, boxes,
                                    getMinScore(suppression),
                                    suppression.maxOverlap, limit);
}

//===----------------------------------------------------------------------===//
// One class
//===----------------------------------------------------------------------===//

/// Chooses a box at a time. `lower` returns the scores that are then left.
static std::pair<Tensor, Tensor>
chooseBoxes(Tensor scores, const Suppression &suppression,
            function_ref<Tensor(Tensor left, Tensor best)> lower) {
  GraphBuilder &builder = scores.getBuilder();
  Tensor numbers = positionsAlong(scores, 0);
  auto dropLowScores = [&](Tensor left) {
    return select(left > getMinScore(suppression), left, kDroppedScore);
  };
  Tensor firstScores = dropLowScores(scores);

  enum Carried : uint8_t { Left, Count, Chosen, ChosenScores };
  auto goesOn = [&](ArrayRef<Tensor> now) {
    return Tensors{
        (now[Count] < suppression.limit) &
        (reduce(Reduction::Max, now[Left], std::nullopt) > kDroppedScore)};
  };
  auto choose = [&](ArrayRef<Tensor> now) {
    // Softening raises a score that is below zero, but TensorFlow still takes
    // the box in its old turn.
    Tensor left = now[Left];
    Tensor best =
        argmax(minimum(left, firstScores), 0, numbers.getElementType());
    return Tensors{select(equal(numbers, best), kDroppedScore,
                          dropLowScores(lower(left, best))),
                   now[Count] + 1, scatterRows(now[Chosen], now[Count], best),
                   scatterRows(now[ChosenScores], now[Count],
                               slice(left, Slice::at(best)))};
  };
  Tensor none = Operand(0).build(builder, numbers.getElementType());
  Tensors last =
      whileLoop({firstScores, none, numbers, scores}, goesOn, choose);
  Slice found = Slice::range({}, last[Count]);
  return {slice(last[Chosen], found), slice(last[ChosenScores], found)};
}

std::pair<Tensor, Tensor>
graph::suppressBoxes(Tensor boxes, Tensor scores,
                     const Suppression &suppression,
                     std::optional<Tensor> softSigma) {
  boxes = setShape(boxes, {{ShapedType::kDynamic, 4}});
  scores = withRank(scores, 1);
  requireSizes(scores, Size::of(scores, 0), Size::of(boxes, 0),
               "the shapes of the operands differ");
  if (!softSigma) {
    Tensor chosen = reshape(suppressInRows(expandDims(boxes, 0),
                                           expandDims(expandDims(scores, 0), 0),
                                           suppression),
                            {-1});
    chosen = booleanMask(chosen, chosen >= 0);
    return {chosen, gather(scores, chosen)};
  }

  requireValidOverlap(suppression);
  requireAll(*softSigma >= 0, "soft_nms_sigma cannot be negative");
  Tensor edges = getBoxEdges(boxes);
  return chooseBoxes(scores, suppression, [&](Tensor left, Tensor best) {
    Tensor overlaps =
        measureOverlaps(edges, sliceAxis(edges, 1, Slice::at(best)));
    Tensor hard =
        select(overlaps > suppression.maxOverlap, kDroppedScore, left);
    Tensor soft = left * exp(-0.5 / *softSigma * overlaps * overlaps);
    return select(*softSigma > 0, soft, hard);
  });
}

Tensor graph::suppressByOverlaps(Tensor overlaps, Tensor scores,
                                 const Suppression &suppression) {
  requireSizes(overlaps, Size::of(overlaps, 0), Size::of(scores, 0),
               "the shapes of the operands differ");
  auto lower = [&](Tensor left, Tensor best) {
    Tensor own = sliceAxis(overlaps, 1, Slice::at(best));
    return select(own > suppression.maxOverlap, kDroppedScore, left);
  };
  return chooseBoxes(scores, suppression, lower).first;
}

//===----------------------------------------------------------------------===//
// Several classes
//===----------------------------------------------------------------------===//

Detections graph::suppressByClass(Tensor boxes, Tensor scores, Tensor perClass,
                                  Suppression suppression,
                                  bool limitsToClasses) {
  GraphBuilder &builder = boxes.getBuilder();
  constexpr int64_t any = ShapedType::kDynamic;
  boxes = setShape(boxes, {{any, any, any, 4}});
  scores = withRank(scores, 3);
  Size batch = Size::of(scores, 0), count = Size::of(scores, 1);
  Tensor classes = Size::of(scores, 2).toScalar(builder, 32);
  Tensor sets = Size::of(boxes, 2).toScalar(builder, 32);
  requireSizes(boxes, {Size::of(boxes, 0), Size::of(boxes, 1)}, {batch, count},
               "each box needs its scores");
  requireAll(equal(sets, 1) | equal(sets, classes),
             "boxes are for one class or for each");
  requireAll((perClass > 0) & (suppression.limit > 0),
             "the limits on the number of boxes must be positive");
  Tensor limit = limitsToClasses
                     ? minimum(suppression.limit, perClass * classes)
                     : suppression.limit;

  // Each class has slots of its own, which lie end to end for an image.
  scores = permute(scores, {0, 2, 1});
  Size setCount = batch * Size::of(boxes, 2);
  Tensor rows = reshape(
      scores, {setCount, Size(floorDiv(classes, maximum(sets, 1))), count});
  suppression.limit = perClass;
  Tensor chosen = suppressInRows(
      reshape(permute(boxes, {0, 2, 1, 3}), {setCount, count, 4}), rows,
      suppression);
  Size width = Size::of(chosen, 2), slots = Size::of(scores, 1) * width;
  Tensor kept = reshape(
      select(chosen >= 0, gatherLast(rows, maximum(chosen, 0)), kUnusedSlot),
      {batch, slots});
  chosen = reshape(chosen, {batch, slots});

  Tensor order = topK(kept, minimum(limit, slots.toScalar(builder, 32)),
                      limit.getElementType());
  Tensor found = minimum(sumAlong(toI32(chosen >= 0), 1), limit);
  Tensor numbers = gatherLast(chosen, order);
  Tensor kinds = floorDiv(order, width.atLeast(1).toScalar(builder, 32));
  Tensor corners =
      gather(reshape(boxes, {batch, count * Size::of(boxes, 2), 4}),
             maximum(numbers, 0) * sets + minimum(kinds, sets - 1), 1,
             /*batchDims=*/1);

  auto keepFound = [&](Tensor x) {
    Tensor isFound =
        appendUnitDims(positionsAlong(order, 1) < found, x.getRank() - 2);
    return padEnd(select(isFound, x, 0), 1, Size(limit) - Size::of(order, 1));
  };
  return {
      keepFound(select(expandDims(numbers >= 0, 2), corners, 0)),
      keepFound(gatherLast(kept, order)),
      keepFound(select(numbers >= 0, convert(kinds, scores.getElementType()),
                       kUnusedSlot)),
      squeeze(found, {{1}})};
}
