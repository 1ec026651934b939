//===- Suppress.cpp - Non-maximum suppression -----------------------------===//
//
// Most boxes are never reached, so the scores are not sorted. They are cut into
// blocks of about the root of their number, and the greatest of each is kept.
//
//===----------------------------------------------------------------------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// The lists in scratch memory are padded to multiples of this.
static constexpr int64_t kScoreRun = 16;
static constexpr int64_t kCyclesPerChoice = 200;

namespace {

enum BoxField : uint8_t { Top, Left, Bottom, Right, Area, NumBoxFields };

/// The sizes of the lists that a row needs.
struct SuppressionSizes {
  SuppressionSizes(RoutineBuilder &b, native::SuppressOp op)
      : count(b.getSize(op.getInputs().front(), 1)),
        limit(b.getSize(op.getInit(), 1)) {
    Value root = math::SqrtOp::create(
        b, arith::SIToFPOp::create(b, b.getF64Type(),
                                   b.fromIndex(count, b.getI64Type())));
    auto pad = [](Index size) { return ceilDiv(size, kScoreRun) * kScoreRun; };
    side = pad(b.toIndex(arith::FPToSIOp::create(b, b.getI64Type(), root)) + 1);
    chosenRoom = pad(limit);
  }

  Index count, limit;
  /// The size of a block, and the number of them.
  Index side;
  Index chosenRoom;
};

/// Hands out the positions of a row of scores, best first.
class ScoreQueue {
public:
  ScoreQueue(RoutineBuilder &b, Address memory, Index side, int64_t lanes)
      : b(b), bests(memory), scores(memory + side), side(side), lanes(lanes),
        taken(b.floatLike(memory.buffer,
                          -std::numeric_limits<double>::infinity())) {}

  void fill(Address row, Index count);
  Value getBestScore() { return findGreatest(bests); }
  Index take(Value bestScore);

private:
  Value findGreatest(Address block);
  Index findFirst(Address block, Value score);

  RoutineBuilder &b;
  Address bests, scores;
  Index side;
  int64_t lanes;
  Value taken;
};

} // namespace

/// Passes over NaNs.
Value ScoreQueue::findGreatest(Address block) {
  auto keepGreater = [&](Index first, ValueRange best) -> Values {
    Value next = b.load(block + first, 1, {kScoreRun});
    return {
        arith::SelectOp::create(b, b.exceeds(next, best[0]), next, best[0])};
  };
  return vector::ReductionOp::create(
      b, vector::CombiningKind::MAXNUMF,
      b.fold(0, side, kScoreRun, b.splat(taken, kScoreRun), keepGreater)[0],
      arith::FastMathFlags::nnan);
}

/// The score must be in the block.
Index ScoreQueue::findFirst(Address block, Value score) {
  auto getMatches = [&](Value first) {
    return b.toBits(arith::CmpFOp::create(
        b, arith::CmpFPredicate::OEQ,
        b.load(block + b.index(first), 1, {lanes}), b.splat(score, lanes)));
  };
  auto hasNone = [&](ValueRange first) -> Value {
    Value bits = getMatches(first[0]);
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, bits,
                                 b.integerLike(bits, 0));
  };
  Value first = b.repeatWhile(b.index(0).value, hasNone, [&](ValueRange now) {
    return Values{(b.index(now[0]) + lanes).value};
  })[0];
  return b.index(first) +
         b.toIndex(math::CountTrailingZerosOp::create(b, getMatches(first)));
}

void ScoreQueue::fill(Address row, Index count) {
  b.loop(count - count % lanes, side * side, lanes, [&](Index first) {
    b.store(b.splat(taken, lanes), scores + first, 1, {lanes});
  });
  b.vectorLoop(count, lanes, [&](Index first, Lanes used) {
    b.store(b.load(row + first, 1, used), scores + first, 1, used);
  });
  b.loop(0, side, 1, [&](Index block) {
    b.storeScalar(findGreatest(scores + block * side), bests + block);
  });
}

Index ScoreQueue::take(Value bestScore) {
  Index block = findFirst(bests, bestScore), start = block * side;
  Index position = start + findFirst(scores + start, bestScore);
  b.storeScalar(taken, scores + position);
  b.storeScalar(findGreatest(scores + start), bests + block);
  return position;
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

/// Returns each `BoxField`.
static Values loadBox(RoutineBuilder &b, Address corners) {
  Values box(NumBoxFields);
  for (BoxField low : {Top, Left}) {
    Value first = b.loadScalar(corners + low);
    Value second = b.loadScalar(corners + low + Bottom);
    Value isFlipped = b.exceeds(first, second);
    box[low] = arith::SelectOp::create(b, isFlipped, second, first);
    box[low + Bottom] = arith::SelectOp::create(b, isFlipped, first, second);
  }
  box[Area] =
      arith::MulFOp::create(b, arith::SubFOp::create(b, box[Bottom], box[Top]),
                            arith::SubFOp::create(b, box[Right], box[Left]));
  return box;
}

/// Takes the fields of two vectors of boxes. Two empty boxes give a NaN.
static Value measureOverlap(RoutineBuilder &b, ValueRange x, ValueRange y) {
  int64_t lanes = cast<VectorType>(x[0].getType()).getNumElements();
  auto getSharedLength = [&](BoxField low, BoxField high) {
    return b.maximum(b.zeros(getElementTypeOrSelf(x[0]), lanes),
                     arith::SubFOp::create(b, b.minimum(x[high], y[high]),
                                           b.maximum(x[low], y[low])));
  };
  Value shared = arith::MulFOp::create(b, getSharedLength(Top, Bottom),
                                       getSharedLength(Left, Right));
  return arith::DivFOp::create(
      b, shared, arith::SubFOp::create(b, b.add(x[Area], y[Area]), shared));
}

SmallVector<Scratch> latebind::getScratch(RoutineBuilder &b,
                                          native::SuppressOp op) {
  SuppressionSizes sizes(b, op);
  Type element = getElementTypeOrSelf(op.getInputs().front());
  return {{element, sizes.side * (sizes.side + 1)},
          {element, sizes.chosenRoom * NumBoxFields}};
}

void latebind::emitRoutine(native::SuppressOp op,
                           const RoutineContext &context) {
  RoutineBuilder b(op);
  Value scores = op.getInputs()[0], boxes = op.getInputs()[1];
  SuppressionSizes sizes(b, op);
  int64_t lanes = std::min(context.countLanes(scores), kScoreRun);
  Type position = getElementTypeOrSelf(op.getInit());
  Index rows = b.getSize(scores, 0);

  auto emitRow = [&](Index row, ArrayRef<Address> own) {
    Value minScore = b.loadScalar(b.getStart(op.getInputs()[2]));
    Value maxOverlap = b.loadScalar(b.getStart(op.getInputs()[3]));
    Address corners = b.getStart(boxes) +
                      row / (rows / b.getSize(boxes, 0)) * sizes.count * 4;
    Address result = b.getStart(op.getInit()) + row * sizes.limit;
    auto getChosen = [&](int64_t field) {
      return own[1] + sizes.chosenRoom * field;
    };
    ScoreQueue queue(b, own[0], sizes.side, lanes);
    queue.fill(b.getStart(scores) + row * sizes.count, sizes.count);

    auto isSuppressed = [&](ValueRange box, Index chosen) -> Value {
      auto compare = [&](Index first, Lanes used, ValueRange any) -> Values {
        Values mine, others;
        for (auto [field, value] : llvm::enumerate(box)) {
          mine.push_back(b.splat(value, lanes));
          others.push_back(b.load(getChosen(field) + first, 1, used));
        }
        Value hits = b.exceeds(measureOverlap(b, mine, others),
                               b.splat(maxOverlap, lanes));
        return {b.either(any[0], vector::ReductionOp::create(
                                     b, vector::CombiningKind::OR,
                                     b.both(hits, b.getMask(used))))};
      };
      return b.foldVectors(chosen, lanes, b.flag(false), compare)[0];
    };
    // The state is the number of chosen boxes, and the best score that is left.
    auto goesOn = [&](ValueRange now) {
      return b.both(b.index(now[0]) < sizes.limit, b.exceeds(now[1], minScore));
    };
    auto tryNext = [&](ValueRange now) -> Values {
      Index chosen = b.index(now[0]), next = queue.take(now[1]);
      Values box = loadBox(b, corners + next * 4);
      Index after = b.select(isSuppressed(box, chosen), chosen, chosen + 1);
      // The next box overwrites one that is suppressed.
      for (auto [field, value] : llvm::enumerate(box))
        b.storeScalar(value, getChosen(field) + chosen);
      b.storeScalar(b.fromIndex(next, position), result + chosen);
      return {after.value, queue.getBestScore()};
    };
    Values last = b.repeatWhile({b.index(0).value, queue.getBestScore()},
                                goesOn, tryNext);
    b.loop(b.index(last[0]), sizes.limit, 1, [&](Index place) {
      b.storeScalar(b.fromIndex(b.index(-1), position), result + place);
    });
  };
  b.forEachRow(rows, sizes.count / lanes + sizes.limit * kCyclesPerChoice,
               op.getScratch(), emitRow);
}
