//===- Reducer.cpp - Combines the terms of a reduction --------------------===//

#include "Reducer.h"

#include "Shuffles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// A sum of floats adds this many terms, then this many such sums, and so on,
/// so that rounding errors do not pile up.
static constexpr int64_t kSumBlock = 64;
static constexpr int kSumLevels = 3;

static bool skipsNaNs(Operation *combiner) {
  return isa<arith::MaxNumFOp, arith::MinNumFOp>(combiner);
}

Reducer::Reducer(KernelBuilder &builder, Operation *combiner)
    : b(builder), combiner(combiner),
      neutral(*arith::getNeutralElement(combiner)) {
  // A total that starts from an infinity, and not from a NaN, never becomes
  // one. One comparison then passes over the terms that are.
  if (skipsNaNs(combiner)) {
    double infinity = std::numeric_limits<double>::infinity();
    neutral =
        b.getFloatAttr(neutral.getType(),
                       isa<arith::MaxNumFOp>(combiner) ? -infinity : infinity);
  }
}

Value Reducer::getNeutral(int64_t lanes) {
  return b.splat(arith::ConstantOp::create(b, neutral), lanes);
}

Value Reducer::combine(Value total, Value term) {
  if (skipsNaNs(combiner)) {
    auto wins = isa<arith::MaxNumFOp>(combiner) ? arith::CmpFPredicate::OGT
                                                : arith::CmpFPredicate::OLT;
    return arith::SelectOp::create(
        b, arith::CmpFOp::create(b, wins, term, total), term, total);
  }
  SplatElementsAttr constant;
  if (matchPattern(total, m_Constant(&constant)) &&
      constant.getSplatValue<Attribute>() == neutral)
    return term;
  if (isa<arith::MaximumFOp>(combiner))
    return b.maximum(total, term);
  if (isa<arith::MinimumFOp>(combiner))
    return b.minimum(total, term);
  Operation *copy = b.clone(*combiner);
  copy->setOperands({total, term});
  copy->getResult(0).setType(total.getType());
  return copy->getResult(0);
}

Value Reducer::reduceBlocks(Index begin, Index end, ArrayRef<int64_t> steps,
                            int64_t lanes, function_ref<Value(Index)> getTerm) {
  int64_t step = steps.back();
  return b.fold(begin, end, step, getNeutral(lanes),
                [&](Index position, ValueRange total) -> Values {
                  Value term =
                      steps.size() == 1
                          ? getTerm(position)
                          : reduceBlocks(position, min(position + step, end),
                                         steps.drop_back(), lanes, getTerm);
                  return {combine(total[0], term)};
                })[0];
}

Value Reducer::reduceLoop(Index size, int64_t step, int64_t lanes,
                          function_ref<Value(Index)> getTerm) {
  SmallVector<int64_t> steps{step};
  if (isa<arith::AddFOp>(combiner))
    while (steps.size() < kSumLevels &&
           steps.back() * kSumBlock < size.getConstant().value_or(INT64_MAX))
      steps.push_back(steps.back() * kSumBlock);
  return reduceBlocks(b.index(0), size, steps, lanes, getTerm);
}

Value Reducer::reduceNest(ArrayRef<Loop> nest, const Point &start,
                          int64_t lanes,
                          function_ref<Value(const Point &)> getTerm) {
  if (nest.empty())
    return combine(getNeutral(lanes), getTerm(start));
  return reduceLoop(nest.front().size, 1, lanes, [&](Index position) {
    Point next = start.advance(nest.front(), position);
    return nest.size() == 1
               ? getTerm(next)
               : reduceNest(nest.drop_front(), next, lanes, getTerm);
  });
}

Value Reducer::narrow(Value total, int64_t lanes) {
  for (int64_t half = getLaneCount(total) / 2; half >= lanes; half /= 2) {
    auto take = [&](int64_t first) {
      return pickLanes(b, total, half,
                       [&](int64_t lane) { return first + lane; });
    };
    Value low = take(0);
    total = combine(low, take(half));
  }
  return total;
}

Value Reducer::narrowEach(Values totals) {
  for (int64_t half = int64_t(totals.size()) / 2; half > 0; half /= 2) {
    for (int64_t row : llvm::seq(half)) {
      auto [low, high] = swapBlocks(b, totals[row], totals[row + half], half);
      totals[row] = combine(low, high);
    }
  }
  return totals.front();
}
