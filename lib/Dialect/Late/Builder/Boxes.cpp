//===- Boxes.cpp - Non-maximum suppression --------------------------------===//

#include "latebind/Dialect/Late/Builder/Boxes.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"
#include "latebind/Dialect/Late/Builder/TensorList.h"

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
  auto axes = llvm::to_vector(llvm::seq(boxes.getRank()));
  if (axes.size() > 1)
    std::swap(axes.back(), axes.end()[-2]);
  Tensor corners = transpose(boxes, axes);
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

static Tensor dropLowScores(Tensor scores, const Suppression &suppression) {
  Operand least =
      suppression.minScore ? Operand(*suppression.minScore) : kDroppedScore;
  return select(scores > least, scores, kDroppedScore);
}

static Tensor hasBoxesLeft(Tensor scores) {
  return reduce(Reduction::Max, scores, std::nullopt) > kDroppedScore;
}

static void requireValidOverlap(const Suppression &suppression) {
  requireAll((suppression.maxOverlap >= 0) & (suppression.maxOverlap <= 1),
             "iou_threshold must be in [0, 1]");
}

namespace {
/// What a loop of choices carries: some tensors that it updates, and lists that
/// gain an item at each turn.
struct Choices {
  Tensors getParts() const {
    Tensors parts = working;
    for (const TensorList &list : lists)
      llvm::append_range(parts, list.getParts());
    return parts;
  }

  Choices withParts(ArrayRef<Tensor> parts) const {
    Choices next{Tensors(parts.take_front(working.size())), {}};
    for (auto [position, list] : llvm::enumerate(lists))
      next.lists.push_back(
          list.withParts(parts.drop_front(working.size() + 2 * position)));
    return next;
  }

  Tensors working;
  SmallVector<TensorList, 3> lists;
};
} // namespace

/// Returns the lists, stacked, as they are once `goesOn` is false.
static Tensors repeatChoice(const Choices &start,
                            function_ref<Tensor(const Choices &)> goesOn,
                            function_ref<Choices(const Choices &)> choose) {
  if (start.working.front().getBuilder().hasError())
    return Tensors(start.lists.size(), start.working.front());
  SmallVector<Type> types;
  for (Tensor x : start.working)
    types.push_back(x.getValue().getType());
  for (const TensorList &list : start.lists)
    llvm::append_range(types, list.getPartTypes());
  Tensors last = whileLoop(
      start.getParts(),
      [&](ArrayRef<Tensor> now) {
        return Tensors{goesOn(start.withParts(now))};
      },
      [&](ArrayRef<Tensor> now) {
        return choose(start.withParts(now)).getParts();
      },
      types);
  return llvm::map_to_vector<2>(start.withParts(last).lists,
                                std::mem_fn(&TensorList::stack));
}

/// Returns an empty list that grows, for items of this type and shape.
static TensorList startChoiceList(GraphBuilder &builder, Type type,
                                  ArrayRef<Size> shape = {}) {
  return TensorList::fromTensor(zeros(builder, type, join({Size(0), shape})),
                                /*grows=*/true);
}

//===----------------------------------------------------------------------===//
// One class
//===----------------------------------------------------------------------===//

/// `lower` returns the scores that are left after a box is chosen.
static std::pair<Tensor, Tensor>
chooseBoxes(Tensor scores, const Suppression &suppression,
            function_ref<Tensor(Tensor left, Tensor best)> lower) {
  GraphBuilder &builder = scores.getBuilder();
  Tensor numbers = positionsAlong(scores, 0);
  Tensor firstScores = dropLowScores(scores, suppression);
  auto goesOn = [&](const Choices &now) {
    return (now.lists[0].size < suppression.limit) &
           hasBoxesLeft(now.working[0]);
  };
  auto choose = [&](const Choices &now) -> Choices {
    // Softening raises a score that is below zero, but TensorFlow still takes
    // the box in its old turn.
    Tensor left = now.working[0];
    Tensor best =
        argmax(minimum(left, firstScores), 0, numbers.getElementType());
    return {{select(equal(numbers, best), kDroppedScore,
                    dropLowScores(lower(left, best), suppression))},
            {now.lists[0].push(best),
             now.lists[1].push(slice(left, Slice::at(best)))}};
  };
  Tensors chosen =
      repeatChoice({{firstScores},
                    {startChoiceList(builder, numbers.getElementType()),
                     startChoiceList(builder, scores.getElementType())}},
                   goesOn, choose);
  return {chosen[0], chosen[1]};
}

std::pair<Tensor, Tensor>
graph::suppressBoxes(Tensor boxes, Tensor scores,
                     const Suppression &suppression,
                     std::optional<Tensor> softSigma) {
  boxes = setShape(boxes, {{ShapedType::kDynamic, 4}});
  scores = withRank(scores, 1);
  requireSizes(scores, Size::of(scores, 0), Size::of(boxes, 0),
               "the shapes of the operands differ");
  requireValidOverlap(suppression);
  if (softSigma)
    requireAll(*softSigma >= 0, "soft_nms_sigma cannot be negative");

  Tensor edges = getBoxEdges(boxes);
  return chooseBoxes(scores, suppression, [&](Tensor left, Tensor best) {
    Tensor overlaps =
        measureOverlaps(edges, sliceAxis(edges, 1, Slice::at(best)));
    Tensor hard =
        select(overlaps > suppression.maxOverlap, kDroppedScore, left);
    if (!softSigma)
      return hard;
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

/// Returns the scores, the classes and the numbers of each image's boxes, best
/// first, as `[batch, turns]`. `scores` is `[batch, classes, boxes]`.
///
/// A turn takes each image's best box, whatever its class, and looks at that
/// class alone. So the work ends at the limit, and does not grow with the
/// number of classes.
static Tensors chooseAcrossClasses(Tensor edges, Tensor scores, Tensor perClass,
                                   const Suppression &suppression) {
  GraphBuilder &builder = scores.getBuilder();
  Size batch = Size::of(scores, 0), classes = Size::of(scores, 1);
  Tensor firstRows = positionsAlong(scores, 0) * classes.toScalar(builder, 32);
  Tensor numbers = positionsAlong(scores, 2);
  Tensor lastSet = (Size::of(edges, 1) - 1).toScalar(builder, 32);
  Type integerType = numbers.getElementType();

  // For each class of each image: its scores, the best of them, and how many of
  // its boxes have been taken.
  enum Working { Left, Bests, Taken };
  auto choose = [&](const Choices &now) -> Choices {
    Tensor kinds =
        argmax(reshape(now.working[Bests], {batch, classes}), 1, integerType);
    Tensor rows = firstRows + kinds, row = gather(now.working[Left], rows);
    Tensor score = gather(now.working[Bests], rows);
    Tensor best = argmax(row, 1, integerType);
    Tensor rivals = gather(edges, minimum(kinds, lastSet), 1, /*batchDims=*/1);
    Tensor overlaps =
        measureOverlaps(rivals, gather(rivals, best, 2, /*batchDims=*/1));
    Tensor counts = gather(now.working[Taken], rows) + 1;
    Tensor isOut = equal(numbers, expandDims(best, 1)) |
                   expandDims(counts >= perClass, 1) |
                   (overlaps > suppression.maxOverlap);
    row = select(isOut, kDroppedScore, row);
    return {
        {scatter(now.working[Left], rows, row),
         scatter(now.working[Bests], rows, reduce(Reduction::Max, row, {{1}})),
         scatter(now.working[Taken], rows, counts)},
        {now.lists[0].push(score), now.lists[1].push(kinds),
         now.lists[2].push(best)}};
  };
  auto goesOn = [&](const Choices &now) {
    // Where a box comes after the unused slots, they must all be counted.
    Tensor kept = now.lists[0].stack();
    Tensor isLate =
        reduce(Reduction::Any, (kept < kUnusedSlot) & (kept > kDroppedScore),
               std::nullopt);
    return hasBoxesLeft(now.working[Bests]) &
           ((now.lists[0].size < suppression.limit) | isLate);
  };

  Tensor left = reshape(scores, {batch * classes, Size::of(scores, 2)});
  Choices start{{left, reduce(Reduction::Max, left, {{1}}),
                 zeros(builder, integerType, {batch * classes})},
                {}};
  for (Type type : {scores.getElementType(), integerType, integerType})
    start.lists.push_back(startChoiceList(builder, type, batch));
  return llvm::map_to_vector<2>(
      repeatChoice(start, goesOn, choose),
      [](Tensor turns) { return transpose(turns, std::nullopt); });
}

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
  requireValidOverlap(suppression);
  if (limitsToClasses)
    suppression.limit = minimum(suppression.limit, perClass * classes);

  Tensors chosen = chooseAcrossClasses(
      getBoxEdges(permute(boxes, {0, 2, 1, 3})),
      permute(dropLowScores(scores, suppression), {0, 2, 1}), perClass,
      suppression);
  Tensor kept = chosen[0];
  Tensor found = sumAlong(toI32(kept > kDroppedScore), 1);
  Tensor early = sumAlong(toI32(kept >= kUnusedSlot), 1);
  Tensor unused =
      minimum(perClass, count.toScalar(builder, 32)) * classes - found;
  Tensor slots = range(0, suppression.limit);
  Tensor turns = select(slots < early, slots, slots - unused);
  Tensor isBox = (slots < found) & ((slots < early) | (turns >= early));
  Tensor filler =
      select(slots < found, Operand(kUnusedSlot).buildLike(scores), 0);

  // A slot with no box takes the zeros that are put first.
  auto pick = [&](Tensor x, Tensor places) {
    SizeList amounts = {0, 0, 1, 0};
    amounts.resize(2 * x.getRank(), 0);
    return gather(padBy(x, amounts), select(isBox, places + 1, 0), 1,
                  /*batchDims=*/1);
  };
  Tensor kinds = pick(chosen[1], turns);
  Tensor places = pick(chosen[2], turns) * sets + minimum(kinds, sets - 1);
  return {pick(reshape(boxes, {batch, count * Size::of(boxes, 2), 4}), places),
          select(isBox, pick(kept, turns), filler),
          select(isBox, convert(kinds, scores.getElementType()), filler),
          minimum(squeeze(found, {{1}}), suppression.limit)};
}
